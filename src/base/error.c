#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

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

static bool is_invisible(int32_t code_point) {
  utf8proc_category_t category = utf8proc_category(code_point);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
         (code_point & 0xFFFE) == 0xFFFE;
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
