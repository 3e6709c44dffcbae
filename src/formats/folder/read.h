/* Reads a folder through its model or through its tokenizer.json, after comparing the two. No code in the
 * folder is run, and no file name in a config is followed. */
#ifndef SPF_FORMATS_FOLDER_READ_H
#define SPF_FORMATS_FOLDER_READ_H

#include "spec/spec.h"

typedef struct spf_folder_source {
  const char *path; /* NULL for files in memory */
  const spfast_file *files;
  size_t file_count;
} spf_folder_source;

spfast_status spf_read_folder(spf_spec *spec, spf_folder_source source, const spfast_load_options *options,
                              spfast_error *error);

#endif
