/* Saving a tokenizer whole, and loading that. */
#include "formats/snapshot/snapshot.h"

#include "api/objects.h"

spfast_status spfast_snapshot(const spfast_tokenizer *tokenizer, void *data, size_t capacity, size_t *size,
                              spfast_error *error) {
  SPF_REQUIRE(tokenizer && size && (data || capacity == 0));
  spf_buffer snapshot = {.allocator = &tokenizer->spec.allocator};
  spfast_status status = spf_write_snapshot(&tokenizer->spec, &snapshot, error);
  *size = status == SPFAST_OK ? snapshot.size : 0;
  if (status == SPFAST_OK) status = spf_check_room(snapshot.size, capacity, error);
  if (status == SPFAST_OK && data) memcpy(data, snapshot.data, snapshot.size);
  spf_buffer_free(&snapshot);
  return status;
}

static spfast_status read_snapshot(spf_spec *spec, const void *source, const spfast_load_options *options,
                                   spfast_error *error) {
  (void)options;
  const spf_text *bytes = source;
  SPF_REQUIRE(bytes->data || bytes->size == 0);
  return spf_read_snapshot(spec, *bytes, error);
}

spfast_status spfast_load_snapshot(const void *data, size_t size, const spfast_allocator *allocator,
                                   spfast_tokenizer **tokenizer, spfast_error *error) {
  spfast_load_options options = {sizeof options, allocator};
  return spf_load(read_snapshot, &(spf_text){data, size}, &options, tokenizer, error);
}
