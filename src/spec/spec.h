/* The plain-data description of a tokenizer: what every reader fills, and all that the engine and the
 * writers see.
 *
 * A *piece* belongs to the SentencePiece model and is numbered as there. An *id* is what callers see: a
 * family may move the pieces and add *tokens* around them. A *stretch* is the text between two tokens.
 *
 * A reader calls spf_spec_init, adds the pieces and sets the model's fields, calls spf_spec_check_model,
 * then sets the rest. Loading ends with spf_spec_finish and spf_spec_set_flags. Texts and arrays live in
 * `arena`. */
#ifndef SPF_SPEC_SPEC_H
#define SPF_SPEC_SPEC_H

#include "base/buffer.h"
#include "base/index.h"
#include "spec/charmap.h"
#include "spec/decoding.h"
#include "spec/family.h"
#include "spec/hf_steps.h"

enum { SPF_ROLE_COUNT = SPFAST_ROLE_MASK + 1 };

#define SPF_DEFAULT_CHAT_TEMPLATE "default"

typedef struct spf_piece {
  uint32_t offset; /* in piece_text, where a NUL follows it */
  uint16_t size;
  uint8_t type;  /* spfast_token_type */
  bool has_twin; /* see spf_find_piece */
  float score;
} spf_piece;

typedef struct spf_normalizer_spec {
  spf_text map_bytes; /* the precompiled character map as stored; empty if none */
  spf_charmap map;    /* set by spf_spec_check_model */
  bool add_dummy_prefix, remove_extra_whitespace, escape_whitespace;
} spf_normalizer_spec;

/* Only a tokenizer.json ranks pairs; a model ranks the joined pieces by score. Piece numbers. */
typedef struct spf_merge {
  int32_t left, right, joined;
} spf_merge;

typedef enum spf_token_match {
  SPF_MATCH_NEVER,       /* only a name for an id */
  SPF_MATCH_WHEN_PARSED, /* under SPFAST_PARSE_SPECIAL */
  SPF_MATCH_ALWAYS
} spf_token_match;

/* A token names its id in place of any piece that has the same id. */
typedef struct spf_token {
  spf_text text;
  spfast_id id;
  spf_token_match match;
  bool special;                     /* decoding skips it */
  bool lstrip, rstrip, single_word; /* as in tokenizer.json */
  bool normalized;
} spf_token;

/* Where an id's spelling comes from; -1 for neither means a gap in the numbering. */
typedef struct spf_id_source {
  int32_t piece, token;
} spf_id_source;

/* A tokenizer.json that another converter wrote. Converting gives it back, and does not write one anew. */
typedef struct spf_original {
  spf_text json;             /* without a byte order mark; empty for any other source */
  bool tokens_changed;       /* by the caller's options, which `json` knows nothing of */
  bool template_changed;     /* by the caller's options, so that `json` no longer has it */
  spfast_span config_tokens; /* those of the spec's tokens that only the folder's config has */
} spf_original;

/* A piece as a .model stores it, where its text, score and type alone would not give the same bytes. */
typedef struct spf_odd_piece {
  int32_t piece;
  spf_text message;
} spf_odd_piece;

/* What a .model holds beyond the spec's own fields, for a model that is written from it. A trainer leaves its
 * flags in `settings`, and the writer adds what the spec says. */
typedef struct spf_model_extras {
  spf_buffer settings;           /* packed fields of the model: all but its pieces */
  bool are_from_file;            /* so `settings` describe the pieces as read, and the rest is set */
  bool states_normal_type;       /* a normal piece has a type field too, though that is the default */
  spf_buffer odd_pieces;         /* spf_odd_piece, in the order of the pieces */
  int32_t roles[SPF_ROLE_COUNT]; /* the pieces that `settings` name */
} spf_model_extras;

