/* Every member of the spec, in the order of its declaration.
 *
 * If you have added a member, the compiler stops here until you list it. Store it under a tag that its struct
 * has never used, or call it DERIVED if loading sets it. A snapshot without the tag gives it zero, so zero
 * must mean what held before the member existed. If a bad value could do harm, check it in check.c. */
#include "formats/snapshot/layout.h"

#include "formats/stored/format.h"

#define DERIVED SPF_MEMBER_DERIVED
#define FLAG(tag) SPF_MEMBER_UNSIGNED, tag, .most = 1
#define UP_TO(tag, limit) SPF_MEMBER_UNSIGNED, tag, .most = (limit)
#define STORED(tag, kind) SPF_MEMBER_##kind, tag
#define NUMBERS(tag, type, count, item)                                                                      \
  SPF_MEMBER_NUMBERS, tag, .count_offset = offsetof(type, count), .item_size = sizeof(item)
#define RECORD(tag, of) SPF_MEMBER_RECORD, tag, .layout = &of##_layout
#define RECORDS(tag, type, count, of, limit)                                                                 \
  SPF_MEMBER_RECORDS, tag, .most = (limit), .layout = &of##_layout, .count_offset = offsetof(type, count)
#define RECORD_BUFFER(tag, of, limit) SPF_MEMBER_RECORD_BUFFER, tag, .most = (limit), .layout = &of##_layout

// clang-format off
/* In each list, T is the struct, X takes a member, and ARRAY takes one that is an array. */
#define NORMALIZER_MEMBERS(T, X, ARRAY) \
  X(T, map_bytes, STORED(1, BYTES)) \
  X(T, map, DERIVED) \
  X(T, add_dummy_prefix, FLAG(2)) \
  X(T, remove_extra_whitespace, FLAG(3)) \
  X(T, escape_whitespace, FLAG(4))

#define ODD_PIECE_MEMBERS(T, X, ARRAY) \
  X(T, piece, STORED(1, INT32)) \
  X(T, message, STORED(2, BYTES))

#define EXTRAS_MEMBERS(T, X, ARRAY) \
  X(T, settings, STORED(1, BUFFER)) \
  X(T, are_from_file, FLAG(2)) \
  X(T, states_normal_type, FLAG(3)) \
  X(T, odd_pieces, RECORD_BUFFER(4, spf_odd_piece, SPF_MAX_IDS)) \
  ARRAY(T, roles, STORED(5, ROLES))

#define TOKEN_MEMBERS(T, X, ARRAY) \
  X(T, text, STORED(1, TEXT)) \
  X(T, id, STORED(2, INT32)) \
  X(T, match, UP_TO(3, SPF_MATCH_ALWAYS)) \
  X(T, special, FLAG(4)) \
  X(T, lstrip, FLAG(5)) \
  X(T, rstrip, FLAG(6)) \
  X(T, single_word, FLAG(7)) \
  X(T, normalized, FLAG(8))

#define NAMED_TEXT_MEMBERS(T, X, ARRAY) \
  X(T, name, STORED(1, TEXT)) \
  X(T, text, STORED(2, TEXT))

#define FAMILY_MEMBERS(T, X, ARRAY) \
  X(T, name, STORED(1, TEXT)) \
  X(T, reason, STORED(2, BYTES)) \
  X(T, steps, UP_TO(3, SPF_BLOCK_ALL_STEPS)) \
  X(T, single, STORED(4, TEMPLATE)) \
  X(T, pair, STORED(5, TEMPLATE)) \
  X(T, no_second_eos, FLAG(6)) \
  X(T, splits_special, FLAG(7)) \
  X(T, prefixed_ids, NUMBERS(8, T, prefixed_count, spfast_id)) \
  X(T, prefixed_count, DERIVED) \
  X(T, pads_left, FLAG(9)) \
  X(T, truncates_left, FLAG(10)) \
  X(T, pad_type_id, STORED(11, INT32)) \
  X(T, gives_type_ids, FLAG(12)) \
  X(T, gives_no_mask, FLAG(13)) \
  X(T, max_length, UP_TO(14, SIZE_MAX)) \
  X(T, settings, STORED(15, TEXT))

