/* Where results go. A file is written under a temporary name and appears complete or not at all. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "spfast.h"

typedef struct output {
  const char *name;  /* for messages */
  char *destination; /* NULL for a stream or a device, which is written in place */
  char *temporary;
  int file;
  bool overwrite;
  bool is_terminal;
} output;

enum { MAX_OUTPUTS = 2 };

/* NULL and "-" are standard output. */
output output_open(const char *path, bool overwrite);
void output_write(const output *out, spfast_text text);
/* Closes the outputs and gives them their names, with no interrupt between one and the next. */
void output_commit(output *outputs, size_t count);
/* Removes the temporary files. Safe in a signal handler. */
void output_discard_all(void);

/* Writes all of standard output at once. */
void output_print(spfast_text text);

#endif
