/* The decoder's steps become the switches of spf_decoding_spec. */
#include "formats/hf_read/parts.h"
#include "spec/markers.h"

static bool has_int(const cJSON *step, const char *key, int32_t expected) {
  int32_t value;
  return spf_json_int(spf_json_get(step, key), &value) && value == expected;
}

static bool replaces(const cJSON *step, const char *pattern, bool is_regex, const char *content) {
  spf_syntax syntax;
  const char *source = cJSON_GetStringValue(spf_step_pattern(step, &syntax));
  return spf_step_is(step, "Replace") && spf_member_is(step, "content", content) && source &&
         strcmp(source, pattern) == 0 && is_regex == (syntax != SPF_SYNTAX_LITERAL);
}

static bool strips_one_space(const cJSON *step) {
  return spf_step_is(step, "Strip") && spf_member_is(step, "content", " ") && has_int(step, "start", 1) &&
         has_int(step, "stop", 0);
}

/* What the steps so far have done. */
typedef struct progress {
  bool has_spaces;      /* U+2581 has become a space */
  bool has_first_marks; /* so it has, but for one that starts a piece */
  bool is_fused;        /* the pieces have become one text */
} progress;

/* The Replace steps of our own files, and the one that all converters write. */
static bool read_replace(spf_spec *spec, const cJSON *step, progress *done) {
  spf_decoding_spec *decoding = &spec->decoding;
  bool may_trim = done->is_fused && decoding->leading_space == SPF_LEADING_KEPT;
  if (replaces(step, SPF_SPACE_MARK, false, " ")) {
    done->has_spaces = true;
  } else if (replaces(step, "\\A +", true, "") && may_trim && done->has_spaces) {
    decoding->leading_space = SPF_LEADING_ALL_SPACES;
  } else if (replaces(step, "(?<=[\\s\\S])" SPF_SPACE_MARK, true, " ") && !done->is_fused) {
    done->has_first_marks = true;
  } else if (replaces(step, "\\A" SPF_SPACE_MARK "+", true, "") && may_trim && done->has_first_marks &&
             !done->has_spaces) {
    /* Together, the two decode as a SentencePiece model that trims. */
    decoding->leading_space = SPF_LEADING_DUMMY_PREFIX;
    spec->normalizer.remove_extra_whitespace = true;
  } else {
    /* The vocabulary's reader does the work of this one. */
    return replaces(step, "\\A" SPF_MARKER_HIDDEN "[0-9]+" SPF_MARKER_HIDDEN, true, "") && !done->is_fused;
  }
  return true;
}

static spfast_status name_stand_in(spf_spec *spec, spfast_error *error) {
  int32_t piece = spf_find_piece(spec, SPF_LITERAL(SPF_NEXT_LINE_STAND_IN));
  if (piece < 0) return SPFAST_OK;
  return spf_spec_add_token(spec, (spf_token){SPF_LITERAL(SPF_NEXT_LINE), spf_piece_id(spec, piece)}, error);
}

static spfast_status read_step(spf_spec *spec, const cJSON *step, progress *done, spfast_error *error) {
  spf_decoding_spec *decoding = &spec->decoding;
  if (spf_step_is(step, "Metaspace") && !done->has_spaces && !done->has_first_marks && !done->is_fused) {
    spfast_prefix_space mode;
    SPF_TRY(spf_metaspace_mode("decoder", step, SPF_SPACE_MARK, &mode, error));
    if (mode != SPFAST_PREFIX_NEVER) decoding->leading_space = SPF_LEADING_FIRST_MARKS;
    done->has_spaces = true;
  } else if (spf_step_is(step, "ByteFallback") && !done->is_fused) {
    decoding->spells_bytes = false;
  } else if (spf_step_is(step, "Fuse")) {
    done->is_fused = true;
  } else if (strips_one_space(step) && done->has_spaces && done->is_fused &&
             decoding->leading_space == SPF_LEADING_KEPT) {
    decoding->leading_space = SPF_LEADING_ONE_SPACE;
  } else if (replaces(step, SPF_NEXT_LINE_STAND_IN, false, SPF_NEXT_LINE) && !done->is_fused) {
    return name_stand_in(spec, error);
  } else if (!read_replace(spec, step, done)) {
    return spf_refuse_step("decoder", step, "as it is used here", error);
  }
  return SPFAST_OK;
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
  progress done = {0};
  decoding->spells_bytes = true;
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_step(spec, steps.items[i], &done, error));
  if (done.has_spaces) return SPFAST_OK;
  return spf_refuse_step("decoder", steps.items[0], "with no step that restores spaces", error);
}
