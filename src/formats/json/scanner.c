#include "formats/json/scanner.h"

#include <utf8proc.h>

static bool read_hex(spf_text text, size_t *at, int32_t *unit) {
  static const char digits[] = "0123456789abcdefABCDEF";
  if (text.size - *at < 4) return false;
  *unit = 0;
  for (size_t end = *at + 4; *at < end; ++*at) {
    const char *digit = memchr(digits, text.data[*at], sizeof digits - 1);
    if (!digit) return false;
    int32_t value = (int32_t)(digit - digits);
    *unit = *unit * 16 + (value < 16 ? value : value - 6);
  }
  return true;
}

/* `at` is just after a backslash, which never ends the text. */
static bool read_escape(spf_text text, size_t *at, int32_t *code_point) {
  static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  char letter = text.data[(*at)++];
  const char *name = memchr(names, letter, sizeof names - 1);
  if (name) {
    *code_point = (uint8_t)meanings[name - names];
    return true;
  }
  if (letter != 'u' || !read_hex(text, at, code_point)) return false;
  if (*code_point < 0xD800 || *code_point > 0xDFFF) return true;
  if (*code_point > 0xDBFF || !spf_text_starts_with(spf_text_slice(text, *at, text.size), SPF_LITERAL("\\u")))
    return false;
  int32_t low;
  *at += 2;
  if (!read_hex(text, at, &low) || low < 0xDC00 || low > 0xDFFF) return false;
  *code_point = 0x10000 + ((*code_point - 0xD800) << 10) + (low - 0xDC00);
  return true;
}

static bool unescape(spf_scanner *self, spf_text *text) {
  uint8_t *copy = spf_arena_allocate(self->arena, text->size, 1);
  self->is_out_of_memory = !copy;
  if (!copy) return false;
  size_t size = 0;
  for (size_t at = 0; at < text->size;) {
    int32_t code_point;
    if (text->data[at++] != '\\')
      copy[size++] = (uint8_t)text->data[at - 1];
    else if (read_escape(*text, &at, &code_point))
      size += (size_t)utf8proc_encode_char(code_point, copy + size);
    else
      return false;
  }
  *text = (spf_text){(const char *)copy, size};
  return true;
}

static bool scan_raw_string(spf_scanner *self, spf_text *text, bool *has_escapes) {
  if (!spf_scan_byte(self, '"')) return false;
  spf_text rest = {self->next, (size_t)(self->end - self->next)};
  size_t size = 0;
  for (; size < rest.size && rest.data[size] != '"'; size++) {
    if (rest.data[size] != '\\') continue;
    *has_escapes = true;
    size++;
  }
  if (size >= rest.size) return false;
  *text = (spf_text){rest.data, size};
  self->next += size + 1;
  return true;
}

bool spf_scan_string(spf_scanner *self, spf_text *text) {
  bool has_escapes = false;
  return scan_raw_string(self, text, &has_escapes) && (!has_escapes || unescape(self, text));
}

static bool take(spf_scanner *self, char byte) {
  if (self->next == self->end || *self->next != byte) return false;
  self->next++;
  return true;
}

/* Appends digits to `value` while it has room; `taken` counts those. Gives how many there were. */
static long scan_digits(spf_scanner *self, uint64_t *value, long *taken) {
  const char *start = self->next, *next = start;
  uint64_t sum = *value;
  long count = 0;
  for (; next < self->end && *next >= '0' && *next <= '9'; next++) {
    if (sum >= UINT64_MAX / 10) continue;
    sum = sum * 10 + (uint64_t)(*next - '0');
    count++;
  }
  self->next = next;
  *value = sum;
  *taken = count;
  return (long)(next - start);
}

static double scale(double value, long exponent) {
  double power = 1, square = 10;
  for (long rest = exponent < 0 ? -exponent : exponent; rest > 0; rest /= 2) {
    if (rest % 2) power *= square;
    square *= square;
  }
  return exponent < 0 || value == 0 ? value / power : value * power;
}

bool spf_scan_number(spf_scanner *self, double *value) {
  bool is_negative = spf_scan_byte(self, '-');
  uint64_t digits = 0, written_exponent = 0;
  long taken, exponent = scan_digits(self, &digits, &taken);
  if (exponent == 0) return false;
  exponent -= taken;
  if (take(self, '.')) {
    if (scan_digits(self, &digits, &taken) == 0) return false;
    exponent -= taken;
  }
  if (take(self, 'e') || take(self, 'E')) {
    long sign = !take(self, '+') && take(self, '-') ? -1 : 1;
    if (scan_digits(self, &written_exponent, &taken) == 0) return false;
    exponent += sign * (written_exponent < INT32_MAX / 2 ? (long)written_exponent : INT32_MAX / 2);
  }
  *value = scale(is_negative ? -(double)digits : (double)digits, exponent);
  return true;
}

bool spf_scan_past_value(spf_scanner *self) {
  for (size_t depth = 0;;) {
    char byte = spf_scan_peek(self);
    bool closes = byte == ']' || byte == '}', has_escapes;
    spf_text ignored;
    if (byte == '\0') return false;
    if (depth == 0 && (closes || byte == ',')) return true;
    if (byte != '"')
      self->next++;
    else if (!scan_raw_string(self, &ignored, &has_escapes))
      return false;
    depth += byte == '[' || byte == '{';
    depth -= closes;
  }
}
