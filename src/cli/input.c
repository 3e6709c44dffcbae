#include "input.h"

#include <errno.h>

#include "report.h"
#include "system.h"

enum { HEAD_SIZE = 64 << 10, LONGEST_SIGNATURE = 4 };

static const struct {
  const char *signature, *problem;
} not_text[] = {
    {"\xFF\xFE", "UTF-16 text; save it as UTF-8, for example with iconv -f UTF-16 -t UTF-8"},
    {"\xFE\xFF", "UTF-16 text; save it as UTF-8, for example with iconv -f UTF-16 -t UTF-8"},
    {"\x1F\x8B\x08", "a gzip archive; pipe it through gzip -dc"},
    {"\x28\xB5\x2F\xFD", "a zstd archive; pipe it through zstd -dc"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
};

/* Without a byte order mark, UTF-16 shows as a NUL beside most characters, always on the same side. */
static bool looks_like_utf16(spfast_text head) {
  size_t pairs = head.size / 2, beside_nul[2] = {0, 0};
  for (size_t at = 0; at < 2 * pairs; at++)
    beside_nul[at % 2] += head.data[at] == 0 && (uint8_t)head.data[at ^ 1] >= '\t';
  size_t most = beside_nul[0] > beside_nul[1] ? beside_nul[0] : beside_nul[1];
  return pairs >= 5 && most * 4 > pairs * 3;
}

static void refuse_other_than_text(const input *in) {
  spfast_text head = bytes_text(&in->pending);
  if (head.size >= 4 && (!memcmp(head.data, "\xFF\xFE\0\0", 4) || !memcmp(head.data, "\0\0\xFE\xFF", 4)))
    fail("%s is UTF-32 text; save it as UTF-8, for example with iconv -f UTF-32 -t UTF-8", in->name);
  for (size_t i = 0; i < sizeof not_text / sizeof *not_text; i++)
    if (text_starts_with(head, not_text[i].signature)) fail("%s is %s", in->name, not_text[i].problem);
  if (looks_like_utf16(head)) fail("%s looks like UTF-16 text; save it as UTF-8", in->name);
}

/* Both have a defined result, but seldom the one that was meant. */
static void warn_of_old_conventions(const input *in, bool is_verbatim) {
  spfast_text head = bytes_text(&in->pending);
  if (!is_verbatim && head.size > 1 && memchr(head.data, '\r', head.size - 1) &&
      !memchr(head.data, '\n', head.size))
    warn("%s seems to end its lines in CR alone; only LF and CRLF end a line", in->name);
  size_t line = 1;
  for (size_t at = 0, size; at < head.size; at += size) {
    uint32_t character;
    size = next_character((spfast_text){head.data + at, head.size - at}, &character);
    line += character == '\n';
    if (size > 0) continue;
    bool may_be_cut = head.size - at < 4 && !memchr(head.data + at, '\n', head.size - at);
    if (!may_be_cut) warn("%s, line %zu: not valid UTF-8; each stray byte is read as U+FFFD", in->name, line);
    return;
  }
}

void input_check_paths(char *const *paths, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strcmp(paths[i], "-") == 0) continue;
    path_kind kind = system_path_kind(paths[i]);
    if (kind == PATH_FOLDER) fail("cannot read %s: it is a folder; name the files in it", paths[i]);
    if (kind == PATH_ABSENT && system_open_input(paths[i]) < 0)
      fail("cannot read %s: %s", paths[i], strerror(errno));
  }
}

input input_open(const char *path, bool is_verbatim) {
  input in = {.name = "standard input", .file = STANDARD_INPUT};
  if (strcmp(path, "-") != 0) in = (input){.name = path, .file = system_open_input(path)};
  if (in.file < 0) fail("cannot read %s: %s", in.name, strerror(errno));
  do input_read(&in, HEAD_SIZE);
  while (!in.at_end && in.pending.size < LONGEST_SIGNATURE &&
         !memchr(in.pending.data, '\n', in.pending.size));
  refuse_other_than_text(&in);
  warn_of_old_conventions(&in, is_verbatim);
  if (!is_verbatim && text_starts_with(bytes_text(&in.pending), BYTE_ORDER_MARK))
    bytes_drop_front(&in.pending, strlen(BYTE_ORDER_MARK));
  return in;
}

void input_read(input *in, size_t size) {
  if (in->at_end) return;
  ptrdiff_t got = system_read(in->file, bytes_reserve(&in->pending, size), size);
  if (got < 0) fail("cannot read %s: %s", in->name, strerror(errno));
  in->pending.size += (size_t)got;
  in->at_end = got == 0;
}

void input_close(input *in) {
  if (in->file != STANDARD_INPUT) system_close(in->file);
  bytes_free(&in->pending);
}
