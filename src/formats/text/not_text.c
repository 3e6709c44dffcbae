#include "formats/text/not_text.h"

#define BYTES(literal)                                                                                       \
  { literal, sizeof(literal) - 1 }
#define SAVE_AS_UTF8(name) "is " name " text; save it as UTF-8, for example with iconv -f " name " -t UTF-8"
#define EXPORT_COLUMN "export its column of text as JSON Lines, and pass --jsonl"

/* No text starts with these. "PAR1" alone might, so the first byte of Parquet's header is included. */
static const struct {
  size_t offset;
  spf_text signature;
  const char *explanation;
} formats[] = {
    {0, BYTES("\xFF\xFE\0\0"), SAVE_AS_UTF8("UTF-32")},
    {0, BYTES("\0\0\xFE\xFF"), SAVE_AS_UTF8("UTF-32")},
    {0, BYTES("\xFF\xFE"), SAVE_AS_UTF8("UTF-16")},
    {0, BYTES("\xFE\xFF"), SAVE_AS_UTF8("UTF-16")},
    {0, BYTES("\x1F\x8B\x08"), "is a gzip archive; pipe it through gzip -dc"},
    {0, BYTES("\x28\xB5\x2F\xFD"), "is a zstd archive; pipe it through zstd -dc"},
    {0, BYTES("\xFD\x37zXZ\0"), "is an xz archive; pipe it through xz -dc"},
    {4, BYTES("1AY&SY"), "is a bzip2 archive; pipe it through bzip2 -dc"},
    {0, BYTES("PK\x03\x04"), "is a zip archive; unpack it first"},
    {257, BYTES("ustar\0"), "is a tar archive; unpack it first"},
    {257, BYTES("ustar  \0"), "is a tar archive; unpack it first"},
    {0, BYTES("PAR1\x15"), "is a Parquet file; " EXPORT_COLUMN},
    {0, BYTES("ARROW1\0\0"), "is an Arrow file; " EXPORT_COLUMN},
    {0, BYTES("SQLite format 3\0"), "is an SQLite database; " EXPORT_COLUMN},
};

/* Without a byte order mark, UTF-16 shows as a NUL beside most characters, always on the same side. */
static bool looks_like_utf16(spf_text head) {
  size_t pairs = head.size / 2, beside_nul[2] = {0, 0};
  for (size_t at = 0; at < 2 * pairs; at++)
    beside_nul[at % 2] += head.data[at] == 0 && (uint8_t)head.data[at ^ 1] >= '\t';
  return pairs >= 5 && spf_max(beside_nul[0], beside_nul[1]) * 4 > pairs * 3;
}

/* Valid UTF-8 always passes, and so does text with a few stray bytes. */
static bool looks_binary(spf_text head) {
  enum { SMALLEST_SAMPLE = 64, LONGEST_CHARACTER = 4 };
  size_t invalid = 0, controls = 0;
  /* The last character may be cut. */
  for (size_t at = 0; at + LONGEST_CHARACTER <= head.size;) {
    size_t size = spf_utf8_next(spf_text_slice(head, at, head.size), &(int32_t){0});
    invalid += size == 0;
    controls += (uint8_t)head.data[at] < '\t';
    at += spf_max(size, 1);
  }
  return head.size >= SMALLEST_SAMPLE && invalid > 0 && (invalid + controls) * 5 > head.size;
}

const char *spf_explain_if_not_text(spf_text head) {
  for (size_t i = 0; i < SPF_COUNT(formats); i++) {
    spf_text rest = spf_text_slice(head, spf_min(formats[i].offset, head.size), head.size);
    if (spf_text_starts_with(rest, formats[i].signature)) return formats[i].explanation;
  }
  if (!memchr(head.data, '\0', head.size)) return NULL;
  /* A stream of Arrow messages, as the datasets package stores them, has only this marker before a size. */
  if (spf_text_starts_with(head, SPF_LITERAL("\xFF\xFF\xFF\xFF"))) return "is an Arrow file; " EXPORT_COLUMN;
  if (looks_like_utf16(head)) return "looks like UTF-16 text; save it as UTF-8";
  return looks_binary(head) ? "is binary data, not UTF-8 text; extract the text from it first" : NULL;
}
