#include "formats/hf_read/tables.h"

#include <float.h>

#include "base/limits.h"
#include "formats/json/scanner.h"

typedef struct reader {
  spf_scanner scanner;
  spf_tables *tables;
  spf_buffer rest; /* the file without its tables, up to `copied` */
  const char *copied;
  const char *table; /* the key of the table being read */
  size_t most_rows;  /* of that table */
  bool is_over_limit;
} reader;

typedef bool (*item_reader)(reader *self);

static bool read_items(reader *self, char opening, item_reader read_item) {
  char closing = opening == '[' ? ']' : '}';
  for (bool more = spf_scan_open(&self->scanner, opening); more;
       more = spf_scan_more(&self->scanner, closing))
    if (!read_item(self)) return false;
  return !self->scanner.problem;
}

static inline bool add_row(reader *self, spf_buffer *table, const void *row, size_t size) {
  self->is_over_limit = table->size >= self->most_rows * size;
  spf_buffer_append(table, row, size);
  return !self->is_over_limit && !table->failed;
}

/* "piece": id */
static bool read_numbered(reader *self) {
  spf_entry entry = {0};
  double id;
  if (!spf_scan_key(&self->scanner, &entry.text) || !spf_scan_number(&self->scanner, &id) || id < 0 ||
      id > INT32_MAX)
    return false;
  entry.id = (int32_t)id;
  return entry.id == id && add_row(self, &self->tables->entries, &entry, sizeof entry);
}

/* ["piece", score] */
static bool read_scored(reader *self) {
  spf_scanner *scanner = &self->scanner;
  spf_entry entry = {.id = (int32_t)SPF_ITEM_COUNT(spf_entry, self->tables->entries)};
  double score;
  if (!spf_scan_byte(scanner, '[') || !spf_scan_string(scanner, &entry.text) ||
      !spf_scan_byte(scanner, ',') || !spf_scan_number(scanner, &score) || !spf_scan_byte(scanner, ']'))
    return false;
  if (score < -FLT_MAX) score = -FLT_MAX;
  if (score > FLT_MAX) score = FLT_MAX;
  entry.score = (float)score;
  return add_row(self, &self->tables->entries, &entry, sizeof entry);
}

/* ["left", "right"] or "left right" */
static bool read_pair(reader *self) {
  spf_scanner *scanner = &self->scanner;
  spf_pair pair;
  spf_text line;
  if (spf_scan_byte(scanner, '[')) {
    if (!spf_scan_string(scanner, &pair.left) || !spf_scan_byte(scanner, ',') ||
        !spf_scan_string(scanner, &pair.right) || !spf_scan_byte(scanner, ']'))
      return false;
  } else {
    if (!spf_scan_string(scanner, &line)) return false;
    if (spf_text_starts_with(line, SPF_LITERAL("#version"))) return true;
    const char *space = memchr(line.data, ' ', line.size);
    if (!space) return false;
    size_t middle = (size_t)(space - line.data);
    pair = (spf_pair){spf_text_slice(line, 0, middle), spf_text_slice(line, middle + 1, line.size)};
  }
  return add_row(self, &self->tables->pairs, &pair, sizeof pair);
}

/* Reads a table's items, and leaves only its brackets in `rest`. */
static bool read_table(reader *self, const char *key, spf_buffer *table, item_reader read_item) {
  char opening = *self->scanner.next;
  spf_buffer_append(&self->rest, self->copied, (size_t)(self->scanner.next + 1 - self->copied));
  table->size = 0;
  self->table = key;
  self->most_rows = table == &self->tables->pairs ? SPF_MAX_MERGES : SPF_MAX_IDS;
  if (!read_items(self, opening, read_item)) return false;
  self->table = NULL;
  self->copied = self->scanner.next - 1;
  return true;
}

static bool read_model_member(reader *self) {
  spf_text key;
  if (!spf_scan_key(&self->scanner, &key)) return false;
  char opening = spf_scan_peek(&self->scanner);
  if (spf_text_equal(key, SPF_LITERAL("vocab")) && (opening == '[' || opening == '{'))
    return read_table(self, "vocab", &self->tables->entries, opening == '[' ? read_scored : read_numbered);
  if (spf_text_equal(key, SPF_LITERAL("merges")) && opening == '[')
    return read_table(self, "merges", &self->tables->pairs, read_pair);
  return spf_scan_past_value(&self->scanner);
}

static bool read_top_member(reader *self) {
  spf_text key;
  if (!spf_scan_key(&self->scanner, &key)) return false;
  if (!spf_text_equal(key, SPF_LITERAL("model")) || spf_scan_peek(&self->scanner) != '{')
    return spf_scan_past_value(&self->scanner);
  /* Of two models, the last counts. */
  spf_buffer_clear(&self->tables->entries);
  spf_buffer_clear(&self->tables->pairs);
  return read_items(self, '{', read_model_member);
}

/* The whole text is parsed, so that a fault of syntax is reported with its true line. */
static spfast_status explain(const reader *self, spf_text json, spfast_error *error) {
  SPF_TRY(spf_json_parse(self->scanner.arena, json, &self->tables->root, error));
  if (!self->table)
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "this JSON is not a tokenizer.json; pass the model or its folder");
  return spf_fail(error, SPFAST_ERROR_INVALID, "model.%s has a malformed entry at %s; get the file again",
                  self->table, spf_quote(spf_scan_excerpt(&self->scanner)).text);
}

static spfast_status read_tables(reader *self, spf_text json, spfast_error *error) {
  spf_tables *tables = self->tables;
  bool is_read = read_items(self, '{', read_top_member);
  if (is_read) spf_buffer_append(&self->rest, self->copied, (size_t)(self->scanner.end - self->copied));
  if (self->scanner.is_out_of_memory || self->rest.failed || tables->entries.failed || tables->pairs.failed)
    return spf_out_of_memory(error);
  if (self->is_over_limit)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "model.%s has more than the limit of %zu entries", self->table,
                    self->most_rows);
  if (!is_read) return explain(self, json, error);
  spfast_status status =
      spf_json_parse(self->scanner.arena, spf_buffer_text(&self->rest), &tables->root, error);
  return status == SPFAST_ERROR_INVALID ? explain(self, json, error) : status;
}

spfast_status spf_tables_read(spf_tables *tables, spf_arena *arena, spf_text json, spfast_error *error) {
  const spfast_allocator *allocator = arena->allocator;
  *tables = (spf_tables){.entries.allocator = allocator, .pairs.allocator = allocator};
  reader self = {.scanner = spf_scanner_of(json, arena),
                 .tables = tables,
                 .rest.allocator = allocator,
                 .copied = json.data};
  spfast_status status = read_tables(&self, json, error);
  spf_buffer_free(&self.rest);
  return status;
}

void spf_tables_free(spf_tables *tables) {
  spf_buffer_free(&tables->entries);
  spf_buffer_free(&tables->pairs);
}
