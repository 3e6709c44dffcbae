#include "input.h"

#include <errno.h>

#include "base/descriptors.h"
#include "base/limits.h"
#include "base/os.h"
#include "formats/text/not_text.h"
#include "report.h"
#include "system.h"

enum { HEAD_SIZE = 64 << 10, READ_SIZE = 256 << 10 };

/* Both have a defined result, but seldom the one that was meant. */
static void warn_of_old_conventions(const input *in, bool is_verbatim) {
  spf_text head = spf_buffer_text(&in->pending);
  if (!is_verbatim && head.size > 1 && memchr(head.data, '\r', head.size - 1) &&
      !memchr(head.data, '\n', head.size))
    warn("%s seems to end its lines in CR alone; only LF and CRLF end a line", in->name);
  spf_text rest = spf_text_slice(head, spf_utf8_valid_size(head), head.size);
  bool may_be_cut_character = rest.size < 4 && !memchr(rest.data, '\n', rest.size);
  if (may_be_cut_character) return;
  size_t line = 1;
  for (const char *byte = head.data; byte < rest.data; byte++) line += *byte == '\n';
  warn("%s, line %zu: not valid UTF-8; each stray byte is read as U+FFFD", in->name, line);
}

input input_open_binary(const char *path) {
  input in = {.name = "standard input", .pending = new_buffer(), .file = STANDARD_INPUT};
  if (strcmp(path, "-") == 0) return in;
  in.name = path;
  in.file = spf_os_open(path);
  if (in.file < 0) fail("cannot read %s: %s", path, strerror(errno));
  return in;
}

void input_check_path(const char *path, const output *out) {
  spf_path_kind kind = strcmp(path, "-") == 0 ? SPF_PATH_FILE : spf_path_kind_of(path);
  if (kind == SPF_PATH_FOLDER) fail("cannot read %s: it is a folder; name the files in it", path);
  if (kind == SPF_PATH_OTHER) return; /* a named pipe can be opened only once */
  input in = input_open_binary(path);
  if (system_is_same_file(in.file, out->file)) fail("%s is also the output; write to another file", in.name);
  input_close(&in);
}

void input_check_paths(char *const *paths, size_t count, const output *out) {
  for (size_t i = 0; i < count; i++) input_check_path(paths[i], out);
}

static void read_up_to(input *in, size_t size) {
  ptrdiff_t got = spf_read_some(in->file, spf_buffer_reserve(&in->pending, size), size);
  if (got < 0) fail("cannot read %s: %s", in->name, strerror(errno));
  in->pending.size += (size_t)got;
  in->at_end = got == 0;
}

input input_open(const char *path, bool is_verbatim) {
  input in = input_open_binary(path);
  do read_up_to(&in, HEAD_SIZE);
  while (!in.at_end && in.pending.size < SPF_SIGNATURE_SIZE &&
         !memchr(in.pending.data, '\n', in.pending.size));
  in.refusal = spf_explain_if_not_text(spf_buffer_text(&in.pending));
  if (!in.refusal) warn_of_old_conventions(&in, is_verbatim);
  spf_text head = spf_buffer_text(&in.pending);
  if (!is_verbatim) spf_buffer_drop_front(&in.pending, head.size - spf_without_bom(head).size);
  return in;
}

void input_read(input *in) {
  if (!in->at_end) read_up_to(in, READ_SIZE);
}

bool input_read_line(input *in, spf_text *line) {
  size_t end = in->taken;
  for (;;) {
    while (end < in->pending.size && in->pending.data[end] != '\n') end++;
    if (end < in->pending.size || in->at_end) break;
    spf_buffer_drop_front(&in->pending, in->taken);
    end -= in->taken;
    in->taken = 0;
    if (end > SPF_MAX_DOCUMENT_SIZE)
      fail("%s has a line of more than %zu MiB; split it", in->name, SPF_MAX_DOCUMENT_SIZE >> 20);
    input_read(in);
  }
  bool has_line_feed = end < in->pending.size;
  *line = spf_text_slice(spf_buffer_text(&in->pending), in->taken, end);
  in->taken = has_line_feed ? end + 1 : end;
  if (has_line_feed && spf_text_ends_with(*line, SPF_LITERAL("\r"))) line->size--;
  return has_line_feed || line->size > 0;
}

spf_text input_read_bytes(input *in, size_t size) {
  while (in->pending.size - in->taken < size && !in->at_end) {
    spf_buffer_drop_front(&in->pending, in->taken);
    in->taken = 0;
    input_read(in);
  }
  size_t begin = in->taken;
  in->taken = spf_min(begin + size, in->pending.size);
  return spf_text_slice(spf_buffer_text(&in->pending), begin, in->taken);
}

spf_text input_read_all(input *in) {
  while (!in->at_end) input_read(in);
  return spf_buffer_text(&in->pending);
}

void input_close(input *in) {
  if (in->file != STANDARD_INPUT) close(in->file);
  spf_buffer_free(&in->pending);
}
