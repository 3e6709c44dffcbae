/* The SentencePiece model itself: one stretch of text in, ids out. Tokens, text steps and templates are the
 * pipeline's business.
 *
 * Functions in the engine fail only with SPFAST_ERROR_MEMORY or, for a text that is too large,
 * SPFAST_ERROR_LIMIT, so they take no spfast_error. */
#ifndef SPF_ENGINE_FAST_STRETCH_H
#define SPF_ENGINE_FAST_STRETCH_H

#include "engine/model/sink.h"
#include "spec/spec.h"

/* Immutable tables, built from a finished spec that outlives them. */
typedef struct spf_model spf_model;
/* A word cache. Threads of one call may share it. */
typedef struct spf_cache spf_cache;
/* One thread's scratch memory. */
typedef struct spf_worker spf_worker;

spfast_status spf_model_new(const spf_spec *spec, spf_model **model, spfast_error *error);
void spf_model_free(spf_model *model);

/* NULL if memory ran out. A worker that only traces needs no cache. */
spf_worker *spf_worker_new(const spf_model *model, spf_cache *cache);
void spf_worker_free(spf_worker *worker);
/* How many threads one large stretch may use. */
void spf_worker_set_threads(spf_worker *worker, size_t threads);

/* With none of these, a stretch is normalized as the model says, but gets no dummy prefix. */
enum {
  SPF_DUMMY_PREFIX = 1, /* or suffix, for a model that puts the space last; never on an empty text */
  SPF_KEEP_LEADING = 2, /* a model that trims keeps one leading space */
  SPF_VERBATIM = 4,     /* no character map and no trimming: only spaces are escaped and bad bytes replaced */
  SPF_RESUMES = 8,      /* the worker's last stretch was the start of this one */
  SPF_UNFINISHED = 16   /* the rest of this stretch follows */
};

/* The fast path. Appends ids, the family's numbering applied. */
spfast_status spf_encode_stretch(spf_worker *worker, spf_text text, uint32_t flags, spf_ids *ids);

/* The last place inside `text` where a stretch may be divided with SPF_UNFINISHED and SPF_RESUMES,
 * whatever follows `text`; 0 if there is none. The character before that place is no space. */
size_t spf_last_division(const spf_model *model, spf_text text);

typedef struct spf_traced {
  spfast_id id;
  int32_t piece;          /* -1 for an id that the pipeline added */
  spfast_span span;       /* in the text given; SentencePiece's own */
  spfast_span normalized; /* in spf_trace.normalized */
} spf_traced;

typedef struct spf_trace {
  spf_buffer items;      /* spf_traced */
  spf_buffer normalized; /* as pieces spell it, with U+2581 for a space */
} spf_trace;

/* The plain path: no cuts, no cache, no vectors. Appends the same ids, with their places, to `trace`. */
spfast_status spf_trace_stretch(spf_worker *worker, spf_text text, uint32_t flags, spf_trace *trace);

#endif
