/* Reads JSON one value at a time, without a tree. Every call skips white space first. One that finds
 * something wrong gives false and sets `problem`, which also ends any loop over items:
 *
 *   for (bool more = spf_scan_open(scanner, '['); more; more = spf_scan_more(scanner, ']'))
 *     spf_scan_past_value(scanner);
 *   if (scanner->problem) ...
 *
 * The text is not checked for being UTF-8. */
#ifndef SPF_FORMATS_JSON_SCANNER_H
#define SPF_FORMATS_JSON_SCANNER_H

#include "base/memory.h"

typedef struct spf_scanner {
  const char *next, *end;
  spf_arena *arena; /* holds strings that had escapes; if NULL, they are unescaped in place, in the text */
  bool is_out_of_memory;
  const char *problem;  /* the first thing that was wrong, as a clause such as "it ends early"; else NULL */
  size_t skipped_count; /* of the values that were skipped, nested ones included */
} spf_scanner;

static inline spf_scanner spf_scanner_of(spf_text json, spf_arena *arena) {
  return (spf_scanner){.next = json.data, .end = json.data + json.size, .arena = arena};
}

/* The next byte, or NUL at the end. */
static inline char spf_scan_peek(spf_scanner *self) {
  for (const char *next = self->next; next < self->end; next++) {
    if (*next == ' ' || *next == '\n' || *next == '\r' || *next == '\t') continue;
    self->next = next;
    return *next;
  }
  self->next = self->end;
  return '\0';
}

/* Each takes a byte or a word if it comes next. It is no problem if it does not. */
bool spf_scan_word(spf_scanner *self, const char *word);
static inline bool spf_scan_byte(spf_scanner *self, char byte) {
  if (spf_scan_peek(self) != byte) return false;
  self->next++;
  return true;
}

/* Notes that what comes next does not belong there, and gives false. */
bool spf_scan_reject(spf_scanner *self);
/* The next few bytes, to show in a message. */
spf_text spf_scan_excerpt(const spf_scanner *self);

static inline bool spf_scan_expect(spf_scanner *self, char byte) {
  return spf_scan_byte(self, byte) || spf_scan_reject(self);
}

/* Enters an array or an object, and says whether an item follows. */
static inline bool spf_scan_open(spf_scanner *self, char opening) {
  return spf_scan_expect(self, opening) && !spf_scan_byte(self, opening == '[' ? ']' : '}');
}

/* After an item, takes the comma or the closing bracket, and says whether another item follows. */
static inline bool spf_scan_more(spf_scanner *self, char closing) {
  if (self->problem) return false;
  if (spf_scan_byte(self, ',')) return true;
  spf_scan_expect(self, closing);
  return false;
}

/* The text may hold NUL. Half of a surrogate pair is a problem. */
bool spf_scan_string(spf_scanner *self, spf_text *text);
/* A string and the colon after it. */
bool spf_scan_key(spf_scanner *self, spf_text *key);
/* Within a few units of a double's last place, so a float that was printed in full comes back exactly. */
bool spf_scan_number(spf_scanner *self, double *value);
/* Slower, but a double that was printed in full comes back exactly too. */
bool spf_scan_double(spf_scanner *self, double *value);
/* Checks any value, and moves past it and the white space after it. It lets pass what Python writes: NaN,
 * Infinity, and half of a surrogate pair. */
bool spf_scan_past_value(spf_scanner *self);

/* Each skips an object's members up to the value of `key`, or else past the object's end and gives false.
 * The first starts before the object, and the second after the value of one of its members. */
bool spf_scan_find_member(spf_scanner *self, spf_text key);
bool spf_scan_find_next_member(spf_scanner *self, spf_text key);

#endif
