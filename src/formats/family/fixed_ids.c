/* The tokens that a family puts at ids of its own choosing. */
#include <stdio.h>

#include "formats/family/layout.h"
#include "spec/characters.h"

#define SENTINEL "<extra_id_"

static spf_token special_token(spf_text text, spfast_id id) {
  return (spf_token){text, id, SPF_MATCH_WHEN_PARSED, .special = true};
}

static spfast_status numbered_name(spf_layout *self, const char *start, int32_t number, spf_text *name) {
  char text[32];
  (void)snprintf(text, sizeof text, "%s%d>", start, number);
  *name = spf_arena_copy(&self->folder->arena, spf_text_of(text));
  return name->data ? SPFAST_OK : spf_out_of_memory(self->folder->error);
}

static void add_additional(spf_layout *self, spf_text text) {
  spf_named_token named = {special_token(text, SPFAST_NO_ID), false};
  spf_buffer_append(&self->additional, &named, sizeof named);
}

spfast_status spf_place_head(spf_layout *self) {
  const char *head = self->family->head;
  spfast_id id = 0;
  for (spf_text word; spf_next_word(&head, &word); id++) {
    spf_token token = special_token(word, id);
    if (!(self->family->traits & SPF_HEAD_IS_FIXED)) token.match = SPF_MATCH_NEVER;
    SPF_TRY(spf_roster_place(&self->roster, token, NULL));
  }
  return SPFAST_OK;
}

spfast_status spf_place_codes_and_tail(spf_layout *self) {
  uint32_t traits = self->family->traits;
  const char *codes = spf_languages_of(self->folder)->codes, *tail = self->family->tail,
             *extras = self->family->extras;
  bool takes_extras = !self->has_additional || (traits & SPF_EXTRAS_ALWAYS);
  spfast_id id = self->vocabulary_end;
  for (spf_text word; spf_next_word(&codes, &word);) {
    spf_token token = {spf_language_token(self->folder, word), id, SPF_MATCH_NEVER, .special = true};
    if (!token.text.data) return spf_out_of_memory(self->folder->error);
    if (traits & SPF_CODES_ARE_EXTRAS ? takes_extras : !(traits & SPF_CODES_UNNAMED))
      add_additional(self, token.text);
    if (traits & SPF_CODES_ARE_EXTRAS) continue;
    SPF_TRY(spf_roster_place(&self->roster, token, NULL));
    id++;
  }
  for (spf_text word; spf_next_word(&tail, &word); id++) {
    SPF_TRY(spf_roster_place(&self->roster, (spf_token){word, id, SPF_MATCH_NEVER, .special = true}, NULL));
    /* The mask is left to its role, and a bare word such as "sop" would split ordinary ones. */
    if (spf_is_ascii_punctuation(word.data[0]) && !spf_text_equal(word, SPF_LITERAL("<mask>")))
      add_additional(self, word);
  }
  for (spf_text word; takes_extras && spf_next_word(&extras, &word);) add_additional(self, word);
  return SPFAST_OK;
}

/* How many sentinels the lists name. One that both files name counts once. */
static int32_t count_sentinels(const spf_layout *self, size_t config_count) {
  int32_t counts[2] = {0};
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_named_token, self->additional); i++)
    counts[i >= config_count] += spf_text_starts_with(
        SPF_ITEMS(spf_named_token, self->additional)[i].token.text, SPF_LITERAL(SENTINEL));
  return counts[counts[1] > counts[0]];
}

spfast_status spf_place_sentinels(spf_layout *self, size_t config_count) {
  int32_t wanted = 100, listed = count_sentinels(self, config_count);
  SPF_TRY(spf_config_count(self->folder, "extra_ids", &wanted));
  if (listed && wanted && listed != wanted)
    return spf_fail(self->folder->error, SPFAST_ERROR_INVALID,
                    "\"" SPF_CONFIG_FILE "\": \"extra_ids\" is %d, but \"" SPF_ADDITIONAL_KEY
                    "\" has %d sentinels; make them agree",
                    wanted, listed);
  for (int32_t i = 0; i < (listed ? listed : wanted); i++) {
    spf_token token = special_token(SPF_LITERAL(""), self->vocabulary_end + wanted - 1 - i);
    SPF_TRY(numbered_name(self, SENTINEL, i, &token.text));
    token.lstrip = token.rstrip = true;
    if (!listed) add_additional(self, token.text);
    /* After a list without sentinels, transformers numbers them upwards like any other new token. */
    if (listed || !self->has_additional) SPF_TRY(spf_roster_place(&self->roster, token, NULL));
  }
  return SPFAST_OK;
}

spfast_status spf_place_reserved(spf_layout *self) {
  const char *file;
  const cJSON *item = spf_special_entry(self->folder, "mask_token_sent", &file);
  spf_token first = {.text = SPF_LITERAL("<mask_1>")};
  if (item) SPF_TRY(spf_read_token(self->folder, item, file, "mask_token_sent", &first));
  spfast_id id = 2;
  if (first.text.size) {
    add_additional(self, first.text);
    SPF_TRY(spf_roster_place(&self->roster, special_token(first.text, id++), NULL));
    SPF_TRY(spf_roster_place(&self->roster, special_token(SPF_LITERAL("<mask_2>"), id++), NULL));
  }
  for (int32_t i = 2; i < self->offset; i++) {
    spf_text name;
    SPF_TRY(numbered_name(self, "<unk_", i, &name));
    add_additional(self, name);
    SPF_TRY(spf_roster_place(&self->roster, special_token(name, id++), NULL));
  }
  if (self->offset > 0 && self->spec->unknown_piece > self->offset)
    spf_messages_add(&self->spec->warnings,
                     "the model seems to hold the reserved ids already, yet they are moved up by "
                     "%d as transformers does; set \"offset\" to 0 in " SPF_CONFIG_FILE " if so",
                     self->offset);
  return SPFAST_OK;
}
