#include "engine/model/rewrites.h"

#include "spec/characters.h"

typedef struct builder {
  const spf_spec *spec;
  const spf_model *model;
  spf_sink_storage storage;
  spf_buffer stem;
  spf_buffer *lists;
} builder;

static bool is_special(const spf_spec *spec, spfast_id id) {
  return spf_id_type(spec, id) == SPFAST_TOKEN_CONTROL;
}

static void add_id(builder *self, spfast_id id) {
  spf_buffer_append(self->lists, &id, sizeof id);
}

static void add_bytes(builder *self, spf_text text) {
  for (size_t at = 0; at < text.size; at++)
    add_id(self, spf_piece_id(self->spec, self->spec->byte_pieces[(uint8_t)text.data[at]]));
}

/* As the slow classes look a piece up: one that the model lacks is unknown, even under byte fallback. */
static void add_piece(builder *self, spf_text text) {
  int32_t piece = spf_find_piece(self->spec, text);
  if (piece < 0) piece = self->spec->unknown_piece;
  if (piece >= 0)
    add_id(self, spf_piece_id(self->spec, piece));
  else
    add_bytes(self, text);
}

static spfast_status encode_alone(builder *self, spf_text text, uint32_t flags, spf_sink *sink) {
  *sink = spf_sink_start(&self->storage, SPF_PIECES);
  return spf_encode_plainly(self->model, (spf_aligned_text){.text = text}, flags, sink);
}

/* The stem is encoded as a word of its own, and loses the prefix again if the piece had none. */
static spfast_status split_off_comma(builder *self, spf_text piece) {
  const spf_spec *spec = self->spec;
  spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  spf_buffer_clear(&self->stem);
  for (size_t at = 0; at + 1 < piece.size; at += spf_utf8_size(piece.data[at])) {
    spf_text character = {piece.data + at, spf_utf8_size(piece.data[at])};
    if (!spf_text_equal(character, mark)) spf_buffer_append_text(&self->stem, character);
  }
  if (self->stem.failed) return SPFAST_ERROR_MEMORY;
  spf_sink stem;
  SPF_TRY(encode_alone(self, spf_buffer_text(&self->stem),
                       spec->normalizer.add_dummy_prefix ? SPF_DUMMY_PREFIX : 0, &stem));
  for (size_t i = 0; i < stem.count; i++) {
    spf_text text = spf_result_piece(spec, &stem, i);
    if (i > 0 || spf_text_starts_with(piece, mark) || !spf_text_starts_with(text, mark))
      add_id(self, stem.ids[i]);
    else if (text.size > mark.size)
      add_piece(self, spf_text_slice(text, mark.size, text.size));
  }
  add_piece(self, SPF_LITERAL(","));
  return SPFAST_OK;
}

static void spell_by_character(builder *self, spf_text text) {
  const spf_spec *spec = self->spec;
  spfast_id unknown = spf_unknown_id(spec);
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    spf_text character = {text.data + at, spf_utf8_size(text.data[at])};
    int32_t piece = spf_find_piece(spec, character);
    spfast_id id = piece >= 0 ? spf_piece_id(spec, piece) : unknown;
    if (id != unknown && !is_special(spec, id))
      add_id(self, id);
    else if (spec->byte_fallback)
      add_bytes(self, character);
    else
      add_id(self, unknown);
  }
}

/* Parting the first character from the rest keeps the model from choosing the piece again. */
static spfast_status spell_out(builder *self, spf_text piece) {
  size_t first_size = spf_utf8_size(piece.data[0]);
  spell_by_character(self, spf_text_slice(piece, 0, first_size));
  spf_sink rest;
  SPF_TRY(encode_alone(self, spf_text_slice(piece, first_size, piece.size), SPF_VERBATIM, &rest));
  for (size_t i = 0; i < rest.count; i++) {
    if (is_special(self->spec, rest.ids[i]))
      spell_by_character(self, spf_result_piece(self->spec, &rest, i));
    else
      add_id(self, rest.ids[i]);
  }
  return SPFAST_OK;
}

static size_t candidate_count(const spf_spec *spec, spf_rewrite_kind kind) {
  if (kind == SPF_REWRITE_SPECIAL) return spf_token_count(spec);
  return spec->family.steps & SPF_STEP_DIGIT_COMMA ? (size_t)spf_piece_count(spec) : 0;
}

/* The piece to rewrite, or -1. */
static int32_t candidate(const spf_spec *spec, spf_rewrite_kind kind, size_t index) {
  int32_t piece =
      kind == SPF_REWRITE_SPECIAL ? spec->id_sources[spf_token_at(spec, index)->id].piece : (int32_t)index;
  if (piece < 0) return -1;
  if (!spf_is_found_in_text(spf_piece_at(spec, piece)->type)) return -1;
  bool is_wanted = kind == SPF_REWRITE_SPECIAL ? spf_token_at(spec, index)->special
                                               : spf_ends_in_digit_and_comma(spf_piece_text(spec, piece));
  return is_wanted ? piece : -1;
}

