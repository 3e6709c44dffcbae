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

/* Only the slow classes obey these keys. */
static void warn_of_ignored_keys(const spf_setup *setup) {
  const cJSON *keys = setup->config->keys;
  const cJSON *arguments = spf_json_get(keys, "sp_model_kwargs");
  static const char *const switches[] = {"enable_sampling", "add_bos", "add_eos", "reverse"};
  for (size_t i = 0; i < SPF_COUNT(switches); i++)
    if (spf_member_is_true(arguments, switches[i]))
      spf_messages_add(&setup->spec->warnings,
                       SPF_CONFIG_FILE
                       " sets \"%s\" in \"sp_model_kwargs\", which is ignored, as by the fast "
                       "classes of transformers; ask for it when you encode",
                       switches[i]);
  if ((setup->family->traits & SPF_MAY_SPELL_NUMBERS) && spf_member_is_true(keys, "normalize"))
    spf_messages_add(&setup->spec->warnings, SPF_CONFIG_FILE
                     " sets \"normalize\", which is ignored; spell numbers out before you encode");
}

static spfast_status apply_family(const spf_setup *setup, bool adds_control_tokens, spf_buffer *additional) {
  spf_spec *spec = setup->spec;
  spec->family.name = spf_text_of(setup->family->name);
  if (setup->options->family) spec->family.reason = SPF_LITERAL("it was asked for");
  spf_apply_input_defaults(spec, setup->family);
  warn_of_ignored_keys(setup);
  SPF_TRY(choose_steps(setup));
  SPF_TRY(spf_lay_out_ids(setup, additional));
  if (adds_control_tokens) SPF_TRY(spf_spec_add_control_tokens(spec, setup->error));
  SPF_TRY(spf_build_templates(setup));
  return spf_read_settings(setup, additional, false);
}

spfast_status spf_apply_family(const spf_setup *setup, bool adds_control_tokens) {
  spf_buffer additional = {.allocator = &setup->spec->allocator};
  spfast_status status = apply_family(setup, adds_control_tokens, &additional);
  spf_buffer_free(&additional);
  return status;
}
