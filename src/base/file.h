/* Files and folders. Paths are UTF-8, and every message names the path. */
#ifndef SPF_BASE_FILE_H
#define SPF_BASE_FILE_H

#include "base/buffer.h"

typedef enum spf_path_kind { SPF_PATH_ABSENT, SPF_PATH_FILE, SPF_PATH_FOLDER, SPF_PATH_OTHER } spf_path_kind;

/* Follows symbolic links. */
spf_path_kind spf_path_kind_of(const char *path);
/* "folder/name" in the arena; NULL on failure. */
const char *spf_path_join(spf_arena *arena, const char *folder, const char *name);

/* Replaces the contents of `contents`. Refuses a file above SPF_MAX_FILE_SIZE. */
spfast_status spf_read_file(const char *path, spf_buffer *contents, spfast_error *error);
/* Adds the names in a folder, in no set order, to `names` as by spf_messages_add. */
spfast_status spf_list_folder(const char *path, spf_buffer *names, spfast_error *error);

typedef struct spf_output {
  const char *path;
  spf_text contents;
} spf_output;

/* Writes every file under a temporary name and only then renames them, so that a failure leaves nothing
 * new and old files intact. `folder`, unless NULL, is created first if it is absent. */
spfast_status spf_write_files(const spfast_allocator *allocator, const char *folder, const spf_output *files,
                              size_t count, bool overwrite, spfast_error *error);

#endif
