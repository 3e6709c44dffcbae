/* Protobuf messages may be cut between fields and read one after another, so the file is unpacked in small
 * slices into one reused block of memory. That stays in the processor's cache, and it bounds what a file of
 * tiny messages can make protobuf-c allocate. */
#include "formats/file/model.h"

#include "base/pages.h"
#include "model.pb-c.h"

enum { SLICE_SIZE = 4096, BLOCK_SIZE = 65536, SLICE_BUDGET = 32 << 20 };
enum { PIECE_TAG = 0x0A };

typedef struct reader {
  spf_spec *spec;
  spfast_error *error;
  char *block;
  size_t block_used;
  spf_arena overflow;
  size_t budget;         /* the bytes that the slice may still take from `overflow` */
  spfast_status refusal; /* why an allocation was refused */
  bool has_trainer, has_normalizer, was_trained, has_normal_piece;
  spf_text role_names[SPF_ROLE_COUNT];
} reader;

static void *allocate_for_slice(void *context, size_t size) {
  reader *self = context;
  size_t rounded = (size + 7) & ~(size_t)7;
  if (size <= BLOCK_SIZE && rounded <= BLOCK_SIZE - self->block_used) {
    self->block_used += rounded;
    return self->block + self->block_used - rounded;
  }
  if (size > self->budget) {
    self->refusal = SPFAST_ERROR_LIMIT;
    return NULL;
  }
  self->budget -= size;
  void *memory = spf_arena_allocate(&self->overflow, size, 1);
  if (!memory) self->refusal = SPFAST_ERROR_MEMORY;
  return memory;
}

static void release_with_slice(void *context, void *memory) {
  (void)context;
  (void)memory;
}

