/* The vocabulary and merges of a tokenizer.json. They are nearly all of the file, so they are read straight
 * into arrays, and only the rest becomes a cJSON tree. */
#ifndef SPF_FORMATS_HF_READ_TABLES_H
#define SPF_FORMATS_HF_READ_TABLES_H

#include "formats/json/tree.h"

typedef struct spf_entry {
  spf_text text; /* not yet known to be UTF-8 */
  float score;   /* 0 if the vocabulary is an object */
  int32_t id;
} spf_entry;

typedef struct spf_pair {
  spf_text left, right;
} spf_pair;

/* The texts are borrowed from the file, or live in the arena if they had escapes. */
typedef struct spf_tables {
  spf_buffer entries; /* spf_entry, in the file's order */
  spf_buffer pairs;   /* spf_pair, best first */
  cJSON *root;        /* all else; "vocab" and "merges" keep their type, but are empty */
} spf_tables;

/* Free the tables even after a failure. */
spfast_status spf_tables_read(spf_tables *tables, spf_arena *arena, spf_text json, spfast_error *error);
void spf_tables_free(spf_tables *tables);

#endif
