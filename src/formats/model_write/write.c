/* Packs the plan. Protobuf merges messages that follow one another, and the last value of a field counts. So
 * the source's settings are copied whole, and only what differs from them is packed after them. */
#include "formats/model_write/write.h"

#include <stdlib.h>

#include "formats/file/model.h"
#include "formats/model_write/plan.h"
#include "model.pb-c.h"

static ProtobufCBinaryData bytes_of(spf_text text) {
  return (ProtobufCBinaryData){text.size, (uint8_t *)text.data};
}

#define SET(message, field, value) ((message)->has_##field = true, (message)->field = (value))

static void put(spf_buffer *out, const Spf__Pb__Model *part) {
  uint8_t *room = spf_buffer_reserve(out, spf__pb__model__get_packed_size(part));
  if (room) out->size += spf__pb__model__pack(part, room);
}

/* ---- Pieces ---- */

static bool is_as_read(const spf_spec *spec, const spf_planned_piece *planned) {
  return planned->source >= 0 && planned->type == spf_piece_at(spec, planned->source)->type &&
         spf_text_equal(planned->text, spf_piece_text(spec, planned->source));
}

static void put_piece(spf_buffer *out, Spf__Pb__Piece *piece) {
  Spf__Pb__Model part = SPF__PB__MODEL__INIT;
  part.n_pieces = 1;
  part.pieces = &piece;
  put(out, &part);
}

static void put_usual_piece(spf_buffer *out, const spf_spec *spec, const spf_planned_piece *planned) {
  Spf__Pb__Piece piece = SPF__PB__PIECE__INIT;
  SET(&piece, text, bytes_of(planned->text));
  SET(&piece, score, planned->score);
  if (planned->type != SPFAST_TOKEN_NORMAL || spec->extras.states_normal_type)
    SET(&piece, type, (int32_t)planned->type);
  put_piece(out, &piece);
}

/* Both work for the output buffer, which notes a failure. */
static void *allocate(void *context, size_t size) {
  spf_buffer *out = context;
  void *memory = spf_allocate(out->allocator, size, 1);
  out->failed |= !memory;
  return memory;
}

static void release(void *context, void *memory) {
  const spf_buffer *out = context;
  spf_release(out->allocator, memory);
}

static void put_odd_piece(spf_buffer *out, const spf_spec *spec, const spf_planned_piece *planned,
                          spf_text message) {
  ProtobufCAllocator allocator = {allocate, release, out};
  Spf__Pb__Piece *stored = spf__pb__piece__unpack(&allocator, message.size, (const uint8_t *)message.data);
  if (!stored) {
    /* A snapshot may hold a damaged message, but the spec has all that the ids depend on. */
    put_usual_piece(out, spec, planned);
    return;
  }
  Spf__Pb__Piece piece = *stored;
  if (!is_as_read(spec, planned)) {
    SET(&piece, text, bytes_of(planned->text));
    SET(&piece, score, planned->score);
    SET(&piece, type, (int32_t)planned->type);
  }
  put_piece(out, &piece);
  spf__pb__piece__free_unpacked(stored, &allocator);
}

static int compare_with_odd_piece(const void *piece, const void *odd) {
  int32_t a = *(const int32_t *)piece;
  int32_t b = ((const spf_odd_piece *)odd)->piece;
  return (a > b) - (a < b);
}

static const spf_odd_piece *find_odd_piece(const spf_spec *spec, int32_t piece) {
  const spf_buffer *list = &spec->extras.odd_pieces;
  if (list->size == 0) return NULL;
  return bsearch(&piece, list->data, SPF_ITEM_COUNT(spf_odd_piece, *list), sizeof(spf_odd_piece),
                 compare_with_odd_piece);
}

static void put_pieces(spf_buffer *out, const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  for (size_t id = 0; id < spec->id_count && !out->failed; id++) {
    const spf_planned_piece *planned = &plan->pieces[id];
    const spf_odd_piece *odd = find_odd_piece(spec, planned->source);
    if (odd)
      put_odd_piece(out, spec, planned, odd->message);
    else
      put_usual_piece(out, spec, planned);
  }
}

/* ---- Settings ---- */

static bool has_pieces_as_read(const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  for (size_t id = 0; id < spec->id_count; id++)
    if (plan->pieces[id].source != (int32_t)id || !is_as_read(spec, &plan->pieces[id])) return false;
  return spec->id_count == (size_t)spf_piece_count(spec);
}

/* Before 0.2.3, sentencepiece refuses a model that fails its self-test, as a changed one may. */
static void put_extras(spf_buffer *out, spf_text settings, bool keeps_self_test) {
  enum { SELF_TEST_TAG = 0x22 };
  for (size_t at = 0, end; at < settings.size; at = end) {
    end = spf_model_field_end(settings, at);
    if (keeps_self_test || settings.data[at] != SELF_TEST_TAG)
      spf_buffer_append_text(out, spf_text_slice(settings, at, end));
  }
}

/* SentencePiece gives the roles other than the unknown one only to control pieces. */
static spfast_id id_of_role(const spf_model_plan *plan, spfast_role role) {
  if (role == SPFAST_ROLE_UNK) return spf_unknown_id(plan->spec);
  spfast_id id = plan->spec->roles[role];
  return id >= 0 && plan->pieces[id].type == SPFAST_TOKEN_CONTROL ? id : SPFAST_NO_ID;
}

