/* Tells what a source is, and hands it to its reader. */
#include "base/file.h"
#include "formats/formats.h"

spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error) {
  SPF_TRY(spf_read_model(spec, bytes, error));
  return spf_apply_options(spec, options, error);
}

spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error) {
  spf_buffer contents = {.allocator = &spec->allocator};
  spfast_status status = spf_read_file(path, &contents, error);
  if (status == SPFAST_OK) {
    status = spf_read_bytes(spec, spf_buffer_text(&contents), options, error);
    if (status != SPFAST_OK) spf_error_prefix(error, spf_quote_string(path).text);
  }
  spf_buffer_free(&contents);
  return status;
}
