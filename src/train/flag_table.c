/* Every flag, with its default, its range and its place in a model. */
#include "base/limits.h"
#include "train/flags.h"

#define AT(member) offsetof(spf_train_flags, member)
#define FLAG(name, value, kind, ...)                                                                         \
  { #name, value, SPF_FLAG_##kind, AT(name), __VA_ARGS__ }
#define ROLE_ID(name, value, role)                                                                           \
  { name, value, SPF_FLAG_INTEGER, AT(role_ids[role]), 0, INT32_MIN, INT32_MAX }
#define ROLE_PIECE(name, value, role, field)                                                                 \
  { name, value, SPF_FLAG_TEXT, AT(role_pieces[role]), field }

/* The model writer states some flags itself, and paths and threads are left out so that they change no byte.
 */
static const spf_flag all_flags[] = {
    FLAG(model_type, "unigram", TEXT, 0),
    FLAG(vocab_size, "8000", INTEGER, 0, 1, SPF_MAX_IDS),
    FLAG(hard_vocab_limit, "true", SWITCH, 33),
    FLAG(use_all_vocab, "false", SWITCH, 34),
    FLAG(byte_fallback, "false", SWITCH, 0),
    FLAG(character_coverage, "0.9995", FRACTION, 10, 0.98, 1),
    FLAG(auto_character_coverage, "false", SWITCH, 55),
    FLAG(required_chars, "", TEXT, 36),
    FLAG(required_chars_file, "", BYTES, 0),
    FLAG(input_format, "text", TEXT, 0),
    FLAG(max_sentence_length, "4192", INTEGER, 18, 10, 1 << 30),
    FLAG(input_sentence_size, "0", INTEGER, 11, 0, 1e18),
    FLAG(shuffle_input_sentence, "true", SWITCH, 19),
    FLAG(random_seed, "0", INTEGER, 0, 0, UINT32_MAX),
    FLAG(num_threads, "0", INTEGER, 0, 0, 1024),
    FLAG(normalization_rule_name, "nmt_nfkc", TEXT, 0),
    FLAG(normalization_rule_tsv, "", BYTES, 0),
    FLAG(denormalization_rule_tsv, "", BYTES, 0),
    FLAG(precompiled_charsmap, "", BYTES, 0),
    FLAG(add_dummy_prefix, "true", SWITCH, 0),
    FLAG(remove_extra_whitespaces, "true", SWITCH, 0),
    FLAG(escape_whitespaces, "true", SWITCH, 0),
    FLAG(treat_whitespace_as_suffix, "false", SWITCH, 0),
    FLAG(max_sentencepiece_length, "16", INTEGER, 20, 1, SPF_MOST_PIECE_CHARACTERS),
    FLAG(split_by_unicode_script, "true", SWITCH, 21),
    FLAG(split_by_whitespace, "true", SWITCH, 22),
    FLAG(split_by_number, "true", SWITCH, 23),
    FLAG(split_digits, "false", SWITCH, 25),
    FLAG(allow_whitespace_only_pieces, "false", SWITCH, 26),
    FLAG(pretokenization_delimiter, "", TEXT, 53),
    ROLE_ID("unk_id", "0", SPFAST_ROLE_UNK),
    ROLE_ID("bos_id", "1", SPFAST_ROLE_BOS),
    ROLE_ID("eos_id", "2", SPFAST_ROLE_EOS),
    ROLE_ID("pad_id", "-1", SPFAST_ROLE_PAD),
    ROLE_PIECE("unk_piece", "<unk>", SPFAST_ROLE_UNK, 45),
    ROLE_PIECE("bos_piece", "<s>", SPFAST_ROLE_BOS, 46),
    ROLE_PIECE("eos_piece", "</s>", SPFAST_ROLE_EOS, 47),
    ROLE_PIECE("pad_piece", "<pad>", SPFAST_ROLE_PAD, 48),
    FLAG(unk_surface, " \xE2\x81\x87 ", TEXT, 0),
    FLAG(control_symbols, "", LIST, 30),
    FLAG(control_symbols_file, "", BYTES, 0),
    FLAG(user_defined_symbols, "", LIST, 31),
    FLAG(user_defined_symbols_file, "", BYTES, 0),
    FLAG(seed_sentencepiece_size, "1000000", INTEGER, 14, 0, INT32_MAX),
    FLAG(seed_sentencepieces_file, "", BYTES, 0),
    FLAG(shrinking_factor, "0.75", FRACTION, 15, 0.5, 0.95),
    FLAG(num_sub_iterations, "2", INTEGER, 17, 1, 10),
    FLAG(vocabulary_output_piece_score, "true", SWITCH, 32),
    FLAG(enable_differential_privacy, "false", SWITCH, 0), /* deprecated, but worth a warning */
    {"differential_privacy_noise_level", "0", SPF_FLAG_DEPRECATED},
    {"differential_privacy_clipping_threshold", "0", SPF_FLAG_DEPRECATED},
    {"train_extremely_large_corpus", "false", SPF_FLAG_DEPRECATED},
    {"mining_sentence_size", "0", SPF_FLAG_DEPRECATED},
    {"training_sentence_size", "0", SPF_FLAG_DEPRECATED},
    {"self_test_sample_size", "0", SPF_FLAG_DEPRECATED},
    {"accept_language", "", SPF_FLAG_DEPRECATED},
    {"minloglevel", "0", SPF_FLAG_DEPRECATED}};

const spf_flag *spf_flag_at(size_t index) {
  return index < SPF_COUNT(all_flags) ? &all_flags[index] : NULL;
}
