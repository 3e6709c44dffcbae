/* Reads JSON one value at a time, without a tree. Each call skips white space first and is false if what
 * comes next is something else. */
#ifndef SPF_FORMATS_JSON_SCANNER_H
#define SPF_FORMATS_JSON_SCANNER_H

#include "base/memory.h"

typedef struct spf_scanner {
  const char *next, *end;
  spf_arena *arena; /* for strings with escapes */
  bool is_out_of_memory;
} spf_scanner;

/* The next byte, or NUL at the end. */
static inline char spf_scan_peek(spf_scanner *self) {
  for (; self->next < self->end; self->next++) {
    char byte = *self->next;
    if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t') return byte;
  }
  return '\0';
}

static inline bool spf_scan_byte(spf_scanner *self, char byte) {
  if (spf_scan_peek(self) != byte) return false;
  self->next++;
  return true;
}

bool spf_scan_string(spf_scanner *self, spf_text *text);
/* Within a few units of a double's last place, so a float that was printed in full comes back exactly. */
bool spf_scan_number(spf_scanner *self, double *value);
/* Moves to the comma or bracket after any value, without checking it. */
bool spf_scan_past_value(spf_scanner *self);

#endif
