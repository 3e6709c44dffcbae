#include "formats/family/fixed_ids.h"

#include <stdio.h>

#include "formats/family/template.h"

#define SENTINEL "<extra_id_"

static spf_token special_token(spf_text text, spfast_id id) {
  return (spf_token){text, id, SPF_MATCH_WHEN_PARSED, .special = true};
}

/* The token is not looked for in text unless it is also given a role or declared as additional. */
static spfast_status name_id(spf_id_layout *self, spf_text text, spfast_id id) {
  return spf_token_table_set(&self->tokens, (spf_token){text, id, SPF_MATCH_NEVER, .special = true}, NULL);
}

static void declare_additional(spf_id_layout *self, spf_text text) {
  spf_config_token declared = {special_token(text, SPFAST_NO_ID)};
  spf_buffer_append(&self->additional, &declared, sizeof declared);
}

static spfast_status numbered_name(const spf_setup *setup, const char *start, int32_t number,
                                   spf_text *name) {
  char text[32];
  (void)snprintf(text, sizeof text, "%s%d>", start, number);
  *name = spf_arena_copy(&setup->spec->scratch, spf_text_of(text));
  return name->data ? SPFAST_OK : spf_out_of_memory(setup->error);
}

spfast_status spf_add_first_tokens(spf_id_layout *self) {
  const spf_family *family = self->setup->family;
  const char *words = family->first_tokens;
  spfast_id id = 0;
  for (spf_text word; spf_next_word(&words, &word); id++) {
    spf_token token = special_token(word, id);
    if (!(family->traits & SPF_FIRST_TOKENS_WIN)) token.match = SPF_MATCH_NEVER;
    SPF_TRY(spf_token_table_set(&self->tokens, token, NULL));
  }
  return SPFAST_OK;
}

spfast_status spf_add_last_tokens(spf_id_layout *self) {
  const spf_family *family = self->setup->family;
  bool uses_defaults = !self->has_additional_list || (family->traits & SPF_ALWAYS_ADDITIONAL);
  bool codes_have_ids = !(family->traits & SPF_CODES_ARE_ADDITIONAL);
  bool declares_codes = codes_have_ids ? !(family->traits & SPF_CODES_NOT_PARSED) : uses_defaults;
  spfast_id id = self->vocabulary_end;
  const char *words = spf_languages_of(self->setup)->codes;
  for (spf_text code; spf_next_word(&words, &code); id += codes_have_ids) {
    spf_text token = spf_language_token(self->setup, code);
    if (!token.data) return spf_out_of_memory(self->setup->error);
    if (declares_codes) declare_additional(self, token);
    if (codes_have_ids) SPF_TRY(name_id(self, token, id));
  }
  words = family->last_tokens;
  for (spf_text word; spf_next_word(&words, &word); id++) SPF_TRY(name_id(self, word, id));
  words = uses_defaults ? family->additional : NULL;
  for (spf_text word; spf_next_word(&words, &word);) declare_additional(self, word);
  return SPFAST_OK;
}

static size_t count_sentinels(const spf_id_layout *self, const char *file) {
  const spf_config_token *declared = SPF_ITEMS(spf_config_token, self->additional);
  size_t count = 0;
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_config_token, self->additional); i++)
    count += strcmp(declared[i].file, file) == 0 &&
             spf_text_starts_with(declared[i].token.text, SPF_LITERAL(SENTINEL));
  return count;
}

spfast_status spf_add_sentinels(spf_id_layout *self) {
  const spf_setup *setup = self->setup;
  int32_t listed =
      (int32_t)spf_max(count_sentinels(self, SPF_CONFIG_FILE), count_sentinels(self, SPF_SPECIAL_MAP_FILE));
  int32_t wanted = 100;
  SPF_TRY(spf_config_count(setup->config, "extra_ids", &wanted, setup->error));
  if (listed && wanted && listed != wanted)
    return spf_fail(setup->error, SPFAST_ERROR_INVALID,
                    "\"" SPF_CONFIG_FILE "\": \"extra_ids\" is %d, but \"" SPF_ADDITIONAL_KEY
                    "\" has %d sentinels; make them agree",
                    wanted, listed);
  for (int32_t i = 0; i < (listed ? listed : wanted); i++) {
    spf_token token = special_token(SPF_LITERAL(""), self->vocabulary_end + wanted - 1 - i);
    token.lstrip = true;
    token.rstrip = true;
    SPF_TRY(numbered_name(setup, SENTINEL, i, &token.text));
    if (!listed) declare_additional(self, token.text);
    /* After a list without sentinels, transformers numbers them upwards like any other new token. */
    if (listed || !self->has_additional_list) SPF_TRY(spf_token_table_set(&self->tokens, token, NULL));
  }
  return SPFAST_OK;
}

spfast_status spf_add_reserved_tokens(spf_id_layout *self) {
  const spf_setup *setup = self->setup;
  spf_config_token given;
  SPF_TRY(spf_config_special_token(setup->config, &setup->spec->scratch, "mask_token_sent", &given,
                                   setup->error));
  spf_text sentence_mask = given.file ? given.token.text : SPF_LITERAL("<mask_1>");
  spfast_id id = 2; /* after <pad> and </s> */
  if (sentence_mask.size) {
    declare_additional(self, sentence_mask);
    SPF_TRY(spf_token_table_set(&self->tokens, special_token(sentence_mask, id), NULL));
    SPF_TRY(spf_token_table_set(&self->tokens, special_token(SPF_LITERAL("<mask_2>"), id + 1), NULL));
    id += 2;
  }
  for (int32_t i = 2; i < self->offset; i++, id++) {
    spf_text name;
    SPF_TRY(numbered_name(setup, "<unk_", i, &name));
    declare_additional(self, name);
    SPF_TRY(spf_token_table_set(&self->tokens, special_token(name, id), NULL));
  }
  if (self->offset > 0 && setup->spec->unknown_piece > self->offset)
    spf_messages_add(&setup->spec->warnings,
                     "the model seems to hold the reserved ids already, yet they are moved up by "
                     "%d as transformers does; set \"offset\" to 0 in " SPF_CONFIG_FILE " if so",
                     self->offset);
  return SPFAST_OK;
}
