/* One file, read a little at a time. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "base/buffer.h"
#include "output.h"

typedef struct input {
  const char *name;    /* for messages */
  const char *refusal; /* if it is plainly not UTF-8 text: a message to put after the name */
  spf_buffer pending;  /* read, and not yet taken by the caller */
  int file;
  bool at_end;
  size_t taken; /* of `pending`, by input_read_line and input_read_bytes */
} input;

/* Fails now, not after the files before it are done, on a misspelt name or on the file that `out` writes. */
void input_check_path(const char *path, const output *out);
void input_check_paths(char *const *paths, size_t count, const output *out);

/* Reads the start of UTF-8 text. "-" is standard input. Unless `is_verbatim`, skips a byte order mark. */
input input_open(const char *path, bool is_verbatim);
/* Reads nothing yet. */
input input_open_binary(const char *path);
/* Adds to `pending`, or sets `at_end`. It waits only if nothing is there to read. */
void input_read(input *in);
/* The next line, without its LF or CRLF; false after the last. It lasts until the next call. */
bool input_read_line(input *in, spf_text *line);
/* The next `size` bytes; fewer only at the end. They last until the next call. */
spf_text input_read_bytes(input *in, size_t size);
spf_text input_read_all(input *in);
void input_close(input *in);

#endif
