/* One row of JSON Lines. */
#ifndef CLI_JSONL_H
#define CLI_JSONL_H

#include "spfast.h"

/* Checks the whole row and finds the string `field` of its object, which it unescapes in place. The byte at
 * `end` is a line feed. Returns NULL or what is wrong; `value->data` is NULL for a blank row. */
const char *jsonl_read_field(char *row, const char *end, spfast_text field, spfast_text *value);

#endif
