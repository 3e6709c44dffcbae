/* A tokenizer as arrays. */
#include "formats/arrays/arrays.h"

#include "api/objects.h"

spfast_status spfast_get_arrays(const spfast_tokenizer *tokenizer, spfast_text *pieces, float *scores,
                                int32_t *types, size_t capacity, spfast_arrays *arrays, spfast_error *error) {
  SPF_REQUIRE(tokenizer && arrays && arrays->struct_size >= SPF_SMALLEST_ARRAYS);
  spfast_arrays ours;
  SPF_TRY(spf_write_array_settings(&tokenizer->spec, &ours, error));
  SPF_TRY(spf_write_options(arrays, &ours, sizeof ours, error));
  SPF_TRY(spf_check_room(ours.count, capacity, error));
  SPF_REQUIRE(pieces && scores && types);
  spf_write_array_entries(&tokenizer->spec, pieces, scores, types);
  arrays->pieces = pieces;
  arrays->scores = scores;
  arrays->types = types;
  return SPFAST_OK;
}
