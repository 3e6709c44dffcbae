#include "formats/folder/compare.h"

#include <math.h>
#include <stdio.h>

#include "formats/hf_read/parts.h"
#include "formats/json/scanner.h"

#define ONLY_IN_JSON "is only in the JSON"
#define ONLY_IN_MODEL "is only in the model"
#define OTHER_ID "has another id in each"

static bool is_settled(const spf_difference *difference) {
  return difference->text[0] && !difference->is_of_score;
}

static void describe(spf_difference *difference, const char *clause) {
  if (is_settled(difference)) return;
  (void)snprintf(difference->text, sizeof difference->text, "%s", clause);
  difference->is_of_score = false;
}

static void describe_entry(spf_difference *difference, spf_text entry, const char *predicate) {
  if (is_settled(difference)) return;
  (void)snprintf(difference->text, sizeof difference->text, "%s %s", spf_quote(entry).text, predicate);
  difference->is_of_score = false;
}

static void describe_score(spf_difference *difference, spf_text entry) {
  if (difference->text[0]) return;
  describe_entry(difference, entry, "has another score in each");
  difference->is_of_score = true;
}

static void compare_prefixes(bool model_has_one, bool json_has_one, spf_difference *difference) {
  if (model_has_one == json_has_one) return;
  describe(difference, model_has_one ? "only the model puts a space before the text"
                                     : "only the JSON puts a space before the text");
}

/* Older converters print few digits, and some give user-defined pieces scores of their own. In place of
 * ALBERT's step for a digit and a comma, they lower the scores of such pieces. */
static bool has_score(const spf_spec *spec, int32_t number, double score) {
  const double tolerance = 1e-3;
  const double comma_penalty = 100;
  const spf_piece *piece = spf_piece_at(spec, number);
  double loss = piece->score - score;
  if (piece->type != SPFAST_TOKEN_NORMAL || fabs(loss) < tolerance) return true;
  return fabs(loss - comma_penalty) < tolerance &&
         spf_text_ends_with(spf_piece_text(spec, number), SPF_LITERAL(","));
}

/* ---- What a spec has at each id ---- */

enum { NO_PIECE = -1 };

typedef struct id_map {
  const spf_spec *spec;
  size_t count;
  int32_t *pieces; /* NO_PIECE for a gap, a token, and a piece that text never gives */
  spf_index tokens;
} id_map;

static bool is_found_in_text(const spf_spec *spec, int32_t piece) {
  return spf_is_found_in_text(spf_piece_at(spec, piece)->type);
}

static spfast_status map_ids(spf_spec *spec, id_map *map, spfast_error *error) {
  *map = (id_map){spec};
  SPF_TRY(spf_count_ids(spec, &map->count, error));
  map->pieces = spf_arena_allocate(&spec->scratch, map->count, sizeof *map->pieces);
  if (!map->pieces || !spf_index_tokens(spec, 0, &spec->scratch, &map->tokens))
    return spf_out_of_memory(error);
  for (size_t id = 0; id < map->count; id++) map->pieces[id] = NO_PIECE;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    if (is_found_in_text(spec, piece)) map->pieces[spf_piece_id(spec, piece)] = piece;
  for (size_t i = 0; i < spf_token_count(spec); i++) map->pieces[spf_token_at(spec, i)->id] = NO_PIECE;
  return SPFAST_OK;
}

static spfast_id find_id(const id_map *map, spf_text text) {
  int32_t token = spf_index_enter(&map->tokens, spf_token_key, map->spec, text, -1);
  if (token >= 0) return spf_token_at(map->spec, (size_t)token)->id;
  int32_t piece = spf_find_piece(map->spec, text);
  return piece < 0 ? SPFAST_NO_ID : spf_piece_id(map->spec, piece);
}

/* ---- A model with its ids, against the JSON's text ---- */

/* The piece is taken off the map, which leaves those that the JSON lacks. */
static void check_entry(id_map *map, spf_text text, double id, const double *score,
                        spf_difference *difference) {
  bool is_in_range = id >= 0 && id < (double)map->count;
  int32_t piece = is_in_range ? map->pieces[(size_t)id] : NO_PIECE;
  if (is_in_range && piece == NO_PIECE) return;
  if (!is_in_range || !spf_keys_equal(text, spf_piece_text(map->spec, piece))) {
    describe_entry(difference, text, find_id(map, text) < 0 ? ONLY_IN_JSON : OTHER_ID);
    return;
  }
  if (score && map->spec->algorithm == SPFAST_UNIGRAM && !has_score(map->spec, piece, *score))
    describe_score(difference, text);
  map->pieces[(size_t)id] = NO_PIECE;
}

