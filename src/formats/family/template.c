#include "formats/family/template.h"

#include <stdio.h>

typedef struct choices {
  bool adds_bos, adds_eos;
  spfast_id language; /* SPFAST_NO_ID for none */
} choices;

static bool is_variant(const spf_setup *setup) {
  const spf_variant *variant = &setup->family->variant;
  if (!variant->key) return false;
  if (variant->value) return spf_member_is(setup->config->keys, variant->key, variant->value);
  return spf_member_is_true(setup->config->keys, variant->key);
}

const spf_languages *spf_languages_of(const spf_setup *setup) {
  const spf_family *family = setup->family;
  return is_variant(setup) && family->variant.languages.codes ? &family->variant.languages
                                                              : &family->languages;
}

static const spf_templates *templates_of(const spf_setup *setup) {
  const spf_family *family = setup->family;
  if (setup->options->target && family->target_templates.single) return &family->target_templates;
  return is_variant(setup) && family->variant.templates.single ? &family->variant.templates
                                                               : &family->templates;
}

spf_text spf_language_token(const spf_setup *setup, spf_text code) {
  const spf_languages *languages = spf_languages_of(setup);
  if (!languages->before || spf_text_starts_with(code, spf_text_of(languages->before))) return code;
  size_t size = strlen(languages->before) + code.size + strlen(languages->after);
  char *token = spf_arena_allocate(&setup->spec->scratch, size + 1, 1);
  if (token)
    (void)snprintf(token, size + 1, "%s%.*s%s", languages->before, (int)code.size, code.data,
                   languages->after);
  return (spf_text){token, size};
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
  bool borrows_unknown_id = piece != spec->unknown_piece && id == spf_unknown_id(spec);
  return borrows_unknown_id ? SPFAST_NO_ID : id;
}

static spfast_id language_id(const spf_setup *setup, spf_text token) {
  if (setup->family->traits & SPF_CODES_ARE_PIECES) return spf_find_piece(setup->spec, token);
  if (spf_languages_of(setup)->before) return spf_search_id(setup->spec, token);
  /* A folder may add codes of its own, so any token shaped like "en_XX" counts, but no ordinary piece. */
  const spf_token *found = search_token(setup->spec, token);
  return found && memchr(token.data, '_', token.size) ? found->id : SPFAST_NO_ID;
}

static spfast_status unknown_language(const spf_setup *setup, const char *code, const char *key) {
  enum { MOST_SHOWN = 215 };
  const char *codes = spf_languages_of(setup)->codes;
  if (!codes) codes = "those that the folder lists";
  spfast_status status = setup->options->language ? SPFAST_ERROR_ARGUMENT : SPFAST_ERROR_INVALID;
  spf_error_set(setup->error, status, "this tokenizer has no language %s; the codes of %s are %.*s%s",
                spf_quote_string(code).text, setup->family->name, MOST_SHOWN, codes,
                strlen(codes) > MOST_SHOWN ? "..." : "");
  if (setup->options->language) return status;
  return spf_within(SPF_CONFIG_FILE, spf_within(key, status, setup->error), setup->error);
}

static spfast_status choose_language(const spf_setup *setup, spfast_id *id) {
  const spf_languages *languages = spf_languages_of(setup);
  bool is_target = setup->options->target || (setup->family->traits & SPF_CODES_ARE_PIECES);
  const char *key = is_target ? "tgt_lang" : "src_lang";
  const char *code = setup->options->language;
  if (!code) SPF_TRY(spf_config_string(setup->config, key, &code, setup->error));
  bool must_exist = setup->options->language || (code && languages->codes);
  if (!code) code = is_target ? languages->target : languages->source;
  if (!code && is_target && languages->codes)
    return spf_fail(setup->error, SPFAST_ERROR_ARGUMENT, "the target side of %s needs a language; name one",
                    setup->family->name);
  if (!code) return SPFAST_OK;
  spf_text token = spf_language_token(setup, spf_text_of(code));
  if (!token.data) return spf_out_of_memory(setup->error);
  *id = language_id(setup, token);
  if (*id >= 0) return SPFAST_OK;
  if (must_exist) return unknown_language(setup, code, key);
  spf_messages_add(&setup->spec->warnings,
                   "no file lists the language token %s, so the template has the unknown token in its place",
                   spf_quote(token).text);
  *id = setup->spec->roles[SPFAST_ROLE_UNK];
  return SPFAST_OK;
}

