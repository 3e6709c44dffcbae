/* Models load as in the full library. Folders, JSON and families do not. */
#include "core/refusal.h"
#include "formats/family/options.h"
#include "formats/file/model.h"
#include "formats/file/read.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/read.h"

spfast_status spf_read_folder(spf_spec *spec, spf_folder_source source, const spfast_load_options *options,
                              spfast_error *error) {
  return spf_refuse("read a folder", error);
}

spfast_status spf_read_one_file(spf_spec *spec, spf_text bytes, spfast_error *error) {
  if (spf_looks_like_json(bytes)) return spf_refuse("read a tokenizer.json", error);
  SPF_TRY(spf_check_model_kind(bytes, error));
  return spf_read_model(spec, bytes, error);
}

spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  if (options->family || options->language || options->target) return spf_refuse("apply a family", error);
  if (spf_is_bare(spec)) SPF_TRY(spf_spec_add_control_tokens(spec, error));
  return spf_spec_override(spec, options, true, error);
}
