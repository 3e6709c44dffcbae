#include "base/transaction.h"

#include <errno.h>
#include <stdio.h>

#include "base/descriptors.h"
#include "base/os.h"

enum { STAGED_NAME_CAPACITY = SPF_PATH_CAPACITY + sizeof ".4294967295.part.old" };

/* A file or a folder that the transaction has created. */
typedef struct spf_staged_path {
  struct spf_staged_path *older;
  const char *path; /* as the caller spelt it */
  int file;         /* -1 once it is closed, and for a folder */
  bool is_folder, has_backup, is_in_place;
  char destination[SPF_PATH_CAPACITY]; /* `path` with its links followed */
  char temporary[STAGED_NAME_CAPACITY], backup[STAGED_NAME_CAPACITY];
} staged_path;

static staged_path *new_staged_path(spf_transaction *self, spf_text path) {
  staged_path *staged = spf_arena_allocate(&self->arena, 1, sizeof *staged);
  if (!staged) return NULL;
  staged->older = self->newest;
  staged->path = spf_arena_copy(&self->arena, path).data;
  staged->file = -1;
  return staged->path ? staged : NULL;
}

static spfast_status check_destination(const spf_transaction *self, const char *path, spfast_error *error) {
  spf_path_kind kind = spf_path_kind_of(path);
  if (kind == SPF_PATH_FOLDER || kind == SPF_PATH_OTHER || spf_os_descriptor_at(path) >= 0)
    return spf_fail(error, SPFAST_ERROR_IO, "cannot write %s: it is %s; choose another name",
                    spf_quote_string(path).text, kind == SPF_PATH_FOLDER ? "a folder" : "not a regular file");
  if (kind == SPF_PATH_FILE && !self->overwrite)
    return spf_fail(error, SPFAST_ERROR_EXISTS, "%s exists already; choose another name or force overwriting",
                    spf_quote_string(path).text);
  return SPFAST_OK;
}

spfast_status spf_transaction_add_file(spf_transaction *self, const char *path, int *file,
                                       spfast_error *error) {
  SPF_TRY(check_destination(self, path, error));
  staged_path *staged = new_staged_path(self, spf_text_of(path));
  if (!staged) return spf_out_of_memory(error);
  if (!spf_os_follow_links(path, staged->destination)) return spf_fail_with_errno(error, "write", path);
  for (unsigned attempt = 0; staged->file < 0; attempt++) {
    (void)snprintf(staged->temporary, sizeof staged->temporary, "%s.%u.part", staged->destination, attempt);
    (void)snprintf(staged->backup, sizeof staged->backup, "%s.%u.part.old", staged->destination, attempt);
    /* A backup from an earlier run may be the only copy of something. */
    if (spf_path_kind_of(staged->backup) != SPF_PATH_ABSENT) continue;
    staged->file = spf_os_create(staged->temporary, staged->destination);
    if (staged->file < 0 && errno != EEXIST) return spf_fail_with_errno(error, "write", path);
  }
  self->newest = staged;
  *file = staged->file;
  return SPFAST_OK;
}

static spfast_status add_folder(spf_transaction *self, spf_text path, spfast_error *error) {
  staged_path *staged = new_staged_path(self, path);
  if (!staged) return spf_out_of_memory(error);
  if (spf_path_kind_of(staged->path) == SPF_PATH_FOLDER) return SPFAST_OK;
  if (!spf_os_create_folder(staged->path))
    return spf_fail_with_errno(error, "create the folder", staged->path);
  staged->is_folder = true;
  self->newest = staged;
  return SPFAST_OK;
}

static bool close_file(staged_path *staged) {
  int file = staged->file;
  staged->file = -1;
  return file < 0 || close(file) == 0;
}

static bool put_in_place(staged_path *staged) {
  /* Nothing can fail after the last rename, so that one needs no way back. A second name is the better
   * backup, since readers find the old file until the moment it is replaced. */
  if (staged->older && spf_path_kind_of(staged->destination) == SPF_PATH_FILE) {
    staged->has_backup = spf_os_link(staged->destination, staged->backup) ||
                         spf_os_rename(staged->destination, staged->backup);
    if (!staged->has_backup) return false;
  }
  staged->is_in_place = spf_os_rename(staged->temporary, staged->destination);
  return staged->is_in_place;
}

/* False if the backup cannot be put back. It must then stay, as the only copy. */
static bool restore_old_file(const staged_path *staged) {
  if (staged->has_backup) return spf_os_rename(staged->backup, staged->destination);
  if (staged->is_in_place) (void)spf_os_remove(staged->destination);
  return true;
}

spfast_status spf_transaction_commit(spf_transaction *self, spfast_error *error) {
  for (staged_path *staged = self->newest; staged; staged = staged->older) {
    if (!close_file(staged)) return spf_fail_with_errno(error, "write", staged->path);
    /* Again, since writing may have taken hours. */
    if (!staged->is_folder) SPF_TRY(check_destination(self, staged->path, error));
  }
  spfast_status status = SPFAST_OK;
  for (staged_path *staged = self->newest; staged && status == SPFAST_OK; staged = staged->older)
    if (!staged->is_folder && !put_in_place(staged))
      status = spf_fail_with_errno(error, "write", staged->path);
  for (staged_path *staged = self->newest; staged; staged = staged->older) {
    if (status != SPFAST_OK && !restore_old_file(staged)) continue;
    /* After a restore too: renaming one name of a file to another of its names leaves both. */
    if (staged->has_backup) (void)spf_os_remove(staged->backup);
  }
  if (status == SPFAST_OK) self->newest = NULL;
  return status;
}

void spf_transaction_discard(const spf_transaction *self) {
  for (const staged_path *staged = self->newest; staged; staged = staged->older) {
    if (staged->is_folder)
      (void)spf_os_remove_folder(staged->path);
    else if (!staged->is_in_place)
      (void)spf_os_remove(staged->temporary);
  }
}

void spf_transaction_end(spf_transaction *self) {
  for (staged_path *staged = self->newest; staged; staged = staged->older) (void)close_file(staged);
  spf_transaction_discard(self);
  self->newest = NULL;
  spf_arena_free(&self->arena);
}

static spfast_status add_output(spf_transaction *self, const char *folder, const spf_output *output,
                                spfast_error *error) {
  spf_text path = spf_text_of(output->path);
  /* Each slash from the folder's own onward ends the path of a folder. */
  for (size_t at = folder ? strlen(folder) - 1 : path.size; at < path.size; at++)
    if (at > 0 && path.data[at] == '/') SPF_TRY(add_folder(self, spf_text_slice(path, 0, at), error));
  int file = -1;
  SPF_TRY(spf_transaction_add_file(self, output->path, &file, error));
  if (spf_write_all(file, output->contents) && close_file(self->newest)) return SPFAST_OK;
  return spf_fail_with_errno(error, "write", output->path);
}

spfast_status spf_write_files(const spfast_allocator *allocator, const char *folder, const spf_output *files,
                              size_t count, bool overwrite, spfast_error *error) {
  spf_transaction transaction = {{allocator}, overwrite};
  spfast_status status = SPFAST_OK;
  for (size_t i = 0; i < count && status == SPFAST_OK; i++)
    status = add_output(&transaction, folder, &files[i], error);
  if (status == SPFAST_OK) status = spf_transaction_commit(&transaction, error);
  spf_transaction_end(&transaction);
  return status;
}
