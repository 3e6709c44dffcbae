#include "formats/family/json_tokens.h"
#include "formats/family/options.h"
#include "formats/family/settings.h"
#include "formats/file/read.h"
#include "formats/folder/reader.h"

spfast_status spf_read_folder_json(spf_folder_reader *self) {
  spf_text json;
  SPF_TRY(spf_folder_read(&self->folder, SPF_JSON_FILE, &json));
  spfast_error *error = self->setup.error;
  return spf_within(SPF_JSON_FILE, spf_read_tokenizer_json(self->setup.spec, json, error), error);
}

/* A generic class takes the file as it is, unless the caller asks for a language of the model's type. */
static bool follows_class(const spf_folder_reader *self) {
  const spfast_load_options *options = self->setup.options;
  if (!self->setup.spec->runs_hf_steps || options->family) return false;
  return !self->class.is_generic || options->language || options->target;
}

static spfast_status apply_configs(spf_folder_reader *self, spf_buffer *additional) {
  const spf_setup *setup = &self->setup;
  spf_spec *spec = setup->spec;
  if (spec->ids_are_final && !spf_is_converted(self)) spf_apply_input_defaults(spec, setup->family);
  if (spec->runs_hf_steps) SPF_TRY(spf_add_config_tokens(setup, follows_class(self), additional));
  SPF_TRY(spf_apply_config_roles(setup));
  if (follows_class(self)) spf_apply_default_roles(spec, setup->family);
  if (follows_class(self) && spf_chooses_language(setup)) {
    SPF_TRY(spf_keep_reason(&self->class, setup->spec, setup->error));
    SPF_TRY(spf_apply_language(setup));
  } else {
    SPF_TRY(spf_apply_options(spec, setup->options, setup->error));
  }
  return spf_read_settings(setup, spec->runs_hf_steps ? additional : NULL, self->class.is_generic);
}

spfast_status spf_apply_configs_to_json(spf_folder_reader *self) {
  spf_buffer additional = {.allocator = self->arena.allocator};
  spfast_status status = apply_configs(self, &additional);
  spf_buffer_free(&additional);
  return status;
}
