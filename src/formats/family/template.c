/* Turns a family's templates into ids, for one language and side. */
#include "formats/folder/folder.h"

typedef struct choices {
  bool adds_bos, adds_eos;
  spfast_id language;
} choices;

static const spf_variant *variant_of(const spf_folder *folder) {
  const spf_variant *variant = &folder->family->variant;
  const cJSON *item = variant->key ? spf_json_get(folder->config, variant->key) : NULL;
  if (!item) return NULL;
  bool is_chosen = variant->value ? cJSON_IsString(item) && strcmp(item->valuestring, variant->value) == 0
                                  : cJSON_IsTrue(item);
  return is_chosen ? variant : NULL;
}

const spf_languages *spf_languages_of(const spf_folder *folder) {
  const spf_variant *variant = variant_of(folder);
  return variant && variant->languages.codes ? &variant->languages : &folder->family->languages;
}

spf_text spf_language_token(spf_folder *folder, spf_text code) {
  const spf_languages *languages = spf_languages_of(folder);
  if (!languages->before || spf_text_starts_with(code, spf_text_of(languages->before))) return code;
  size_t before = strlen(languages->before), after = strlen(languages->after);
  char *token = spf_arena_allocate(&folder->arena, before + code.size + after + 1, 1);
  if (!token) return (spf_text){0};
  memcpy(token, languages->before, before + 1);
  memcpy(token + before, code.data, code.size);
  memcpy(token + before + code.size, languages->after, after + 1);
  return (spf_text){token, before + code.size + after};
}

static const spf_token *search_token(const spf_spec *spec, spf_text text) {
  for (size_t i = 0; i < spf_token_count(spec); i++)
    if (spf_text_equal(spf_token_at(spec, i)->text, text)) return spf_token_at(spec, i);
  return NULL;
}

spfast_id spf_search_id(const spf_spec *spec, spf_text text) {
  const spf_token *token = search_token(spec, text);
  if (token) return token->id;
  int32_t piece = spf_find_piece(spec, text);
  if (piece < 0) return SPFAST_NO_ID;
  spfast_id id = spf_piece_id(spec, piece);
  return piece == spec->unknown_piece || id != spf_piece_id(spec, spec->unknown_piece) ? id : SPFAST_NO_ID;
}

static spfast_id language_id(const spf_folder *folder, spf_text token) {
  if (folder->family->traits & SPF_CODES_ARE_PIECES) return spf_find_piece(folder->spec, token);
  /* A code that nothing brackets could be an ordinary piece, or some other token. */
  if (spf_languages_of(folder)->before) return spf_search_id(folder->spec, token);
  const spf_token *found = search_token(folder->spec, token);
  return found && memchr(token.data, '_', token.size) ? found->id : SPFAST_NO_ID;
}

static spfast_status unknown_language(const spf_folder *folder, const char *code, const char *key) {
  const spf_languages *languages = spf_languages_of(folder);
  const char *examples = languages->codes ? languages->codes : "those that the folder lists";
  bool is_option = folder->options->language != NULL;
  return spf_fail(folder->error, is_option ? SPFAST_ERROR_ARGUMENT : SPFAST_ERROR_INVALID,
                  "%s%s%sthis tokenizer has no language %s; the codes of %s are %.215s%s",
                  is_option ? "" : "\"" SPF_CONFIG_FILE "\": \"", is_option ? "" : key,
                  is_option ? "" : "\": ", spf_quote_string(code).text, folder->family->name, examples,
                  strlen(examples) > 215 ? "..." : "");
}

static spfast_status choose_language(spf_folder *folder, spfast_id *id) {
  const spf_languages *languages = spf_languages_of(folder);
  bool is_target = folder->options->target || (folder->family->traits & SPF_CODES_ARE_PIECES);
  const char *key = is_target ? "tgt_lang" : "src_lang", *named = folder->options->language;
  if (!named) SPF_TRY(spf_config_string(folder, key, &named));
  const char *code = named ? named : is_target ? languages->target : languages->source;
  if (!code && is_target && languages->codes)
    return spf_fail(folder->error, SPFAST_ERROR_ARGUMENT, "the target side of %s needs a language; name one",
                    folder->family->name);
  if (!code) return SPFAST_OK;
  spf_text token = spf_language_token(folder, spf_text_of(code));
  if (!token.data) return spf_out_of_memory(folder->error);
  *id = language_id(folder, token);
  if (*id >= 0) return SPFAST_OK;
  if (folder->options->language || (named && languages->codes)) return unknown_language(folder, code, key);
  spf_messages_add(&folder->spec->warnings,
                   "no file lists the language token %s, so the template has the unknown token in its place",
                   spf_quote(token).text);
  *id = folder->spec->roles[SPFAST_ROLE_UNK];
  return SPFAST_OK;
}

static spfast_status resolve_token(const spf_folder *folder, spf_text word, spfast_id *id) {
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    const char *key = spf_role_keys[role];
    if (!spf_text_equal(word, (spf_text){key, strcspn(key, "_")})) continue;
    *id = folder->spec->roles[role];
    if (*id >= 0) return SPFAST_OK;
    return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                    "the template needs a \"%s\", but there is none; name one in " SPF_CONFIG_FILE, key);
  }
  *id = spf_search_id(folder->spec, word);
  if (*id >= 0) return SPFAST_OK;
  return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                  "the template of %s needs the token %s; choose another family", folder->family->name,
                  spf_quote(word).text);
}

static spfast_status build(const spf_folder *folder, const char *words, choices chosen,
                           spf_template *template) {
  template->count = 0;
  for (spf_text word; spf_next_word(&words, &word);) {
    spf_template_item item = {0};
    if (word.size > 2 && word.data[word.size - 2] == ':') {
      item.type_id = word.data[word.size - 1] - '0';
      word.size -= 2;
    }
    if (word.data[word.size - 1] == '?') {
      if (!(word.data[0] == 'b' ? chosen.adds_bos : chosen.adds_eos)) continue;
      word.size--;
    }
    if (word.size > 1)
      SPF_TRY(resolve_token(folder, word, &item.id));
    else if (word.data[0] != 'L')
      item.id = word.data[0] == 'A' ? SPF_SLOT_FIRST : SPF_SLOT_SECOND;
    else if ((item.id = chosen.language) < 0)
      continue;
    template->items[template->count++] = item;
  }
  return SPFAST_OK;
}

spfast_status spf_build_templates(spf_folder *folder) {
  const spf_family *family = folder->family;
  const spfast_load_options *options = folder->options;
  const spf_variant *variant = variant_of(folder);
  spf_templates templates = variant && variant->templates.single ? variant->templates : family->templates;
  if (options->target && family->target_templates.single) templates = family->target_templates;
  bool has_language = templates.single && strchr(templates.single, 'L');
  if (!has_language && (options->language || (options->target && !family->target_templates.single)))
    return spf_fail(folder->error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no %s; that is for translation families",
                    options->language ? "language to choose" : "target side");
  choices chosen = {family->traits & SPF_ADDS_BOS, false, SPFAST_NO_ID};
  SPF_TRY(spf_config_flag(folder, "add_bos_token", &chosen.adds_bos));
  SPF_TRY(spf_config_flag(folder, "add_eos_token", &chosen.adds_eos));
  if (has_language) SPF_TRY(choose_language(folder, &chosen.language));
  SPF_TRY(build(folder, templates.single, chosen, &folder->spec->family.single));
  return build(folder, templates.pair, chosen, &folder->spec->family.pair);
}
