/* How a model and a tokenizer.json differ, in words for a warning. */
#ifndef SPF_FORMATS_FOLDER_COMPARE_DIFFERENCE_H
#define SPF_FORMATS_FOLDER_COMPARE_DIFFERENCE_H

#include "spec/spec.h"

#define SPF_ONLY_IN_JSON "is only in the JSON"
#define SPF_ONLY_IN_MODEL "is only in the model"

/* The first that was found, as a clause; empty if there is none. */
typedef struct spf_difference {
  char text[sizeof(spf_quoted) + 96];
  bool is_of_score; /* any other kind says more, and replaces it */
} spf_difference;

/* Whether no later note can replace it. */
static inline bool spf_is_settled(const spf_difference *difference) {
  return difference->text[0] && !difference->is_of_score;
}

void spf_note_difference(spf_difference *difference, const char *clause);
void spf_note_entry(spf_difference *difference, spf_text entry, const char *predicate);

/* These two note nothing if the files agree. */
void spf_check_prefixes(spf_difference *difference, bool model_has_one, bool json_has_one);
void spf_check_score(spf_difference *difference, const spf_spec *model, int32_t piece, double json_score);

#endif