static spfast_status fill(spf_rewrites *rewrites, spf_rewrite_kind kind, builder *self) {
  const spf_spec *spec = self->spec;
  for (size_t i = 0; i < candidate_count(spec, kind); i++) {
    int32_t piece = candidate(spec, kind, i);
    if (piece < 0) continue;
    size_t place = SPF_ITEM_COUNT(spfast_id, rewrites->lists);
    add_id(self, 0);
    spf_text text = spf_piece_text(spec, piece);
    SPF_TRY(kind == SPF_REWRITE_SPECIAL ? spell_out(self, text) : split_off_comma(self, text));
    if (rewrites->lists.failed) return SPFAST_ERROR_MEMORY;
    size_t count = SPF_ITEM_COUNT(spfast_id, rewrites->lists) - place - 1;
    SPF_ITEMS(spfast_id, rewrites->lists)[place] = (spfast_id)count;
    rewrites->list_starts[(uint32_t)spf_piece_id(spec, piece) - rewrites->lowest] = (uint32_t)place + 1;
    rewrites->longest = spf_max(rewrites->longest, count);
  }
  return SPFAST_OK;
}

spfast_status spf_rewrites_build(spf_rewrites *rewrites, spf_rewrite_kind kind, const spf_model *model) {
  const spf_spec *spec = model->spec;
  spf_buffer empty = {.allocator = &spec->allocator};
  *rewrites = (spf_rewrites){.lists = empty};
  size_t lowest = SIZE_MAX, highest = 0;
  for (size_t i = 0; i < candidate_count(spec, kind); i++) {
    int32_t piece = candidate(spec, kind, i);
    if (piece < 0) continue;
    lowest = spf_min(lowest, (size_t)spf_piece_id(spec, piece));
    highest = spf_max(highest, (size_t)spf_piece_id(spec, piece));
  }
  if (lowest > highest) return SPFAST_OK;
  rewrites->lowest = (uint32_t)lowest;
  rewrites->id_count = (uint32_t)(highest - lowest + 1);
  rewrites->list_starts =
      spf_allocate_zeroed(&spec->allocator, rewrites->id_count, sizeof *rewrites->list_starts);
  builder self = {spec, model, spf_sink_storage_empty(&spec->allocator), empty, &rewrites->lists};
  spfast_status status = rewrites->list_starts ? fill(rewrites, kind, &self) : SPFAST_ERROR_MEMORY;
  spf_sink_storage_shrink(&self.storage, 0);
  spf_buffer_free(&self.stem);
  return status;
}

void spf_rewrites_free(spf_rewrites *rewrites, const spfast_allocator *allocator) {
  spf_release(allocator, rewrites->list_starts);
  spf_buffer_free(&rewrites->lists);
}

/* The count, followed by the ids; NULL if result number `at` stays. */
static inline const spfast_id *list_of(const spf_rewrites *rewrites, const spf_spec *spec,
                                       const spf_trust *spared, const spf_sink *sink, size_t at) {
  spfast_id id = sink->ids[at];
  uint32_t index = (uint32_t)id - rewrites->lowest;
  if (index >= rewrites->id_count || !rewrites->list_starts[index]) return NULL;
  if (spared && spf_is_trusted_piece(spared, spf_sink_detail(sink, at).span, spf_id_text(spec, id)))
    return NULL;
  return SPF_ITEMS(const spfast_id, rewrites->lists) + rewrites->list_starts[index] - 1;
}

/* The parts share out the span from its end, each by its own size. */
static void set_parts(const spf_spec *spec, const spfast_id *list, spfast_span whole, spf_sink *sink,
                      size_t first) {
  for (size_t left = (size_t)list[0]; left > 0; left--) {
    size_t room = whole.end - whole.begin;
    size_t size = left == 1 ? room : spf_min(room, spf_id_text(spec, list[left]).size);
    spf_sink_set(sink, first + left - 1, list[left], (spf_detail){.span = {whole.end - size, whole.end}});
    whole.end -= size;
  }
}

spfast_status spf_rewrite(const spf_rewrites *rewrites, const spf_spec *spec, const spf_trust *spared,
                          spf_sink *sink, size_t from) {
  if (rewrites->id_count == 0) return SPFAST_OK;
  size_t extra = 0;
  size_t first = sink->count; /* that changes */
  for (size_t i = from; i < sink->count; i++) {
    const spfast_id *list = list_of(rewrites, spec, spared, sink, i);
    if (!list) continue;
    extra += (size_t)list[0] - 1;
    first = spf_min(first, i);
  }
  if (!spf_sink_reserve(sink, extra)) return SPFAST_ERROR_MEMORY;
  size_t to = sink->count + extra;
  for (size_t end = sink->count; end > first; end--) {
    spfast_id id = sink->ids[end - 1];
    spf_detail detail = spf_sink_detail(sink, end - 1);
    const spfast_id *list = list_of(rewrites, spec, spared, sink, end - 1);
    to -= list ? (size_t)list[0] : 1;
    if (list)
      set_parts(spec, list, detail.span, sink, to);
    else
      spf_sink_set(sink, to, id, detail);
  }
  sink->count += extra;
  return SPFAST_OK;
}
