#include "formats/family/options.h"

#include "formats/family/json_tokens.h"
#include "formats/family/template.h"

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

/* The template's count if the id is not at `from` or after it. */
static size_t index_of(const spf_template *template, spfast_id id, size_t from) {
  while (from < template->count && template->items[from].id != id) from++;
  return from;
}

/* The new item takes the type id of the one at `neighbour`. */
static void insert(spf_template *template, size_t at, spfast_id id, size_t neighbour) {
  spf_template_item item = {id, template->items[neighbour].type_id};
  memmove(template->items + at + 1, template->items + at, (template->count - at) * sizeof item);
  template->items[at] = item;
  template->count++;
}

static void add_bos(spf_template *single, spf_template *pair, spfast_id bos, bool to_each) {
  if (index_of(single, bos, 0) < index_of(single, SPF_SLOT_FIRST, 0)) return;
  insert(single, 0, bos, 0);
  size_t second = index_of(pair, SPF_SLOT_SECOND, 0);
  if (to_each && second < pair->count) insert(pair, second, bos, second);
  insert(pair, 0, bos, 0);
}

static void add_eos(spf_template *single, spf_template *pair, spfast_id eos, bool to_each) {
  if (index_of(single, eos, index_of(single, SPF_SLOT_FIRST, 0)) < single->count) return;
  insert(single, single->count, eos, single->count - 1);
  size_t first = index_of(pair, SPF_SLOT_FIRST, 0);
  if (to_each && first < pair->count) insert(pair, first + 1, eos, first);
  insert(pair, pair->count, eos, pair->count - 1);
}

spfast_status spf_apply_overrides(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  if (options->prefix_space != SPFAST_PREFIX_DEFAULT && options->prefix_space != spec->prefix_space) {
    spec->prefix_space = options->prefix_space;
    spec->family.steps &= ~(uint32_t)SPF_STEP_MANUAL_PREFIX;
  }
  if (!options->add_bos && !options->add_eos) return SPFAST_OK;
  spfast_id bos = spec->roles[SPFAST_ROLE_BOS];
  spfast_id eos = spec->roles[SPFAST_ROLE_EOS];
  bool lacks_bos = options->add_bos && bos < 0;
  if (lacks_bos || (options->add_eos && eos < 0))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no %s token to add; leave that option out",
                    lacks_bos ? "BOS" : "EOS");
  spf_template *single = &spec->family.single;
  spf_template *pair = &spec->family.pair;
  if (single->count == 0) *single = (spf_template){{{SPF_SLOT_FIRST, 0}}, 1};
  if (pair->count == 0) *pair = (spf_template){{{SPF_SLOT_FIRST, 0}, {SPF_SLOT_SECOND, 1}}, 2};
  size_t old_count = single->count;
  enum { MOST_ADDED = 4 };
  if (spf_max(single->count, pair->count) + MOST_ADDED > SPF_MAX_TEMPLATE)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the template has no room for BOS and EOS within its limit of %d items",
                    SPF_MAX_TEMPLATE);
  /* Without a template for pairs, nothing else would separate the two texts. */
  const spf_family *family = spf_family_find(spec->family.name);
  bool to_each = !family || !family->templates.pair || family->templates.wraps_each_text;
  if (options->add_bos) add_bos(single, pair, bos, to_each);
  if (options->add_eos) add_eos(single, pair, eos, to_each);
  spec->original.template_changed |= single->count != old_count;
  return SPFAST_OK;
}

/* The settings that were stored with the file stand in for its config. */
static spfast_status rebuild_templates(spf_setup setup) {
  spf_spec *spec = setup.spec;
  spf_config stored = {0};
  if (spec->family.settings.size)
    SPF_TRY(spf_json_parse(&spec->scratch, spec->family.settings, &stored.keys, setup.error));
  setup.config = &stored;
  spec->original.template_changed = true;
  return spf_build_templates(&setup);
}

/* Of a tokenizer.json. */
static spfast_status check_side(const spf_setup *setup) {
  if (!setup->family->target_model_file || !setup->options->target) return SPFAST_OK;
  return spf_fail(setup->error, SPFAST_ERROR_ARGUMENT,
                  "the target side of %s is a model of its own; load the original folder",
                  setup->family->name);
}

bool spf_chooses_language(const spf_setup *setup) {
  if (!setup->family->templates.has_language) return false;
  if (setup->options->language || setup->options->target) return true;
  /* transformers has no class that runs the tokenizer.json of such a family. */
  return !(setup->family->traits & SPF_OWN_VOCABULARY);
}

spfast_status spf_apply_language(const spf_setup *setup) {
  spf_spec *spec = setup->spec;
  SPF_TRY(check_side(setup));
  spf_family_spec before = spec->family;
  spec->family.name = spf_text_of(setup->family->name);
  SPF_TRY(spf_build_templates(setup));
  spec->original.template_changed |= !spf_templates_equal(&before.single, &spec->family.single) ||
                                     !spf_templates_equal(&before.pair, &spec->family.pair);
  return spf_apply_overrides(spec, setup->options, setup->error);
}

/* A tokenizer.json has settled its ids and its steps, so a family can only give it roles and templates. */
static spfast_status apply_to_converted(const spf_setup *setup) {
  spf_spec *spec = setup->spec;
  const spf_family *family = setup->family;
  const spf_family *own = spf_family_find(spec->family.name);
  if (own && family != own)
    return spf_fail(setup->error, SPFAST_ERROR_ARGUMENT,
                    "this file was converted as %s; load the original model to make it %s", own->name,
                    family->name);
  SPF_TRY(check_side(setup));
  if (own) return setup->options->language || setup->options->target ? rebuild_templates(*setup) : SPFAST_OK;
  spf_apply_default_roles(spec, family);
  spec->family.name = spf_text_of(family->name);
  spec->family.reason = SPF_LITERAL("it was asked for; the file keeps its own ids and normalization");
  spf_apply_input_defaults(spec, family);
  return rebuild_templates(*setup);
}

static spfast_status apply_to_bare_model(const spf_setup *setup) {
  if (setup->family->traits & SPF_OWN_VOCABULARY)
    return spf_fail(setup->error, SPFAST_ERROR_ARGUMENT,
                    "\"vocab.json\" is missing, and %s takes its ids from there; load a folder that has it",
                    setup->family->name);
  /* One that we converted has its control tokens already, and the family may give them other ids. */
  spf_buffer_clear(&setup->spec->tokens);
  setup->spec->matched_token_count = 0;
  return spf_apply_family(setup, true);
}

spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  static const spf_config no_config;
  spf_setup setup = {.spec = spec, .config = &no_config, .options = options, .error = error};
  SPF_TRY(spf_chosen_family(options, &setup.family, error));
  if (!setup.family) setup.family = spf_family_find(spec->family.name);
  bool is_bare = !spec->ids_are_final && !spec->family.name.size && !spec->family.reason.size;
  if (setup.family)
    SPF_TRY(is_bare ? apply_to_bare_model(&setup) : apply_to_converted(&setup));
  else if (options->language || options->target)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "a language or a target side needs a translation family; name one");
  else if (is_bare)
    SPF_TRY(spf_spec_add_control_tokens(spec, error));
  return spf_apply_overrides(spec, options, error);
}
