#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void spf_error_set(spfast_error *error, spfast_status status, const char *format, ...) {
  if (!error) return;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  /* A message that was cut may end inside a character. */
  error->message[spf_utf8_valid_size(spf_text_of(error->message))] = '\0';
  error->status = status;
}

void spf_error_set_out_of_memory(spfast_error *error) {
  spf_error_set(error, SPFAST_ERROR_MEMORY, "out of memory");
}

void spf_error_prefix(spfast_error *error, const char *context) {
  if (!error) return;
  spfast_error inner = *error;
  spf_error_set(error, inner.status, "%s: %s", context, inner.message);
}

spfast_status spf_within(const char *name, spfast_status status, spfast_error *error) {
  if (status != SPFAST_OK) spf_error_prefix(error, spf_quote_string(name).text);
  return status;
}

/* Controls, line separators, and the format characters that hide or reorder text. */
static bool is_invisible(int32_t code_point) {
  static const int32_t ranges[][2] = {
      {0, 0x1F},          {0x7F, 0x9F},       {0xAD, 0xAD},       {0x61C, 0x61C},    {0x180E, 0x180E},
      {0x200B, 0x200F},   {0x2028, 0x202E},   {0x2060, 0x206F},   {0xFEFF, 0xFEFF},  {0xFFF9, 0xFFFB},
      {0x13430, 0x1343F}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE007F}};
  for (size_t i = 0; i < SPF_COUNT(ranges); i++)
    if (code_point >= ranges[i][0] && code_point <= ranges[i][1]) return true;
  return (code_point & 0xFFFE) == 0xFFFE;
}

enum { LONGEST_ESCAPE = sizeof "\\U0010ffff" };

/* Writes the first character of `text` to `out` and returns how many bytes of `text` it took. */
static size_t escape_character(spf_text text, char out[LONGEST_ESCAPE]) {
  static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";
  int32_t code_point = 0;
  size_t size = spf_utf8_next(text, &code_point);
  const char *name = size == 1 ? memchr(named, code_point, sizeof named - 1) : NULL;
  if (size == 0)
    (void)snprintf(out, LONGEST_ESCAPE, "\\x%02x", (uint8_t)text.data[0]);
  else if (name)
    (void)snprintf(out, LONGEST_ESCAPE, "\\%c", names[name - named]);
  else if (is_invisible(code_point))
    (void)snprintf(out, LONGEST_ESCAPE, code_point > 0xFFFF ? "\\U%08x" : "\\u%04x", (unsigned)code_point);
  else
    (void)snprintf(out, LONGEST_ESCAPE, "%.*s", (int)size, text.data);
  return spf_max(size, 1);
}

spf_quoted spf_quote(spf_text text) {
  spf_quoted quoted = {"\""};
  size_t size = 1, at = 0;
  while (at < text.size && size + LONGEST_ESCAPE + sizeof "\"..." < sizeof quoted.text) {
    at += escape_character(spf_text_slice(text, at, text.size), quoted.text + size);
    size += strlen(quoted.text + size);
  }
  (void)snprintf(quoted.text + size, sizeof quoted.text - size, "\"%s", at < text.size ? "..." : "");
  return quoted;
}

spf_quoted spf_quote_string(const char *string) {
  return spf_quote(spf_text_of(string));
}