SPF_INLINE bool read_varint(spf_text bytes, size_t *at, uint64_t *value) {
  *value = 0;
  for (unsigned shift = 0; shift < 64 && *at < bytes.size; shift += 7) {
    uint8_t byte = (uint8_t)bytes.data[*at];
    ++*at;
    *value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

SPF_INLINE size_t field_end(spf_text bytes, size_t at) {
  enum { WIRE_TYPE_COUNT = 8 }; /* a tag is the field's number, from 1, times this plus its wire type */
  uint64_t tag, size, ignored;
  if (!read_varint(bytes, &at, &tag) || tag < WIRE_TYPE_COUNT) return 0;
  switch (tag % WIRE_TYPE_COUNT) {
  case PROTOBUF_C_WIRE_TYPE_VARINT: return read_varint(bytes, &at, &ignored) ? at : 0;
  case PROTOBUF_C_WIRE_TYPE_64BIT: size = 8; break;
  case PROTOBUF_C_WIRE_TYPE_32BIT: size = 4; break;
  case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
    if (!read_varint(bytes, &at, &size)) return 0;
    break;
  default: return 0;
  }
  return size <= bytes.size - at ? at + (size_t)size : 0;
}

size_t spf_model_field_end(spf_text bytes, size_t at) {
  return field_end(bytes, at);
}

static spf_text text_of(ProtobufCBinaryData bytes) {
  return (spf_text){(const char *)bytes.data, bytes.len};
}

static spfast_status keep(reader *self, spf_text *kept, ProtobufCBinaryData bytes) {
  *kept = spf_arena_copy(&self->spec->arena, text_of(bytes));
  return kept->data ? SPFAST_OK : spf_out_of_memory(self->error);
}

static spfast_status take_trainer(reader *self, const Spf__Pb__Trainer *trainer) {
  spf_spec *spec = self->spec;
  self->has_trainer = true;
  self->was_trained |= trainer->has_model_prefix || trainer->has_character_coverage || trainer->has_threads;
  if (trainer->has_algorithm) spec->algorithm = (spfast_algorithm)trainer->algorithm;
  if (trainer->has_whitespace_as_suffix) spec->whitespace_as_suffix = trainer->whitespace_as_suffix;
  if (trainer->has_byte_fallback) spec->byte_fallback = trainer->byte_fallback;
  if (trainer->has_unknown_surface) SPF_TRY(keep(self, &spec->unknown_surface, trainer->unknown_surface));
  if (trainer->bos_piece.len) SPF_TRY(keep(self, &self->role_names[SPFAST_ROLE_BOS], trainer->bos_piece));
  if (trainer->eos_piece.len) SPF_TRY(keep(self, &self->role_names[SPFAST_ROLE_EOS], trainer->eos_piece));
  if (trainer->pad_piece.len) SPF_TRY(keep(self, &self->role_names[SPFAST_ROLE_PAD], trainer->pad_piece));
  return SPFAST_OK;
}

static spfast_status take_normalizer(reader *self, spf_normalizer_spec *to, const Spf__Pb__Normalizer *from) {
  if (from->has_add_dummy_prefix) to->add_dummy_prefix = from->add_dummy_prefix;
  if (from->has_remove_extra_whitespace) to->remove_extra_whitespace = from->remove_extra_whitespace;
  if (from->has_escape_whitespace) to->escape_whitespace = from->escape_whitespace;
  return from->has_character_map ? keep(self, &to->map_bytes, from->character_map) : SPFAST_OK;
}

static spfast_status keep_odd_piece(reader *self, const Spf__Pb__Piece *piece) {
  spf_spec *spec = self->spec;
  uint8_t *message = spf_arena_allocate(&spec->arena, spf__pb__piece__get_packed_size(piece), 1);
  if (!message) return spf_out_of_memory(self->error);
  spf_odd_piece odd = {spf_piece_count(spec) - 1,
                       {(const char *)message, spf__pb__piece__pack(piece, message)}};
  spf_buffer_append(&spec->extras.odd_pieces, &odd, sizeof odd);
  return spec->extras.odd_pieces.failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

static spfast_status take_piece(reader *self, const Spf__Pb__Piece *piece) {
  spf_model_extras *extras = &self->spec->extras;
  SPF_TRY(spf_spec_add_piece(self->spec, text_of(piece->text), piece->score, piece->type, self->error));
  bool is_normal = piece->type == SPFAST_TOKEN_NORMAL;
  if (is_normal && !self->has_normal_piece) extras->states_normal_type = piece->has_type;
  self->has_normal_piece |= is_normal;
  /* Validation may change the type of a NUL. */
  bool is_odd = !piece->has_score || piece->base.n_unknown_fields > 0 || piece->text.data[0] == '\0' ||
                (is_normal && (bool)piece->has_type != extras->states_normal_type);
  return is_odd ? keep_odd_piece(self, piece) : SPFAST_OK;
}

static spfast_status damaged_at(const reader *self, size_t at) {
  if (spf_piece_count(self->spec) == 0 && at == 0)
    return spf_fail(
        self->error, SPFAST_ERROR_INVALID,
        "this is not a SentencePiece model, or its start is damaged; check the path or get it again");
  return spf_fail(self->error, SPFAST_ERROR_INVALID,
                  "the model is cut (truncated) or damaged after byte %zu; download it again", at);
}

static spfast_status read_slice(reader *self, spf_text bytes, size_t begin, size_t end) {
  ProtobufCAllocator allocator = {allocate_for_slice, release_with_slice, self};
  spf_arena_free(&self->overflow);
  self->block_used = 0;
  self->budget = SLICE_BUDGET + (end - begin);
  const Spf__Pb__Model *model =
      spf__pb__model__unpack(&allocator, end - begin, (const uint8_t *)bytes.data + begin);
  if (self->refusal == SPFAST_ERROR_MEMORY) return spf_out_of_memory(self->error);
  if (self->refusal == SPFAST_ERROR_LIMIT)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT,
                    "the model's message at byte %zu has fields past any limit", begin);
  if (!model) return damaged_at(self, begin);
  for (size_t i = 0; i < model->n_pieces; i++) SPF_TRY(take_piece(self, model->pieces[i]));
  if (model->trainer) SPF_TRY(take_trainer(self, model->trainer));
  self->has_normalizer |= model->normalizer != NULL;
  if (model->normalizer) SPF_TRY(take_normalizer(self, &self->spec->normalizer, model->normalizer));
  if (model->denormalizer) SPF_TRY(take_normalizer(self, &self->spec->denormalizer, model->denormalizer));
  return SPFAST_OK;
}

/* A tag may be padded to several bytes. */
static bool is_piece_at(spf_text bytes, size_t at) {
  uint64_t tag;
  return read_varint(bytes, &at, &tag) && tag == PIECE_TAG;
}

static spfast_status read_slices(reader *self, spf_text bytes) {
  spf_buffer *settings = &self->spec->extras.settings;
  size_t begin = 0;
  for (size_t at = 0; at < bytes.size;) {
    size_t end = field_end(bytes, at);
    if (end == 0) return damaged_at(self, at);
    /* Other messages end a slice, so that merging two of a kind is never left to protobuf-c. */
    if (end - begin >= SLICE_SIZE || end == bytes.size || bytes.data[at] != PIECE_TAG) {
      SPF_TRY(read_slice(self, bytes, begin, end));
      if (!is_piece_at(bytes, at)) spf_buffer_append_text(settings, spf_text_slice(bytes, at, end));
      begin = end;
    }
    at = end;
  }
  return settings->failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

static spfast_status read_model(reader *self, spf_text bytes) {
  spf_spec *spec = self->spec;
  /* Sizes that real files stay under, to spare the copying of growth. */
  if (!self->block || !spf_buffer_reserve(&spec->pieces, bytes.size) ||
      !spf_buffer_reserve(&spec->piece_text, bytes.size / 4 * 3))
    return spf_out_of_memory(self->error);
  spf_pages_touch(spec->pieces.data, bytes.size / 2);
  spf_pages_touch(spec->piece_text.data, bytes.size / 3);
  SPF_TRY(read_slices(self, bytes));
  if (!self->has_trainer && !self->has_normalizer && spf_piece_count(spec) > 0)
    return spf_fail(
        self->error, SPFAST_ERROR_INVALID,
        "the model is cut (truncated): it ends after %d pieces, before its settings; download it again",
        spf_piece_count(spec));
  /* A model put together by hand may have no normalizer, but the trainer always writes one. */
  if (self->was_trained && !self->has_normalizer)
    return spf_fail(self->error, SPFAST_ERROR_INVALID,
                    "the model is cut (truncated): it ends before its normalizer; download it again");
  SPF_TRY(spf_spec_check_model(spec, self->error));
  for (int role = SPFAST_ROLE_BOS; role <= SPFAST_ROLE_PAD; role++) {
    int32_t piece = spf_find_piece(spec, self->role_names[role]);
    if (piece >= 0 && spf_piece_at(spec, piece)->type == SPFAST_TOKEN_CONTROL) spec->roles[role] = piece;
  }
  spec->extras.are_from_file = true;
  memcpy(spec->extras.roles, spec->roles, sizeof spec->roles);
  return SPFAST_OK;
}

spfast_status spf_read_model(spf_spec *spec, spf_text bytes, spfast_error *error) {
  reader self = {.spec = spec,
                 .error = error,
                 .block = spf_allocate(&spec->allocator, BLOCK_SIZE, 1),
                 .overflow = {.allocator = &spec->allocator},
                 .role_names = {[SPFAST_ROLE_BOS] = SPF_LITERAL("<s>"),
                                [SPFAST_ROLE_EOS] = SPF_LITERAL("</s>"),
                                [SPFAST_ROLE_PAD] = SPF_LITERAL("<pad>")}};
  spfast_status status = read_model(&self, bytes);
  spf_arena_free(&self.overflow);
  spf_release(&spec->allocator, self.block);
  return status;
}
