/* What a spec has at each id, before it is finished. */
#ifndef SPF_FORMATS_FOLDER_COMPARE_ID_MAP_H
#define SPF_FORMATS_FOLDER_COMPARE_ID_MAP_H

#include "spec/spec.h"

enum { SPF_UNMAPPED = -1 };

typedef struct spf_id_map {
  const spf_spec *spec;
  size_t count;
  int32_t *pieces; /* SPF_UNMAPPED for a gap, a token, and a piece that text never gives */
  spf_index tokens;
} spf_id_map;

static inline bool spf_piece_is_found_in_text(const spf_spec *spec, int32_t piece) {
  return spf_is_found_in_text(spf_piece_at(spec, piece)->type);
}

/* The map lasts as long as `arena`. */
spfast_status spf_map_ids(const spf_spec *spec, spf_arena *arena, spf_id_map *map, spfast_error *error);
/* The id of the token or piece with this text; SPFAST_NO_ID if there is none. */
spfast_id spf_mapped_id(const spf_id_map *map, spf_text text);

#endif
