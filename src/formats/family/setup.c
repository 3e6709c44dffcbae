#include "formats/family/setup.h"

#include "formats/family/layout.h"
#include "formats/family/settings.h"
#include "formats/family/template.h"

void spf_apply_input_defaults(spf_spec *spec, const spf_family *family) {
  spec->family.pads_left = family->traits & SPF_PADS_LEFT;
  spec->family.gives_type_ids = family->traits & SPF_TYPE_IDS;
  spec->family.gives_no_mask = family->traits & SPF_NO_MASK;
  spec->family.pad_type_id = family->pad_type_id;
  spec->family.max_length = family->max_length;
}

/* The step runs if the key has the value `runs_if`. Without the key, it is as the family has it. */
static spfast_status switch_step(const spf_setup *setup, uint32_t step, const char *key, bool runs_if) {
  if (!(setup->family->switchable_steps & step)) return SPFAST_OK;
  uint32_t *steps = &setup->spec->family.steps;
  bool value = *steps & step ? runs_if : !runs_if;
  SPF_TRY(spf_config_flag(setup->config, key, &value, setup->error));
  *steps = value == runs_if ? *steps | step : *steps & ~step;
  return SPFAST_OK;
}

static spfast_status choose_steps(const spf_setup *setup) {
  spf_spec *spec = setup->spec;
  spec->family.no_second_eos = setup->family->traits & SPF_NO_SECOND_EOS;
  spec->family.steps = setup->family->steps;
  SPF_TRY(switch_step(setup, SPF_STEP_COLLAPSE_SPACE, "remove_space", true));
  SPF_TRY(switch_step(setup, SPF_STEP_STRIP_ACCENTS, "keep_accents", false));
  SPF_TRY(switch_step(setup, SPF_STEP_LOWER_CASE, "do_lower_case", true));
  SPF_TRY(switch_step(setup, SPF_STEP_SPLIT_PUNCTUATION, "split_by_punct", true));
  SPF_TRY(switch_step(setup, SPF_STEP_MANUAL_PREFIX, "legacy", false));
  if (!(spec->family.steps & SPF_STEP_MANUAL_PREFIX)) return SPFAST_OK;
  bool adds_prefix = true;
  if (setup->family->traits & SPF_READS_PREFIX_KEY)
    SPF_TRY(spf_config_flag(setup->config, "add_prefix_space", &adds_prefix, setup->error));
  spec->prefix_space = adds_prefix ? SPFAST_PREFIX_FIRST : SPFAST_PREFIX_NEVER;
  spec->keeps_leading_space = true;
  return SPFAST_OK;
}

static spfast_status apply_family(const spf_setup *setup, bool adds_control_tokens, spf_buffer *additional) {
  spf_spec *spec = setup->spec;
  spec->family.name = spf_text_of(setup->family->name);
  if (setup->options->family) spec->family.reason = SPF_LITERAL("it was asked for");
  spf_apply_input_defaults(spec, setup->family);
  SPF_TRY(choose_steps(setup));
  SPF_TRY(spf_lay_out_ids(setup, additional));
  if (adds_control_tokens) SPF_TRY(spf_spec_add_control_tokens(spec, setup->error));
  SPF_TRY(spf_build_templates(setup));
  return spf_read_settings(spec, setup->config, additional, setup->error);
}

spfast_status spf_apply_family(const spf_setup *setup, bool adds_control_tokens) {
  spf_buffer additional = {.allocator = &setup->spec->allocator};
  spfast_status status = apply_family(setup, adds_control_tokens, &additional);
  spf_buffer_free(&additional);
  return status;
}

void spf_apply_default_roles(spf_spec *spec, const spf_family *family) {
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (spec->roles[role] < 0) spec->roles[role] = spf_search_id(spec, spf_family_role(family, role));
}

spfast_status spf_apply_config_roles(const spf_setup *setup) {
  spf_spec *spec = setup->spec;
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    spf_config_token named;
    SPF_TRY(
        spf_config_special_token(setup->config, &spec->scratch, spf_role_keys[role], &named, setup->error));
    if (named.token.text.size == 0) continue;
    spec->roles[role] = spf_search_id(spec, named.token.text);
    if (spec->roles[role] < 0)
      spf_messages_add(&spec->warnings, "%s has %s as \"%s\", but " SPF_JSON_FILE " has no such token",
                       named.file, spf_quote(named.token.text).text, spf_role_keys[role]);
  }
  return SPFAST_OK;
}
