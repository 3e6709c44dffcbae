/* Where results go: to a stream, or to files that appear together and complete, or not at all. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/text.h"

typedef struct output {
  const char *name; /* for messages */
  int file;
  bool is_stream, is_terminal;
} output;

/* Whether the path is written in place. NULL and "-" are standard output. */
bool output_is_stream(const char *path);

output output_open(const char *path, bool overwrite);
void output_write(const output *out, spf_text text);
/* The same, but a terminal gets control characters escaped. */
void output_write_prose(const output *out, spf_text text);
/* Closes `out`, and gives every file that was opened its name. */
void output_finish(const output *out);
/* Removes the unfinished files. Safe in a signal handler. */
void output_discard_all(void);

/* As `check`, but says how to overwrite a file that is in the way. */
void check_saving(spfast_status status, const spfast_error *error);
/* Writes all of standard output at once. */
void output_print(spf_text text);

#endif
