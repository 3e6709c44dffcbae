/* Keeps users' text from steering a terminal or breaking the format around it. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include "base/buffer.h"

typedef enum escaping {
  ESCAPE_LINE_FEEDS, /* keeps a record on one line */
  ESCAPE_CONTROLS,   /* all that a terminal would act on, and invalid UTF-8 */
  ESCAPE_PROSE,      /* the same, but line feeds and tabs stay */
  ESCAPE_JSON        /* the inside of a JSON string, also safe on a terminal */
} escaping;

void append_escaped(spf_buffer *out, spf_text text, escaping style);

#endif
