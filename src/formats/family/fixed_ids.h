/* The tokens that a family puts at ids of its own choosing. */
#ifndef SPF_FORMATS_FAMILY_FIXED_IDS_H
#define SPF_FORMATS_FAMILY_FIXED_IDS_H

#include "formats/family/setup.h"
#include "formats/family/token_table.h"

/* What spf_lay_out_ids has worked out so far. */
typedef struct spf_id_layout {
  const spf_setup *setup;
  spf_token_table tokens;
  int32_t offset;           /* of a piece's id from its number */
  spfast_id vocabulary_end; /* the first id after it */
  spf_buffer additional; /* spf_config_token: the additional special tokens, which the calls below add to */
  bool has_additional_list; /* in the files, even an empty one */
} spf_id_layout;

spfast_status spf_add_first_tokens(spf_id_layout *self);
/* The language codes, the family's last tokens, and its additional ones. */
spfast_status spf_add_last_tokens(spf_id_layout *self);
/* T5's <extra_id_N>. */
spfast_status spf_add_sentinels(spf_id_layout *self);
/* Pegasus's masks and <unk_N>. */
spfast_status spf_add_reserved_tokens(spf_id_layout *self);

#endif
