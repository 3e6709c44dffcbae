/* Sorts a character map's rules by what a tokenizer.json needs for them. A rule replaces its *key* by its
 * *result*.
 *
 * `tokenizers` applies a map correctly only to single characters. A longer rule is *regular* if it is a
 * character and its marks, and mapping them and composing them (NFC) gives its result, as for nearly all
 * rules of the standard maps. Any other is an *exception*, and must be spelled out. So is a rule for one
 * character that Precompiled or NFC would get wrong. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_SURVEY_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_SURVEY_H

#include "spec/spec.h"

typedef struct spf_exception {
  spf_text key, result;
  bool is_piece;    /* a user-defined piece, which the map must leave alone */
  bool may_overlap; /* with another key, in a way that the order of steps cannot settle */
} spf_exception;

/* The keys of the regular rules form a minimal automaton. Its state 0 has no edges. */
typedef struct spf_rule_edge {
  int32_t code_point, target;
} spf_rule_edge;

typedef struct spf_rule_survey {
  spf_buffer edges;      /* spf_rule_edge: state after state, by target and then by code point */
  spf_buffer edge_ends;  /* size_t: where each state's edges end */
  int32_t root;          /* the start state, which is numbered last */
  spf_buffer joiners;    /* int32_t: characters that map to something that NFC may join to what precedes */
  spf_buffer deleted;    /* int32_t: characters that map to nothing */
  spf_buffer exceptions; /* spf_exception */
  spf_text double_space_key; /* of a rule that writes two spaces in a row, if any */
  bool is_incomplete;        /* the map is too large, or a rule has half a character or that of a marker */
} spf_rule_survey;

/* Texts go in `arena`. False if memory ran out. Free the survey either way. */
bool spf_survey_rules(spf_rule_survey *survey, const spf_charmap *map, spf_arena *arena);
void spf_rule_survey_free(spf_rule_survey *survey);

static inline const spf_rule_edge *spf_edges_of(const spf_rule_survey *survey, int32_t state, size_t *count) {
  const size_t *ends = SPF_ITEMS(const size_t, survey->edge_ends);
  size_t begin = state > 0 ? ends[state - 1] : 0;
  *count = ends[state] - begin;
  return *count ? SPF_ITEMS(const spf_rule_edge, survey->edges) + begin : NULL;
}

#endif
