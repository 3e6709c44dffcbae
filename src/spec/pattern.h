/* The pattern of a step in a tokenizer.json, compiled to a program that engine/hf/search.c runs.
 * docs/sources.md lists the syntax. */
#ifndef SPF_SPEC_PATTERN_H
#define SPF_SPEC_PATTERN_H

#include "spec/character_set.h"

enum { SPF_MAX_REPEATS = 32 }; /* sets with no upper bound, in one pattern */

/* Snapshots hold these numbers. */
typedef enum spf_syntax {
  SPF_SYNTAX_LITERAL,
  SPF_SYNTAX_ONIGURUMA, /* ^ and $ match at each line */
  SPF_SYNTAX_FANCY      /* Rust's fancy_regex, where they match at the ends of the text */
} spf_syntax;

typedef enum spf_operation {
  SPF_OP_TEXT,   /* takes all of `text` */
  SPF_OP_SET,    /* takes from `least` to `most` characters of `set`, as many as lets the rest match */
  SPF_OP_WORDS,  /* takes one of `words`, the first by rank that lets the rest match */
  SPF_OP_BRANCH, /* goes on, and if that fails, skips */
  SPF_OP_SKIP,
  SPF_OP_LOOK, /* runs what follows, from `behind` characters back, and skips if it matches */
  SPF_OP_LINE_START,
  SPF_OP_LINE_END,
  SPF_OP_TEXT_START,
  SPF_OP_TEXT_END,
  SPF_OP_ACCEPT
} spf_operation;

typedef struct spf_word {
  spf_text text;
  size_t rank; /* its place among the alternatives */
} spf_word;

#define SPF_UNBOUNDED UINT32_MAX

typedef struct spf_instruction {
  spf_operation operation;
  int32_t skip; /* the distance to the instruction to skip to */
  union {
    spf_text text;
    struct {
      const spf_character_set *set;
      uint32_t least, most;
      uint32_t repeat; /* its number among those with no upper bound */
    };
    struct {
      const spf_word *words; /* sorted by their bytes, then by rank */
      size_t word_count;
    };
    struct {
      size_t behind;
      bool is_negated; /* it skips if that does not match */
    };
  };
} spf_instruction;

typedef struct spf_pattern {
  spf_text source;
  spf_syntax syntax;

  /* Set by spf_pattern_compile. */
  const spf_instruction *program;
  size_t program_size;
  const bool *starts; /* for each of the 256 bytes, whether a match inside the text can start with it */
  spf_text lead;      /* the two bytes that every match starts with, or empty */
  size_t shortest;    /* no match has fewer bytes */
} spf_pattern;

/* `source` is valid UTF-8, and outlives the pattern. Gives SPFAST_ERROR_UNSUPPORTED for any other kind of
 * regular expression, with `*unread` set to the source from where it went wrong. */
spfast_status spf_pattern_compile(spf_pattern *pattern, spf_arena *arena, spf_text *unread);

static inline bool spf_pattern_is(const spf_pattern *pattern, spf_text literal) {
  return pattern->syntax == SPF_SYNTAX_LITERAL && spf_text_equal(pattern->source, literal);
}

#endif
