#include "blocks.h"

#include "report.h"

enum {
  BLOCK_SIZE = 256 << 10,
  LONG_DOCUMENT_SIZE = 1 << 20,
  PART_SIZE_PER_THREAD = 2 << 20,
  MAX_PART_THREADS = 16
};

#define MAX_HELD_SIZE ((size_t)1 << 30)

/* Rows are checked as a whole, and the library gives pieces only for whole documents. */
static bool can_take_parts(const options *given) {
  return !given->jsonl_field && given->format != FORMAT_PIECES && given->format != FORMAT_JSON;
}

static void check_held_size(const input *in) {
  if (in->pending.size > MAX_HELD_SIZE)
    fail("%s has a document of more than 1 GiB that would have to be held in memory; split it", in->name);
}

/* Gives the first `size` pending bytes to the block, and copies only the rest. */
static void hand_over(input *in, size_t size, block_kind kind, block *next) {
  bytes_reserve(&in->pending, 0);
  bytes taken = in->pending;
  in->pending = next->text;
  in->pending.size = 0;
  bytes_append(&in->pending, taken.data + size, taken.size - size);
  taken.size = size;
  next->text = taken;
  next->input_size = size;
  next->kind = kind;
}

static size_t encode_part(block_reader *reader, size_t size, block *next) {
  spfast_error error;
  if (!reader->encoder) {
    spfast_encoder_options settings = {.struct_size = sizeof settings, .threads = reader->given->threads};
    check(spfast_encoder_new(reader->tokenizer, &settings, &reader->encoder, &error), &error);
  }
  size_t consumed, count = size + 64;
  spfast_status status;
  do {
    spfast_id *ids = bytes_reserve(&next->ids, count * sizeof *ids);
    status = spfast_encode_part(reader->encoder, reader->in.pending.data, size, next->ends_document,
                                reader->given->flags, &consumed, ids, count, &count, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  if (status != SPFAST_OK) fail("%s: %s", reader->in.name, error.message);
  next->id_count = count;
  next->follows_ids = reader->has_given_ids;
  reader->has_given_ids = !next->ends_document && (next->follows_ids || count > 0);
  return consumed;
}

static void take_part(block_reader *reader, block *next) {
  input *in = &reader->in;
  size_t threads = reader->given->threads < MAX_PART_THREADS ? reader->given->threads : MAX_PART_THREADS;
  size_t part_size = threads * PART_SIZE_PER_THREAD;
  /* Doubling keeps the time linear for text that the encoder cannot cut and leaves pending. */
  size_t wanted = in->pending.size * 2 > part_size ? in->pending.size * 2 : part_size;
  check_held_size(in);
  const char *line_feed = NULL;
  while (!line_feed && !in->at_end && in->pending.size < wanted) {
    size_t searched = in->pending.size;
    input_read(in, wanted - searched);
    if (!reader->given->whole)
      line_feed = memchr(in->pending.data + searched, '\n', in->pending.size - searched);
  }
  size_t end = line_feed ? (size_t)(line_feed - in->pending.data) : in->pending.size;
  next->kind = BLOCK_PART;
  next->ends_document = line_feed || in->at_end;
  bool may_be_crlf = !reader->given->whole && (line_feed || !in->at_end);
  size_t consumed =
      encode_part(reader, end - (may_be_crlf && end > 0 && in->pending.data[end - 1] == '\r'), next);
  next->input_size = line_feed ? end + 1 : consumed;
  bytes_drop_front(&in->pending, next->input_size);
  reader->is_in_long_document = !next->ends_document;
}

/* The size of the lines that are complete, given that the first `searched` bytes end none. */
static size_t complete_lines(const bytes *text, size_t searched) {
  if (searched == text->size || !memchr(text->data + searched, '\n', text->size - searched)) return 0;
  size_t size = text->size;
  while (text->data[size - 1] != '\n') size--;
  return size;
}

/* A line is passed on as soon as it is there, so that a program can converse with us through pipes. */
static void take_block(block_reader *reader, block *next) {
  input *in = &reader->in;
  bool whole = reader->given->whole;
  for (size_t searched = 0; !reader->is_in_long_document;) {
    size_t size = whole ? 0 : complete_lines(&in->pending, searched);
    if (size > 0 || in->at_end) {
      hand_over(in, size > 0 ? size : in->pending.size, whole ? BLOCK_DOCUMENT : BLOCK_LINES, next);
      return;
    }
    searched = in->pending.size;
    check_held_size(in);
    reader->is_in_long_document = searched >= LONG_DOCUMENT_SIZE && can_take_parts(reader->given);
    if (!reader->is_in_long_document) input_read(in, BLOCK_SIZE);
  }
  take_part(reader, next);
}

bool read_block(block_reader *reader, block *next) {
  const options *given = reader->given;
  next->starts_file = !reader->is_open;
  if (!reader->is_open) {
    if (reader->files_opened == given->file_count) return false;
    const char *path = given->files[reader->files_opened++];
    if (given->text) {
      next->kind = BLOCK_DOCUMENT;
      next->file_name = "--text";
      bytes_reserve(&next->text, 0);
      bytes_append_string(&next->text, given->text);
      return true;
    }
    reader->in = input_open(path, given->whole);
  }
  next->file_name = reader->in.name;
  take_block(reader, next);
  reader->is_open = !reader->in.at_end || reader->in.pending.size > 0;
  if (!reader->is_open) input_close(&reader->in);
  return true;
}
