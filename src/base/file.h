/* Files and folders. Paths are UTF-8, and every message names the path. */
#ifndef SPF_BASE_FILE_H
#define SPF_BASE_FILE_H

#include "base/buffer.h"

typedef enum spf_path_kind { SPF_PATH_ABSENT, SPF_PATH_FILE, SPF_PATH_FOLDER, SPF_PATH_OTHER } spf_path_kind;

/* Follows symbolic links. */
spf_path_kind spf_path_kind_of(const char *path);
/* "folder/name" in the arena; NULL on failure. */
const char *spf_path_join(spf_arena *arena, const char *folder, const char *name);

/* A file, or a pipe, that is read into memory from its start. */
typedef struct spf_file {
  const char *path;
  int descriptor;
  spf_buffer *contents; /* all that has been read */
  bool is_at_end;
} spf_file;

/* Empties `contents`. Close the file even after a failure. */
spfast_status spf_file_open(spf_file *self, const char *path, spf_buffer *contents, spfast_error *error);
/* Reads until the contents have `size` bytes or a little more, or the file ends. */
spfast_status spf_file_read_until(spf_file *self, size_t size, spfast_error *error);
/* Refuses a file above SPF_MAX_FILE_SIZE. */
spfast_status spf_file_read_rest(spf_file *self, spfast_error *error);
void spf_file_close(const spf_file *self);

/* Opens the file, reads all of it and closes it. */
spfast_status spf_read_file(const char *path, spf_buffer *contents, spfast_error *error);
/* Adds the names in a folder, in no set order, to `names` as by spf_messages_add. */
spfast_status spf_list_folder(const char *path, spf_buffer *names, spfast_error *error);

/* Reads as much as is there, up to `size`, from a file descriptor. Gives 0 at the end and -1 on failure. */
ptrdiff_t spf_read_some(int file, char *data, size_t size);
bool spf_write_all(int file, spf_text text);
/* Fills `error` with "cannot ACTION PATH" and what errno says. */
spfast_status spf_fail_with_errno(spfast_error *error, const char *action, const char *path);

#endif
