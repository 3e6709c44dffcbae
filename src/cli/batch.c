#include "batch.h"

#include "formats/json/scanner.h"
#include "input.h"

/* Reads a row of JSON Lines up to the end of its object. Gives NULL, or what is wrong with the field. */
static const char *scan_field(spf_scanner *row, spf_text field, spf_text *value) {
  if (!spf_scan_find_member(row, field)) return "the row has no such field";
  if (spf_scan_peek(row) != '"') {
    spf_scan_past_value(row);
    return "the field is not a string";
  }
  spf_scan_string(row, value);
  return spf_scan_find_next_member(row, field) ? "the row has the field twice" : NULL;
}

static bool is_at_end(spf_scanner *row) {
  spf_scan_peek(row);
  return row->next == row->end;
}

/* Gives NULL data for a blank row. */
static spf_text read_row(spf_text line, const char *field, section *self) {
  spf_text value = {0};
  spf_scanner row = spf_scanner_of(line, NULL);
  /* Files that were joined have one in the middle. */
  if (spf_text_starts_with(line, BYTE_ORDER_MARK)) row.next += BYTE_ORDER_MARK.size;
  if (is_at_end(&row)) return value;
  if (spf_scan_peek(&row) != '{') {
    self->problem = "the row is not a JSON object; JSON Lines has one object on each line";
    return value;
  }
  self->problem = scan_field(&row, spf_text_of(field), &value);
  if (row.problem) {
    self->problem = "the row is not valid JSON: ";
    self->problem_detail = row.next == row.end ? "it ends early; a row must be on one line" : row.problem;
  } else if (!self->problem && !is_at_end(&row)) {
    self->problem = "more follows the object; JSON Lines has one object on each line";
  }
  return value;
}

static void add_document(section *self, spf_text document, spf_buffer *documents) {
  spf_buffer_append(documents, &document, sizeof document);
  self->document_count++;
}

/* Takes the first line off `text`, and gives it without its LF or CRLF. */
static spf_text take_line(spf_text *text) {
  const char *line_feed = memchr(text->data, '\n', text->size);
  spf_text line = {text->data, line_feed ? (size_t)(line_feed - text->data) : text->size};
  *text = spf_text_slice(*text, line_feed ? line.size + 1 : line.size, text->size);
  if (line_feed && line.size > 0 && line_feed[-1] == '\r') line.size--;
  return line;
}

void split_section(const options *given, const batch *owner, section *self, spf_buffer *documents) {
  spf_text rest = spf_text_slice(spf_buffer_text(&owner->text), self->begin, self->end);
  if (given->whole || given->text || owner->is_part) {
    add_document(self, rest, documents);
    return;
  }
  for (; rest.size > 0; self->line_count++) {
    spf_text document = take_line(&rest);
    if (given->jsonl_field) document = read_row(document, given->jsonl_field, self);
    if (self->problem) return;
    if (document.data) add_document(self, document, documents);
  }
}
