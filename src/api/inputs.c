/* Model input: one text or a pair, with template, truncation and padding. */
#include "api/encoder.h"
#include "api/input_layout.h"

spfast_status spfast_get_input_defaults(const spfast_tokenizer *tokenizer, spfast_input_defaults *defaults,
                                        spfast_error *error) {
  SPF_REQUIRE(tokenizer && defaults && defaults->struct_size >= sizeof defaults->struct_size);
  const spf_family_spec *family = &tokenizer->spec.family;
  spfast_input_defaults ours = {.struct_size = defaults->struct_size,
                                .max_length = family->max_length,
                                .truncation_side =
                                    family->truncates_left ? SPFAST_SIDE_LEFT : SPFAST_SIDE_RIGHT,
                                .padding_side = family->pads_left ? SPFAST_SIDE_LEFT : SPFAST_SIDE_RIGHT,
                                .pad_type_id = family->pad_type_id,
                                .takes_type_ids = family->gives_type_ids,
                                .takes_attention_mask = !family->gives_no_mask,
                                .parses_special = !family->splits_special};
  return spf_write_options(defaults, &ours, sizeof ours, error);
}

static void fill(int32_t *values, size_t at, size_t count, int32_t value) {
  for (size_t i = 0; values && i < count; i++) values[at + i] = value;
}

static spfast_status write_input(const spf_input_rules *rules, const spf_input_texts *texts, spfast_id *ids,
                                 int32_t *type_ids, int32_t *mask, size_t capacity, size_t *count,
                                 spfast_error *error) {
  const spf_spec *spec = rules->spec;
  spf_input_layout layout;
  spf_lay_out(rules, texts, &layout);
  size_t padding = spf_max(rules->pad_to, layout.length) - layout.length;
  *count = layout.length + padding;
  SPF_TRY(spf_check_room(*count, capacity, error));
  size_t at = rules->pads_left ? padding : 0;
  size_t padding_at = rules->pads_left ? 0 : layout.length;
  fill(ids, padding_at, padding, rules->pad_id);
  fill(type_ids, padding_at, padding, spec->family.pad_type_id);
  fill(mask, padding_at, padding, 0);
  fill(mask, at, layout.length, 1);
  for (const spf_run *run = layout.runs; run < layout.runs + layout.run_count; run++) {
    memcpy(ids + at, run->ids, run->count * sizeof *ids);
    fill(type_ids, at, run->count, run->type_id);
    at += run->count;
  }
  return SPFAST_OK;
}

static spfast_status encode_texts(spfast_encoder *encoder, const spf_input_rules *rules,
                                  const spfast_text *const given[2], spf_input_texts *texts,
                                  spfast_error *error) {
  for (size_t i = 0; i < 2 && given[i]; i++) {
    spf_text text = *given[i];
    SPF_TRY(spf_check_text(&text, error));
    spf_sink sink = spf_sink_start(&encoder->results[i], SPF_IDS);
    size_t needed = spf_ids_needed(rules, texts->is_pair, i);
    SPF_TRY(spf_explain(spf_encode_start(&encoder->texts, text, rules->text_flags, needed, &sink), error));
    texts->ids[i] = sink.ids;
    texts->kept[i] = (spfast_span){0, sink.count};
  }
  return spf_truncate(rules, texts, error);
}

spfast_status spfast_encode_input(spfast_encoder *encoder, const spfast_text *first,
                                  const spfast_text *second, uint32_t flags,
                                  const spfast_input_options *options, spfast_id *ids, int32_t *type_ids,
                                  int32_t *attention_mask, size_t capacity, size_t *count,
                                  spfast_error *error) {
  SPF_REQUIRE(encoder && first && count && (ids || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  *count = 0;
  spf_input_rules rules;
  SPF_TRY(spf_read_input_rules(&rules, &encoder->tokenizer->spec, flags, options, error));
  spf_input_texts texts = {.is_pair = second != NULL};
  spfast_status status = encode_texts(encoder, &rules, (const spfast_text *[]){first, second}, &texts, error);
  if (status == SPFAST_OK)
    status = write_input(&rules, &texts, ids, type_ids, attention_mask, capacity, count, error);
  return spf_end_call(encoder, first->size + (second ? second->size : 0), status);
}
