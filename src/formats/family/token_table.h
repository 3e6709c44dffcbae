/* The tokens, by id and by spelling, while the family and the files still overrule one another. */
#ifndef SPF_FORMATS_FAMILY_TOKEN_TABLE_H
#define SPF_FORMATS_FAMILY_TOKEN_TABLE_H

#include "spec/spec.h"

typedef struct spf_token_row {
  spf_token token;   /* its id is SPFAST_NO_ID once another token has taken that id */
  const char *file;  /* that listed it; NULL for a family's default */
  bool is_declared;  /* as special: it has a role, or is an additional special token */
  bool is_duplicate; /* its spelling was listed again, and gives the later id */
} spf_token_row;

typedef struct spf_token_table {
  spf_spec *spec;
  spfast_error *error;
  spf_buffer rows;  /* spf_token_row; they move when one is added */
  spf_buffer by_id; /* int32_t: the number of the id's row, or -1 */
  spf_index by_text;
  spfast_id next_id; /* for a token that is given no id; 0 until one is needed */
} spf_token_table;

spf_token_table spf_token_table_new(spf_spec *spec, spfast_error *error);
void spf_token_table_free(spf_token_table *self);

static inline spfast_id spf_token_table_id_count(const spf_token_table *self) {
  return (spfast_id)SPF_ITEM_COUNT(int32_t, self->by_id);
}

/* Both give NULL if there is no such token. */
spf_token_row *spf_token_table_find(const spf_token_table *self, spf_text text);
spf_token_row *spf_token_table_at(const spf_token_table *self, spfast_id id);

/* The token displaces any other at its id, unless one `file` lists both. Its text must outlive the table. */
spfast_status spf_token_table_set(spf_token_table *self, spf_token token, const char *file);
/* A new token takes the id of the piece with its spelling, or else the next free one. */
spfast_status spf_token_table_find_or_add(spf_token_table *self, spf_text text, spf_token_row **row);
void spf_token_table_remove(spf_token_table *self, spfast_id id);

/* In the order of their ids, so that the order of a file's keys leaves no trace. */
spfast_status spf_token_table_add_to_spec(const spf_token_table *self);

#endif
