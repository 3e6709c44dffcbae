/* One file of UTF-8 text, read a block at a time. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "bytes.h"

typedef struct input {
  const char *name; /* for messages */
  bytes pending;    /* read, and not yet taken by the caller */
  int file;
  bool at_end;
} input;

/* Fails now on a misspelt name, not after the files before it are done. */
void input_check_paths(char *const *paths, size_t count);

/* "-" is standard input. Refuses what is clearly not text. Unless `is_verbatim`, skips a byte order mark. */
input input_open(const char *path, bool is_verbatim);
/* Adds up to `size` bytes to `pending`, or sets `at_end`. It waits only if nothing is there to read. */
void input_read(input *in, size_t size);
void input_close(input *in);

#endif
