/* Tells what a source is, and hands it to its reader. */
#include "base/file.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/folder.h"
#include "formats/formats.h"
#include "formats/hf_read/read.h"

spfast_status spf_read_one_file(spf_spec *spec, spf_text bytes, spfast_error *error) {
  SPF_TRY(spf_name_foreign(bytes, error));
  return spf_looks_like_json(bytes) ? spf_read_tokenizer_json(spec, bytes, error)
                                    : spf_read_model(spec, bytes, error);
}

spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error) {
  SPF_TRY(spf_read_one_file(spec, bytes, error));
  return spf_apply_options(spec, options, error);
}

spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error) {
  spf_folder folder;
  spf_folder_init(&folder, spec, path, options, error);
  spfast_status status;
  if (spf_path_kind_of(path) == SPF_PATH_FOLDER) {
    status = spf_in_file(&folder, path, spf_read_folder(&folder));
  } else {
    status = spf_read_file(path, &folder.contents, error);
    if (status == SPFAST_OK)
      status =
          spf_in_file(&folder, path, spf_read_bytes(spec, spf_buffer_text(&folder.contents), options, error));
  }
  spf_folder_free(&folder);
  return status;
}
