#include "batch_reader.h"

#include "base/file.h"
#include "base/limits.h"
#include "report.h"
#include "system.h"

enum {
  BATCH_SIZE_PER_THREAD = 1 << 20,
  MAX_BATCH_SIZE = 32 << 20,
  LONG_DOCUMENT_SIZE = 1 << 20,
  BULK_SIZE = 16 << 10 /* a pipe that has given this much at once is fed by a file, not by a conversation */
};

static size_t full_size(const batch_reader *reader) {
  return spf_min(reader->given->threads * BATCH_SIZE_PER_THREAD, MAX_BATCH_SIZE);
}

void check_held_size(const spf_buffer *held, const char *file_name) {
  if (held->size > SPF_MAX_DOCUMENT_SIZE)
    fail("%s has a document of more than %zu MiB that would have to be held in memory; split it", file_name,
         SPF_MAX_DOCUMENT_SIZE >> 20);
}

static void add_section(const batch_reader *reader, batch *next, spf_text text) {
  section added = {.begin = next->text.size,
                   .end = next->text.size + text.size,
                   .file_name = reader->in.name,
                   .file_number = reader->files_opened};
  spf_buffer_append(&next->sections, &added, sizeof added);
  spf_buffer_append_text(&next->text, text);
}

static void drop_pending(batch_reader *reader, size_t size) {
  spf_buffer_drop_front(&reader->in.pending, size);
  reader->searched = 0;
  reader->is_open = !reader->in.at_end || reader->in.pending.size > 0;
  if (!reader->is_open) input_close(&reader->in);
}

static bool open_next_file(batch_reader *reader, bool may_wait) {
  if (reader->files_opened == reader->given->file_count) return false;
  const char *path = reader->given->files[reader->files_opened];
  bool is_regular_file = strcmp(path, "-") != 0 && spf_path_kind_of(path) == SPF_PATH_FILE;
  if (!may_wait && !is_regular_file) return false;
  reader->in = input_open(path, reader->given->whole);
  reader->files_opened++;
  reader->is_open = true;
  return true;
}

/* A pipe holds too little to share among threads, so a writer in bulk gets a moment to refill it. */
static bool read_more(batch_reader *reader, const batch *next, bool may_wait) {
  if (!reader->is_open) return open_next_file(reader, may_wait);
  int milliseconds = next->text.size + reader->in.pending.size >= BULK_SIZE ? 1 : 0;
  if (!may_wait && !system_can_read(reader->in.file, milliseconds)) return false;
  input_read(&reader->in);
  return true;
}

/* The first line feed that ends a document among the pending bytes, or NULL. */
static const char *find_line_feed(batch_reader *reader) {
  spf_text pending = spf_buffer_text(&reader->in.pending);
  size_t searched = reader->searched;
  reader->searched = pending.size;
  return reader->given->whole ? NULL : memchr(pending.data + searched, '\n', pending.size - searched);
}

static void take_complete_documents(batch_reader *reader, batch *next) {
  const options *given = reader->given;
  spf_text text = spf_buffer_text(&reader->in.pending);
  if (reader->in.at_end || find_line_feed(reader)) {
    while (!reader->in.at_end && text.data[text.size - 1] != '\n') text.size--;
    add_section(reader, next, text);
    drop_pending(reader, text.size);
    return;
  }
  check_held_size(&reader->in.pending, reader->in.name);
  /* A row is checked as a whole, and the library gives pieces and samples only for whole documents. */
  bool can_take_parts = !given->jsonl_field && !prints_pieces(given) && !given->samples;
  reader->is_in_long_document = can_take_parts && text.size >= LONG_DOCUMENT_SIZE;
}

static void take_part(batch_reader *reader, batch *next, bool may_wait) {
  const char *line_feed = NULL;
  while (!line_feed && !reader->in.at_end && reader->in.pending.size < full_size(reader)) {
    if (!read_more(reader, next, may_wait)) return;
    line_feed = find_line_feed(reader);
  }
  spf_text part = spf_buffer_text(&reader->in.pending);
  if (line_feed) part.size = (size_t)(line_feed - part.data);
  size_t taken = line_feed ? part.size + 1 : part.size;
  /* A final CR is left out before a line feed, and stays pending while one may yet follow. */
  if (!reader->given->whole && !reader->in.at_end && spf_text_ends_with(part, SPF_LITERAL("\r"))) {
    part.size--;
    if (!line_feed) taken--;
  }
  reader->is_in_long_document = !line_feed && !reader->in.at_end;
  next->is_part = true;
  next->has_more_parts = reader->is_in_long_document;
  add_section(reader, next, part);
  drop_pending(reader, taken);
}

void read_batch(batch_reader *reader, batch *next, bool may_wait) {
  spf_buffer_clear(&next->text);
  spf_buffer_clear(&next->sections);
  next->is_part = false;
  next->has_more_parts = false;
  next->ids_before = 0;
  if (reader->given->text) {
    reader->in.name = "--text";
    if (reader->files_opened == 0) add_section(reader, next, spf_text_of(reader->given->text));
    reader->files_opened = 1;
    return;
  }
  while (!reader->is_in_long_document) {
    if (reader->in.refusal) {
      /* Like waiting, failing comes only after all that was read before has been printed. */
      if (may_wait && section_count(next) == 0) fail("%s %s", reader->in.name, reader->in.refusal);
      return;
    }
    if (reader->is_open) take_complete_documents(reader, next);
    if (reader->is_in_long_document) break;
    if (next->text.size >= full_size(reader)) return;
    if (!read_more(reader, next, may_wait && section_count(next) == 0)) return;
  }
  if (section_count(next) == 0) take_part(reader, next, may_wait);
}
