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

spfast_status spf_apply_configs_to_json(spf_folder_reader *self) {
  const spf_setup *setup = &self->setup;
  spf_spec *spec = setup->spec;
  if (spec->ids_are_final) spf_apply_input_defaults(spec, setup->family);
  SPF_TRY(spf_apply_config_roles(setup));
  bool runs_class = spec->runs_hf_steps && !self->class.is_generic && !setup->options->family;
  if (runs_class) spf_apply_default_roles(spec, setup->family);
  if (runs_class && spf_chooses_language(setup)) {
    SPF_TRY(spf_keep_reason(&self->class, setup->spec, setup->error));
    SPF_TRY(spf_apply_language(setup));
  } else {
    SPF_TRY(spf_apply_options(spec, setup->options, setup->error));
  }
  return spf_read_settings(spec, &self->config, NULL, setup->error);
}
