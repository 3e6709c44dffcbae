/* Rewrites a text before the model sees it, remembering where each byte came from. A text that needs no
 * change is not copied. */
#ifndef SPF_ENGINE_NORMALIZE_EDITOR_H
#define SPF_ENGINE_NORMALIZE_EDITOR_H

#include "base/scratch.h"

/* A text, and where its bytes stood in the caller's. */
typedef struct spf_aligned_text {
  spf_text text;
  const uint32_t *origins; /* text.size + 1 of them; if NULL, byte i stood at `base` + i */
  size_t base;
} spf_aligned_text;

static inline size_t spf_origin(const spf_aligned_text *aligned, size_t at) {
  return aligned->origins ? aligned->origins[at] : aligned->base + at;
}

static inline spfast_span spf_original_span(const spf_aligned_text *aligned, size_t begin, size_t end) {
  return (spfast_span){spf_origin(aligned, begin), spf_origin(aligned, end)};
}

static inline spf_aligned_text spf_aligned_slice(const spf_aligned_text *aligned, size_t begin, size_t end) {
  return (spf_aligned_text){spf_text_slice(aligned->text, begin, end),
                            aligned->origins ? aligned->origins + begin : NULL, aligned->base + begin};
}

/* Where a changed text lives. */
typedef struct spf_edited_text {
  spf_buffer text, origins;
} spf_edited_text;

/* One thread's memory for editing. No text needs more than four versions alive at once. */
typedef struct spf_edit_scratch {
  spf_edited_text texts[4];
  spf_buffer code_points; /* or whatever else one step needs for a moment */
} spf_edit_scratch;

spf_edit_scratch spf_edit_scratch_empty(const spfast_allocator *allocator);
void spf_edit_scratch_shrink(spf_edit_scratch *scratch, size_t kept);

/* Replaces parts of a text, from left to right. */
typedef struct spf_editor {
  spf_aligned_text *input;
  spf_edited_text *output;
  size_t copied;
  bool keeps_origins; /* if not, those of a changed text mean nothing */
  bool has_changed;
  /* A caller may set both to the size of the input's first part. The second then becomes the size of what the
   * edits that start in that part make of it. */
  size_t head_size, new_head_size;
} spf_editor;

/* `input` must not live in `output`. */
spf_editor spf_edit_start(spf_aligned_text *input, spf_edited_text *output, bool keeps_origins);
void spf_edit_replace(spf_editor *editor, size_t begin, size_t end, spf_text replacement);
/* The input becomes the result. */
spfast_status spf_edit_finish(spf_editor *editor);

/* One character at a time, so a final sigma is not told apart. */
void spf_edit_lower_case(spf_editor *editor, size_t begin, size_t end);

enum { SPF_LONGEST_DECOMPOSITION = 18 }; /* in characters */

enum { SPF_FORM_COMPOSED = 1, SPF_FORM_COMPATIBLE = 2 }; /* with neither, NFD */
/* Brings the whole text to a Unicode normal form, in linear time. */
void spf_edit_normal_form(spf_editor *editor, uint32_t form, spf_buffer *scratch);

#endif
