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

spfast_status spf_apply_overrides(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  /* Without a template for pairs, nothing else would separate the two texts. */
  const spf_family *family = spf_family_find(spec->family.name);
  bool to_each = !family || !family->templates.pair || family->templates.wraps_each_text;
  return spf_spec_override(spec, options, to_each, error);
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
  bool is_bare = spf_is_bare(spec);
  if (setup.family)
    SPF_TRY(is_bare ? apply_to_bare_model(&setup) : apply_to_converted(&setup));
  else if (options->language || options->target)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "a language or a target side needs a translation family; name one");
  else if (is_bare)
    SPF_TRY(spf_spec_add_control_tokens(spec, error));
  return spf_apply_overrides(spec, options, error);
}
