#include "formats/json/tree.h"

#include <limits.h>
#include <math.h>

#include "base/limits.h"
#include "formats/json/scanner.h"

/* cJSON ends a string at U+0000, so its trees hold these bytes instead. Valid UTF-8 never has them. */
#define NUL_STAND_IN "\xC0\x80"

/* A value takes about 100 bytes in a tree, however short it is in the text. */
#define MOST_VALUES (SPF_MAX_IDS * 4)

typedef struct builder {
  spf_scanner scanner; /* its arena holds the tree */
  bool is_too_deep;
} builder;

static void *allocate(builder *self, size_t count, size_t size) {
  void *memory = spf_arena_allocate(self->scanner.arena, count, size);
  if (!memory) self->scanner.is_out_of_memory = true;
  return memory;
}

static bool read_string(builder *self, char **string) {
  spf_text text;
  if (!spf_scan_string(&self->scanner, &text)) return false;
  bool has_nul = memchr(text.data, '\0', text.size) != NULL;
  char *next = allocate(self, text.size + 1, has_nul ? strlen(NUL_STAND_IN) : 1);
  if (!next) return false;
  *string = next;
  if (!has_nul) memcpy(next, text.data, text.size);
  for (size_t at = 0; has_nul && at < text.size; at++) {
    spf_text part = text.data[at] ? spf_text_slice(text, at, at + 1) : SPF_LITERAL(NUL_STAND_IN);
    memcpy(next, part.data, part.size);
    next += part.size;
  }
  return true;
}

static bool read_word_or_number(spf_scanner *scanner, cJSON *node) {
  node->type = spf_scan_word(scanner, "true")    ? cJSON_True
               : spf_scan_word(scanner, "false") ? cJSON_False
               : spf_scan_word(scanner, "null")  ? cJSON_NULL
                                                 : cJSON_Number;
  if (node->type != cJSON_Number) return true;
  /* Python writes these for a float without a limit. */
  if (spf_scan_word(scanner, "Infinity"))
    node->valuedouble = HUGE_VAL;
  else if (spf_scan_word(scanner, "-Infinity"))
    node->valuedouble = -HUGE_VAL;
  else if (!spf_scan_double(scanner, &node->valuedouble))
    return false;
  double value = node->valuedouble;
  node->valueint = value >= INT_MAX ? INT_MAX : value <= INT_MIN ? INT_MIN : (int)value;
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool read_value(builder *self, cJSON *node, size_t depth) {
  spf_scanner *scanner = &self->scanner;
  char first = spf_scan_peek(scanner);
  if (first == '"') {
    node->type = cJSON_String;
    return read_string(self, &node->valuestring);
  }
  if (first != '[' && first != '{') return read_word_or_number(scanner, node);
  self->is_too_deep = depth > SPF_MAX_JSON_DEPTH;
  if (self->is_too_deep) return false;
  bool is_object = first == '{';
  node->type = is_object ? cJSON_Object : cJSON_Array;
  for (bool more = spf_scan_open(scanner, first); more;
       more = spf_scan_more(scanner, is_object ? '}' : ']')) {
    cJSON *item = allocate(self, 1, sizeof *item);
    if (!item) return false;
    cJSON_AddItemToArray(node, item); /* it only links them */
    if (is_object && !(read_string(self, &item->string) && spf_scan_expect(scanner, ':'))) return false;
    if (!read_value(self, item, depth + 1)) return false;
  }
  return !scanner->problem;
}

static size_t line_at(spf_text text, size_t at) {
  size_t line = 1;
  for (size_t i = 0; i < at; i++) line += text.data[i] == '\n';
  return line;
}

static spfast_status check_text(spf_text text, spfast_error *error) {
  if (text.size == 0) return spf_fail(error, SPFAST_ERROR_INVALID, "the file is empty; get it again");
  if (memchr(text.data, '\0', text.size))
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "the JSON holds NUL bytes, as UTF-16 does; save it as UTF-8");
  size_t valid_size = spf_utf8_valid_size(text);
  if (valid_size < text.size)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the JSON is cut or not UTF-8 on line %zu; save it as UTF-8",
                    line_at(text, valid_size));
  spf_scanner counter = spf_scanner_of(text, NULL);
  spf_scan_past_value(&counter);
  if (counter.skipped_count <= MOST_VALUES) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT, "the JSON has more than the limit of %zu values", MOST_VALUES);
}

static spfast_status explain(const builder *self, spf_text text, spfast_error *error) {
  if (self->scanner.is_out_of_memory) return spf_out_of_memory(error);
  size_t line = line_at(text, (size_t)(self->scanner.next - text.data));
  if (self->is_too_deep)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the JSON nests deeper than the limit of %zu, on line %zu",
                    SPF_MAX_JSON_DEPTH, line);
  return spf_fail(error, SPFAST_ERROR_INVALID,
                  "the JSON is cut or malformed on line %zu, at %s: %s; fix it or get it again", line,
                  spf_quote(spf_scan_excerpt(&self->scanner)).text, self->scanner.problem);
}

spfast_status spf_json_parse(spf_arena *arena, spf_text text, cJSON **root, spfast_error *error) {
  *root = NULL;
  text = spf_without_bom(text);
  SPF_TRY(check_text(text, error));
  builder self = {.scanner = spf_scanner_of(text, arena)};
  cJSON *tree = allocate(&self, 1, sizeof *tree);
  bool is_read = tree && read_value(&self, tree, 1);
  if (is_read && spf_scan_peek(&self.scanner) != '\0') is_read = spf_scan_reject(&self.scanner);
  if (!is_read) return explain(&self, text, error);
  *root = tree;
  return SPFAST_OK;
}

spfast_status spf_json_parse_object(spf_arena *arena, spf_text text, cJSON **root, spfast_error *error) {
  SPF_TRY(spf_json_parse(arena, text, root, error));
  if (cJSON_IsObject(*root)) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_INVALID, "the JSON is not an object; get the file again");
}

spfast_status spf_json_parse_member(spf_arena *arena, spf_text text, const char *key, cJSON **member,
                                    spfast_error *error) {
  *member = NULL;
  spf_scanner scanner = spf_scanner_of(spf_without_bom(text), arena);
  bool is_found = spf_scan_find_member(&scanner, spf_text_of(key));
  const char *start = scanner.next;
  if (is_found && spf_scan_past_value(&scanner))
    return spf_json_parse(arena, (spf_text){start, (size_t)(scanner.next - start)}, member, error);
  if (scanner.is_out_of_memory) return spf_out_of_memory(error);
  /* Building a tree is stricter than skipping, so it fails too, and says where. */
  return scanner.problem ? spf_json_parse_object(arena, text, member, error) : SPFAST_OK;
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
  for (size_t at = 0; at < text.size; size++) {
    bool is_nul = text.data[at] == NUL_STAND_IN[0];
    if (!is_nul) copy[size] = text.data[at];
    at += is_nul ? strlen(NUL_STAND_IN) : 1;
  }
  return (spf_text){copy, size};
}

spf_text spf_json_copy_text(spf_arena *arena, const char *parsed) {
  spf_text text = spf_json_text(arena, parsed);
  return text.data == parsed ? spf_arena_copy(arena, text) : text;
}

bool spf_json_int(const cJSON *item, int32_t *value) {
  if (!cJSON_IsNumber(item) || item->valuedouble != (double)item->valueint) return false;
  *value = item->valueint;
  return true;
}
