/* The flags of spm_train, under its names and with its defaults. docs/training.md explains them. */
#ifndef SPF_TRAIN_FLAGS_H
#define SPF_TRAIN_FLAGS_H

#include "base/buffer.h"

enum { SPF_MOST_PIECE_CHARACTERS = 512, SPF_NAMED_ROLES = SPFAST_ROLE_PAD + 1 };

typedef struct spf_symbol_list {
  const spf_text *symbols;
  size_t count;
} spf_symbol_list;

/* Every text ends in NUL. */
typedef struct spf_train_flags {
  spf_text model_type, input_format;
  spfast_algorithm algorithm; /* what those two say */
  bool lines_are_counted;

  int64_t vocab_size, num_threads;
  bool hard_vocab_limit, use_all_vocab, byte_fallback, vocabulary_output_piece_score;

  int64_t input_sentence_size, max_sentence_length, random_seed;
  bool shuffle_input_sentence;

  spf_text normalization_rule_name, normalization_rule_tsv, denormalization_rule_tsv, precompiled_charsmap;
  bool add_dummy_prefix, remove_extra_whitespaces, escape_whitespaces, treat_whitespace_as_suffix;

  float character_coverage;
  bool auto_character_coverage;
  spf_text required_chars, required_chars_file;

  int64_t max_sentencepiece_length;
  bool split_by_unicode_script, split_by_number, split_by_whitespace, split_digits;
  bool allow_whitespace_only_pieces;
  spf_text pretokenization_delimiter;

  int64_t role_ids[SPF_NAMED_ROLES]; /* unk_id and so on, by spfast_role */
  spf_text role_pieces[SPF_NAMED_ROLES];
  spf_text unk_surface;
  spf_symbol_list control_symbols, user_defined_symbols;
  spf_text control_symbols_file, user_defined_symbols_file;

  int64_t seed_sentencepiece_size, num_sub_iterations;
  float shrinking_factor;
  spf_text seed_sentencepieces_file;

  bool enable_differential_privacy;
} spf_train_flags;

typedef enum spf_flag_kind {
  SPF_FLAG_SWITCH,
  SPF_FLAG_INTEGER,
  SPF_FLAG_FRACTION,
  SPF_FLAG_TEXT,
  SPF_FLAG_BYTES, /* a path or a character map, which need not be UTF-8 */
  SPF_FLAG_LIST,
  SPF_FLAG_DEPRECATED
} spf_flag_kind;

typedef struct spf_flag {
  const char *name, *default_value;
  spf_flag_kind kind;
  size_t offset;  /* in spf_train_flags */
  unsigned field; /* of the model's trainer message, which records it; 0 if it is not recorded that way */
  double lowest, highest;
} spf_flag;

/* NULL past the last. */
const spf_flag *spf_flag_at(size_t index);

/* Starts from the defaults, and checks each value and their combination. Texts are copied to `arena`. */
spfast_status spf_read_train_flags(spf_train_flags *flags, const spfast_named_text *given, size_t count,
                                   spf_arena *arena, spfast_error *error);

/* Reads a whole number in decimal, with spaces around it allowed. */
bool spf_parse_integer(spf_text text, int64_t *value);
/* The contents of the file that a flag names, in `arena` and without a byte order mark. */
spfast_status spf_read_flag_file(spf_text path, spf_arena *arena, spf_text *contents, spfast_error *error);

#endif
