/* A scanner, not a parser: it builds nothing, and its strings may hold NUL. The line feed after the row stops
 * every loop. */
#include "jsonl.h"

#include "bytes.h"

enum { MAX_DEPTH = 256 };

static const char not_json[] = "the row is not valid JSON";

typedef struct scanner {
  char *at;
  const char *end;
  const char *problem;
} scanner;

static bool reject(scanner *s, const char *problem) {
  s->problem =
      s->at == s->end ? "the row is not valid JSON: it ends early; a row must be on one line" : problem;
  return false;
}

static void skip_spaces(scanner *s) {
  while (*s->at == ' ' || *s->at == '\t' || *s->at == '\r') s->at++;
}

static bool accept(scanner *s, char expected) {
  skip_spaces(s);
  if (*s->at != expected) return false;
  s->at++;
  return true;
}

static bool accept_word(scanner *s, const char *word) {
  if (!text_starts_with((spfast_text){s->at, (size_t)(s->end - s->at)}, word)) return false;
  s->at += strlen(word);
  return true;
}

static bool accept_digits(scanner *s) {
  const char *start = s->at;
  while (*s->at >= '0' && *s->at <= '9') s->at++;
  return s->at > start;
}

/* NaN and Infinity are not JSON, but Python writes them. */
static bool accept_literal(scanner *s) {
  if (accept_word(s, "true") || accept_word(s, "false") || accept_word(s, "null") || accept_word(s, "NaN"))
    return true;
  accept_word(s, "-");
  if (accept_word(s, "Infinity")) return true;
  if (!accept_digits(s) || (accept_word(s, ".") && !accept_digits(s))) return false;
  if (*s->at != 'e' && *s->at != 'E') return true;
  s->at += 1 + (s->at[1] == '+' || s->at[1] == '-');
  return accept_digits(s);
}

static bool read_code_unit(scanner *s, uint32_t *unit) {
  /* One more than the value, so that 0 means no digit. */
  static const uint8_t digits[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                      12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  uint32_t value = 0;
  for (int i = 0; i < 4; i++) {
    uint32_t digit = digits[(uint8_t)s->at[i]];
    if (digit == 0) return false;
    value = value << 4 | (digit - 1);
  }
  s->at += 4;
  *unit = value;
  return true;
}

static char *write_character(char *out, uint32_t c) {
  static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
  int trails = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
  *out++ = (char)(leads[trails] | c >> 6 * trails);
  while (trails-- > 0) *out++ = (char)(0x80 | (c >> 6 * trails & 0x3F));
  return out;
}

/* Reads what follows a backslash. Half a surrogate pair matters only in the document. */
static bool read_escape(scanner *s, char **out, bool is_document) {
  static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *name = *s->at == 'u' ? NULL : memchr(names, *s->at, sizeof names - 1);
  if (name) {
    s->at++;
    *(*out)++ = meanings[name - names];
    return true;
  }
  uint32_t c, low;
  if (!accept_word(s, "u") || !read_code_unit(s, &c))
    return reject(s, "the row is not valid JSON: a string has an unknown escape");
  if (c >= 0xD800 && c <= 0xDFFF) {
    scanner ahead = *s;
    if (c < 0xDC00 && accept_word(&ahead, "\\u") && read_code_unit(&ahead, &low) &&
        low >> 10 == 0xDC00 >> 10) {
      c = 0x10000 + ((c & 0x3FF) << 10 | (low & 0x3FF));
      *s = ahead;
    } else if (is_document) {
      return reject(s, "the text has half of a surrogate pair, which is no character");
    }
  }
  *out = write_character(*out, c);
  return true;
}

/* Reads what follows an opening quote. No escape is shorter than what it stands for. */
static bool read_string(scanner *s, spfast_text *string, bool is_document) {
  char *start = s->at, *out = s->at, *quote = NULL;
  for (;;) {
    if (!quote || quote < s->at) quote = memchr(s->at, '"', (size_t)(s->end - s->at));
    if (!quote) {
      s->at += s->end - s->at;
      return reject(s, not_json);
    }
    char *escape = memchr(s->at, '\\', (size_t)(quote - s->at));
    size_t size = (size_t)((escape ? escape : quote) - s->at);
    if (out != s->at) memmove(out, s->at, size);
    out += size;
    s->at += size + 1;
    if (!escape) break;
    do { /* text outside ASCII is often nothing but escapes */
      if (!read_escape(s, &out, is_document)) return false;
    } while (accept_word(s, "\\"));
  }
  *string = (spfast_text){start, (size_t)(out - start)};
  return true;
}

static bool read_key(scanner *s, spfast_text *key) {
  if (!accept(s, '"')) return reject(s, not_json);
  return read_string(s, key, false) && (accept(s, ':') || reject(s, not_json));
}

static bool skip_value(scanner *s, int depth) {
  spfast_text ignored;
  if (accept(s, '"')) return read_string(s, &ignored, false);
  char closer = accept(s, '{') ? '}' : accept(s, '[') ? ']' : 0;
  if (!closer) return accept_literal(s) || reject(s, not_json);
  if (depth == MAX_DEPTH) return reject(s, "the row is nested more than 256 deep");
  if (accept(s, closer)) return true;
  do {
    if ((closer == '}' && !read_key(s, &ignored)) || !skip_value(s, depth + 1)) return false;
  } while (accept(s, ','));
  return accept(s, closer) || reject(s, not_json);
}

static bool read_members(scanner *s, spfast_text field, spfast_text *value) {
  if (accept(s, '}')) return true;
  do {
    spfast_text key;
    if (!read_key(s, &key)) return false;
    if (key.size != field.size || memcmp(key.data, field.data, key.size) != 0) {
      if (!skip_value(s, 1)) return false;
      continue;
    }
    if (value->data) return reject(s, "the row has the field twice");
    if (!accept(s, '"')) return skip_value(s, 1) && reject(s, "the field is not a string");
    if (!read_string(s, value, true)) return false;
  } while (accept(s, ','));
  return accept(s, '}') || reject(s, not_json);
}

const char *jsonl_read_field(char *row, const char *end, spfast_text field, spfast_text *value) {
  scanner s = {row, end, NULL};
  *value = (spfast_text){0};
  accept_word(&s, BYTE_ORDER_MARK); /* in the middle of files that were joined */
  skip_spaces(&s);
  if (s.at == end) return NULL;
  if (!accept(&s, '{')) return "the row is not a JSON object; JSON Lines has one object on each line";
  if (!read_members(&s, field, value)) return s.problem;
  skip_spaces(&s);
  if (s.at != end) return "more follows the object; JSON Lines has one object on each line";
  return value->data ? NULL : "the row has no such field";
}
