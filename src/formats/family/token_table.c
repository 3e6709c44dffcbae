#include "formats/family/token_table.h"

static spf_text entry_key(const void *roster, int32_t number) {
  return SPF_ITEMS(spf_entry, ((const spf_roster *)roster)->entries)[number].token.text;
}

/* Also finds an entry that has lost its id. */
static spf_entry *indexed(const spf_roster *roster, spf_text text) {
  int32_t number = spf_index_enter(&roster->by_text, entry_key, roster, text, -1);
  return number < 0 ? NULL : SPF_ITEMS(spf_entry, roster->entries) + number;
}

spf_entry *spf_roster_find(const spf_roster *roster, spf_text text) {
  spf_entry *entry = indexed(roster, text);
  return entry && entry->token.id >= 0 ? entry : NULL;
}

spf_entry *spf_roster_at(const spf_roster *roster, spfast_id id) {
  int32_t number =
      (size_t)id < SPF_ITEM_COUNT(int32_t, roster->by_id) ? SPF_ITEMS(int32_t, roster->by_id)[id] : 0;
  return number ? SPF_ITEMS(spf_entry, roster->entries) + number - 1 : NULL;
}

static void link_id(spf_roster *roster, const spf_entry *entry) {
  SPF_ITEMS(int32_t, roster->by_id)
  [entry->token.id] = (int32_t)(entry - SPF_ITEMS(spf_entry, roster->entries)) + 1;
}

static spfast_status make_room(spf_roster *roster, spfast_id id) {
  size_t count = SPF_ITEM_COUNT(spf_entry, roster->entries), needed = ((size_t)id + 1) * sizeof(int32_t);
  if (count >= SPF_MAX_IDS)
    return spf_fail(roster->error, SPFAST_ERROR_LIMIT, "the folder lists more than the limit of %zu tokens",
                    SPF_MAX_IDS);
  if (!spf_buffer_reserve(&roster->entries, sizeof(spf_entry))) return spf_out_of_memory(roster->error);
  if (needed > roster->by_id.size) {
    void *room = spf_buffer_reserve(&roster->by_id, needed - roster->by_id.size);
    if (!room) return spf_out_of_memory(roster->error);
    memset(room, 0, needed - roster->by_id.size);
    roster->by_id.size = needed;
  }
  if (count * 2 + 2 < (size_t)1 << roster->by_text.bits) return SPFAST_OK;
  if (!spf_index_init(&roster->by_text, roster->arena, count * 2 + 64))
    return spf_out_of_memory(roster->error);
  for (int32_t number = 0; (size_t)number < count; number++)
    spf_index_enter(&roster->by_text, entry_key, roster, entry_key(roster, number), number);
  return SPFAST_OK;
}

/* After make_room, so no entry moves. */
static spf_entry *append(spf_roster *roster, spf_entry entry) {
  spf_buffer_append(&roster->entries, &entry, sizeof entry);
  return SPF_ITEMS(spf_entry, roster->entries) + SPF_ITEM_COUNT(spf_entry, roster->entries) - 1;
}

spfast_status spf_roster_place(spf_roster *roster, spf_token token, const char *file) {
  if (token.id < 0 || (size_t)token.id >= SPF_MAX_IDS)
    return spf_fail(roster->error, SPFAST_ERROR_LIMIT,
                    "the token %s has the id %d, outside the limit of 0 to %zu", spf_quote(token.text).text,
                    token.id, SPF_MAX_IDS - 1);
  if (token.text.size == 0) return SPFAST_OK;
  SPF_TRY(make_room(roster, token.id));
  spf_entry *rival = spf_roster_at(roster, token.id);
  if (rival && file && rival->file == file && !spf_text_equal(rival->token.text, token.text))
    return spf_fail(roster->error, SPFAST_ERROR_INVALID, "%s and %s both have the id %d; remove one",
                    spf_quote(rival->token.text).text, spf_quote(token.text).text, token.id);
  if (rival) rival->token.id = SPFAST_NO_ID;
  spf_entry *entry = indexed(roster, token.text);
  if (entry && entry->token.id >= 0) {
    spf_entry shadowed = *entry;
    shadowed.is_shadowed = true;
    shadowed.token.match = SPF_MATCH_NEVER;
    link_id(roster, append(roster, shadowed));
  }
  if (!entry) {
    spf_index_enter(&roster->by_text, entry_key, roster, token.text,
                    (int32_t)SPF_ITEM_COUNT(spf_entry, roster->entries));
    entry = append(roster, (spf_entry){0});
  }
  *entry = (spf_entry){token, file, entry->is_named, false};
  link_id(roster, entry);
  return SPFAST_OK;
}

/* The id of a piece that no token has displaced, or SPFAST_NO_ID. */
static spfast_id own_id(const spf_roster *roster, int32_t piece) {
  spfast_id id = piece < 0 ? SPFAST_NO_ID : spf_piece_id(roster->spec, piece);
  return id < 0 || spf_roster_at(roster, id) ? SPFAST_NO_ID : id;
}

/* transformers numbers a new token by how many spellings there are, whatever their ids. Where that id is
 * taken it would give two tokens one id, so here the count moves on. */
static spfast_id next_free_id(spf_roster *roster) {
  const spf_spec *spec = roster->spec;
  if (roster->next_id == 0) {
    spfast_id count = 0;
    for (size_t i = 0; i < SPF_ITEM_COUNT(spf_entry, roster->entries); i++) {
      const spf_entry *entry = SPF_ITEMS(spf_entry, roster->entries) + i;
      count += entry->token.id >= 0 && !entry->is_shadowed;
    }
    for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
      count += own_id(roster, piece) >= 0 && !spf_roster_find(roster, spf_piece_text(spec, piece));
      if (spf_piece_id(spec, piece) >= roster->next_id) roster->next_id = spf_piece_id(spec, piece) + 1;
    }
    if (count > roster->next_id) roster->next_id = count;
  }
  while (spf_roster_at(roster, roster->next_id)) roster->next_id++;
  return roster->next_id;
}

spfast_status spf_roster_enter(spf_roster *roster, spf_text text, spf_entry **entry) {
  *entry = spf_roster_find(roster, text);
  if (*entry) return SPFAST_OK;
  spfast_id id = own_id(roster, spf_find_piece(roster->spec, text));
  SPF_TRY(spf_roster_place(roster, (spf_token){text, .id = id >= 0 ? id : next_free_id(roster)}, NULL));
  *entry = spf_roster_find(roster, text);
  return SPFAST_OK;
}

spfast_status spf_roster_commit(const spf_roster *roster) {
  /* Of two tokens with one spelling, the spec prefers the first. */
  for (int shadowed = 0; shadowed <= 1; shadowed++)
    for (spfast_id id = 0; (size_t)id < SPF_ITEM_COUNT(int32_t, roster->by_id); id++) {
      const spf_entry *entry = spf_roster_at(roster, id);
      if (entry && entry->is_shadowed == shadowed)
        SPF_TRY(spf_spec_add_token(roster->spec, entry->token, roster->error));
    }
  return SPFAST_OK;
}

void spf_roster_free(spf_roster *roster) {
  spf_buffer_free(&roster->entries);
  spf_buffer_free(&roster->by_id);
}
