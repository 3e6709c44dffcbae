#include "escape.h"

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(int32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static bool needs_escape(int32_t c, bool is_valid, escaping style) {
  if (style == ESCAPE_LINE_FEEDS) return c == '\n';
  if (style == ESCAPE_PROSE && (c == '\n' || c == '\t')) return false;
  return !is_valid || is_control(c) || (style == ESCAPE_JSON && (c == '"' || c == '\\'));
}

static void append_escape(spf_buffer *out, int32_t c, bool is_valid, escaping style) {
  if (c == '\n' || c == '\r' || c == '\t')
    spf_buffer_append_string(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
  else if (c == '"' || c == '\\')
    spf_buffer_append_string(out, c == '"' ? "\\\"" : "\\\\");
  else if (style == ESCAPE_JSON || (is_valid && c >= 0x80))
    spf_buffer_format(out, "\\u%04x", is_valid ? (unsigned)c : 0xFFFDU);
  else
    spf_buffer_format(out, "\\x%02x", (unsigned)c);
}

void append_escaped(spf_buffer *out, spf_text text, escaping style) {
  size_t copied = 0;
  for (size_t at = 0; at < text.size;) {
    uint8_t byte = (uint8_t)text.data[at];
    int32_t c = byte;
    bool needs_decoding = byte >= 0x80 && style != ESCAPE_LINE_FEEDS;
    size_t size = needs_decoding ? spf_utf8_next(spf_text_slice(text, at, text.size), &c) : 1;
    bool is_valid = size > 0;
    size_t end = at + spf_max(size, 1);
    if (needs_escape(c, is_valid, style)) {
      spf_buffer_append_text(out, spf_text_slice(text, copied, at));
      append_escape(out, is_valid ? c : byte, is_valid, style);
      copied = end;
    }
    at = end;
  }
  if (copied < text.size) spf_buffer_append_text(out, spf_text_slice(text, copied, text.size));
}
