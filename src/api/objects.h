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

/* Copies as much of a caller's option struct, which may be NULL, as both sides know; the rest is zero. */
spfast_status spf_read_options(void *ours, size_t our_size, const void *theirs, spfast_error *error);

/* Fills a spec from `source`, leaving it ready for spf_spec_finish. */
typedef spfast_status (*spf_reader)(spf_spec *spec, const void *source, const spfast_load_options *options,
                                    spfast_error *error);
spfast_status spf_load(spf_reader read, const void *source, const spfast_load_options *theirs,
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
