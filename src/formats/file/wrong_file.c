#include "formats/file/wrong_file.h"

#include <stdio.h>

#include "base/bits.h"
#include "base/file.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define UNPACK "; unpack it and pass the model or folder inside"
#define UTF16 "UTF-16 text; if it is JSON, save it as UTF-8, else download it again"

enum { HEAD_SIZE = 1024 };

static const struct {
  const char *start, *kind;
} signatures[] = {
    {"version https://git-lfs",
     "a Git LFS pointer, not the file itself; run `git lfs pull`, or download the file directly"},
    {"GGUF", "a GGUF file, which says all for itself; name that file to load it"},
    {"PAR1", "a Parquet file, which holds data and no tokenizer; pass a model, a tokenizer.json or a folder"},
    {"\x1F\x8B", "a gzip archive" UNPACK},
    {"PK\x03\x04", "a zip archive" UNPACK},
    {"PK\x05\x06", "an empty zip archive; download it again"},
    {"\xFF\xFE", UTF16},
    {"\xFE\xFF", UTF16},
};

/* Where the run of bytes from `set` that starts at `at` ends. */
static size_t skip(spf_text text, size_t at, const char *set) {
  while (at < text.size && text.data[at] && strchr(set, text.data[at])) at++;
  return at;
}

/* A model has control bytes from its first piece on, in the tag of the score. */
static bool is_plain_text(spf_text head) {
  for (size_t at = 0; at < head.size; at++)
    if ((uint8_t)head.data[at] < ' ' && skip(head, at, "\t\r\n") == at) return false;
  return true;
}

static bool starts_with_tag(spf_text text, const char *lower_case) {
  enum { LOWER_CASE_BIT = 'a' - 'A' };
  for (size_t at = 0; lower_case[at]; at++)
    if (at == text.size || (text.data[at] | LOWER_CASE_BIT) != lower_case[at]) return false;
  return true;
}

static bool is_html(spf_text head) {
  static const char *const tags[] = {"<!doctype", "<html", "<head", "<body", "<!--", "<?xml"};
  spf_text text = spf_text_slice(head, skip(head, 0, " \t\r\n"), head.size);
  for (size_t i = 0; i < SPF_COUNT(tags); i++)
    if (starts_with_tag(text, tags[i])) return is_plain_text(head);
  return false;
}

/* Without a byte order mark, the ASCII of UTF-16 has a NUL in every other byte. */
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
  size_t end = skip(line, at + 1, digits);
  return end > at + 1 && skip(line, end, "\r") == line.size;
}

static size_t find_byte(spf_text text, char byte) {
  const char *found = memchr(text.data, byte, text.size);
  return found ? (size_t)(found - text.data) : text.size;
}

/* SentencePiece Lite gives its files no signature, so this looks for what starts any FlatBuffers file: the
 * offset of a table, which starts with the distance back to its vtable. No protobuf starts so. */
static bool is_flatbuffer(spf_text head) {
  enum { OFFSET_SIZE = 4, LEAST_VTABLE_SIZE = 4 };
  if (head.size < OFFSET_SIZE) return false;
  size_t table = spf_load32(head.data);
  if (table % OFFSET_SIZE != 0 || table > head.size - OFFSET_SIZE) return false;
  size_t distance = spf_load32(head.data + table);
  if (distance < LEAST_VTABLE_SIZE || distance >= table) return false;
  size_t vtable_size = spf_load32(head.data + table - distance) & UINT16_MAX;
  return vtable_size == distance;
}

bool spf_looks_like_json(spf_text bytes) {
  if (bytes.size == 0) return false;
  bytes = spf_without_bom(bytes);
  size_t first = skip(bytes, 0, " \t\r\n");
  if (skip(bytes, first, "{[") == first) return false;
  /* A model starts with a line feed, the size of its first piece, and that piece. Its score or its type has a
   * tag that JSON never holds. */
  enum { FIRST_PIECE_END = 2 + '{', SCORE_TAG = 0x15, TYPE_TAG = 0x18 };
  size_t size = spf_min(bytes.size, FIRST_PIECE_END);
  return !memchr(bytes.data, SCORE_TAG, size) && !memchr(bytes.data, TYPE_TAG, size);
}

