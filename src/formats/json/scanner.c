#include "formats/json/scanner.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SKIPPED_DEPTH = 256 };
enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATE_COUNT = 0x400 };
enum { UNIT_ESCAPE_SIZE = sizeof "\\u0000" - 1 };

static bool fail(spf_scanner *self, const char *problem) {
  if (!self->problem) self->problem = problem;
  return false;
}

bool spf_scan_reject(spf_scanner *self) {
  return fail(self, self->next == self->end ? "it ends early" : "a character is out of place");
}

spf_text spf_scan_excerpt(const spf_scanner *self) {
  return (spf_text){self->next, spf_min((size_t)(self->end - self->next), 24)};
}

bool spf_scan_word(spf_scanner *self, const char *word) {
  if (spf_scan_peek(self) != word[0]) return false;
  spf_text rest = {self->next, (size_t)(self->end - self->next)};
  if (!spf_text_starts_with(rest, spf_text_of(word))) return false;
  self->next += strlen(word);
  return true;
}

/* ---- Strings ---- */

/* The UTF-16 unit of the \uXXXX at `escape`, or -1 if something else is there. */
static inline int32_t unit_at(const char *escape, const char *end) {
  /* One more than the value, so that 0 means no digit. */
  static const uint8_t digits[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                      12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  if (end - escape < UNIT_ESCAPE_SIZE || escape[0] != '\\' || escape[1] != 'u') return -1;
  int32_t unit = 0;
  for (int i = 2; i < UNIT_ESCAPE_SIZE; i++) {
    int32_t digit = digits[(uint8_t)escape[i]];
    if (digit == 0) return -1;
    unit = unit * 16 + digit - 1;
  }
  return unit;
}

static bool is_surrogate(int32_t unit, int32_t first) {
  return unit >= first && unit < first + SURROGATE_COUNT;
}

/* Gives the size of the escape at `escape`, or 0 if there is no such escape. */
static inline size_t read_escape(const char *escape, const char *end, int32_t *code_point) {
  static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                     ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
  *code_point = (uint8_t)meanings[(uint8_t)escape[1]];
  if (*code_point) return 2;
  *code_point = unit_at(escape, end);
  if (*code_point < 0) return 0;
  if (!is_surrogate(*code_point, HIGH_SURROGATES)) return UNIT_ESCAPE_SIZE;
  int32_t low = unit_at(escape + UNIT_ESCAPE_SIZE, end);
  if (!is_surrogate(low, LOW_SURROGATES)) return UNIT_ESCAPE_SIZE;
  *code_point = 0x10000 + (*code_point - HIGH_SURROGATES) * SURROGATE_COUNT + (low - LOW_SURROGATES);
  return (size_t)UNIT_ESCAPE_SIZE * 2;
}

static inline const char *find_backslash(const char *next, const char *end) {
  if (*next == '\\') return next; /* text outside ASCII is often nothing but escapes */
  const char *found = memchr(next, '\\', (size_t)(end - next));
  return found ? found : end;
}

/* Checks the escapes and, unless `out` is NULL, writes the string there. It never grows. */
static bool unescape(spf_scanner *self, spf_text *text, char *out, bool allows_half_pairs) {
  const char *end = text->data + text->size;
  size_t size = 0;
  for (const char *next = text->data; next < end;) {
    const char *escape = find_backslash(next, end);
    if (out && escape > next) memmove(out + size, next, (size_t)(escape - next));
    size += (size_t)(escape - next);
    if (escape == end) break;
    int32_t code_point;
    next = escape + read_escape(escape, end, &code_point);
    if (next == escape) return fail(self, "a string has an unknown escape");
    bool is_half = is_surrogate(code_point, HIGH_SURROGATES) || is_surrogate(code_point, LOW_SURROGATES);
    if (is_half && !allows_half_pairs)
      return fail(self, "a string has half of a surrogate pair, which is no character");
    if (out) size += spf_utf8_put(code_point, out + size);
  }
  *text = (spf_text){out, size};
  return true;
}

/* The string as it is written, between its quotes. */
static inline bool scan_raw_string(spf_scanner *self, spf_text *text) {
  bool is_string = spf_scan_expect(self, '"');
  *text = (spf_text){self->next, 0};
  if (!is_string) return false;
  for (;;) {
    const char *quote = memchr(self->next, '"', (size_t)(self->end - self->next));
    self->next = quote ? quote + 1 : self->end;
    if (!quote) return spf_scan_reject(self);
    text->size = (size_t)(quote - text->data);
    /* An odd number of backslashes escapes the quote. The opening quote ends their run, if nothing else. */
    const char *run = quote;
    while (run[-1] == '\\') run--;
    if ((quote - run) % 2 == 0) return true;
  }
}

static inline bool scan_string(spf_scanner *self, spf_text *text, bool allows_half_pairs) {
  if (!scan_raw_string(self, text)) return false;
  if (!memchr(text->data, '\\', text->size)) return true;
  char *out = self->arena ? spf_arena_allocate(self->arena, text->size, 1) : (char *)text->data;
  if (out) return unescape(self, text, out, allows_half_pairs);
  self->is_out_of_memory = true;
  return fail(self, "there is no memory for it");
}

static bool skip_string(spf_scanner *self) {
  spf_text text;
  return scan_raw_string(self, &text) && unescape(self, &text, NULL, true);
}

bool spf_scan_string(spf_scanner *self, spf_text *text) {
  return scan_string(self, text, false);
}

bool spf_scan_key(spf_scanner *self, spf_text *key) {
  return spf_scan_string(self, key) && spf_scan_expect(self, ':');
}

/* ---- Numbers ---- */

/* As spf_scan_byte, where no white space may come first. */
static bool take(spf_scanner *self, char byte) {
  if (self->next == self->end || *self->next != byte) return false;
  self->next++;
  return true;
}

typedef struct digits {
  uint64_t value;
  long kept, dropped; /* how many of the last run of digits fitted into `value`, and how many did not */
} digits;

static inline bool scan_digits(spf_scanner *self, digits *number) {
  const char *next = self->next;
  number->dropped = 0;
  for (; next < self->end && *next >= '0' && *next <= '9'; next++) {
    if (number->value < UINT64_MAX / 10)
      number->value = number->value * 10 + (uint64_t)(*next - '0');
    else
      number->dropped++;
  }
  number->kept = (long)(next - self->next) - number->dropped;
  if (next == self->next) return spf_scan_reject(self);
  self->next = next;
  return true;
}

/* A number's first 19 digits, times a power of ten. */
typedef struct decimal {
  bool is_negative;
  uint64_t mantissa;
  long exponent;
} decimal;

static inline bool scan_decimal(spf_scanner *self, decimal *number) {
  enum { HUGE_EXPONENT = INT32_MAX / 2 };
  number->is_negative = spf_scan_byte(self, '-');
  digits mantissa = {0};
  if (!scan_digits(self, &mantissa)) return false;
  number->exponent = mantissa.dropped;
  if (take(self, '.')) {
    if (!scan_digits(self, &mantissa)) return false;
    number->exponent -= mantissa.kept;
  }
  number->mantissa = mantissa.value;
  if (!take(self, 'e') && !take(self, 'E')) return true;
  long sign = take(self, '-') ? -1 : 1;
  if (sign > 0) take(self, '+');
  digits written = {0};
  if (!scan_digits(self, &written)) return false;
  number->exponent += sign * (written.value < HUGE_EXPONENT ? (long)written.value : HUGE_EXPONENT);
  return true;
}

static double approximate(decimal number) {
  double power = 1;
  double square = 10;
  for (long rest = labs(number.exponent); rest > 0; rest /= 2) {
    if (rest % 2) power *= square;
    square *= square;
  }
  double value = number.is_negative ? -(double)number.mantissa : (double)number.mantissa;
  return number.exponent < 0 || value == 0 ? value / power : value * power;
}

bool spf_scan_number(spf_scanner *self, double *value) {
  decimal number;
  if (!scan_decimal(self, &number)) return false;
  *value = approximate(number);
  return true;
}

bool spf_scan_double(spf_scanner *self, double *value) {
  decimal number;
  if (!scan_decimal(self, &number)) return false;
  *value = approximate(number);
  if (number.exponent == 0) return true;
  /* Without a decimal point, a number reads the same in every locale. */
  char text[48];
  (void)snprintf(text, sizeof text, "%s%" PRIu64 "e%ld", number.is_negative ? "-" : "", number.mantissa,
                 number.exponent);
  *value = strtod(text, NULL);
  return true;
}

/* ---- Skipping ---- */

static bool skip_word_or_number(spf_scanner *self) {
  static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
  char first = spf_scan_peek(self);
  for (size_t i = 0; i < SPF_COUNT(words); i++)
    if (first == words[i][0] && spf_scan_word(self, words[i])) return true;
  decimal ignored;
  return scan_decimal(self, &ignored);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool skip_value(spf_scanner *self, int depth) {
  self->skipped_count++;
  char first = spf_scan_peek(self);
  if (first == '"') return skip_string(self);
  if (first != '[' && first != '{') return skip_word_or_number(self);
  if (depth == MAX_SKIPPED_DEPTH) return fail(self, "it is nested more than 256 deep");
  char closing = first == '[' ? ']' : '}';
  for (bool more = spf_scan_open(self, first); more; more = spf_scan_more(self, closing))
    if (first == '[' || (skip_string(self) && spf_scan_expect(self, ':'))) skip_value(self, depth + 1);
  return !self->problem;
}

bool spf_scan_past_value(spf_scanner *self) {
  if (!skip_value(self, 1)) return false;
  spf_scan_peek(self);
  return true;
}

static bool skip_to_member(spf_scanner *self, spf_text wanted) {
  do {
    spf_text key;
    if (!scan_string(self, &key, true) || !spf_scan_expect(self, ':')) return false;
    if (spf_text_equal(key, wanted)) return true;
    spf_scan_past_value(self);
  } while (spf_scan_more(self, '}'));
  return false;
}

bool spf_scan_find_member(spf_scanner *self, spf_text key) {
  return spf_scan_open(self, '{') && skip_to_member(self, key);
}

bool spf_scan_find_next_member(spf_scanner *self, spf_text key) {
  return spf_scan_more(self, '}') && skip_to_member(self, key);
}
