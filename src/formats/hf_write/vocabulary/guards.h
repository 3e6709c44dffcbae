/* `tokenizers` finds every entry of the vocabulary in text, "<0x41>" and "</s>" too, where SentencePiece
 * finds only its normal and user-defined pieces. An entry that it would wrongly find is *exposed*. A *guard*
 * breaks up that spelling before the model sees it. */
#ifndef SPF_FORMATS_HF_WRITE_VOCABULARY_GUARDS_H
#define SPF_FORMATS_HF_WRITE_VOCABULARY_GUARDS_H

#include "formats/hf_write/vocabulary/vocabulary.h"

typedef struct spf_guards {
  spf_writer *writer;
  const spf_spec *spec;
  spf_file_vocab *vocab;
  spf_buffer list; /* the caller releases it; empty if the file needs no guard */
  /* A normalizer replaces a character by an unknown one. Otherwise a pre-tokenizer splits the text. */
  bool replace;
  spf_text *isolated; /* the user-defined pieces that a Split must keep out of merges */
  size_t isolated_count;
  bool may_split_words; /* Unigram: a split before each space changes no id */
} spf_guards;

/* This may also hide entries of `vocab`, and sets its `reserved_score`. */
void spf_plan_guards(spf_guards *self, spf_file_vocab *vocab);
/* Builds, in the writer's `regex`, the pattern that matches where the guards act. */
void spf_build_guard_regex(spf_guards *self, bool is_whole_word);

#endif
