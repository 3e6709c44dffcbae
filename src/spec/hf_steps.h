/* How a tokenizer.json written by another converter treats text, where that differs from SentencePiece: its
 * normalizers and pre-tokenizers as two lists of steps. The pieces and tokens are in the spec as usual. */
#ifndef SPF_SPEC_HF_STEPS_H
#define SPF_SPEC_HF_STEPS_H

#include "spec/pattern.h"

enum {
  SPF_MAX_NORMALIZERS = 1024,      /* our own files have two for each irregular rule of a character map */
  SPF_MAX_STEPS = 32,              /* of each other part */
  SPF_MAX_PATTERNS_SIZE = 4 << 20, /* bytes of all patterns together */
  SPF_MAX_CONTENT_SIZE = 4096,     /* bytes that a step writes at once */
  SPF_MAX_GROWTH = 16384           /* bytes that all normalizers together could write for one byte */
};

/* Snapshots hold the numbers of the enums here, so a new kind goes last, and into their layout. */
typedef enum spf_normalizer_kind {
  SPF_NORMALIZER_MAP, /* the spec's character map */
  SPF_NORMALIZER_REPLACE,
  SPF_NORMALIZER_PREPEND,
  SPF_NORMALIZER_STRIP_LEFT,
  SPF_NORMALIZER_STRIP_RIGHT,
  SPF_NORMALIZER_LOWER_CASE,
  SPF_NORMALIZER_STRIP_ACCENTS,
  SPF_NORMALIZER_NFC,
  SPF_NORMALIZER_NFD,
  SPF_NORMALIZER_NFKC,
  SPF_NORMALIZER_NFKD,
  SPF_NORMALIZER_NMT
} spf_normalizer_kind;

typedef struct spf_hf_normalizer {
  spf_normalizer_kind kind;
  spf_pattern pattern;
  spf_text content;
  /* Where to run a step that adds the dummy prefix or prepares for it; DEFAULT for any other step. */
  spfast_prefix_space prefix_space;
} spf_hf_normalizer;

/* What becomes of each match of a pre-tokenizer's pattern. */
typedef enum spf_split_kind {
  SPF_SPLIT_REMOVED,
  SPF_SPLIT_ISOLATED,
  SPF_SPLIT_WITH_PREVIOUS,
  SPF_SPLIT_WITH_NEXT,
  SPF_SPLIT_CONTIGUOUS,
  SPF_SPLIT_METASPACE, /* no pattern: spaces become U+2581, which starts a word if `starts_words` */
  SPF_SPLIT_MARK_FIRST /* no pattern: the first stretch gets SPF_MARKER_FIRST before it */
} spf_split_kind;

typedef struct spf_hf_pre_tokenizer {
  spf_split_kind kind;
  spf_pattern pattern;
  spfast_prefix_space prefix_space;
  bool starts_words;
  bool collapses; /* any white space parts two words, and is dropped at both ends */
} spf_hf_pre_tokenizer;

typedef struct spf_hf_steps {
  const spf_hf_normalizer *normalizers;
  size_t normalizer_count;
  const spf_hf_pre_tokenizer *pre_tokenizers;
  size_t pre_tokenizer_count;
  spfast_prefix_space prefix_space; /* the file's own; the spec's differs if the caller chose another */
  bool ignores_merges;              /* a word that spells a piece is that piece */
  /* The first stretch stays the first if a normalizer deletes its start, as in version 2.0 of the format. */
  bool keeps_first;
  bool splits_unknown; /* each unknown character gives an id of its own */
  /* There is neither an unknown piece nor byte fallback, and the last piece is a control piece that no id
   * stands for. BPE drops an unknown character, and Unigram refuses the text. */
  bool lacks_unknown;

  size_t patterns_size; /* kept by spf_spec_compile_pattern */
  /* Set by spf_spec_finish. */
  size_t growth; /* the most bytes that the normalizers write for one, a space and U+2581 counted alike */
  bool checks_growth; /* `growth` does not follow from the steps, so each text is held to it */
} spf_hf_steps;

static inline bool spf_is_space_or_mark(spf_text text) {
  return spf_text_equal(text, SPF_LITERAL(" ")) || spf_text_equal(text, SPF_LITERAL(SPF_SPACE_MARK));
}

/* Whether the normalizer does no more than spell each space as U+2581. */
static inline bool spf_only_escapes_spaces(const spf_hf_normalizer *edit) {
  return edit->kind == SPF_NORMALIZER_REPLACE && spf_pattern_is(&edit->pattern, SPF_LITERAL(" ")) &&
         spf_text_equal(edit->content, SPF_LITERAL(SPF_SPACE_MARK));
}

#endif
