/* Sorts a character map's rules by what a tokenizer.json needs for them.
 *
 * `tokenizers` applies a map rightly only to single characters. A longer rule is *regular* if mapping its
 * characters and composing them (NFC) gives its result, as for nearly all rules of the standard maps. Any
 * other rule is an *exception*, and must be spelled out. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_COMPOSE_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_COMPOSE_H

#include "spec/spec.h"

typedef struct spf_exception {
  spf_text key, result;
  bool is_piece; /* a user-defined piece, which the map must leave alone */
  bool may_overlap;
} spf_exception;

/* The regular rules form a minimal automaton, whose states are called shapes. Shape 0 has no edges. */
typedef struct spf_shape_edge {
  int32_t code_point, shape;
} spf_shape_edge;

typedef struct spf_rule_survey {
  spf_buffer edges;      /* spf_shape_edge: shape after shape, by target and then by code point */
  spf_buffer edge_ends;  /* size_t: where each shape's edges end */
  int32_t root;          /* the shape of all regular rules */
  spf_buffer joiners;    /* int32_t: characters that map to something that NFC may join to what precedes */
  spf_buffer deleted;    /* int32_t: characters that map to nothing */
  spf_buffer exceptions; /* spf_exception */
  spf_text spaced;       /* the key of a rule that writes two spaces in a row, if any */
  bool is_incomplete;    /* the map is too large to survey, or a rule ends inside a character */
} spf_rule_survey;

/* Texts go in `arena`. False if memory ran out. Free the survey either way. */
bool spf_survey_rules(spf_rule_survey *survey, const spf_charmap *map, spf_arena *arena);
void spf_rule_survey_free(spf_rule_survey *survey);

/* Of Unicode's category M. */
bool spf_is_mark(int32_t code_point);
/* Whether NFC is sure to leave the text alone. */
bool spf_is_composed(spf_text text);

static inline const spf_shape_edge *spf_shape_edges(const spf_rule_survey *survey, int32_t shape,
                                                    size_t *count) {
  const size_t *ends = SPF_ITEMS(const size_t, survey->edge_ends);
  size_t begin = shape > 0 ? ends[shape - 1] : 0;
  *count = ends[shape] - begin;
  return *count ? SPF_ITEMS(const spf_shape_edge, survey->edges) + begin : NULL;
}

#endif