#define PATTERN_MEMBERS(T, X, ARRAY) \
  X(T, source, STORED(1, TEXT)) \
  X(T, syntax, UP_TO(2, SPF_SYNTAX_FANCY)) \
  X(T, program, DERIVED) \
  X(T, program_size, DERIVED) \
  X(T, starts, DERIVED) \
  X(T, lead, DERIVED) \
  X(T, shortest, DERIVED)

#define HF_NORMALIZER_MEMBERS(T, X, ARRAY) \
  X(T, kind, UP_TO(1, SPF_NORMALIZER_NMT)) \
  X(T, pattern, RECORD(2, spf_pattern)) \
  X(T, content, STORED(3, TEXT)) \
  X(T, prefix_space, UP_TO(4, SPFAST_PREFIX_NEVER))

#define HF_PRE_TOKENIZER_MEMBERS(T, X, ARRAY) \
  X(T, kind, UP_TO(1, SPF_SPLIT_MARK_FIRST)) \
  X(T, pattern, RECORD(2, spf_pattern)) \
  X(T, prefix_space, UP_TO(3, SPFAST_PREFIX_NEVER)) \
  X(T, starts_words, FLAG(4)) \
  X(T, collapses, FLAG(5))

#define HF_MEMBERS(T, X, ARRAY) \
  X(T, normalizers, RECORDS(1, T, normalizer_count, spf_hf_normalizer, 2 * SPF_MAX_NORMALIZERS + 1)) \
  X(T, normalizer_count, DERIVED) \
  X(T, pre_tokenizers, RECORDS(2, T, pre_tokenizer_count, spf_hf_pre_tokenizer, SPF_MAX_STEPS + 1)) \
  X(T, pre_tokenizer_count, DERIVED) \
  X(T, prefix_space, UP_TO(3, SPFAST_PREFIX_NEVER)) \
  X(T, ignores_merges, FLAG(4)) \
  X(T, keeps_first, FLAG(5)) \
  X(T, splits_unknown, FLAG(6)) \
  X(T, lacks_unknown, FLAG(7)) \
  X(T, patterns_size, DERIVED) \
  X(T, growth, DERIVED) \
  X(T, checks_growth, DERIVED)

#define DECODING_MEMBERS(T, X, ARRAY) \
  X(T, leading_space, UP_TO(1, SPF_LEADING_ALL_SPACES)) \
  X(T, spells_bytes, FLAG(2)) \
  X(T, spells_reserved_pieces, FLAG(3)) \
  X(T, joins_bytes_across_specials, FLAG(4)) \
  X(T, spaces_normalized_tokens, FLAG(5))

#define SPAN_MEMBERS(T, X, ARRAY) \
  X(T, begin, UP_TO(1, SPF_MAX_IDS)) \
  X(T, end, UP_TO(2, SPF_MAX_IDS))

#define ORIGINAL_MEMBERS(T, X, ARRAY) \
  X(T, json, STORED(1, BYTES)) \
  X(T, tokens_changed, FLAG(2)) \
  X(T, template_changed, FLAG(3)) \
  X(T, config_tokens, RECORD(4, spfast_span))

