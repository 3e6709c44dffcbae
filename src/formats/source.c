/* Tells a folder from a file, and hands each to its reader. */
#include "base/file.h"
#include "formats/family/config.h"
#include "formats/file/read.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/read.h"
#include "formats/formats.h"

spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error) {
  SPF_TRY(spf_read_one_file(spec, bytes, error));
  return spf_apply_options(spec, options, error);
}

spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error) {
  if (spf_path_kind_of(path) == SPF_PATH_FOLDER)
    return spf_within(path, spf_read_folder(spec, path, options, error), error);
  spf_buffer contents = {.allocator = &spec->allocator};
  spfast_status status = spf_read_file(path, &contents, error);
  if (status == SPFAST_OK)
    status = spf_within(path, spf_read_bytes(spec, spf_buffer_text(&contents), options, error), error);
  else if (status == SPFAST_ERROR_NOT_FOUND)
    spf_hint_at_hub(path, error);
  spf_buffer_free(&contents);
  return status;
}