/* It is a list of ["piece", score], or an object of "piece": id. */
static bool check_vocabulary(id_map *map, spf_scanner *scanner, spf_difference *difference) {
  bool is_list = spf_scan_peek(scanner) == '[';
  size_t position = 0;
  for (bool more = spf_scan_open(scanner, is_list ? '[' : '{'); more && !is_settled(difference);
       more = spf_scan_more(scanner, is_list ? ']' : '}')) {
    spf_text text;
    double number;
    if (is_list) {
      if (!spf_scan_expect(scanner, '[') || !spf_scan_string(scanner, &text) ||
          !spf_scan_expect(scanner, ',') || !spf_scan_number(scanner, &number) ||
          !spf_scan_expect(scanner, ']'))
        return false;
      check_entry(map, text, (double)position, &number, difference);
      position++;
    } else {
      if (!spf_scan_key(scanner, &text) || !spf_scan_number(scanner, &number)) return false;
      check_entry(map, text, number, NULL, difference);
    }
  }
  return !scanner->problem;
}

static spfast_status check_added_tokens(const id_map *map, spf_spec *model, spf_text json,
                                        spf_difference *difference, spfast_error *error) {
  cJSON *list;
  SPF_TRY(spf_json_parse_member(&model->scratch, json, "added_tokens", &list, error));
  const cJSON *item;
  cJSON_ArrayForEach(item, list) {
    spf_token token;
    SPF_TRY(spf_import_token(model, item, &token, error));
    spfast_id id = find_id(map, token.text);
    if (token.text.size && id != token.id)
      describe_entry(difference, token.text, id < 0 ? ONLY_IN_JSON : OTHER_ID);
  }
  return SPFAST_OK;
}

spfast_status spf_compare_ids(spf_spec *model, spf_text json, spf_difference *difference,
                              spfast_error *error) {
  *difference = (spf_difference){0};
  id_map map;
  SPF_TRY(map_ids(model, &map, error));
  spf_scanner scanner = spf_scanner_of(spf_without_bom(json), &model->scratch);
  bool is_read = spf_scan_find_member(&scanner, SPF_LITERAL("model")) &&
                 spf_scan_find_member(&scanner, SPF_LITERAL("vocab")) &&
                 check_vocabulary(&map, &scanner, difference);
  if (scanner.is_out_of_memory) return spf_out_of_memory(error);
  if (!is_read) return spf_fail(error, SPFAST_ERROR_INVALID, "model.vocab is missing, cut or malformed");
  for (size_t id = 0; id < map.count; id++)
    if (map.pieces[id] != NO_PIECE)
      describe_entry(difference, spf_piece_text(model, map.pieces[id]), ONLY_IN_MODEL);
  return check_added_tokens(&map, model, json, difference, error);
}

/* Reads only the steps before the model. */
static spfast_status read_pipeline(spf_spec *spec, spf_text json, spfast_error *error) {
  static const char *const keys[] = {"normalizer", "pre_tokenizer"};
  cJSON root = {.type = cJSON_Object};
  for (size_t i = 0; i < SPF_COUNT(keys); i++) {
    cJSON *member;
    SPF_TRY(spf_json_parse_member(&spec->scratch, json, keys[i], &member, error));
    if (!member) continue;
    member->string = (char *)keys[i];
    cJSON_AddItemToArray(&root, member); /* it only links them */
  }
  return spf_import_pipeline(spec, &root, error);
}

spfast_status spf_compare_prefix(const spf_spec *model, spf_text json, spf_difference *difference,
                                 spfast_error *error) {
  *difference = (spf_difference){0};
  if (model->whitespace_as_suffix) return SPFAST_OK;
  bool has_prefix = model->prefix_space == SPFAST_PREFIX_DEFAULT ? model->normalizer.add_dummy_prefix
                                                                 : model->prefix_space != SPFAST_PREFIX_NEVER;
  spf_spec steps;
  spf_spec_init(&steps, &model->allocator);
  spfast_status status = read_pipeline(&steps, json, NULL);
  if (status == SPFAST_OK)
    compare_prefixes(has_prefix, steps.hf.prefix_space != SPFAST_PREFIX_NEVER, difference);
  spf_spec_free(&steps);
  return status == SPFAST_ERROR_MEMORY ? spf_out_of_memory(error) : SPFAST_OK;
}

/* ---- A bare model, against the JSON's spec ---- */

/* Both files mostly have one order, which spares a look-up. */
static int32_t find_piece_after(const spf_spec *spec, int32_t previous, spf_text text) {
  int32_t next = previous + 1;
  bool is_next = next < spf_piece_count(spec) && spf_keys_equal(spf_piece_text(spec, next), text);
  return is_next ? next : spf_find_piece(spec, text);
}

