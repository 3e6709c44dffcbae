#include "formats/stored/added_tokens.h"

#include "formats/hf_read/parts.h"

/* An id that the file had when it was written. */
typedef struct old_id {
  int32_t token; /* the index of the spec's token, if it has one */
  bool has_token;
  bool is_listed; /* in the file's added_tokens as they are now */
} old_id;

typedef struct token_editor {
  spf_spec *spec;
  old_id *old_ids; /* NULL if none of them changed */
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
  if (token.id < 0 || self->old_ids[token.id].is_listed) return misnumbered(self, &token);
  self->old_ids[token.id].is_listed = true;
  if (!self->old_ids[token.id].has_token) {
    int32_t piece = spf_find_piece(self->spec, token.text);
    if (piece < 0 || spf_piece_id(self->spec, piece) != token.id) return misnumbered(self, &token);
    return spf_spec_add_token(self->spec, token, self->error);
  }
  spf_token *old = SPF_ITEMS(spf_token, self->spec->tokens) + self->old_ids[token.id].token;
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
    if (token.id < id_count && !self->old_ids) continue;
    if (token.normalized) self->normalized = token.text;
    if (token.id < id_count) {
      SPF_TRY(change_token(self, token));
      continue;
    }
    if (token.id != self->next_id || spf_find_piece(self->spec, token.text) >= 0)
      return misnumbered(self, &token);
    SPF_TRY(spf_spec_add_token(self->spec, token, self->error));
    self->next_id++;
  }
  return SPFAST_OK;
}

static spfast_status refuse_removals(const token_editor *self, int32_t id_count) {
  for (spfast_id id = 0; self->old_ids && id < id_count; id++) {
    if (!self->old_ids[id].has_token || self->old_ids[id].is_listed) continue;
    const spf_token *token = spf_token_at(self->spec, (size_t)self->old_ids[id].token);
    if (token->match != SPF_MATCH_NEVER)
      return spf_fail(self->error, SPFAST_ERROR_UNSUPPORTED,
                      "the token %s was removed from added_tokens after spfast wrote the file; put it back, "
                      "or convert the model again",
                      spf_quote(token->text).text);
  }
  return SPFAST_OK;
}

spfast_status spf_follow_added_tokens(spf_spec *spec, const cJSON *root, int32_t id_count,
                                      bool old_ones_changed, spfast_error *error) {
  token_editor self = {spec, .next_id = id_count, .error = error};
  if (old_ones_changed) {
    self.old_ids = spf_allocate_zeroed(&spec->allocator, (size_t)id_count, sizeof *self.old_ids);
    if (!self.old_ids) return spf_out_of_memory(error);
    for (size_t i = 0; i < spf_token_count(spec); i++) {
      spfast_id id = spf_token_at(spec, i)->id;
      if (id < id_count) self.old_ids[id] = (old_id){(int32_t)i, .has_token = true};
    }
  }
  spfast_status status = follow_list(&self, root, id_count);
  if (status == SPFAST_OK) status = refuse_removals(&self, id_count);
  spf_release(&spec->allocator, self.old_ids);
  if (self.normalized.size)
    spf_messages_add(&spec->warnings,
                     "the added token %s is marked normalized, but is matched as it is spelled; unmark it so "
                     "that tokenizers agrees",
                     spf_quote(self.normalized).text);
  return status;
}
