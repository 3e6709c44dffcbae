#include "formats/json/writer.h"

#define NUL_STAND_IN "\xC0\x80"
#define NUL_ESCAPE "\\u0000"

void spf_json_append_string(spf_buffer *out, spf_text text) {
  static const char digits[] = "0123456789abcdef";
  char *start = spf_buffer_reserve(out, text.size * 6 + 2), *next = start;
  if (!start) return;
  *next++ = '"';
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = (uint8_t)text.data[at];
    if (byte < 0x20) {
      const char escape[] = {'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
      memcpy(next, escape, sizeof escape);
      next += sizeof escape;
      continue;
    }
    if (byte == '"' || byte == '\\') *next++ = '\\';
    *next++ = (char)byte;
  }
  *next++ = '"';
  out->size += (size_t)(next - start);
}

void spf_json_append_tree(spf_buffer *out, const cJSON *tree, bool indented) {
  char *printed = indented ? cJSON_Print(tree) : cJSON_PrintUnformatted(tree);
  if (!printed) {
    out->failed = true;
    return;
  }
  const char *rest = printed;
  for (const char *nul; (nul = strstr(rest, NUL_STAND_IN)); rest = nul + strlen(NUL_STAND_IN)) {
    spf_buffer_append(out, rest, (size_t)(nul - rest));
    spf_buffer_append_string(out, NUL_ESCAPE);
  }
  spf_buffer_append_string(out, rest);
  cJSON_free(printed);
}