static spf_text head_of(spf_text bytes) {
  bytes = spf_without_bom(bytes);
  return spf_text_slice(bytes, 0, spf_min(bytes.size, HEAD_SIZE));
}

static spfast_status this_is(const char *kind, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_INVALID, "this is %s", kind);
}

spfast_status spf_check_file_kind(spf_text bytes, spfast_error *error) {
  spf_text head = head_of(bytes);
  if (head.size == 0) return spf_fail(error, SPFAST_ERROR_INVALID, "the file is empty; download it again");
  for (size_t i = 0; i < SPF_COUNT(signatures); i++)
    if (spf_text_starts_with(head, spf_text_of(signatures[i].start)))
      return this_is(signatures[i].kind, error);
  if (is_bare_utf16(head)) return this_is(UTF16, error);
  if (is_html(head))
    return this_is("an HTML page; download the raw file, not the page that shows it or a sign-in page",
                   error);
  return SPFAST_OK;
}

spfast_status spf_check_model_kind(spf_text bytes, spfast_error *error) {
  SPF_TRY(spf_check_file_kind(bytes, error));
  spf_text head = head_of(bytes);
  if (is_flatbuffer(head))
    return this_is("a FlatBuffers file, such as SentencePiece Lite's .spm.fb; pass the .model file that it "
                   "was made from",
                   error);
  /* The first line of a model is empty. */
  spf_text line = spf_text_slice(head, 0, find_byte(head, '\n'));
  if (ends_in_number(line, skip(line, 0, LETTERS DIGITS "+/="), ' ', DIGITS))
    return this_is("a tiktoken file, not a SentencePiece model; load it with tiktoken, or its tokenizer.json "
                   "with the tokenizers library",
                   error);
  if (ends_in_number(line, find_byte(line, '\t'), '\t', DIGITS "+-.e"))
    return this_is(
        "a .vocab listing, which lacks the model's settings; pass the .model file that was trained with it",
        error);
  if (skip(head, 0, " \t\r\n") > 0 || !is_plain_text(head)) return SPFAST_OK;
  /* A failed download often saves the server's answer. */
  return spf_fail(error, SPFAST_ERROR_INVALID,
                  "this is not a SentencePiece model or JSON, but text that starts %s; check the path or "
                  "download it again",
                  spf_quote(spf_text_slice(line, 0, spf_min(line.size, 80))).text);
}

/* "name" or "owner/name", where the name is no file's and the owner is no folder here. */
static bool is_hub_name(const char *path) {
  static const char *const file_endings[] = {".model", ".spm", ".json", ".gguf"};
  spf_text text = spf_text_of(path);
  char owner[128];
  if (text.size >= sizeof owner || skip(text, 0, LETTERS DIGITS) == 0) return false;
  for (size_t i = 0; i < SPF_COUNT(file_endings); i++)
    if (spf_text_ends_with(text, spf_text_of(file_endings[i]))) return false;
  size_t slash = skip(text, 0, LETTERS DIGITS "-_.");
  if (slash == text.size) return true;
  if (path[slash] != '/' || slash + 1 == text.size || skip(text, slash + 1, LETTERS DIGITS "-_.") < text.size)
    return false;
  (void)snprintf(owner, sizeof owner, "%.*s", (int)slash, path);
  return spf_path_kind_of(owner) == SPF_PATH_ABSENT;
}

void spf_hint_at_hub(const char *path, spfast_error *error) {
  if (!error || !is_hub_name(path)) return;
  spfast_error plain = *error;
  spf_error_set(
      error, plain.status,
      "%s; if this is a model on the Hugging Face Hub, load it in Python with "
      "spfast.Tokenizer.from_pretrained(\"%s\"), or pass the folder that `hf download %s --include '*.json' "
      "--include '*.model' --include '*.spm' --include '*.jinja'` prints",
      plain.message, path, path);
}
