#include "formats/json/tree.h"

#include <errno.h>

#include "base/limits.h"
#include "formats/json/scanner.h"

/* cJSON ends a string at U+0000, so its trees hold these bytes instead. Valid UTF-8 never has them. */
#define NUL_STAND_IN "\xC0\x80"
#define NUL_ESCAPE "\\u0000"

/* cJSON spends about 100 bytes on a value, however short. */
#define MOST_VALUES (SPF_MAX_IDS * 4)

static size_t line_at(spf_text text, size_t at) {
  size_t line = 1;
  for (size_t i = 0; i < at && i < text.size; i++) line += text.data[i] == '\n';
  return line;
}

/* Skips the string that opens at `at`, and returns where it closes. With a NUL escape, the text up to it
 * moves to `patched`, followed by the stand-in. */
static size_t skip_string(spf_text text, size_t at, spf_buffer *patched, size_t *copied) {
  for (at++; at < text.size && text.data[at] != '"'; at++) {
    if (text.data[at] != '\\') continue;
    if (spf_text_starts_with(spf_text_slice(text, at, text.size), SPF_LITERAL(NUL_ESCAPE))) {
      spf_buffer_append_text(patched, spf_text_slice(text, *copied, at));
      spf_buffer_append_string(patched, NUL_STAND_IN);
      *copied = at + strlen(NUL_ESCAPE);
    }
    at++;
  }
  return at;
}

static spfast_status check_and_patch(spf_text text, spf_buffer *patched, spfast_error *error) {
  size_t depth = 0, values = 0, copied = 0;
  for (size_t at = 0; at < text.size; at++) {
    char byte = text.data[at];
    if (byte == '"') at = skip_string(text, at, patched, &copied);
    if (byte == '[' || byte == '{') depth++;
    if ((byte == ']' || byte == '}') && depth > 0) depth--;
    values += byte == ',' || byte == '[' || byte == '{';
    if (depth > SPF_MAX_JSON_DEPTH)
      return spf_fail(error, SPFAST_ERROR_LIMIT, "the JSON nests deeper than the limit of %zu, on line %zu",
                      SPF_MAX_JSON_DEPTH, line_at(text, at));
  }
  if (values > MOST_VALUES)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the JSON has more than the limit of %zu values", MOST_VALUES);
  if (copied) spf_buffer_append_text(patched, spf_text_slice(text, copied, text.size));
  return patched->failed ? spf_out_of_memory(error) : SPFAST_OK;
}

static spfast_status parse_checked(spf_text text, cJSON **root, spfast_error *error) {
  const char *end = text.data;
  errno = 0;
  *root = cJSON_ParseWithLengthOpts(text.data, text.size, &end, false);
  if (!*root && errno == ENOMEM) return spf_out_of_memory(error);
  size_t at = (size_t)(end - text.data);
  while (*root && at < text.size && strchr(" \t\r\n", text.data[at])) at++;
  if (*root && at == text.size) return SPFAST_OK;
  cJSON_Delete(*root);
  *root = NULL;
  return spf_fail(error, SPFAST_ERROR_INVALID,
                  "the JSON is cut or malformed on line %zu, at %s; fix it or get it again",
                  line_at(text, at), spf_quote(spf_text_slice(text, at, spf_min(at + 24, text.size))).text);
}

spfast_status spf_json_parse(const spfast_allocator *allocator, spf_text text, cJSON **root,
                             spfast_error *error) {
  *root = NULL;
  if (spf_text_starts_with(text, SPF_LITERAL("\xEF\xBB\xBF"))) text = spf_text_slice(text, 3, text.size);
  if (text.size == 0) return spf_fail(error, SPFAST_ERROR_INVALID, "the file is empty; get it again");
  if (memchr(text.data, '\0', text.size))
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "the JSON holds NUL bytes, as UTF-16 does; save it as UTF-8");
  size_t valid_size = spf_utf8_valid_size(text);
  if (valid_size < text.size)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the JSON is cut or not UTF-8 on line %zu; save it as UTF-8",
                    line_at(text, valid_size));
  spf_buffer patched = {.allocator = allocator};
  spfast_status status = check_and_patch(text, &patched, error);
  if (status == SPFAST_OK)
    status = parse_checked(patched.size ? spf_buffer_text(&patched) : text, root, error);
  spf_buffer_free(&patched);
  return status;
}

spfast_status spf_json_parse_object(const spfast_allocator *allocator, spf_text text, cJSON **root,
                                    spfast_error *error) {
  SPF_TRY(spf_json_parse(allocator, text, root, error));
  if (cJSON_IsObject(*root)) return SPFAST_OK;
  spf_json_free(*root);
  *root = NULL;
  return spf_fail(error, SPFAST_ERROR_INVALID, "the JSON is not an object; get the file again");
}

spfast_status spf_parse_member(const spfast_allocator *allocator, spf_text text, const char *key,
                               cJSON **member, spfast_error *error) {
  *member = NULL;
  spf_arena keys = {.allocator = allocator};
  spf_scanner scanner = spf_scanner_of(spf_without_bom(text), &keys);
  bool is_found = spf_scan_find_member(&scanner, spf_text_of(key));
  spf_arena_free(&keys);
  const char *start = scanner.next;
  if (is_found && spf_scan_past_value(&scanner))
    return spf_json_parse(allocator, (spf_text){start, (size_t)(scanner.next - start)}, member, error);
  if (scanner.is_out_of_memory) return spf_out_of_memory(error);
  /* The parser is stricter than the scanner, so it fails too, and says where. */
  return scanner.problem ? spf_json_parse_object(allocator, text, member, error) : SPFAST_OK;
}

void spf_json_free(cJSON *root) {
  cJSON_Delete(root);
}

const cJSON *spf_json_get(const cJSON *object, const char *key) {
  const cJSON *found = NULL;
  for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next)
    if (strcmp(item->string, key) == 0) found = item;
  return cJSON_IsNull(found) ? NULL : found;
}

spf_text spf_json_text(spf_arena *arena, const char *parsed) {
  spf_text text = spf_text_of(parsed);
  if (!memchr(text.data, NUL_STAND_IN[0], text.size)) return text;
  char *copy = spf_arena_allocate(arena, text.size + 1, 1);
  if (!copy) return (spf_text){0};
  size_t size = 0;
  for (size_t at = 0; at < text.size; at++, size++)
    if (text.data[at] == NUL_STAND_IN[0])
      at++;
    else
      copy[size] = text.data[at];
  return (spf_text){copy, size};
}

bool spf_json_int(const cJSON *item, int32_t *value) {
  if (!cJSON_IsNumber(item) || item->valuedouble != (double)item->valueint) return false;
  *value = item->valueint;
  return true;
}
