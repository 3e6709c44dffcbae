#include "formats/folder/compare/id_map.h"

spfast_status spf_map_ids(const spf_spec *spec, spf_arena *arena, spf_id_map *map, spfast_error *error) {
  *map = (spf_id_map){spec};
  SPF_TRY(spf_count_ids(spec, &map->count, error));
  map->pieces = spf_arena_allocate(arena, map->count, sizeof *map->pieces);
  if (!map->pieces || !spf_index_tokens(spec, 0, arena, &map->tokens)) return spf_out_of_memory(error);
  for (size_t id = 0; id < map->count; id++) map->pieces[id] = SPF_UNMAPPED;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    if (spf_piece_is_found_in_text(spec, piece)) map->pieces[spf_piece_id(spec, piece)] = piece;
  for (size_t i = 0; i < spf_token_count(spec); i++) map->pieces[spf_token_at(spec, i)->id] = SPF_UNMAPPED;
  return SPFAST_OK;
}

spfast_id spf_mapped_id(const spf_id_map *map, spf_text text) {
  int32_t token = spf_index_enter(&map->tokens, spf_token_key, map->spec, text, -1);
  if (token >= 0) return spf_token_at(map->spec, (size_t)token)->id;
  int32_t piece = spf_find_piece(map->spec, text);
  return piece < 0 ? SPFAST_NO_ID : spf_piece_id(map->spec, piece);
}
