/* What the public handles are, and what every entry point shares. */
#ifndef SPF_API_OBJECTS_H
#define SPF_API_OBJECTS_H

#include "engine/decode/stream.h"
#include "engine/pipeline/pipeline.h"

struct spfast_tokenizer {
  spf_spec spec;
  spf_pipeline pipeline;
  spf_surfaces surfaces;
};

/* Every public struct starts with its size, and the caller's may come from an older or a newer header. So a
 * struct grows only by fields whose zero means what it did without them. Callers need not zero padding, and
 * we cannot tell it from a field. So a new field starts at or after the old sizeof, never in the old tail
 * padding, and any padding among or after new fields is declared as a reserved field. */

/* Fields that the caller's struct lacks are zero, as are all if it is NULL. Refuses a non-zero field that we
 * lack. */
spfast_status spf_read_options(void *ours, size_t our_size, const void *theirs, spfast_error *error);
/* The other way: fills as much as the caller's struct_size allows, with zero for fields that we lack. */
spfast_status spf_write_options(void *theirs, const void *ours, size_t our_size, spfast_error *error);
/* Before this point, a zero in spfast_arrays is no default: 0 is an id. */
#define SPF_SMALLEST_ARRAYS offsetof(spfast_arrays, add_bos)

/* Fills a spec from one kind of source. */
typedef spfast_status (*spf_source_reader)(spf_spec *spec, const void *source,
                                           const spfast_load_options *options, spfast_error *error);
spfast_status spf_load(spf_source_reader read, const void *source, const spfast_load_options *options,
                       spfast_tokenizer **tokenizer, spfast_error *error);
/* A tokenizer of which only the spec may be used. */
spfast_status spf_load_spec(const char *path, const spfast_load_options *options,
                            spfast_tokenizer **tokenizer, spfast_error *error);

/* Refuses NULL data of some size, and a text over the limit; turns NULL into "". */
spfast_status spf_check_text(spf_text *text, spfast_error *error);
/* Puts the engine's bare status into words. */
spfast_status spf_explain(spfast_status status, spfast_error *error);
/* SPFAST_ERROR_SHORT_BUFFER if `needed` is above `capacity`. */
spfast_status spf_check_room(size_t needed, size_t capacity, spfast_error *error);
/* SPFAST_ERROR_ARGUMENT, naming the calling function, unless `condition` holds. */
#define SPF_REQUIRE(condition)                                                                               \
  do {                                                                                                       \
    if (!(condition)) return spf_fail(error, SPFAST_ERROR_ARGUMENT, "%s needs %s", __func__, #condition);    \
  } while (0)

#endif