/* Each is taken off the map. */
static void find_pieces_of_model(const spf_spec *model, id_map *json, spf_difference *difference) {
  bool has_scores = json->spec->algorithm == SPFAST_UNIGRAM || !json->spec->runs_hf_steps;
  int32_t twin = -1;
  for (int32_t piece = 0; piece < spf_piece_count(model) && !is_settled(difference); piece++) {
    if (!is_found_in_text(model, piece)) continue;
    spf_text text = spf_piece_text(model, piece);
    twin = find_piece_after(json->spec, twin, text);
    if (twin < 0) {
      if (find_id(json, text) < 0) describe_entry(difference, text, ONLY_IN_MODEL);
      continue;
    }
    if (!is_found_in_text(json->spec, twin)) continue;
    if (has_scores && !has_score(model, piece, spf_piece_at(json->spec, twin)->score))
      describe_score(difference, text);
    json->pieces[spf_piece_id(json->spec, twin)] = NO_PIECE;
  }
}

/* Converters list what a family adds with the score 0, and put a tab in place of Gemma's <0x09>. */
static bool is_filler(const spf_spec *json, int32_t piece) {
  if (!json->runs_hf_steps) return false;
  if (json->byte_fallback && spf_text_equal(spf_piece_text(json, piece), SPF_LITERAL("\t"))) return true;
  return json->algorithm == SPFAST_UNIGRAM && spf_piece_at(json, piece)->score == 0;
}

static void find_pieces_of_json(const spf_spec *model, const id_map *json, spf_difference *difference) {
  for (size_t id = 0; id < json->count && !is_settled(difference); id++) {
    int32_t piece = json->pieces[id];
    if (piece == NO_PIECE || is_filler(json->spec, piece)) continue;
    spf_text text = spf_piece_text(json->spec, piece);
    if (spf_find_piece(model, text) < 0) describe_entry(difference, text, ONLY_IN_JSON);
  }
}

static void compare_settings(const spf_spec *model, const spf_spec *json, spf_difference *difference) {
  bool is_subword = model->algorithm == SPFAST_UNIGRAM || model->algorithm == SPFAST_BPE;
  if (is_subword && model->algorithm != json->algorithm)
    describe(difference, model->algorithm == SPFAST_BPE ? "only the model cuts text by BPE"
                                                        : "only the model cuts text by Unigram");
  if (!spf_text_equal(model->normalizer.map_bytes, json->normalizer.map_bytes))
    describe(difference, "they normalize text differently");
  compare_prefixes(model->normalizer.add_dummy_prefix, json->normalizer.add_dummy_prefix, difference);
}

spfast_status spf_compare_pieces(const spf_spec *model, spf_spec *json, spf_difference *difference,
                                 spfast_error *error) {
  *difference = (spf_difference){0};
  id_map map;
  SPF_TRY(map_ids(json, &map, error));
  find_pieces_of_model(model, &map, difference);
  find_pieces_of_json(model, &map, difference);
  compare_settings(model, json, difference);
  return SPFAST_OK;
}

/* The others are how converters write a family's text steps. */
static bool has_only_steps_of_model(const spf_hf_steps *steps) {
  for (size_t i = 0; i < steps->normalizer_count; i++) {
    spf_normalizer_kind kind = steps->normalizers[i].kind;
    bool is_strip = kind == SPF_NORMALIZER_STRIP_LEFT || kind == SPF_NORMALIZER_STRIP_RIGHT;
    if (!is_strip && kind != SPF_NORMALIZER_MAP && kind != SPF_NORMALIZER_REPLACE &&
        kind != SPF_NORMALIZER_PREPEND)
      return false;
  }
  return true;
}

/* Whether the JSON has moved all the pieces that text gives by one offset, as every family does. */
static bool find_offset(const spf_spec *model, const spf_spec *json, int32_t *offset) {
  int32_t twin = -1;
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    if (!is_found_in_text(model, piece)) continue;
    bool is_first = twin < 0;
    twin = find_piece_after(json, twin, spf_piece_text(model, piece));
    if (twin < 0) return false;
    if (is_first) *offset = spf_piece_id(json, twin) - piece;
    if (spf_piece_id(json, twin) != piece + *offset) return false;
  }
  return true;
}

spfast_status spf_keep_model(spf_spec *json, spf_spec *model, spfast_error *error) {
  int32_t offset = 0;
  if (!json->runs_hf_steps || json->model || model->whitespace_as_suffix) return SPFAST_OK;
  if (!has_only_steps_of_model(&json->hf) || !find_offset(model, json, &offset)) return SPFAST_OK;
  model->piece_ids =
      spf_arena_allocate(&model->arena, (size_t)spf_piece_count(model), sizeof *model->piece_ids);
  if (!model->piece_ids) return spf_out_of_memory(error);
  /* A family may put its own tokens in place of the control and unknown pieces. */
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    int type = spf_piece_at(model, piece)->type;
    bool may_be_replaced = offset != 0 && (type == SPFAST_TOKEN_CONTROL || type == SPFAST_TOKEN_UNKNOWN);
    model->piece_ids[piece] = may_be_replaced ? SPFAST_NO_ID : piece + offset;
  }
  json->model = model;
  return SPFAST_OK;
}
