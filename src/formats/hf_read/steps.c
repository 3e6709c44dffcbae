#include "formats/hf_read/steps.h"

spfast_status spf_refuse_step(const char *part, const cJSON *step, const char *detail, spfast_error *error) {
  const char *type = cJSON_GetStringValue(spf_json_get(step, "type"));
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "the %s %s%s%s is not supported: spfast runs only SentencePiece pipelines; pass the "
                  "SentencePiece model if there is one, or use the tokenizers library",
                  part, type ? spf_quote_string(type).text : "of no type", *detail ? " " : "", detail);
}

/* The limit on the depth of JSON bounds the recursion. */
// NOLINTNEXTLINE(misc-no-recursion)
static spfast_status add_steps(const cJSON *step, const char *part, const char *list_key, spf_steps *steps,
                               spfast_error *error) {
  const cJSON *list = spf_json_get(step, list_key);
  if (spf_step_is(step, "Sequence") && cJSON_IsArray(list)) {
    for (const cJSON *item = list->child; item; item = item->next)
      SPF_TRY(add_steps(item, part, list_key, steps, error));
    return SPFAST_OK;
  }
  if (steps->count == steps->limit)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the %s has more than the limit of %zu steps", part,
                    steps->limit);
  steps->items[steps->count++] = step;
  return SPFAST_OK;
}

spfast_status spf_list_steps(const cJSON *root, const char *part, const char *list_key, spf_steps *steps,
                             spfast_error *error) {
  const cJSON *step = spf_json_get(root, part);
  steps->count = 0;
  steps->limit = strcmp(part, "normalizer") == 0 ? SPF_MAX_NORMALIZERS : SPF_MAX_STEPS;
  return step ? add_steps(step, part, list_key, steps, error) : SPFAST_OK;
}

const cJSON *spf_step_pattern(const cJSON *step, spf_syntax *syntax) {
  const cJSON *literal = spf_json_get(spf_json_get(step, "pattern"), "String");
  const cJSON *regex = spf_json_get(spf_json_get(step, "pattern"), "Regex");
  *syntax = literal ? SPF_SYNTAX_LITERAL : SPF_SYNTAX_ONIGURUMA;
  if (literal || !cJSON_IsObject(regex)) return literal ? literal : regex;
  if (spf_member_is(regex, "syntax", "fancy_regex")) *syntax = SPF_SYNTAX_FANCY;
  bool is_known = *syntax == SPF_SYNTAX_FANCY || spf_member_is(regex, "syntax", "oniguruma");
  return is_known ? spf_json_get(regex, "pattern") : NULL;
}

spfast_status spf_step_text(spf_spec *spec, const char *part, const cJSON *step, const cJSON *string,
                            spf_text *text, spfast_error *error) {
  if (!cJSON_IsString(string)) return spf_refuse_step(part, step, "without its text", error);
  *text = spf_json_copy_text(&spec->arena, string->valuestring);
  return text->data ? SPFAST_OK : spf_out_of_memory(error);
}

spfast_status spf_import_pattern(spf_spec *spec, const char *part, const cJSON *step, spf_pattern *pattern,
                                 spfast_error *error) {
  const cJSON *source = spf_step_pattern(step, &pattern->syntax);
  if (!source) return spf_refuse_step(part, step, "with no pattern of a known syntax", error);
  SPF_TRY(spf_step_text(spec, part, step, source, &pattern->source, error));
  spfast_status status = spf_spec_compile_pattern(spec, pattern, error);
  if (status == SPFAST_ERROR_UNSUPPORTED) spf_error_prefix(error, spf_json_get(step, "type")->valuestring);
  return status;
}

spfast_status spf_metaspace_mode(const char *part, const cJSON *step, const char *replacement,
                                 spfast_prefix_space *mode, spfast_error *error) {
  if (!spf_member_is(step, "replacement", replacement))
    return spf_refuse_step(part, step, "with a replacement other than U+2581", error);
  const char *key = spf_json_get(step, "prepend") ? "prepend" : "prepend_scheme";
  if (cJSON_IsFalse(spf_json_get(step, "add_prefix_space")) || spf_member_is(step, key, "never"))
    *mode = SPFAST_PREFIX_NEVER;
  else if (spf_member_is(step, key, "first"))
    *mode = SPFAST_PREFIX_FIRST;
  else if (spf_member_is(step, key, "always") || !spf_json_get(step, key))
    *mode = SPFAST_PREFIX_EVERY;
  else
    return spf_refuse_step(part, step, "with this prepend scheme", error);
  return SPFAST_OK;
}

static bool decode_base64(spf_text text, char *bytes, size_t *size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint8_t values[256] = {0}; /* one more than the digit's */
  for (uint8_t i = 0; i < 64; i++) values[(uint8_t)digits[i]] = i + 1;
  while (text.size > 0 && text.data[text.size - 1] == '=') text.size--;
  uint32_t bits = 0;
  uint32_t bit_count = 0;
  for (size_t at = 0; at < text.size; at++) {
    uint32_t value = values[(uint8_t)text.data[at]];
    if (value == 0) return false;
    bits = (bits & 0xFF) << 6 | (value - 1);
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    bytes[*size] = (char)(bits >> bit_count);
    *size += 1;
  }
  return true;
}

spfast_status spf_import_base64(spf_spec *spec, const cJSON *string, spf_text *bytes, spfast_error *error) {
  const char *base64 = cJSON_GetStringValue(string);
  *bytes = (spf_text){0};
  if (!string || (base64 && !*base64)) return SPFAST_OK;
  char *room = spf_arena_allocate(&spec->arena, base64 ? strlen(base64) / 4 + 1 : 1, 3);
  if (!room) return spf_out_of_memory(error);
  bytes->data = room;
  if (base64 && decode_base64(spf_text_of(base64), room, &bytes->size) && bytes->size > 0) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_INVALID, "a character map is not base64; get the file again");
}
