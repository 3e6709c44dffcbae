/* Applies the caller's load options to a spec. */
#include "formats/folder/folder.h"
#include "formats/formats.h"

spfast_status spf_chosen_family(const spfast_load_options *options, const spf_family **family,
                                spfast_error *error) {
  *family = options->family ? spf_family_find(spf_text_of(options->family)) : NULL;
  if (*family || !options->family) return SPFAST_OK;
  spf_error_set(error, SPFAST_ERROR_ARGUMENT, "there is no family %s; choose one of",
                spf_quote_string(options->family).text);
  for (size_t i = 0; error && spf_family_at(i); i++) {
    spfast_error so_far = *error;
    spf_error_set(error, so_far.status, "%s%s %s", so_far.message, i ? "," : "", spf_family_at(i)->name);
  }
  return SPFAST_ERROR_ARGUMENT;
}

static size_t place_of(const spf_template *template, spfast_id id, size_t from) {
  while (from < template->count && template->items[from].id != id) from++;
  return from;
}

static void insert(spf_template *template, size_t at, spfast_id id, size_t neighbour) {
  spf_template_item item = {id, template->items[neighbour].type_id};
  memmove(template->items + at + 1, template->items + at, (template->count++ - at) * sizeof item);
  template->items[at] = item;
}

/* Like Llama's, a template that leaves its texts unparted gives each of them the token. */
static bool marks_each_text(const spf_spec *spec) {
  const spf_family *family = spf_family_find(spec->family.name);
  return !family || !family->templates.pair || strstr(family->templates.pair, "?:1");
}

static void add_bos(spf_template *single, spf_template *pair, spfast_id bos, bool to_each) {
  if (place_of(single, bos, 0) < place_of(single, SPF_SLOT_FIRST, 0)) return;
  insert(single, 0, bos, 0);
  size_t second = place_of(pair, SPF_SLOT_SECOND, 0);
  if (to_each && second < pair->count) insert(pair, second, bos, second);
  insert(pair, 0, bos, 0);
}

static void add_eos(spf_template *single, spf_template *pair, spfast_id eos, bool to_each) {
  if (place_of(single, eos, place_of(single, SPF_SLOT_FIRST, 0)) < single->count) return;
  insert(single, single->count, eos, single->count - 1);
  size_t first = place_of(pair, SPF_SLOT_FIRST, 0);
  if (to_each && first < pair->count) insert(pair, first + 1, eos, first);
  insert(pair, pair->count, eos, pair->count - 1);
}

spfast_status spf_apply_overrides(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  if (options->prefix_space != SPFAST_PREFIX_DEFAULT && options->prefix_space != spec->prefix_space) {
    spec->prefix_space = options->prefix_space;
    spec->family.steps &= ~(uint32_t)SPF_STEP_MANUAL_PREFIX;
  }
  if (!options->add_bos && !options->add_eos) return SPFAST_OK;
  spfast_id bos = spec->roles[SPFAST_ROLE_BOS], eos = spec->roles[SPFAST_ROLE_EOS];
  if ((options->add_bos && bos < 0) || (options->add_eos && eos < 0))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no %s token to add; leave that option out",
                    options->add_bos && bos < 0 ? "BOS" : "EOS");
  spf_template *single = &spec->family.single, *pair = &spec->family.pair;
  if (single->count == 0) *single = (spf_template){{{SPF_SLOT_FIRST, 0}}, 1};
  if (pair->count == 0) *pair = (spf_template){{{SPF_SLOT_FIRST, 0}, {SPF_SLOT_SECOND, 1}}, 2};
  size_t old_count = single->count;
  if (spf_max(single->count, pair->count) + 4 > SPF_MAX_TEMPLATE)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the template has no room for BOS and EOS within its limit of %d items",
                    SPF_MAX_TEMPLATE);
  if (options->add_bos) add_bos(single, pair, bos, marks_each_text(spec));
  if (options->add_eos) add_eos(single, pair, eos, marks_each_text(spec));
  spec->original.template_changed |= single->count != old_count;
  return SPFAST_OK;
}

/* A tokenizer.json has settled its ids and its steps, so a family can only give it roles and templates. */
static spfast_status retemplate(spf_folder *folder) {
  spf_spec *spec = folder->spec;
  const spf_family *own = spf_family_find(spec->family.name), *family = folder->family;
  if (own && family != own)
    return spf_fail(folder->error, SPFAST_ERROR_ARGUMENT,
                    "this file was converted as %s; load the original model to make it %s", own->name,
                    family->name);
  if (family->target_model_file && folder->options->target)
    return spf_fail(folder->error, SPFAST_ERROR_ARGUMENT,
                    "the target side of %s is a model of its own; load the original folder", family->name);
  if (own && !folder->options->language && !folder->options->target) return SPFAST_OK;
  if (!own) {
    const char *roles = family->roles;
    spf_text word;
    for (int role = 0; spf_next_word(&roles, &word); role++)
      if (spec->roles[role] < 0 && word.data[0] != '-') spec->roles[role] = spf_search_id(spec, word);
    spec->family.name = spf_text_of(family->name);
    spec->family.reason = SPF_LITERAL("it was asked for; the file keeps its own ids and normalization");
    spf_apply_traits(spec, family);
  }
  if (spec->family.settings.size)
    SPF_TRY(spf_json_parse(&spec->allocator, spec->family.settings, &folder->config, folder->error));
  spec->original.template_changed = true;
  return spf_build_templates(folder);
}

static spfast_status apply_family(spf_folder *folder) {
  spf_spec *spec = folder->spec;
  const spfast_load_options *options = folder->options;
  bool is_bare = !spec->ids_are_final && !spec->family.name.size && !spec->family.reason.size;
  SPF_TRY(spf_chosen_family(options, &folder->family, folder->error));
  if (!folder->family) folder->family = spf_family_find(spec->family.name);
  if (!folder->family && (options->language || options->target))
    return spf_fail(folder->error, SPFAST_ERROR_ARGUMENT,
                    "a language or a target side needs a translation family; name one");
  if (!folder->family) return is_bare ? spf_spec_add_control_tokens(spec, folder->error) : SPFAST_OK;
  if (!is_bare) return retemplate(folder);
  /* A bare model that we converted has its control tokens already. */
  spf_buffer_clear(&spec->tokens);
  spec->matched_token_count = 0;
  return spf_apply_family(folder);
}

spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  spf_folder folder;
  spf_folder_init(&folder, spec, NULL, options, error);
  spfast_status status = apply_family(&folder);
  spf_folder_free(&folder);
  return status == SPFAST_OK ? spf_apply_overrides(spec, options, error) : status;
}
