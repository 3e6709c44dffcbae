/* Growing buffers, and the escaping of text for a terminal. Running out of memory ends the program. */
#ifndef CLI_BYTES_H
#define CLI_BYTES_H

#include <string.h>

#include "spfast.h"

typedef struct bytes {
  char *data;
  size_t size, capacity;
} bytes;

/* Makes room for `more` bytes after the contents and returns it. */
void *bytes_reserve(bytes *buffer, size_t more);
void bytes_append(bytes *buffer, const void *data, size_t size);
void bytes_drop_front(bytes *buffer, size_t size);
void bytes_free(bytes *buffer);

static inline void bytes_append_string(bytes *buffer, const char *string) {
  bytes_append(buffer, string, strlen(string));
}

static inline spfast_text bytes_text(const bytes *buffer) {
  return (spfast_text){buffer->data, buffer->size};
}

static inline spfast_text text_of(const char *string) {
  return (spfast_text){string, strlen(string)};
}

static inline bool text_starts_with(spfast_text text, const char *prefix) {
  return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The size of the character at the start of the text, or 0 if that is not valid UTF-8. */
size_t next_character(spfast_text text, uint32_t *code_point);

typedef enum escaping {
  ESCAPE_LINE_FEEDS, /* keeps a record on one line */
  ESCAPE_CONTROLS,   /* all that a terminal would act on, and invalid UTF-8 */
  ESCAPE_PROSE,      /* the same, but line feeds and tabs stay */
  ESCAPE_JSON        /* the inside of a JSON string, also safe on a terminal */
} escaping;

void bytes_append_escaped(bytes *buffer, spfast_text text, escaping style);

#endif
