/* The text that `encode` gives to the library in one call, and the ids that come back. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "base/buffer.h"
#include "options.h"

/* A row of JSON Lines that gives no document. */
typedef struct bad_row {
  const char *problem, *detail;
  size_t lines_before; /* in its section */
} bad_row;

/* A range of a batch's text from one file: whole lines, or else one document. It is one thread's task while
 * the batch is split into documents and while it is printed. */
typedef struct section {
  size_t begin, end;
  const char *file_name;
  size_t file_number;
  size_t first_document, document_count, token_count;
  size_t line_count;
  /* Unless bad rows are skipped, the first ends the section. */
  size_t bad_row_count;
  bad_row first_bad_row;
} section;

typedef struct batch {
  spf_buffer text, sections;
  spf_buffer documents;      /* of spf_text, pointing into `text` */
  spf_buffer ids, starts;    /* as spfast_encode_batch fills them */
  uint64_t documents_before; /* in earlier batches */

  /* A long document comes in parts, each a batch of its own. */
  bool is_part;
  bool has_more_parts;
  uint64_t ids_before; /* in the earlier parts */
} batch;

static inline size_t section_count(const batch *self) {
  return SPF_ITEM_COUNT(section, self->sections);
}

static inline section *section_at(const batch *self, size_t index) {
  return &SPF_ITEMS(section, self->sections)[index];
}

/* A document's stream is its number in all the input, so batches and threads do not change its sample. */
static inline spfast_sample_options sampling_from(const options *given, const batch *self, size_t document) {
  spfast_sample_options sampling = given->sampling;
  sampling.stream = self->documents_before + document;
  return sampling;
}

/* The string `field` of a row of JSON Lines, unescaped in place. Gives NULL data for a blank row. */
spf_text read_row(spf_text line, const char *field, bad_row *bad);
/* Appends the section's documents, and counts them in it. Strings of JSON Lines are unescaped in place. */
void split_section(const options *given, const batch *owner, section *self, spf_buffer *documents);

#endif
