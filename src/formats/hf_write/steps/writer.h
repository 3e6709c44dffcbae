/* The state of one conversion, and the one place where steps (normalizers, pre-tokenizers and decoders) are
 * spelled. Steps are collected first, because their number decides how the file holds them.
 *
 * A failed allocation sets `failed`. The work goes on as best it can, and is checked once at the end. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_WRITER_H
#define SPF_FORMATS_HF_WRITE_STEPS_WRITER_H

#include "formats/hf_write/steps/regex.h"
#include "formats/hf_write/steps/texts.h"
#include "formats/json/writer.h"
#include "spec/markers.h"
#include "spec/spec.h"

/* How the file gives the dummy prefix, and how it trims spaces. See spaces.h. */
typedef enum spf_prefixing { SPF_NO_PREFIX, SPF_PREFIX_BY_NORMALIZER, SPF_PREFIX_BY_METASPACE } spf_prefixing;
typedef enum spf_trimming {
  SPF_NO_TRIMMING,
  SPF_TRIM_BY_NORMALIZER,
  SPF_TRIM_BY_SPLIT, /* the normalizer collapses runs, and a split removes the ends */
  SPF_TRIM_BY_WORDS  /* see words.h */
} spf_trimming;

typedef struct spf_writer {
  const spf_spec *spec;
  bool is_exact; /* the style */
  spf_prefixing prefixing;
  spf_trimming trimming;
  bool replaces_next_line; /* by SPF_NEXT_LINE_STAND_IN */
  spf_buffer *warnings;
  spf_arena arena;
  bool failed;

  spf_buffer regex;     /* the pattern being built for the next step */
  spf_json_writer step; /* the step being written */
  spf_buffer steps;     /* those not yet in the file, each as JSON with a NUL after it */
  size_t step_count;
  bool has_regex; /* in any step so far */
} spf_writer;

/* Zeroed memory that lasts as long as the writer; NULL on failure. */
void *spf_writer_allocate(spf_writer *self, size_t count, size_t size);
/* Frees a buffer, and notes whether it had failed. */
void spf_writer_release(spf_writer *self, spf_buffer *buffer);
/* Adds "cause, as in <example>". The example is a normalized text, or empty. */
void spf_warn(spf_writer *self, const char *cause, spf_text example);

static inline spf_buffer spf_writer_buffer(const spf_writer *self) {
  return (spf_buffer){.allocator = &self->spec->allocator};
}

/* A space as the model sees it. */
static inline const char *spf_space_of(const spf_spec *spec) {
  return spec->normalizer.escape_whitespace ? SPF_SPACE_MARK : " ";
}

/* Between these two, write the step's other members to `self->step`. */
void spf_open_step(spf_writer *self, const char *type);
void spf_close_step(spf_writer *self);
/* A step that has only a type. */
void spf_put_step(spf_writer *self, const char *type);
void spf_put_prepend(spf_writer *self, const char *text);
/* These take the pattern in `self->regex` with `ending` added to it, and leave that buffer empty. */
void spf_put_replace_with(spf_writer *self, const char *ending, bool is_regex, spf_text content);
void spf_put_split(spf_writer *self, const char *ending, const char *behavior);
/* The usual cases of spf_put_replace_with: a regex, and a plain text. */
void spf_put_replace(spf_writer *self, const char *ending, const char *content);
void spf_put_replace_text(spf_writer *self, const char *text, const char *content);

/* Moves the steps into the file as the value of `key`: null if there are none, else a Sequence. With
 * `may_be_bare`, a single step goes without one. */
void spf_write_steps(spf_writer *self, spf_json_writer *file, const char *key, const char *list_key,
                     bool may_be_bare);
/* Only the members of that Sequence, into an object that is open. */
void spf_write_sequence(spf_writer *self, spf_json_writer *file, const char *list_key);

#endif