static bool has_new_role(const spf_model_plan *plan) {
  for (spfast_role role = SPFAST_ROLE_BOS; role <= SPFAST_ROLE_PAD; role++)
    if (id_of_role(plan, role) >= 0 && id_of_role(plan, role) != plan->spec->extras.roles[role]) return true;
  return false;
}

static void set_vocabulary(Spf__Pb__Trainer *trainer, const spf_model_plan *plan) {
  SET(trainer, vocabulary_size, (int32_t)plan->spec->id_count);
  SET(trainer, unknown_id, id_of_role(plan, SPFAST_ROLE_UNK));
  SET(trainer, bos_id, id_of_role(plan, SPFAST_ROLE_BOS));
  SET(trainer, eos_id, id_of_role(plan, SPFAST_ROLE_EOS));
  SET(trainer, pad_id, id_of_role(plan, SPFAST_ROLE_PAD));
  if (trainer->unknown_id >= 0) SET(trainer, unknown_piece, bytes_of(plan->pieces[trainer->unknown_id].text));
  if (trainer->bos_id >= 0) SET(trainer, bos_piece, bytes_of(plan->pieces[trainer->bos_id].text));
  if (trainer->eos_id >= 0) SET(trainer, eos_piece, bytes_of(plan->pieces[trainer->eos_id].text));
  if (trainer->pad_id >= 0) SET(trainer, pad_piece, bytes_of(plan->pieces[trainer->pad_id].text));
}

static Spf__Pb__Normalizer normalizer_of(const spf_normalizer_spec *from) {
  Spf__Pb__Normalizer normalizer = SPF__PB__NORMALIZER__INIT;
  SET(&normalizer, character_map, bytes_of(from->map_bytes));
  SET(&normalizer, add_dummy_prefix, from->add_dummy_prefix);
  SET(&normalizer, remove_extra_whitespace, from->remove_extra_whitespace);
  SET(&normalizer, escape_whitespace, from->escape_whitespace);
  return normalizer;
}

static void put_all_settings(spf_buffer *out, const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  Spf__Pb__Trainer trainer = SPF__PB__TRAINER__INIT;
  SET(&trainer, algorithm, (int32_t)spec->algorithm);
  SET(&trainer, whitespace_as_suffix, spec->whitespace_as_suffix);
  SET(&trainer, byte_fallback, spec->byte_fallback);
  SET(&trainer, unknown_surface, bytes_of(spec->unknown_surface));
  set_vocabulary(&trainer, plan);
  Spf__Pb__Normalizer normalizer = normalizer_of(&spec->normalizer);
  normalizer.add_dummy_prefix = plan->adds_dummy_prefix;
  normalizer.remove_extra_whitespace = plan->removes_extra_whitespace;
  Spf__Pb__Normalizer denormalizer = normalizer_of(&spec->denormalizer);
  Spf__Pb__Model part = SPF__PB__MODEL__INIT;
  part.trainer = &trainer;
  part.normalizer = &normalizer;
  if (spec->denormalizer.map_bytes.size) part.denormalizer = &denormalizer;
  spf_buffer_append_text(out, spf_buffer_text(&spec->extras.settings));
  put(out, &part);
}

/* A family or an option can change only the vocabulary and the prefix of a model. */
static void put_changed_settings(spf_buffer *out, const spf_model_plan *plan) {
  Spf__Pb__Trainer trainer = SPF__PB__TRAINER__INIT;
  Spf__Pb__Normalizer normalizer = SPF__PB__NORMALIZER__INIT;
  set_vocabulary(&trainer, plan);
  SET(&normalizer, add_dummy_prefix, plan->adds_dummy_prefix);
  bool has_new_pieces = !has_pieces_as_read(plan);
  bool has_new_prefix = plan->adds_dummy_prefix != plan->spec->normalizer.add_dummy_prefix;
  Spf__Pb__Model part = SPF__PB__MODEL__INIT;
  if (has_new_pieces || has_new_role(plan)) part.trainer = &trainer;
  if (has_new_prefix) part.normalizer = &normalizer;
  put_extras(out, spf_buffer_text(&plan->spec->extras.settings), !has_new_pieces && !has_new_prefix);
  put(out, &part);
}

/* ---- The whole ---- */

static spfast_status write_model(spf_model_plan *plan, spf_buffer *out) {
  if (plan->spec->hf.lacks_unknown)
    return spf_fail(
        plan->error, SPFAST_ERROR_UNSUPPORTED,
        "a model needs an unknown piece or byte fallback, and the file has neither; convert to json");
  spf_plan_normalizer(plan);
  SPF_TRY(spf_plan_pieces(plan));
  if (plan->spec->merges) SPF_TRY(spf_plan_scores(plan));
  spf_warn_of_tokens_in_model(plan);
  put_pieces(out, plan);
  if (plan->spec->extras.are_from_file)
    put_changed_settings(out, plan);
  else
    put_all_settings(out, plan);
  if (out->failed || plan->warnings->failed) return spf_out_of_memory(plan->error);
  if (out->size <= SPF_MAX_FILE_SIZE) return SPFAST_OK;
  return spf_fail(plan->error, SPFAST_ERROR_LIMIT, "the model would be over the limit of %zu MB",
                  SPF_MAX_FILE_SIZE >> 20);
}

spfast_status spf_write_model(const spf_spec *spec, spf_buffer *out, spf_buffer *warnings,
                              spfast_error *error) {
  spf_model_plan plan = {spec, warnings, error, .arena = {.allocator = &spec->allocator}};
  spfast_status status = write_model(&plan, out);
  spf_arena_free(&plan.arena);
  return status;
}
