#include "formats/file/wrong_file.h"

#define DIGITS "0123456789"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "+/="
#define UNPACK "; unpack it and pass the model or folder inside"
#define UTF16 "UTF-16 text; if it is a tokenizer.json, save it as UTF-8, else download the model again"

enum { HEAD_SIZE = 1024 };

typedef struct signature {
  const char *start;
  const char *what;
} signature;

static const signature signatures[] = {
    {"version https://git-lfs",
     "a Git LFS pointer, not the file itself; run `git lfs pull`, or download the file directly"},
    {"GGUF", "a GGUF file; pass the original tokenizer.model or tokenizer.json, or give the GGUF's "
             "vocabulary to spfast_load_arrays"},
    {"\x1F\x8B", "a gzip archive" UNPACK},
    {"PK\x03\x04", "a zip archive" UNPACK},
    {"PK\x05\x06", "an empty zip archive; download it again"},
    {"\xFF\xFE", UTF16},
    {"\xFE\xFF", UTF16},
};

static size_t span_of(spf_text text, size_t at, const char *set) {
  while (at < text.size && text.data[at] && strchr(set, text.data[at])) at++;
  return at;
}

/* A model has control bytes from its first piece on, in the tag of the score. */
static bool is_plain_text(spf_text head) {
  for (size_t at = 0; at < head.size; at++)
    if ((uint8_t)head.data[at] < ' ' && span_of(head, at, "\t\r\n") == at) return false;
  return true;
}

static bool starts_with_tag(spf_text text, const char *lower_case) {
  size_t size = strlen(lower_case), at = 0;
  while (at < size && at < text.size && (text.data[at] | 0x20) == lower_case[at]) at++;
  return at == size;
}

static bool is_html(spf_text head) {
  static const char *const tags[] = {"<!doctype", "<html", "<head", "<body", "<!--", "<?xml"};
  spf_text text = spf_text_slice(head, span_of(head, 0, " \t\r\n"), head.size);
  for (size_t i = 0; i < SPF_COUNT(tags); i++)
    if (starts_with_tag(text, tags[i])) return is_plain_text(head);
  return false;
}

/* Without a byte order mark, the ASCII of UTF-16 has a NUL in every other place. */
static bool is_bare_utf16(spf_text head) {
  if (head.size < 8) return false;
  bool is_big_endian = head.data[0] == '\0';
  for (size_t at = 0; at < 8; at++)
    if ((head.data[at] == '\0') != (at % 2 != is_big_endian)) return false;
  return true;
}

/* Whether the text from `at` is `separator`, then a number that ends the line. */
static bool ends_in_number(spf_text line, size_t at, char separator, const char *digits) {
  if (at == 0 || at >= line.size || line.data[at] != separator) return false;
  size_t end = span_of(line, at + 1, digits);
  return end > at + 1 && span_of(line, end, "\r") == line.size;
}

static size_t find_byte(spf_text text, char byte) {
  const char *found = memchr(text.data, byte, text.size);
  return found ? (size_t)(found - text.data) : text.size;
}

static const char *name_of(spf_text head) {
  for (size_t i = 0; i < SPF_COUNT(signatures); i++)
    if (spf_text_starts_with(head, spf_text_of(signatures[i].start))) return signatures[i].what;
  if (is_bare_utf16(head)) return UTF16;
  if (is_html(head))
    return "an HTML page; download the raw file, not the page that shows it or a sign-in page";
  /* The first line of a model is empty. */
  spf_text line = spf_text_slice(head, 0, find_byte(head, '\n'));
  if (ends_in_number(line, span_of(line, 0, BASE64), ' ', DIGITS))
    return "a tiktoken file, not a SentencePiece model; load it with tiktoken, or its tokenizer.json with "
           "the "
           "tokenizers library";
  if (head.data[0] != '{' && ends_in_number(line, find_byte(line, '\t'), '\t', DIGITS "+-.e"))
    return "a .vocab listing, which lacks the model's settings; pass the .model file that was trained with "
           "it";
  return NULL;
}

spfast_status spf_name_foreign(spf_text bytes, spfast_error *error) {
  if (spf_text_starts_with(bytes, SPF_LITERAL("\xEF\xBB\xBF"))) bytes = spf_text_slice(bytes, 3, bytes.size);
  if (bytes.size == 0) return spf_fail(error, SPFAST_ERROR_INVALID, "the file is empty; download it again");
  spf_text head = spf_text_slice(bytes, 0, spf_min(bytes.size, HEAD_SIZE));
  const char *what = name_of(head);
  if (what) return spf_fail(error, SPFAST_ERROR_INVALID, "this is %s", what);
  if (span_of(head, 0, " \t\r\n{[") > 0 || !is_plain_text(head)) return SPFAST_OK;
  /* A failed download often saves the server's answer. */
  return spf_fail(
      error, SPFAST_ERROR_INVALID,
      "this is not a SentencePiece model but text that starts %s; check the path or download it again",
      spf_quote(spf_text_slice(head, 0, spf_min(find_byte(head, '\n'), 80))).text);
}
