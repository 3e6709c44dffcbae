#include "batch.h"

#include "formats/json/scanner.h"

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

spf_text read_row(spf_text line, const char *field, bad_row *bad) {
  spf_text value = {0};
  spf_scanner row = spf_scanner_of(spf_without_bom(line), NULL); /* joined files have one in the middle */
  if (is_at_end(&row)) return value;
  if (spf_scan_peek(&row) != '{') {
    bad->problem = "the row is not a JSON object; JSON Lines has one object on each line";
    return value;
  }
  bad->problem = scan_field(&row, spf_text_of(field), &value);
  if (row.problem) {
    bad->problem = "the row is not valid JSON: ";
    bad->detail = row.next == row.end ? "it ends early; a row must be on one line" : row.problem;
  } else if (!bad->problem && !is_at_end(&row)) {
    bad->problem = "more follows the object; JSON Lines has one object on each line";
  }
  return value;
}

static void add_document(section *self, spf_text document, spf_buffer *documents) {
  spf_buffer_append(documents, &document, sizeof document);
  self->document_count++;
}

void split_section(const options *given, const batch *owner, section *self, spf_buffer *documents) {
  spf_text rest = spf_text_slice(spf_buffer_text(&owner->text), self->begin, self->end);
  if (given->whole || given->text || owner->is_part) {
    add_document(self, rest, documents);
    return;
  }
  for (; rest.size > 0; self->line_count++) {
    spf_text document = spf_take_line(&rest);
    bad_row bad = {.detail = "", .lines_before = self->line_count};
    if (given->jsonl_field) document = read_row(document, given->jsonl_field, &bad);
    if (bad.problem) {
      if (self->bad_row_count == 0) self->first_bad_row = bad;
      self->bad_row_count++;
      if (!given->skips_bad_rows) return;
    } else if (document.data) {
      add_document(self, document, documents);
    }
  }
}
