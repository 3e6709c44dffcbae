/* How the ids of one text or a pair are truncated and put into the template. */
#ifndef SPF_API_INPUT_LAYOUT_H
#define SPF_API_INPUT_LAYOUT_H

#include "api/objects.h"

/* The caller's options, with the source's defaults filled in. */
typedef struct spf_input_rules {
  const spf_spec *spec;
  uint32_t text_flags; /* for encoding each text */
  bool adds_special;
  spfast_truncation truncation;
  size_t max_length; /* 0 if nothing is truncated */
  size_t pad_to;
  spfast_id pad_id;
  bool truncates_left, pads_left;
  bool as_fast; /* see spfast_inputs_options */
} spf_input_rules;

spfast_status spf_read_input_rules(spf_input_rules *rules, const spf_spec *spec, uint32_t flags,
                                   const spfast_input_options *options, spfast_error *error);
spfast_status spf_check_pad_token(const spf_input_rules *rules, spfast_error *error);

typedef struct spf_input_texts {
  const spfast_id *ids[2];
  spfast_span kept[2]; /* of those ids */
  bool is_pair;
} spf_input_texts;

static inline size_t spf_span_size(spfast_span span) {
  return span.end - span.begin;
}

/* How many of a text's first ids settle what truncation keeps; 0 if it takes all. */
size_t spf_ids_needed(const spf_input_rules *rules, bool is_pair, size_t text);
/* Narrows `kept`. */
spfast_status spf_truncate(const spf_input_rules *rules, spf_input_texts *texts, spfast_error *error);

/* A text, or one token of the template. It is never empty. */
typedef struct spf_run {
  const spfast_id *ids;
  size_t count;
  int32_t type_id;
  int32_t text; /* 0 or 1; -1 for the template */
} spf_run;

typedef struct spf_input_layout {
  spf_run runs[SPF_MAX_TEMPLATE];
  size_t run_count, length;
} spf_input_layout;

void spf_lay_out(const spf_input_rules *rules, const spf_input_texts *texts, spf_input_layout *layout);

#endif
