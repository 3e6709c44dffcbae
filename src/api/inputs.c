/* Model input: one text or a pair, with template, truncation and padding. */
#include "api/encoder.h"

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

typedef struct id_run {
  const spfast_id *ids;
  size_t count;
  int32_t type_id;
} id_run;

typedef struct model_input {
  const spf_spec *spec;
  spfast_input_options options;
  const spf_template *template;
  id_run texts[2];
  size_t text_count;
} model_input;

static bool is_left(spfast_side side, bool by_default) {
  return side == SPFAST_SIDE_DEFAULT ? by_default : side == SPFAST_SIDE_LEFT;
}

/* How many of `excess` ids the first text loses; the second loses the rest. */
static size_t first_text_share(const model_input *input, size_t excess) {
  size_t first = input->texts[0].count, second = input->texts[1].count;
  if (input->options.truncation == SPFAST_TRUNCATE_ONLY_SECOND) return 0;
  if (input->options.truncation == SPFAST_TRUNCATE_ONLY_FIRST || input->text_count == 1) return excess;
  size_t levelling = spf_min(first > second ? first - second : second - first, excess);
  return (first > second ? levelling : 0) + (excess - levelling) / 2;
}

/* 0 if nothing is truncated. */
static size_t length_limit(const model_input *input) {
  if (input->options.truncation == SPFAST_TRUNCATE_NONE) return 0;
  return input->options.max_length ? input->options.max_length : input->spec->family.max_length;
}

/* How many of a text's first ids settle the result; 0 if it takes all. */
static size_t ids_needed(const model_input *input, size_t text) {
  spfast_truncation spares_this_text = text == 0 ? SPFAST_TRUNCATE_ONLY_SECOND : SPFAST_TRUNCATE_ONLY_FIRST;
  bool keeps_end = is_left(input->options.truncation_side, input->spec->family.truncates_left);
  return keeps_end || input->options.truncation == spares_this_text ? 0 : length_limit(input);
}

static spfast_status truncate_texts(model_input *input, spfast_error *error) {
  const spf_family_spec *family = &input->spec->family;
  size_t limit = length_limit(input);
  size_t fixed = input->template->count - input->text_count;
  size_t total = fixed + input->texts[0].count + input->texts[1].count;
  if (limit == 0 || total <= limit) return SPFAST_OK;
  size_t first_loss = first_text_share(input, total - limit);
  size_t losses[] = {first_loss, total - limit - first_loss};
  for (size_t i = 0; i < SPF_COUNT(losses); i++) {
    id_run *text = &input->texts[i];
    if (losses[i] > text->count)
      return spf_fail(
          error, SPFAST_ERROR_ARGUMENT,
          "cannot truncate to %zu ids: the template takes %zu, and the text to shorten is too short; "
          "raise max_length or choose another truncation",
          limit, fixed);
    text->count -= losses[i];
    if (losses[i] && is_left(input->options.truncation_side, family->truncates_left)) text->ids += losses[i];
  }
  return SPFAST_OK;
}

/* Lays out the template as runs of ids, and returns how many there are in all. */
static size_t lay_out(const model_input *input, id_run runs[SPF_MAX_TEMPLATE]) {
  size_t total = 0;
  spfast_id last = SPFAST_NO_ID;
  for (size_t i = 0; i < input->template->count; i++) {
    const spf_template_item *item = &input->template->items[i];
    runs[i] = item->id < 0 ? input->texts[item->id == SPF_SLOT_SECOND]
                           : (id_run){&item->id, !spf_is_second_eos(input->spec, item->id, last), 0};
    runs[i].type_id = item->type_id;
    last = item->id < 0 && runs[i].count ? runs[i].ids[runs[i].count - 1] : SPFAST_NO_ID;
    total += runs[i].count;
  }
  return total;
}

static void fill(int32_t *values, size_t at, size_t count, int32_t value) {
  for (size_t i = 0; values && i < count; i++) values[at + i] = value;
}

static spfast_status write_input(const model_input *input, spfast_id *ids, int32_t *type_ids, int32_t *mask,
                                 size_t capacity, size_t *count, spfast_error *error) {
  const spf_spec *spec = input->spec;
  id_run runs[SPF_MAX_TEMPLATE];
  size_t total = lay_out(input, runs);
  size_t padding = spf_max(input->options.pad_to, total) - total;
  if (input->options.pad_to && spec->roles[SPFAST_ROLE_PAD] < 0)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no padding token; choose one with the load option pad_token");
  *count = total + padding;
  SPF_TRY(spf_check_room(*count, capacity, error));
  bool pads_left = is_left(input->options.padding_side, spec->family.pads_left);
  size_t at = pads_left ? padding : 0;
  size_t padding_at = pads_left ? 0 : total;
  fill(ids, padding_at, padding, spec->roles[SPFAST_ROLE_PAD]);
  fill(type_ids, padding_at, padding, spec->family.pad_type_id);
  fill(mask, padding_at, padding, 0);
  fill(mask, at, total, 1);
  for (size_t i = 0; i < input->template->count; i++) {
    if (runs[i].count) memcpy(ids + at, runs[i].ids, runs[i].count * sizeof *ids);
    fill(type_ids, at, runs[i].count, runs[i].type_id);
    at += runs[i].count;
  }
  return SPFAST_OK;
}

static spfast_status encode_texts(spfast_encoder *encoder, const spfast_text *const texts[2], uint32_t flags,
                                  model_input *input, spfast_error *error) {
  for (size_t i = 0; i < 2 && texts[i]; i++) {
    spf_text text = *texts[i];
    SPF_TRY(spf_check_text(&text, error));
    spf_sink sink = spf_sink_start(&encoder->results[i], SPF_IDS);
    sink.enough = ids_needed(input, i);
    SPF_TRY(spf_explain(spf_encode_start(&encoder->texts, text, flags & ~(uint32_t)SPFAST_ADD_SPECIAL, &sink),
                        error));
    input->texts[i] = (id_run){sink.ids, sink.count, 0};
  }
  return truncate_texts(input, error);
}

spfast_status spfast_encode_input(spfast_encoder *encoder, const spfast_text *first,
                                  const spfast_text *second, uint32_t flags,
                                  const spfast_input_options *options, spfast_id *ids, int32_t *type_ids,
                                  int32_t *attention_mask, size_t capacity, size_t *count,
                                  spfast_error *error) {
  SPF_REQUIRE(encoder && first && count && (ids || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  *count = 0;
  model_input input = {.spec = &encoder->tokenizer->spec, .text_count = second ? 2 : 1};
  SPF_TRY(spf_read_options(&input.options, sizeof input.options, options, error));
  SPF_REQUIRE((unsigned)input.options.truncation <= SPFAST_TRUNCATE_ONLY_SECOND);
  SPF_REQUIRE((unsigned)input.options.truncation_side <= SPFAST_SIDE_LEFT);
  SPF_REQUIRE((unsigned)input.options.padding_side <= SPFAST_SIDE_LEFT);
  spf_template texts_alone = {{{SPF_SLOT_FIRST, 0}, {SPF_SLOT_SECOND, 0}}, input.text_count};
  input.template = second ? &input.spec->family.pair : &input.spec->family.single;
  if (!(flags & SPFAST_ADD_SPECIAL)) input.template = &texts_alone;
  spfast_status status = encode_texts(encoder, (const spfast_text *[]){first, second}, flags, &input, error);
  if (status == SPFAST_OK)
    status = write_input(&input, ids, type_ids, attention_mask, capacity, count, error);
  return spf_end_call(encoder, first->size + (second ? second->size : 0), status);
}
