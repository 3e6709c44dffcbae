/* What the stages of a published pipeline share. A text goes through published.c (added tokens),
 * published_edits.c (normalizers), published.c again (normalized tokens), published_splits.c
 * (pre-tokenizers) and published_words.c (the model).
 *
 * The model reads a space as U+2581 and can add a prefix itself, so steps that do only that are left to it
 * wherever no later step would notice. */
#ifndef SPF_ENGINE_HF_RUN_H
#define SPF_ENGINE_HF_RUN_H

#include "engine/hf/hf.h"
#include "engine/hf/pattern.h"
#include "engine/normalize/editor.h"
#include "engine/pipeline/tokens.h"

typedef struct spf_published_sets {
  spf_token_set raw, normalized; /* values are indexes of tokens */
  spf_token_set spelled; /* pieces that only `tokenizers` takes from their spelling; values are pieces */
  spf_token_set hints;   /* if no edit is needed, a stretch without one of these has no normalized token */
} spf_published_sets;

struct spf_published {
  const spf_spec *spec;
  spf_published_sets sets[2]; /* without and with SPFAST_PARSE_SPECIAL */
  size_t needed_edits;   /* those after these are left to the model, unless normalized tokens need them */
  bool joins_words;      /* nothing spans the start of a word, so the model may see many at once */
  bool map_spares_ascii; /* no rule matches within printable ASCII */
};

struct spf_published_run {
  const spf_published *published;
  const spf_spec *spec;
  spf_worker *worker;
  spf_stage edited[2], marked;
  spf_buffer code_points;

  /* Of the current call. */
  const spf_published_sets *sets;
  bool parses_special;
  spf_ids *ids;
  spf_trace *trace; /* NULL on the fast path */
};

typedef enum spf_place {
  SPF_PLACE_LATER,
  SPF_PLACE_FIRST,    /* at the very start of the input */
  SPF_PLACE_CONTINUED /* likewise, but the input follows earlier text */
} spf_place;

/* A part of the input on its way to the model. */
typedef struct spf_passage {
  spf_mapped mapped;
  spf_place place;
  bool owes_prefix; /* the model is to add it */
} spf_passage;

static inline spf_passage spf_passage_slice(const spf_passage *whole, size_t begin, size_t end) {
  return (spf_passage){spf_mapped_slice(&whole->mapped, begin, end), begin ? SPF_PLACE_LATER : whole->place,
                       whole->owes_prefix && begin == 0};
}

/* Whether a step of the given mode puts a prefix on the passage. The caller's choice overrides the file's. */
static inline bool spf_gets_prefix(const spf_spec *spec, spfast_prefix_space mode,
                                   const spf_passage *passage) {
  if (spec->prefix_space != spec->hf.prefix_space) mode = spec->prefix_space;
  return passage->place != SPF_PLACE_CONTINUED &&
         (mode == SPFAST_PREFIX_EVERY || (mode == SPFAST_PREFIX_FIRST && passage->place == SPF_PLACE_FIRST));
}

void spf_plan_edits(spf_published *published);
/* Runs the first `count` edits, and notes the prefix of the others. The result lasts until the next call. */
spfast_status spf_run_edits(spf_published_run *run, size_t count, spf_passage *passage);

void spf_plan_splits(spf_published *published);
/* Runs the splits from `first` on, and gives each word to the model. */
spfast_status spf_run_splits(spf_published_run *run, size_t first, spf_passage passage);

spfast_status spf_encode_word(spf_published_run *run, spf_passage word);
/* Puts out an id that the model did not choose, for the given part of `mapped`. */
spfast_status spf_put_id(spf_published_run *run, spfast_id id, int32_t piece, const spf_mapped *mapped,
                         spfast_span span);

#endif
