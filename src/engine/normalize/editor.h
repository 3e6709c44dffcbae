/* Rewrites a text before the model sees it, remembering where each byte came from. A text that needs no
 * change is not copied. */
#ifndef SPF_ENGINE_NORMALIZE_EDITOR_H
#define SPF_ENGINE_NORMALIZE_EDITOR_H

#include "base/buffer.h"

/* A text, and where its bytes stood in the caller's. */
typedef struct spf_mapped {
  spf_text text;
  const uint32_t *origins; /* text.size + 1 of them; if NULL, byte i stood at `base` + i */
  size_t base;
} spf_mapped;

static inline size_t spf_origin(const spf_mapped *mapped, size_t at) {
  return mapped->origins ? mapped->origins[at] : mapped->base + at;
}

static inline spf_mapped spf_mapped_slice(const spf_mapped *mapped, size_t begin, size_t end) {
  return (spf_mapped){spf_text_slice(mapped->text, begin, end),
                      mapped->origins ? mapped->origins + begin : NULL, mapped->base + begin};
}

/* Where a changed text lives. */
typedef struct spf_stage {
  spf_buffer text, origins;
} spf_stage;

void spf_stage_free(spf_stage *stage);

/* Replaces parts of a text, from left to right. */
typedef struct spf_editor {
  spf_mapped *input;
  spf_stage *output;
  size_t copied;
  bool keeps_origins; /* if not, those of a changed text mean nothing */
  bool has_changed;
} spf_editor;

/* `input` must not live in `output`. */
spf_editor spf_edit_start(spf_mapped *input, spf_stage *output, bool keeps_origins);
void spf_edit_replace(spf_editor *editor, size_t begin, size_t end, spf_text replacement);
/* The input becomes the result. */
spfast_status spf_edit_finish(spf_editor *editor);

/* One character at a time, so a final sigma is not told apart. */
void spf_edit_lower_case(spf_editor *editor, size_t begin, size_t end);

enum { SPF_FORM_COMPOSED = 1, SPF_FORM_COMPATIBLE = 2 }; /* with neither, NFD */
/* Brings the whole text to a Unicode normal form, in linear time. */
void spf_edit_normal_form(spf_editor *editor, uint32_t form, spf_buffer *scratch);

#endif
