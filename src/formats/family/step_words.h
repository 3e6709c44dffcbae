/* The families' text steps in words, for reports and warnings. */
#ifndef SPF_FORMATS_FAMILY_STEP_WORDS_H
#define SPF_FORMATS_FAMILY_STEP_WORDS_H

#include "spec/family.h"

static const struct {
  uint32_t step;
  const char *words;
} spf_step_words[] = {{SPF_STEP_LOWER_CASE, "lower-cases"},
                      {SPF_STEP_LANGUAGE_TAG, "takes a leading >>tag<< as one token"},
                      {SPF_STEP_DROP_PUNCTUATION, "deletes ASCII punctuation and collapses white space"},
                      {SPF_STEP_COLLAPSE_SPACE, "trims and collapses all white space"},
                      {SPF_STEP_QUOTES, "turns `` and '' into a double quote"},
                      {SPF_STEP_STRIP_ACCENTS, "strips accents"},
                      {SPF_STEP_CLEAN_NFC, "deletes non-printing characters and applies NFC"},
                      {SPF_STEP_SPLIT_PUNCTUATION, "encodes each punctuation mark alone"},
                      {SPF_STEP_DIGIT_COMMA, "splits a comma from the digit before it"}};

#endif
