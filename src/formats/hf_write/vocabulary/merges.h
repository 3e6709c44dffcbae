/* The merges of a BPE model: every way to split a piece into two pieces, best score first. */
#ifndef SPF_FORMATS_HF_WRITE_VOCABULARY_MERGES_H
#define SPF_FORMATS_HF_WRITE_VOCABULARY_MERGES_H

#include "formats/hf_write/vocabulary/vocabulary.h"

typedef struct spf_merge_list {
  spf_buffer items; /* spf_piece_merge */
  bool needs_pairs; /* ["a", "b"] rather than "a b" */
  spf_digest digest;
} spf_merge_list;

/* Empty for another kind of model. The caller releases `items`. */
spf_merge_list spf_list_merges(const spf_file_vocab *vocab);
void spf_write_merges(const spf_merge_list *list, const spf_spec *spec, spf_json_writer *file);

#endif
