/* Runs the pipeline of a published tokenizer.json (spec.runs_hf_steps): its added tokens, normalizers and
 * pre-tokenizers, then the model. The template is left to the caller. */
#ifndef SPF_ENGINE_HF_HF_H
#define SPF_ENGINE_HF_HF_H

#include "engine/fast/stretch.h"

/* Immutable tables, built from a finished spec that outlives them. */
typedef struct spf_published spf_published;
/* One thread's scratch memory. */
typedef struct spf_published_run spf_published_run;

spfast_status spf_published_new(const spf_spec *spec, spf_published **published, spfast_error *error);
/* Both free functions take NULL. */
void spf_published_free(spf_published *published);

/* NULL if memory ran out. */
spf_published_run *spf_published_run_new(const spf_published *published, spf_worker *worker);
void spf_published_run_free(spf_published_run *run);

/* Append the ids of one whole text, under SPFAST_PARSE_SPECIAL and SPFAST_CONTINUATION. */
spfast_status spf_published_encode(spf_published_run *run, spf_text text, uint32_t flags, spf_ids *ids);
spfast_status spf_published_trace(spf_published_run *run, spf_text text, uint32_t flags, spf_trace *trace);

/* The most ids that one byte of text can give. */
size_t spf_published_ids_per_byte(const spf_published *published);

#endif
