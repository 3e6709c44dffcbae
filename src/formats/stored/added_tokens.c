/* Follows what a user, or transformers, did to the added tokens of a file of ours. */
#include "formats/hf_read/parts.h"
#include "formats/stored/own.h"

typedef struct token_editor {
  spf_spec *spec;
  int32_t *token_at; /* by id: 1 + the index of the block's token, negated once the list has named it */
  spfast_id next_id;
  spf_text normalized; /* a token that is marked so */
  spfast_error *error;
} token_editor;

/* `tokenizers` would renumber the token. */
static spfast_status misnumbered(const token_editor *self, const spf_token *token) {
  return spf_fail(self->error, SPFAST_ERROR_INVALID,
                  "the added token %s cannot have the id %d: a piece keeps its own, and a new token takes "
                  "the next free one",
                  spf_quote(token->text).text, token->id);
}

static spfast_status change_token(token_editor *self, spf_token token) {
  int32_t number = token.id < 0 ? -1 : self->token_at[token.id];
  if (number < 0) return misnumbered(self, &token);
  self->token_at[token.id] = number ? -number : -1;
  if (number == 0) {
    int32_t piece = spf_find_piece(self->spec, token.text);
    if (piece < 0 || spf_piece_id(self->spec, piece) != token.id) return misnumbered(self, &token);
    return spf_spec_add_token(self->spec, token, self->error);
  }
  spf_token *old = SPF_ITEMS(spf_token, self->spec->tokens) + number - 1;
  if (!spf_text_equal(old->text, token.text)) return misnumbered(self, &token);
  self->spec->matched_token_count += old->match == SPF_MATCH_NEVER;
  token.text = old->text;
  *old = token;
  return SPFAST_OK;
}

static spfast_status follow_list(token_editor *self, const cJSON *root, int32_t id_count) {
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    spf_token token;
    SPF_TRY(spf_import_token(self->spec, item, &token, self->error));
    if (token.id < id_count && !self->token_at) continue;
    if (token.normalized) self->normalized = token.text;
    if (token.id < id_count) {
      SPF_TRY(change_token(self, token));
      continue;
    }
    if (token.id != self->next_id++ || spf_find_piece(self->spec, token.text) >= 0)
      return misnumbered(self, &token);
    SPF_TRY(spf_spec_add_token(self->spec, token, self->error));
  }
  return SPFAST_OK;
}

static spfast_status refuse_removals(const token_editor *self, int32_t id_count) {
  for (spfast_id id = 0; self->token_at && id < id_count; id++) {
    const spf_token *token =
        self->token_at[id] > 0 ? spf_token_at(self->spec, (size_t)self->token_at[id] - 1) : NULL;
    if (token && token->match != SPF_MATCH_NEVER)
      return spf_fail(self->error, SPFAST_ERROR_UNSUPPORTED,
                      "the token %s was removed from added_tokens after spfast wrote the file; put it back, "
                      "or convert the model again",
                      spf_quote(token->text).text);
  }
  return SPFAST_OK;
}

spfast_status spf_follow_added_tokens(spf_spec *spec, const cJSON *root, int32_t id_count, bool takes_all,
                                      spfast_error *error) {
  token_editor self = {spec, .next_id = id_count, .error = error};
  if (takes_all &&
      !(self.token_at = spf_allocate_zeroed(&spec->allocator, (size_t)id_count, sizeof *self.token_at)))
    return spf_out_of_memory(error);
  for (size_t i = 0; takes_all && i < spf_token_count(spec); i++)
    if (spf_token_at(spec, i)->id < id_count) self.token_at[spf_token_at(spec, i)->id] = (int32_t)i + 1;
  spfast_status status = follow_list(&self, root, id_count);
  if (status == SPFAST_OK) status = refuse_removals(&self, id_count);
  spf_release(&spec->allocator, self.token_at);
  if (self.normalized.size)
    spf_messages_add(&spec->warnings,
                     "the added token %s is marked normalized, but is matched as it is spelled; unmark it so "
                     "that tokenizers agrees",
                     spf_quote(self.normalized).text);
  return status;
}
