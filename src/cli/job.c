#include "job.h"

#include "jsonl.h"
#include "printing.h"
#include "report.h"

static void add_document(job *work, spfast_text text) {
  bytes_append(&work->texts, &text, sizeof text);
  work->documents++;
}

static void split_lines(job *work) {
  const char *field = work->given->jsonl_field;
  char *stop = bytes_reserve(&work->block.text, 1);
  *stop = '\n';
  for (char *line = work->block.text.data, *end; line < stop; line = end + 1, work->lines++) {
    end = memchr(line, '\n', (size_t)(stop - line) + 1);
    bool is_crlf = end > line && end < stop && end[-1] == '\r';
    spfast_text text = {line, (size_t)(end - line) - is_crlf};
    if (field) work->problem = jsonl_read_field(line, end, text_of(field), &text);
    if (work->problem) return;
    if (text.data) add_document(work, text);
  }
}

static void check_encoding(const job *work, spfast_status status) {
  if (status != SPFAST_OK) fail("%s: %s", work->block.file_name, work->error.message);
}

static void encode_documents(job *work, const spfast_text *texts, uint64_t *starts) {
  size_t capacity = work->block.text.size + 4 * work->documents;
  spfast_status status;
  do {
    spfast_id *ids = bytes_reserve(&work->block.ids, capacity * sizeof *ids);
    status = spfast_encode_batch(work->encoder, texts, work->documents, work->given->flags, ids, capacity,
                                 starts, &work->error);
    capacity = (size_t)starts[work->documents];
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check_encoding(work, status);
  work->tokens = capacity;
}

static void print_with_pieces(job *work, spfast_text text) {
  size_t count = text.size / 2 + 16;
  spfast_id *ids;
  spfast_text *pieces;
  spfast_status status;
  do {
    ids = bytes_reserve(&work->block.ids, count * sizeof *ids);
    pieces = bytes_reserve(&work->pieces, count * sizeof *pieces);
    status = spfast_encode_pieces(work->encoder, text.data, text.size, work->given->flags, ids, pieces, count,
                                  &count, &work->error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check_encoding(work, status);
  work->tokens += count;
  if (work->given->format == FORMAT_JSON)
    print_json(&work->printed, ids, pieces, count);
  else
    print_pieces(&work->printed, pieces, count, work->is_for_terminal ? ESCAPE_CONTROLS : ESCAPE_LINE_FEEDS);
}

static void print_lines_of_ids(job *work, const spfast_id *ids, const uint64_t *starts) {
  for (size_t i = 0; i < work->documents; i++) {
    size_t count = (size_t)(starts[i + 1] - starts[i]);
    print_ids(&work->printed, ids + starts[i], count, ' ');
    work->printed.size -= count > 0;
    bytes_append_string(&work->printed, "\n");
  }
}

/* Since the next part may have no ids, the space between parts is left to that one. */
static void print_part_of_ids(job *work, const spfast_id *ids) {
  if (work->block.follows_ids && work->tokens > 0) bytes_append_string(&work->printed, " ");
  print_ids(&work->printed, ids, work->tokens, ' ');
  work->printed.size -= work->tokens > 0;
  if (work->block.ends_document) bytes_append_string(&work->printed, "\n");
}

void job_run(job *work) {
  block *source = &work->block;
  id_format format = work->given->format;
  work->printed.size = work->texts.size = 0;
  work->documents = work->tokens = work->lines = 0;
  if (source->kind == BLOCK_LINES) split_lines(work);
  if (source->kind == BLOCK_DOCUMENT) add_document(work, bytes_text(&source->text));
  const spfast_text *texts = (const spfast_text *)(void *)work->texts.data;
  uint64_t *starts = bytes_reserve(&work->starts, (work->documents + 2) * sizeof *starts);

  if (source->kind == BLOCK_PART) {
    work->documents = source->ends_document;
    work->tokens = starts[1] = source->id_count;
  } else if (format == FORMAT_PIECES || format == FORMAT_JSON) {
    for (size_t i = 0; i < work->documents; i++) print_with_pieces(work, texts[i]);
    return;
  } else if (work->documents > 0) {
    encode_documents(work, texts, starts);
  }

  const spfast_id *ids = bytes_reserve(&source->ids, 0);
  if (format != FORMAT_IDS)
    print_binary(&work->printed, ids, work->tokens, format);
  else if (source->kind == BLOCK_PART)
    print_part_of_ids(work, ids);
  else
    print_lines_of_ids(work, ids, starts);
}

void job_free(job *work) {
  spfast_encoder_free(work->encoder);
  bytes *buffers[] = {&work->block.text, &work->block.ids, &work->printed,
                      &work->starts,     &work->texts,     &work->pieces};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) bytes_free(buffers[i]);
}
