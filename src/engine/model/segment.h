/* Divides normalized text into pieces, by the model's algorithm. */
#ifndef SPF_ENGINE_MODEL_SEGMENT_H
#define SPF_ENGINE_MODEL_SEGMENT_H

#include "engine/model/model.h"

/* One thread's memory for segmenting. */
typedef struct spf_scratch {
  spf_buffer work;   /* the algorithm's; free for other use between words */
  spf_buffer pieces; /* spf_sized_piece */
} spf_scratch;

static inline spf_scratch spf_scratch_empty(const spfast_allocator *allocator) {
  return (spf_scratch){{.allocator = allocator}, {.allocator = allocator}};
}

void spf_scratch_shrink(spf_scratch *scratch, size_t kept);

/* `text` is padded and not empty. `path` matters only to Unigram. Returns how many pieces are in
 * `scratch->pieces`; 0 if memory ran out. */
size_t spf_segment(const spf_model *model, spf_text text, spf_scratch *scratch, spf_path *path);

/* Writes the numbers of `count` pieces that cover `text`, with byte pieces for an unknown character if the
 * model falls back to them. Returns how many it wrote. */
size_t spf_list_pieces(const spf_model *model, spf_text text, const spf_sized_piece *pieces, size_t count,
                       int32_t *numbers);

/* At worst each byte is a space that falls back to the bytes of U+2581. */
static inline size_t spf_most_pieces(const spf_spec *spec, size_t text_size) {
  return text_size * (spec->byte_fallback ? sizeof SPF_SPACE_MARK - 1 : 1);
}

/* The size of the word, or the character, that starts `text`: what is unknown as a whole or not at all. */
size_t spf_unit_size(const spf_model *model, spf_text text);

#endif
