#include "printing.h"

#include <inttypes.h>

#include "base/bits.h"
#include "escape.h"
#include "report.h"

/* The four digits of each number, one to a byte, the first in the lowest. */
static uint32_t digits_of[10000];

void printing_prepare(void) {
  for (uint32_t n = 0; n < 10000; n++)
    digits_of[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
}

/* No branch depends on an id: all eight digits are looked up, and the leading zeros are shifted out. */
static void append_decimal(spf_buffer *out, const spfast_id *ids, size_t count, char separator) {
  const uint64_t last_digit = (uint64_t)1 << 56; /* is printed even if it is zero */
  if (count == 0) return;
  char *at = spf_buffer_reserve(out, spf_bytes_for(count, 9));
  for (size_t i = 0; i < count; i++) {
    uint32_t id = (uint32_t)ids[i];
    uint64_t digits = digits_of[id / 10000] | (uint64_t)digits_of[id % 10000] << 32;
    unsigned zeros = spf_lowest_bit(digits | last_digit) / 8;
    digits = (digits | SPF_EACH_BYTE('0')) >> 8 * zeros;
    memcpy(at, &digits, 8);
    at[8 - zeros] = separator;
    at += 9 - zeros;
  }
  out->size = (size_t)(at - out->data) - 1; /* without the last separator */
}

static void append_count(spf_buffer *out, uint64_t count) {
  enum { LARGEST_OF_EIGHT_DIGITS = 99999999 };
  if (count <= LARGEST_OF_EIGHT_DIGITS)
    append_decimal(out, &(spfast_id){(spfast_id)count}, 1, ' ');
  else
    spf_buffer_format(out, "%" PRIu64, count);
  spf_buffer_append_string(out, "\n");
}

static void append_binary(spf_buffer *out, const spfast_id *ids, size_t count, size_t id_size) {
  if (id_size == sizeof *ids) {
    spf_buffer_append(out, ids, count * sizeof *ids);
    return;
  }
  uint16_t *narrow = spf_buffer_reserve(out, spf_bytes_for(count, sizeof *narrow));
  for (size_t i = 0; i < count; i++) narrow[i] = (uint16_t)ids[i];
  out->size += count * sizeof *narrow;
}

void print_ids(id_format format, size_t id_size, const batch *owner, section *self, spf_buffer *out) {
  const spfast_id *ids = SPF_ITEMS(spfast_id, owner->ids);
  const uint64_t *starts = SPF_ITEMS(uint64_t, owner->starts) + self->first_document;
  self->token_count = (size_t)(starts[self->document_count] - starts[0]);
  if (id_size > 0) {
    append_binary(out, ids + starts[0], self->token_count, id_size);
    return;
  }
  if (format == FORMAT_COUNT) {
    for (size_t i = 0; i < self->document_count && !owner->has_more_parts; i++)
      append_count(out, owner->ids_before + starts[i + 1] - starts[i]);
    return;
  }
  /* Any part may have no ids, so the space between two parts is left to the second. */
  if (owner->ids_before > 0 && self->token_count > 0) spf_buffer_append_string(out, " ");
  for (size_t i = 0; i < self->document_count; i++) {
    append_decimal(out, ids + starts[i], (size_t)(starts[i + 1] - starts[i]), ' ');
    if (!owner->has_more_parts) spf_buffer_append_string(out, "\n");
  }
}

static void append_pieces(spf_buffer *out, const spf_text *pieces, size_t count, escaping style) {
  for (size_t i = 0; i < count; i++) {
    if (i > 0) spf_buffer_append_string(out, " ");
    append_escaped(out, pieces[i], style);
  }
  spf_buffer_append_string(out, "\n");
}

static void append_json(spf_buffer *out, const spfast_id *ids, const spf_text *pieces, size_t count) {
  spf_buffer_append_string(out, "{\"ids\":[");
  append_decimal(out, ids, count, ',');
  spf_buffer_append_string(out, "],\"pieces\":[");
  for (size_t i = 0; i < count; i++) {
    spf_buffer_append_string(out, i > 0 ? ",\"" : "\"");
    append_escaped(out, pieces[i], ESCAPE_JSON);
    spf_buffer_append_string(out, "\"");
  }
  spf_buffer_append_string(out, "]}\n");
}

/* Gives the number of pieces. */
static size_t encode_pieces(piece_printer *printer, const batch *owner, size_t document,
                            const char *file_name) {
  spf_text text = SPF_ITEMS(spf_text, owner->documents)[document];
  uint32_t flags = printer->given->flags;
  spfast_sample_options sampling = sampling_from(printer->given, owner, document);
  spfast_error error;
  if (!printer->encoder)
    check(spfast_encoder_new(printer->tokenizer, NULL, &printer->encoder, &error), &error);
  size_t count = text.size / 2 + 16;
  spfast_status status;
  do {
    spfast_id *ids = spf_buffer_scratch(&printer->ids, spf_bytes_for(count, sizeof *ids));
    spf_text *pieces = spf_buffer_scratch(&printer->pieces, spf_bytes_for(count, sizeof *pieces));
    status = printer->given->samples ? spfast_sample(printer->encoder, text.data, text.size, flags, &sampling,
                                                     ids, pieces, NULL, count, &count, &error)
                                     : spfast_encode_pieces(printer->encoder, text.data, text.size, flags,
                                                            ids, pieces, count, &count, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  if (status != SPFAST_OK) fail("%s: %s", file_name, error.message);
  return count;
}

void print_pieces(piece_printer *printer, const batch *owner, section *self, spf_buffer *out) {
  for (size_t i = 0; i < self->document_count; i++) {
    size_t count = encode_pieces(printer, owner, self->first_document + i, self->file_name);
    const spf_text *pieces = SPF_ITEMS(spf_text, printer->pieces);
    self->token_count += count;
    if (printer->given->format == FORMAT_JSON)
      append_json(out, SPF_ITEMS(spfast_id, printer->ids), pieces, count);
    else
      append_pieces(out, pieces, count, printer->is_for_terminal ? ESCAPE_CONTROLS : ESCAPE_LINE_FEEDS);
  }
}

void piece_printer_free(piece_printer *printer) {
  spfast_encoder_free(printer->encoder);
  spf_buffer_free(&printer->ids);
  spf_buffer_free(&printer->pieces);
}
