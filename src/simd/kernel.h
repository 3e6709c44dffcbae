/* The loops that touch every byte, once for each instruction set. */
#ifndef SPF_SIMD_KERNEL_H
#define SPF_SIMD_KERNEL_H

#include "simd/tables.h"

/* Words of a text: word i is text[ends[i - 1] .. ends[i]), and ends[-1] is 0. */
typedef struct spf_words {
  const char *text; /* valid UTF-8, with SPF_PADDING readable bytes on both sides */
  uint32_t *ends;
  spf_key *keys;
  uint32_t *homes; /* in the cache; SPF_LOOKAHEAD more are readable */
  size_t count;
} spf_words;

static inline spf_text spf_word_at(const spf_words *words, size_t index) {
  size_t begin = words->ends[(ptrdiff_t)index - 1];
  return (spf_text){words->text + begin, words->ends[index] - begin};
}

/* What the cache knew of a word, and where its pieces end. */
typedef struct spf_word_note {
  uint32_t state; /* of its entry */
  uint32_t pieces_end;
} spf_word_note;

typedef struct spf_word_output {
  int32_t *pieces; /* with room for SPF_COPIED_PIECES more than are written */
  size_t count;
  spf_word_note *notes; /* one for each word, or NULL */
} spf_word_output;

typedef struct spf_kernel {
  const char *name;
  /* Copies whole, valid characters up to the first trigger, or up to the character before an invalid byte,
   * and returns their size. `out` has room for the text and SPF_PADDING more. */
  size_t (*copy_plain)(const spf_triggers *triggers, spf_text text, char *out);
  /* Fills in the ends of the words of `size` bytes; there is room for one word per byte, and SPF_PADDING
   * more. */
  void (*find_words)(const spf_cut_table *table, size_t size, spf_words *words);
  /* Fills in their keys and homes, for which there is as much room, and asks for the first entries. */
  void (*locate_words)(const spf_cache_table *table, spf_words *words);
  /* Copies the pieces of the words from `first` on. Returns the first that it does not find at once. */
  size_t (*copy_cached)(const spf_cache_table *table, const spf_words *words, size_t first,
                        spf_word_output *output);
} spf_kernel;

/* The kernel of that name, or with NULL or "" the best; NULL if this machine cannot run it. */
const spf_kernel *spf_kernel_named(const char *name);
/* What SPFAST_KERNEL asks for. */
const spf_kernel *spf_kernel_chosen(void);

extern const spf_kernel spf_kernel_portable, spf_kernel_avx2, spf_kernel_avx512, spf_kernel_neon;

#endif
