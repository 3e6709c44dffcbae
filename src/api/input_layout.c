#include "api/input_layout.h"

#include "engine/pipeline/encode.h"

static bool is_left(spfast_side side, bool by_default) {
  return side == SPFAST_SIDE_DEFAULT ? by_default : side == SPFAST_SIDE_LEFT;
}

spfast_status spf_check_pad_token(const spf_input_rules *rules, spfast_error *error) {
  if (rules->pad_id >= 0) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                  "this tokenizer has no padding token; choose one with the load option pad_token");
}

spfast_status spf_read_input_rules(spf_input_rules *rules, const spf_spec *spec, uint32_t flags,
                                   const spfast_input_options *options, spfast_error *error) {
  spfast_input_options ours;
  SPF_TRY(spf_read_options(&ours, sizeof ours, options, error));
  SPF_REQUIRE((unsigned)ours.truncation <= SPFAST_TRUNCATE_ONLY_SECOND);
  SPF_REQUIRE((unsigned)ours.truncation_side <= SPFAST_SIDE_LEFT);
  SPF_REQUIRE((unsigned)ours.padding_side <= SPFAST_SIDE_LEFT);
  if (ours.pad_id && (uint32_t)*ours.pad_id >= spec->id_count)
    return spf_fail(error, SPFAST_ERROR_ID, "cannot pad with the id %d: this tokenizer has the ids 0 to %zu",
                    *ours.pad_id, spec->id_count - 1);
  size_t max_length = ours.max_length ? ours.max_length : spec->family.max_length;
  *rules = (spf_input_rules){.spec = spec,
                             .text_flags = flags & ~(uint32_t)SPFAST_ADD_SPECIAL,
                             .adds_special = flags & SPFAST_ADD_SPECIAL,
                             .truncation = ours.truncation,
                             .max_length = ours.truncation == SPFAST_TRUNCATE_NONE ? 0 : max_length,
                             .pad_to = ours.pad_to,
                             .pad_id = ours.pad_id ? *ours.pad_id : spec->roles[SPFAST_ROLE_PAD],
                             .truncates_left = is_left(ours.truncation_side, spec->family.truncates_left),
                             .pads_left = is_left(ours.padding_side, spec->family.pads_left)};
  return ours.pad_to ? spf_check_pad_token(rules, error) : SPFAST_OK;
}

static const spf_template *template_of(const spf_input_rules *rules, bool is_pair) {
  return is_pair ? &rules->spec->family.pair : &rules->spec->family.single;
}

/* The ids that the template adds. */
static size_t fixed_count(const spf_input_rules *rules, bool is_pair) {
  return rules->adds_special ? template_of(rules, is_pair)->count - (is_pair ? 2 : 1) : 0;
}

/* When both texts are cut and an odd id is left over, the slow classes give it to the first. The fast ones
 * give it to the longer, or else the second. */
static bool longer_gets_odd_id(const spf_input_rules *rules) {
  return rules->as_fast && rules->truncation == SPFAST_TRUNCATE_LONGEST_FIRST &&
         (rules->max_length - fixed_count(rules, true)) % 2 == 1;
}

size_t spf_ids_needed(const spf_input_rules *rules, bool is_pair, size_t text) {
  spfast_truncation spares_this_text = text == 0 ? SPFAST_TRUNCATE_ONLY_SECOND : SPFAST_TRUNCATE_ONLY_FIRST;
  if (rules->truncates_left || rules->truncation == spares_this_text) return 0;
  return is_pair && longer_gets_odd_id(rules) ? 0 : rules->max_length;
}

/* How many of `excess` ids the first text loses; the second loses the rest. */
static size_t first_text_share(const spf_input_rules *rules, const spf_input_texts *texts, size_t excess) {
  size_t first = spf_span_size(texts->kept[0]), second = spf_span_size(texts->kept[1]);
  if (rules->truncation == SPFAST_TRUNCATE_ONLY_SECOND) return 0;
  if (rules->truncation == SPFAST_TRUNCATE_ONLY_FIRST || !texts->is_pair) return excess;
  size_t levelling = spf_min(first > second ? first - second : second - first, excess);
  if (first > second) return levelling + (excess - levelling) / 2;
  return (excess - levelling + longer_gets_odd_id(rules)) / 2;
}

spfast_status spf_truncate(const spf_input_rules *rules, spf_input_texts *texts, spfast_error *error) {
  size_t limit = rules->max_length;
  size_t fixed = fixed_count(rules, texts->is_pair);
  size_t total = fixed + spf_span_size(texts->kept[0]) + spf_span_size(texts->kept[1]);
  if (limit == 0 || total <= limit) return SPFAST_OK;
  size_t first_loss = first_text_share(rules, texts, total - limit);
  size_t losses[] = {first_loss, total - limit - first_loss};
  for (size_t i = 0; i < SPF_COUNT(losses); i++) {
    if (losses[i] > spf_span_size(texts->kept[i]))
      return spf_fail(
          error, SPFAST_ERROR_ARGUMENT,
          "cannot truncate to %zu ids: the template takes %zu, and the text to shorten is too short; "
          "raise max_length or choose another truncation",
          limit, fixed);
    if (rules->truncates_left)
      texts->kept[i].begin += losses[i];
    else
      texts->kept[i].end -= losses[i];
  }
  return SPFAST_OK;
}

static void add_run(spf_input_layout *layout, spf_run run) {
  layout->runs[layout->run_count] = run;
  layout->run_count++;
  layout->length += run.count;
}

/* Gives the text's last id. */
static spfast_id add_text(spf_input_layout *layout, const spf_input_texts *texts, int32_t text,
                          int32_t type_id) {
  spfast_span kept = texts->kept[text];
  if (kept.begin == kept.end) return SPFAST_NO_ID;
  add_run(layout, (spf_run){texts->ids[text] + kept.begin, spf_span_size(kept), type_id, text});
  return texts->ids[text][kept.end - 1];
}

void spf_lay_out(const spf_input_rules *rules, const spf_input_texts *texts, spf_input_layout *layout) {
  layout->run_count = 0;
  layout->length = 0;
  if (!rules->adds_special && !rules->as_fast) {
    add_text(layout, texts, 0, 0);
    add_text(layout, texts, 1, 0);
    return;
  }
  const spf_template *template = template_of(rules, texts->is_pair);
  spfast_id last = SPFAST_NO_ID;
  for (const spf_template_item *item = template->items; item < template->items + template->count; item++) {
    if (item->id < 0) {
      last = add_text(layout, texts, item->id == SPF_SLOT_SECOND, item->type_id);
      continue;
    }
    bool is_left_out = !rules->as_fast && spf_is_second_eos(rules->spec, item->id, last);
    if (rules->adds_special && !is_left_out) add_run(layout, (spf_run){&item->id, 1, item->type_id, -1});
    last = SPFAST_NO_ID;
  }
}
