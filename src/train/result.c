#include "train/result.h"

#include <stdio.h>

#include "formats/rules/named.h"
#include "formats/rules/table.h"
#include "train/record.h"

/* ---- Normalization ---- */

static spfast_status compile_file(spf_text path, spf_buffer *map, spfast_error *error) {
  spf_arena arena = {.allocator = map->allocator};
  spf_text table;
  spfast_status status = spf_read_flag_file(path, &arena, &table, error);
  if (status == SPFAST_OK) status = spf_within(path.data, spf_compile_rule_table(table, map, error), error);
  spf_arena_free(&arena);
  return status;
}

/* The rules of the file, or without one those of the name. */
static spfast_status compile_map(spf_spec *spec, spf_text path, const char *name, spf_text *bytes,
                                 spfast_error *error) {
  spf_buffer map = {.allocator = &spec->allocator};
  spfast_status status =
      path.size ? compile_file(path, &map, error) : spf_compile_named_rules(name, &map, error);
  if (status == SPFAST_OK) *bytes = spf_arena_copy(&spec->arena, spf_buffer_text(&map));
  spf_buffer_free(&map);
  if (status == SPFAST_ERROR_NOT_FOUND && !path.size) { /* no file is missing; the flag is wrong */
    status = SPFAST_ERROR_ARGUMENT;
    if (error) error->status = status;
  }
  SPF_TRY(status);
  return bytes->data ? SPFAST_OK : spf_out_of_memory(error);
}

spfast_status spf_apply_flags(spf_spec *spec, const spf_train_flags *flags, spfast_error *error) {
  if (flags->unk_surface.size > SPF_MAX_PIECE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "unk_surface is over the limit of %zu bytes",
                    SPF_MAX_PIECE_SIZE);
  spec->algorithm = flags->algorithm;
  spec->byte_fallback = flags->byte_fallback;
  spec->whitespace_as_suffix = flags->treat_whitespace_as_suffix;
  spec->unknown_surface = flags->unk_surface;
  spec->normalizer.add_dummy_prefix = flags->add_dummy_prefix;
  spec->normalizer.remove_extra_whitespace = flags->remove_extra_whitespaces;
  spec->normalizer.map_bytes = flags->precompiled_charsmap;
  spec->denormalizer = (spf_normalizer_spec){0};
  SPF_TRY(
      compile_map(spec, flags->denormalization_rule_tsv, "identity", &spec->denormalizer.map_bytes, error));
  if (flags->precompiled_charsmap.size == 0)
    SPF_TRY(compile_map(spec, flags->normalization_rule_tsv, flags->normalization_rule_name.data,
                        &spec->normalizer.map_bytes, error));
  SPF_TRY(spf_record_flags(flags, &spec->extras.settings, error));
  return spf_charmap_open(&spec->normalizer.map, spec->normalizer.map_bytes, &spec->arena, error);
}

/* ---- Pieces ---- */

static spfast_status check_size(const spf_reserved *reserved, size_t learned_count, spfast_error *error) {
  size_t size = spf_reserved_count(reserved) + learned_count;
  if (size > SPF_MAX_IDS)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "%zu pieces are over the limit of %zu; leave out use_all_vocab", size, SPF_MAX_IDS);
  const spf_reserved_piece *last = spf_reserved_at(reserved, spf_reserved_count(reserved) - 1);
  if (last->id < size) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                  "the text gives only %zu pieces, so %s cannot have the id %zu", size,
                  spf_quote(last->text).text, last->id);
}

static spfast_status add_learned_piece(spf_spec *spec, const spf_reserved *reserved,
                                       const spf_learned *learned, size_t index, spfast_error *error) {
  spf_learned_piece piece = SPF_ITEMS(spf_learned_piece, learned->pieces)[index];
  spf_text text = {learned->text.data + piece.start, piece.size};
  if (spf_table_find(&reserved->spellings, text))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "%s is both a symbol and in required_chars; give it once",
                    spf_quote(text).text);
  return spf_spec_add_piece(spec, text, piece.score, SPFAST_TOKEN_NORMAL, error);
}

spfast_status spf_add_trained_pieces(spf_spec *spec, const spf_train_flags *flags,
                                     const spf_reserved *reserved, const spf_learned *learned,
                                     spfast_error *error) {
  SPF_TRY(check_size(reserved, spf_learned_count(learned), error));
  size_t placed = 0;
  for (size_t id = 0; id < spf_reserved_count(reserved) + spf_learned_count(learned); id++) {
    const spf_reserved_piece *piece = spf_reserved_at(reserved, placed);
    bool is_reserved = placed < spf_reserved_count(reserved) && piece->id == id;
    SPF_TRY(is_reserved ? spf_spec_add_piece(spec, piece->text, 0, piece->type, error)
                        : add_learned_piece(spec, reserved, learned, id - placed, error));
    placed += is_reserved;
  }
  SPF_TRY(spf_spec_check_model(spec, error));
  for (int role = SPFAST_ROLE_BOS; role < SPF_NAMED_ROLES; role++) {
    int32_t piece = spf_find_piece(spec, flags->role_pieces[role]);
    if (piece >= 0 && spf_piece_at(spec, piece)->type == SPFAST_TOKEN_CONTROL) spec->roles[role] = piece;
  }
  return spf_spec_finish(spec, error);
}

/* With a point, whatever the locale puts there. */
static void append_score(spf_buffer *out, float score) {
  char text[32];
  (void)snprintf(text, sizeof text, "\t%g", score);
  size_t whole = strspn(text, "\t+-e0123456789");
  spf_buffer_append(out, text, whole);
  if (text[whole]) spf_buffer_format(out, ".%s", text + whole + strcspn(text + whole, "0123456789"));
}

void spf_write_listing(const spf_spec *spec, bool with_scores, spf_buffer *out) {
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    spf_buffer_append_text(out, spf_piece_text(spec, piece));
    if (with_scores) append_score(out, spf_piece_at(spec, piece)->score);
    spf_buffer_append_string(out, "\n");
  }
}