#define SPEC_MEMBERS(T, X, ARRAY) \
  X(T, allocator, DERIVED) \
  X(T, arena, DERIVED) \
  X(T, scratch, DERIVED) \
  X(T, algorithm, UP_TO(1, SPFAST_CHAR)) \
  X(T, pieces, STORED(2, PIECES)) \
  X(T, piece_text, DERIVED) \
  X(T, normalizer, RECORD(3, spf_normalizer_spec)) \
  X(T, denormalizer, RECORD(4, spf_normalizer_spec)) \
  X(T, whitespace_as_suffix, FLAG(5)) \
  X(T, byte_fallback, FLAG(6)) \
  X(T, keeps_nul_piece, FLAG(7)) \
  X(T, unknown_surface, STORED(8, TEXT)) \
  X(T, merges, NUMBERS(9, T, merge_count, spf_merge)) \
  X(T, merge_count, DERIVED) \
  X(T, extras, RECORD(10, spf_model_extras)) \
  X(T, piece_index, DERIVED) \
  X(T, unknown_piece, DERIVED) \
  ARRAY(T, byte_pieces, DERIVED) \
  X(T, piece_ids, STORED(11, PIECE_IDS)) \
  X(T, tokens, RECORD_BUFFER(12, spf_token, SPF_MAX_IDS)) \
  X(T, matched_token_count, DERIVED) \
  ARRAY(T, roles, STORED(13, ROLES)) \
  X(T, end_ids, NUMBERS(14, T, end_count, spfast_id)) \
  X(T, end_count, DERIVED) \
  X(T, chat_templates, RECORD_BUFFER(15, spfast_named_text, SPF_MAX_CHAT_TEMPLATES)) \
  X(T, prefix_space, UP_TO(16, SPFAST_PREFIX_NEVER)) \
  X(T, keeps_leading_space, FLAG(17)) \
  X(T, family, RECORD(18, spf_family_spec)) \
  X(T, ids_are_final, FLAG(19)) \
  X(T, runs_hf_steps, FLAG(20)) \
  X(T, hf, RECORD(21, spf_hf_steps)) \
  X(T, decoding, RECORD(22, spf_decoding_spec)) \
  X(T, original, RECORD(23, spf_original)) \
  X(T, model, DERIVED) /* a restored tokenizer has none */ \
  X(T, warnings, DERIVED) /* they were given when the source was loaded */ \
  X(T, id_count, DERIVED) \
  X(T, id_sources, DERIVED) \
  X(T, token_index, DERIVED) \
  X(T, id_flags, DERIVED)
// clang-format on

/* These are stored packed, and have no padding in which a new member could hide. */
_Static_assert(sizeof(spf_piece) == 12 && sizeof(spf_merge) == 12 && sizeof(spf_template_item) == 8 &&
                   SPF_ROLE_COUNT == 7,
               "snapshots hold these");

#define ROW(type, member, ...) {#member, offsetof(type, member), sizeof(((type *)0)->member), __VA_ARGS__},
#define LAYOUT(type, MEMBERS)                                                                                \
  static const spf_member type##_members[] = {MEMBERS(type, ROW, ROW)};                                      \
  static const spf_record_layout type##_layout = {type##_members, SPF_COUNT(type##_members), sizeof(type)};

// clang-format off
/* Each struct comes after those that it holds. */
#define EACH_STRUCT(X) \
  X(spf_normalizer_spec, NORMALIZER_MEMBERS) \
  X(spf_odd_piece, ODD_PIECE_MEMBERS) \
  X(spf_model_extras, EXTRAS_MEMBERS) \
  X(spf_token, TOKEN_MEMBERS) \
  X(spfast_named_text, NAMED_TEXT_MEMBERS) \
  X(spf_family_spec, FAMILY_MEMBERS) \
  X(spf_pattern, PATTERN_MEMBERS) \
  X(spf_hf_normalizer, HF_NORMALIZER_MEMBERS) \
  X(spf_hf_pre_tokenizer, HF_PRE_TOKENIZER_MEMBERS) \
  X(spf_hf_steps, HF_MEMBERS) \
  X(spf_decoding_spec, DECODING_MEMBERS) \
  X(spfast_span, SPAN_MEMBERS) \
  X(spf_original, ORIGINAL_MEMBERS) \
  X(spf_spec, SPEC_MEMBERS)
// clang-format on

EACH_STRUCT(LAYOUT)

const spf_record_layout *spf_snapshot_layout(void) {
  return &spf_spec_layout;
}

#ifdef __GNUC__
/* These functions are never called. Each initializer is short of a value unless its list has every member. */
#pragma GCC diagnostic error "-Wmissing-field-initializers"
#define VALUE(type, member, ...) from->member,
#define ZEROS(type, member, ...) {0},
#define CHECK_LIST(type, MEMBERS)                                                                            \
  __attribute__((unused)) static type list_every_member_of_##type(const type *from) {                        \
    return (type){MEMBERS(type, VALUE, ZEROS)};                                                              \
  }
EACH_STRUCT(CHECK_LIST)
#endif
