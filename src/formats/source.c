/* Tells a folder from a file, and hands each to its reader. */
#include "base/file.h"
#include "formats/arrays/arrays.h"
#include "formats/family/options.h"
#include "formats/file/read.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/read.h"
#include "formats/formats.h"
#include "formats/gguf/read.h"

static spfast_status read_gguf(spf_spec *spec, spf_text bytes, spf_file *file,
                               const spfast_load_options *options, spfast_error *error) {
  spfast_arrays arrays;
  SPF_TRY(spf_read_gguf(spec, bytes, file, &arrays, error));
  return spf_read_arrays(spec, &arrays, options, error);
}

spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error) {
  if (spf_is_gguf(bytes)) return read_gguf(spec, bytes, NULL, options, error);
  SPF_TRY(spf_read_one_file(spec, bytes, error));
  return spf_apply_options(spec, options, error);
}

/* Any file but a GGUF is read whole. */
static spfast_status read_file(spf_spec *spec, spf_file *file, const spfast_load_options *options,
                               spfast_error *error) {
  SPF_TRY(spf_file_read_until(file, strlen(SPF_GGUF_SIGNATURE), error));
  spf_text start = spf_buffer_text(file->contents);
  if (spf_is_gguf(start)) return spf_within(file->path, read_gguf(spec, start, file, options, error), error);
  SPF_TRY(spf_file_read_rest(file, error));
  return spf_within(file->path, spf_read_bytes(spec, spf_buffer_text(file->contents), options, error), error);
}

spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error) {
  if (spf_path_kind_of(path) == SPF_PATH_FOLDER)
    return spf_within(path, spf_read_folder(spec, (spf_folder_source){path}, options, error), error);
  spf_buffer contents = {.allocator = &spec->allocator};
  spf_file file;
  spfast_status status = spf_file_open(&file, path, &contents, error);
  if (status == SPFAST_OK)
    status = read_file(spec, &file, options, error);
  else if (status == SPFAST_ERROR_NOT_FOUND)
    spf_hint_at_hub(path, error);
  spf_file_close(&file);
  spf_buffer_free(&contents);
  return status;
}