typedef struct spf_spec {
  spfast_allocator allocator;
  spf_arena arena;
  spf_arena scratch; /* for what only the readers need; spf_spec_finish frees it */

  /* The SentencePiece model. */
  spfast_algorithm algorithm;
  spf_buffer pieces; /* spf_piece */
  spf_buffer piece_text;
  spf_normalizer_spec normalizer, denormalizer; /* the second counts only if it has a map */
  bool whitespace_as_suffix, byte_fallback;
  bool keeps_nul_piece; /* SentencePiece takes it for unused under byte fallback */
  spf_text unknown_surface;
  const spf_merge *merges; /* best first; NULL unless the source ranks pairs */
  size_t merge_count;
  spf_model_extras extras;

  /* Set by spf_spec_check_model. */
  spf_index piece_index;
  int32_t unknown_piece;    /* -1 if there is none, which only byte fallback or hf.lacks_unknown allows */
  int32_t byte_pieces[256]; /* under byte fallback */

  /* What surrounds the model. */
  spfast_id
      *piece_ids;    /* the id of each piece; NULL if that is its number. Pieces may share the unknown id. */
  spf_buffer tokens; /* spf_token */
  size_t matched_token_count;
  spfast_id roles[SPF_ROLE_COUNT];
  const spfast_id *end_ids; /* that end generation; spf_spec_set_flags adds EOS and sorts them */
  size_t end_count;
  spf_buffer chat_templates;        /* spfast_named_text */
  spfast_prefix_space prefix_space; /* DEFAULT until spf_spec_finish, which then follows the model */
  bool keeps_leading_space;         /* a stretch without the dummy prefix is not trimmed at its start */
  spf_family_spec family;
  bool ids_are_final; /* a family can add only roles and templates */
  bool runs_hf_steps; /* text goes through `hf`, in place of the family's steps and the model's normalizer */
  spf_hf_steps hf;
  spf_decoding_spec decoding;
  spf_original original;
  /* Under `runs_hf_steps`, the SentencePiece model that the steps stand for, with this spec's ids; NULL if
   * none is known. It is owned and never finished, and serves only arrays, which cannot hold steps. */
  struct spf_spec *model;
  spf_buffer warnings; /* spf_messages_add */

  /* Set by spf_spec_finish. */
  size_t id_count;
  spf_id_source *id_sources;
  spf_index token_index;

  /* Set by spf_spec_set_flags. */
  uint8_t *id_flags; /* as in spfast_arrays; NULL if no id has any */
} spf_spec;

/* The defaults of the model format. The spec points into itself, so it must not move. */
void spf_spec_init(spf_spec *spec, const spfast_allocator *allocator);
void spf_spec_free(spf_spec *spec);
/* The same for another spec's `model`. The first gives NULL on failure, and the second takes that. */
spf_spec *spf_spec_new(const spfast_allocator *allocator);
void spf_spec_delete(spf_spec *spec);

/* Copies the text. Checks the limits and the type; spf_spec_check_model checks the rest. */
spfast_status spf_spec_add_piece(spf_spec *spec, spf_text text, float score, int32_t type,
                                 spfast_error *error);
/* Copies the text. */
spfast_status spf_spec_add_token(spf_spec *spec, spf_token token, spfast_error *error);
/* Refuses an id outside the limit. `kind` and `text` say whose it is. */
spfast_status spf_check_id(const char *kind, spf_text text, spfast_id id, spfast_error *error);
/* Indexes the tokens by spelling, with room for `extra` more. Of two alike, it finds the first. False if
 * memory runs out. */
bool spf_index_tokens(const spf_spec *spec, size_t extra, spf_arena *arena, spf_index *index);
/* Copies an id for each piece, unless each is its piece's number. */
spfast_status spf_spec_set_piece_ids(spf_spec *spec, const spfast_id *ids, spfast_error *error);
/* One more than the highest id of a piece or a token. */
spfast_status spf_count_ids(const spf_spec *spec, size_t *count, spfast_error *error);
/* Adds a special token for each control and unknown piece whose id and spelling no token has yet. */
spfast_status spf_spec_add_control_tokens(spf_spec *spec, spfast_error *error);
/* Copies the texts. It replaces any of the same name. */
spfast_status spf_spec_add_chat_template(spf_spec *spec, spfast_named_text template, spfast_error *error);

/* Validates the pieces and the character maps, so that no later code need doubt them. */
spfast_status spf_spec_check_model(spf_spec *spec, spfast_error *error);
/* Compiles a step's pattern, and counts it towards the limit. */
spfast_status spf_spec_compile_pattern(spf_spec *spec, spf_pattern *pattern, spfast_error *error);
/* The part of spf_spec_finish for a spec that runs them. */
spfast_status spf_spec_finish_hf_steps(spf_spec *spec, spfast_error *error);
/* Validates ids, tokens, roles and templates, and numbers the ids. */
spfast_status spf_spec_finish(spf_spec *spec, spfast_error *error);
/* Comes after spf_spec_finish and any spf_spec_make_special. */
spfast_status spf_spec_set_flags(spf_spec *spec, spfast_error *error);