static bool is_word(spf_text word, const char *spelling) {
  return spf_text_equal(word, spf_text_of(spelling));
}

/* The id of a word that is a role or the spelling of a token. */
static spfast_status find_token(const spf_setup *setup, spf_text word, spfast_id *id) {
  static const char *const roles[SPF_ROLE_COUNT] = {"unk", "bos", "eos", "pad", "sep", "cls", "mask"};
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    if (!is_word(word, roles[role])) continue;
    *id = setup->spec->roles[role];
    if (*id >= 0) return SPFAST_OK;
    return spf_fail(setup->error, SPFAST_ERROR_INVALID,
                    "the template needs a \"%s\", but there is none; name one in " SPF_CONFIG_FILE,
                    spf_role_keys[role]);
  }
  *id = spf_search_id(setup->spec, word);
  if (*id >= 0) return SPFAST_OK;
  return spf_fail(setup->error, SPFAST_ERROR_INVALID,
                  "the template of %s needs the token %s; choose another family", setup->family->name,
                  spf_quote(word).text);
}

static spfast_status build(const spf_setup *setup, const char *words, choices chosen,
                           spf_template *template) {
  template->count = 0;
  for (spf_text word; spf_next_word(&words, &word);) {
    spf_template_item item = {0};
    const char *colon = memchr(word.data, ':', word.size);
    if (colon) {
      item.type_id = colon[1] - '0';
      word.size = (size_t)(colon - word.data);
    }
    if (is_word(word, "bos?") && !chosen.adds_bos) continue;
    if (is_word(word, "eos?") && !chosen.adds_eos) continue;
    if (is_word(word, "L") && chosen.language < 0) continue;
    if (spf_text_ends_with(word, SPF_LITERAL("?"))) word.size--;
    if (is_word(word, "A"))
      item.id = SPF_SLOT_FIRST;
    else if (is_word(word, "B"))
      item.id = SPF_SLOT_SECOND;
    else if (is_word(word, "L"))
      item.id = chosen.language;
    else
      SPF_TRY(find_token(setup, word, &item.id));
    template->items[template->count++] = item;
  }
  return SPFAST_OK;
}

/* Whether a token comes before the text, and whether one comes after it. */
static void read_ends(const cJSON *post_processor, choices *chosen) {
  const cJSON *items = spf_json_get(post_processor, "single");
  if (!cJSON_IsArray(items) || !items->child) return;
  const cJSON *last = cJSON_GetArrayItem(items, cJSON_GetArraySize(items) - 1);
  chosen->adds_bos = spf_json_get(items->child, "SpecialToken") != NULL;
  chosen->adds_eos = spf_json_get(last, "SpecialToken") != NULL;
}

spfast_status spf_build_templates(const spf_setup *setup) {
  const spfast_load_options *options = setup->options;
  const spf_templates *templates = templates_of(setup);
  bool lacks_target = options->target && !setup->family->target_templates.single;
  if (!templates->has_language && (options->language || lacks_target))
    return spf_fail(setup->error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no %s; that is for translation families",
                    options->language ? "language to choose" : "target side");
  choices chosen = {.adds_bos = setup->family->traits & SPF_ADDS_BOS, .language = SPFAST_NO_ID};
  read_ends(setup->config->post_processor, &chosen);
  SPF_TRY(spf_config_flag(setup->config, "add_bos_token", &chosen.adds_bos, setup->error));
  SPF_TRY(spf_config_flag(setup->config, "add_eos_token", &chosen.adds_eos, setup->error));
  if (templates->has_language) SPF_TRY(choose_language(setup, &chosen.language));
  SPF_TRY(build(setup, templates->single, chosen, &setup->spec->family.single));
  return build(setup, templates->pair, chosen, &setup->spec->family.pair);
}
