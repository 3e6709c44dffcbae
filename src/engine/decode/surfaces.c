#include "engine/decode/surfaces.h"

_Static_assert((int)SPF_SURFACE_PADDING <= (int)SPF_PADDING, "most surfaces are the model's own text");

/* The surface of an id that is not simply its piece's text in the engine. */
static spfast_status make_surface(spf_surfaces *surfaces, spfast_id id) {
  const spf_spec *spec = surfaces->spec;
  spf_id_source source = spec->id_sources[id];
  const spf_token *token = source.token >= 0 ? spf_token_at(spec, (size_t)source.token) : NULL;
  spfast_token_type type = spf_id_type(spec, id);
  spf_text text = spf_id_text(spec, id);
  char *copy = spf_arena_allocate(&surfaces->arena,
                                  spf_max(text.size, spec->unknown_surface.size) + SPF_SURFACE_PADDING, 1);
  if (!copy) return SPFAST_ERROR_MEMORY;
  spf_surface *surface = &surfaces->by_id[id];
  if (type == SPFAST_TOKEN_UNKNOWN && !spec->decoding.spells_reserved_pieces) {
    spf_text shown = spec->unknown_surface;
    memcpy(copy, shown.data, shown.size);
    *surface = (spf_surface){copy, (uint16_t)shown.size, SPF_SURFACE_UNKNOWN, false};
  } else if (type == SPFAST_TOKEN_BYTE && !spec->decoding.spells_bytes) {
    copy[0] = (char)spf_byte_of_spelling(text);
    *surface = (spf_surface){copy, 1, SPF_SURFACE_BYTE, false};
  } else {
    size_t added = token && token->normalized && spec->decoding.spaces_normalized_tokens;
    bool is_special =
        token ? token->special : type == SPFAST_TOKEN_CONTROL && !spec->decoding.spells_reserved_pieces;
    copy[0] = ' ';
    size_t size = added + spf_unescape_spaces(text, copy + added);
    *surface = (spf_surface){copy, (uint16_t)size, is_special ? SPF_SURFACE_SPECIAL : SPF_SURFACE_TEXT,
                             added || spf_text_starts_with(text, SPF_LITERAL(SPF_SPACE_MARK))};
  }
  surfaces->longest = spf_max(surfaces->longest, spf_max(surface->size, text.size));
  return SPFAST_OK;
}

spfast_status spf_surfaces_build(spf_surfaces *surfaces, const spf_model *model) {
  const spf_spec *spec = model->spec;
  *surfaces = (spf_surfaces){.spec = spec, .arena = {.allocator = &spec->allocator}};
  spf_surface *by_id = spf_arena_allocate(&surfaces->arena, spec->id_count, sizeof *by_id);
  if (!by_id) return SPFAST_ERROR_MEMORY;
  surfaces->by_id = by_id;
  bool escapes = spec->normalizer.escape_whitespace;
  size_t longest = 0;
  for (spfast_id id = 0; id < (spfast_id)spec->id_count; id++) {
    spf_id_source source = spec->id_sources[id];
    if (source.token < 0 && source.piece < 0) {
      by_id[id] = (spf_surface){model->vocabulary.text, 0, SPF_SURFACE_SPECIAL, false};
      continue;
    }
    spf_text text =
        source.token < 0 ? spf_vocabulary_text(&model->vocabulary, source.piece) : SPF_LITERAL("");
    if (source.token >= 0 || !model->vocabulary.pieces[source.piece].is_reachable ||
        (!escapes && memchr(text.data, SPF_SPACE_MARK[0], text.size))) {
      SPF_TRY(make_surface(surfaces, id));
      continue;
    }
    by_id[id] =
        (spf_surface){text.data, (uint16_t)text.size, SPF_SURFACE_TEXT, escapes & (text.data[0] == ' ')};
    longest = spf_max(longest, spf_piece_at(spec, source.piece)->size);
  }
  surfaces->longest = spf_max(surfaces->longest, longest);
  return SPFAST_OK;
}

void spf_surfaces_free(spf_surfaces *surfaces) {
  spf_arena_free(&surfaces->arena);
}