static inline int32_t spf_piece_count(const spf_spec *spec) {
  return (int32_t)SPF_ITEM_COUNT(spf_piece, spec->pieces);
}

static inline const spf_piece *spf_piece_at(const spf_spec *spec, int32_t piece) {
  return SPF_ITEMS(const spf_piece, spec->pieces) + piece;
}

static inline spf_text spf_piece_text(const spf_spec *spec, int32_t piece) {
  return (spf_text){spec->piece_text.data + spf_piece_at(spec, piece)->offset,
                    spf_piece_at(spec, piece)->size};
}

static inline spfast_id spf_piece_id(const spf_spec *spec, int32_t piece) {
  return spec->piece_ids ? spec->piece_ids[piece] : piece;
}

static inline spfast_id spf_unknown_id(const spf_spec *spec) {
  return spec->unknown_piece >= 0 ? spf_piece_id(spec, spec->unknown_piece) : SPFAST_NO_ID;
}

/* The piece that an algorithm gives for an unknown character. Where there is no unknown piece, the character
 * is about to become bytes, or never reaches the model, and any piece that text cannot spell will do. */
static inline int32_t spf_unknown_stand_in(const spf_spec *spec) {
  if (spec->hf.lacks_unknown) return spf_piece_count(spec) - 1;
  return spec->unknown_piece >= 0 ? spec->unknown_piece : spec->byte_pieces[0];
}

static inline bool spf_is_found_in_text(int type) {
  return type == SPFAST_TOKEN_NORMAL || type == SPFAST_TOKEN_USER_DEFINED;
}

/* Whether the model never finds a piece of this type in text. */
static inline bool spf_is_reserved(int type) {
  return type == SPFAST_TOKEN_UNKNOWN || type == SPFAST_TOKEN_CONTROL || type == SPFAST_TOKEN_BYTE;
}

static inline size_t spf_token_count(const spf_spec *spec) {
  return SPF_ITEM_COUNT(spf_token, spec->tokens);
}

static inline const spf_token *spf_token_at(const spf_spec *spec, size_t index) {
  return SPF_ITEMS(const spf_token, spec->tokens) + index;
}

/* For an spf_index of tokens. */
static inline spf_text spf_token_key(const void *spec, int32_t index) {
  return spf_token_at(spec, (size_t)index)->text;
}

static inline size_t spf_chat_template_count(const spf_spec *spec) {
  return SPF_ITEM_COUNT(spfast_named_text, spec->chat_templates);
}

static inline const spfast_named_text *spf_chat_template_at(const spf_spec *spec, size_t index) {
  return SPF_ITEMS(const spfast_named_text, spec->chat_templates) + index;
}

/* `data` is NULL if there is none of that name. */
spf_text spf_find_chat_template(const spf_spec *spec, spf_text name);

/* After spf_spec_check_model: the piece's number, or -1. Except in BPE, a reserved piece may have a twin of
 * another type with the same text; as in SentencePiece, this gives the reserved one. */
int32_t spf_find_piece(const spf_spec *spec, spf_text text);
/* The byte that a spelling such as "<0x0A>" names, or -1. */
int spf_byte_of_spelling(spf_text text);

/* Whether it is a model on its own, of which nothing has said what its tokens are. */
static inline bool spf_is_bare(const spf_spec *spec) {
  return !spec->ids_are_final && !spec->family.name.size && !spec->family.reason.size;
}

/* Applies the prefix mode, BOS and EOS of the options. In a pair, `to_each` text gets those two, or else the
 * whole. */
spfast_status spf_spec_override(spf_spec *spec, const spfast_load_options *options, bool to_each,
                                spfast_error *error);

/* After spf_spec_finish: makes the piece or token with that spelling a special token. */
spfast_status spf_spec_make_special(spf_spec *spec, spf_text text, spfast_error *error);

/* After spf_spec_finish, for an id below id_count. */
spf_text spf_id_text(const spf_spec *spec, spfast_id id); /* empty for a gap */
spfast_token_type spf_id_type(const spf_spec *spec, spfast_id id);
static inline bool spf_ends_generation(const spf_spec *spec, spfast_id id) {
  return id == spec->roles[SPFAST_ROLE_EOS] ||
         (spec->id_flags && (spec->id_flags[id] & SPFAST_ENDS_GENERATION));
}

/* After spf_spec_finish: the id of a token, else of a piece, else SPFAST_NO_ID. */
spfast_id spf_find_id(const spf_spec *spec, spf_text text);

#endif
