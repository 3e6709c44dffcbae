/* The tokens of a folder while its files and its family still overrule one another. */
#ifndef SPF_FORMATS_FAMILY_TOKEN_TABLE_H
#define SPF_FORMATS_FAMILY_TOKEN_TABLE_H

#include "spec/spec.h"

typedef struct spf_entry {
  spf_token token;  /* its id is SPFAST_NO_ID once another token has taken that */
  const char *file; /* that listed it; NULL for a family's default */
  bool is_named;    /* as a special token, by a role or as an additional one */
  bool is_shadowed; /* its spelling now gives another id */
} spf_entry;

typedef struct spf_roster {
  spf_spec *spec;
  spfast_error *error;
  spf_buffer entries; /* spf_entry */
  spf_buffer by_id;   /* int32_t: one more than the number of its entry, or 0 */
  spf_index by_text;
  spf_arena *arena;
  spfast_id next_id; /* for a token that nothing numbers; 0 until one is needed */
} spf_roster;

/* Entries move when one is added. Both give NULL if there is none. */
spf_entry *spf_roster_find(const spf_roster *roster, spf_text text);
spf_entry *spf_roster_at(const spf_roster *roster, spfast_id id);

/* Gives a token its id, displacing another unless one `file` lists both. Its text must outlive the roster. */
spfast_status spf_roster_place(spf_roster *roster, spf_token token, const char *file);
/* The entry with that spelling. A new one takes its piece's id, else the next free one. */
spfast_status spf_roster_enter(spf_roster *roster, spf_text text, spf_entry **entry);

/* Adds the tokens to the spec by id, so that the order of a file's keys leaves no trace. */
spfast_status spf_roster_commit(const spf_roster *roster);
void spf_roster_free(spf_roster *roster);

#endif
