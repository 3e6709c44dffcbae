/* How a tokenizer.json written by another converter treats text, where that differs from SentencePiece: its
 * normalizers and pre-tokenizers as two lists of steps. The pieces and tokens are in the spec as usual. */
#ifndef SPF_SPEC_HF_STEPS_H
#define SPF_SPEC_HF_STEPS_H

#include "base/text.h"

enum {
  SPF_MAX_STEPS = 32,         /* normalizers, and again pre-tokenizers */
  SPF_MAX_PATTERN_SIZE = 128, /* bytes of a step's pattern or content */
  SPF_MAX_ATOMS = 32,
  SPF_MAX_GROWTH = 16384 /* bytes that all normalizers together could write for one byte */
};

typedef enum spf_atom_kind {
  SPF_ATOM_SET,         /* one of the characters of `text` */
  SPF_ATOM_LITERAL,     /* all of `text`, once */
  SPF_ATOM_SPACE,       /* Unicode white space */
  SPF_ATOM_NUMBER,      /* a Unicode number */
  SPF_ATOM_PUNCTUATION, /* ASCII or Unicode punctuation */
  SPF_ATOM_LINE_START,
  SPF_ATOM_LINE_END,
  SPF_ATOM_TEXT_START,
  SPF_ATOM_TEXT_END,
  SPF_ATOM_ACCEPT /* ends an alternative */
} spf_atom_kind;

typedef struct spf_atom {
  spf_atom_kind kind;
  spf_text text;
  uint8_t least;     /* how many characters, 1 or more */
  bool is_unbounded; /* and any more that follow */
} spf_atom;

/* Alternatives, each a sequence of atoms that takes some text and never has to give any back. */
typedef struct spf_pattern {
  const spf_atom *atoms;
  size_t count;
  const bool *starts; /* for each of the 256 bytes, whether a match can start with it */
  spf_text lead;      /* the two bytes that every match starts with, or empty */
} spf_pattern;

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
  SPF_NORMALIZER_NFKD
} spf_normalizer_kind;

typedef struct spf_hf_normalizer {
  spf_normalizer_kind kind;
  spf_pattern pattern;
  spf_text content;
  spfast_prefix_space prefix_space; /* where to prepend */
} spf_hf_normalizer;

/* What becomes of each match of a pre-tokenizer's pattern. */
typedef enum spf_split_kind {
  SPF_SPLIT_REMOVED,
  SPF_SPLIT_ISOLATED,
  SPF_SPLIT_WITH_PREVIOUS,
  SPF_SPLIT_WITH_NEXT,
  SPF_SPLIT_CONTIGUOUS,
  SPF_SPLIT_METASPACE /* no pattern: spaces become U+2581, which starts a word if `starts_words` */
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
  size_t growth; /* the most bytes that the normalizers write for one, a space and U+2581 counted alike */
  spfast_prefix_space prefix_space; /* the file's own; the spec's differs if the caller chose another */
  bool ignores_merges;              /* a word that spells a piece is that piece */
} spf_hf_steps;

static inline bool spf_is_space_or_mark(spf_text text) {
  return spf_text_equal(text, SPF_LITERAL(" ")) || spf_text_equal(text, SPF_LITERAL(SPF_SPACE_MARK));
}

static inline bool spf_pattern_is(const spf_pattern *pattern, spf_text literal) {
  return pattern->count == 2 && pattern->atoms->kind == SPF_ATOM_LITERAL &&
         spf_text_equal(pattern->atoms->text, literal);
}

/* Whether the normalizer does no more than spell each space as U+2581. */
static inline bool spf_only_escapes_spaces(const spf_hf_normalizer *edit) {
  return edit->kind == SPF_NORMALIZER_REPLACE && spf_pattern_is(&edit->pattern, SPF_LITERAL(" ")) &&
         spf_text_equal(edit->content, SPF_LITERAL(SPF_SPACE_MARK));
}

#endif
