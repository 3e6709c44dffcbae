/* A model with its ids, against the JSON's text. */
#include "formats/folder/compare/compare.h"
#include "formats/folder/compare/id_map.h"
#include "formats/hf_read/parts.h"
#include "formats/json/scanner.h"

#define OTHER_ID "has another id in each"

/* The piece is taken off the map, which leaves those that the JSON lacks. */
static void check_entry(spf_id_map *map, spf_text text, double id, const double *score,
                        spf_difference *difference) {
  bool is_in_range = id >= 0 && id < (double)map->count;
  int32_t piece = is_in_range ? map->pieces[(size_t)id] : SPF_UNMAPPED;
  if (is_in_range && piece == SPF_UNMAPPED) return;
  if (!is_in_range || !spf_keys_equal(text, spf_piece_text(map->spec, piece))) {
    spf_note_entry(difference, text, spf_mapped_id(map, text) < 0 ? SPF_ONLY_IN_JSON : OTHER_ID);
    return;
  }
  if (score && map->spec->algorithm == SPFAST_UNIGRAM) spf_check_score(difference, map->spec, piece, *score);
  map->pieces[(size_t)id] = SPF_UNMAPPED;
}

/* It is a list of ["piece", score], or an object of "piece": id. */
static bool check_vocabulary(spf_id_map *map, spf_scanner *scanner, spf_difference *difference) {
  bool is_list = spf_scan_peek(scanner) == '[';
  size_t position = 0;
  for (bool more = spf_scan_open(scanner, is_list ? '[' : '{'); more && !spf_is_settled(difference);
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

static spfast_status check_added_tokens(const spf_id_map *map, spf_spec *model, spf_text json,
                                        spf_difference *difference, spfast_error *error) {
  cJSON *list;
  SPF_TRY(spf_json_parse_member(&model->scratch, json, "added_tokens", &list, error));
  const cJSON *item;
  cJSON_ArrayForEach(item, list) {
    spf_token token;
    SPF_TRY(spf_import_token(model, item, &token, error));
    spfast_id id = spf_mapped_id(map, token.text);
    if (token.text.size && id != token.id)
      spf_note_entry(difference, token.text, id < 0 ? SPF_ONLY_IN_JSON : OTHER_ID);
  }
  return SPFAST_OK;
}

spfast_status spf_compare_ids(spf_spec *model, spf_text json, spf_difference *difference,
                              spfast_error *error) {
  *difference = (spf_difference){0};
  spf_id_map map;
  SPF_TRY(spf_map_ids(model, &model->scratch, &map, error));
  spf_scanner scanner = spf_scanner_of(spf_without_bom(json), &model->scratch);
  bool is_read = spf_scan_find_member(&scanner, SPF_LITERAL("model")) &&
                 spf_scan_find_member(&scanner, SPF_LITERAL("vocab")) &&
                 check_vocabulary(&map, &scanner, difference);
  if (scanner.is_out_of_memory) return spf_out_of_memory(error);
  if (!is_read) return spf_fail(error, SPFAST_ERROR_INVALID, "model.vocab is missing, cut or malformed");
  for (size_t id = 0; id < map.count; id++)
    if (map.pieces[id] != SPF_UNMAPPED)
      spf_note_entry(difference, spf_piece_text(model, map.pieces[id]), SPF_ONLY_IN_MODEL);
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
    spf_check_prefixes(difference, has_prefix, steps.hf.prefix_space != SPFAST_PREFIX_NEVER);
  spf_spec_free(&steps);
  return status == SPFAST_ERROR_MEMORY ? spf_out_of_memory(error) : SPFAST_OK;
}
