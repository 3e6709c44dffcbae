/* The decoder's steps become the switches of spf_decoding_spec. */
#include "formats/hf_read/parts.h"

static bool has_int(const cJSON *step, const char *key, int32_t expected) {
  int32_t value;
  return spf_json_int(spf_json_get(step, key), &value) && value == expected;
}

static bool restores_spaces(const cJSON *step) {
  const cJSON *pattern = spf_json_get(step, "pattern");
  return spf_step_is(step, "Replace") && spf_member_is(step, "content", " ") &&
         spf_member_is(pattern, "String", SPF_SPACE_MARK);
}

static bool strips_one_space(const cJSON *step) {
  return spf_step_is(step, "Strip") && spf_member_is(step, "content", " ") && has_int(step, "start", 1) &&
         has_int(step, "stop", 0);
}

spfast_status spf_import_decoder(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_decoding_spec *decoding = &spec->decoding;
  decoding->leading_space = SPF_LEADING_KEPT;
  decoding->spells_reserved_pieces = true;
  decoding->joins_bytes_across_specials = true;
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, "decoder", "decoders", &steps, error));
  if (steps.count == 0) {
    spf_messages_add(&spec->warnings,
                     "the file has no decoder, so spfast joins the pieces as SentencePiece does");
    decoding->leading_space = spec->normalizer.add_dummy_prefix ? SPF_LEADING_ONE_SPACE : SPF_LEADING_KEPT;
    return SPFAST_OK;
  }
  bool has_spaces = false; /* U+2581 has become a space */
  bool is_fused = false;   /* the pieces have become one text */
  decoding->spells_bytes = true;
  for (size_t i = 0; i < steps.count; i++) {
    const cJSON *step = steps.items[i];
    spfast_prefix_space mode;
    if (spf_step_is(step, "Metaspace") && !has_spaces && !is_fused) {
      SPF_TRY(spf_metaspace_mode("decoder", step, &mode, error));
      if (mode != SPFAST_PREFIX_NEVER) decoding->leading_space = SPF_LEADING_FIRST_MARKS;
      has_spaces = true;
    } else if (restores_spaces(step)) {
      has_spaces = true;
    } else if (spf_step_is(step, "ByteFallback") && !is_fused) {
      decoding->spells_bytes = false;
    } else if (spf_step_is(step, "Fuse")) {
      is_fused = true;
    } else if (strips_one_space(step) && has_spaces && is_fused &&
               decoding->leading_space == SPF_LEADING_KEPT) {
      decoding->leading_space = SPF_LEADING_ONE_SPACE;
    } else {
      return spf_refuse_step("decoder", step, "as it is used here", error);
    }
  }
  return has_spaces ? SPFAST_OK
                    : spf_refuse_step("decoder", steps.items[0], "with no step that restores spaces", error);
}
