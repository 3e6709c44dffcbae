/* The state of numbering a folder's tokens. */
#ifndef SPF_FORMATS_FAMILY_LAYOUT_H
#define SPF_FORMATS_FAMILY_LAYOUT_H

#include "formats/family/token_table.h"
#include "formats/folder/folder.h"

#define SPF_ADDITIONAL_KEY "additional_special_tokens"

typedef struct spf_layout {
  spf_folder *folder;
  spf_spec *spec;
  const spf_family *family;
  spf_roster roster;
  int32_t offset;
  spfast_id vocabulary_end;
  spf_buffer additional; /* spf_named_token */
  bool has_additional;   /* the files have such a list, be it empty */
} spf_layout;

typedef struct spf_named_token {
  spf_token token;
  bool sets_flags; /* even of a token that is listed with others */
} spf_named_token;

/* fixed_ids.c. Each also adds to `additional` what the family names as special. */
spfast_status spf_place_head(spf_layout *self);
spfast_status spf_place_codes_and_tail(spf_layout *self);
/* The first `config_count` additional tokens are the config's, and the rest the map's. */
spfast_status spf_place_sentinels(spf_layout *self, size_t config_count);
spfast_status spf_place_reserved(spf_layout *self);

#endif
