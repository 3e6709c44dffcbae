/* Writes files all or nothing. Each is written under a temporary name beside its destination, and all take
 * their names at the end. A file that is replaced keeps its permissions, and a symbolic link keeps leading to
 * it. */
#ifndef SPF_BASE_TRANSACTION_H
#define SPF_BASE_TRANSACTION_H

#include "base/file.h"

/* Start as {{allocator}, overwrite}, and always finish with spf_transaction_end. */
typedef struct spf_transaction {
  spf_arena arena;
  bool overwrite; /* without it, a file in the way gives SPFAST_ERROR_EXISTS */
  struct spf_staged_path *newest;
} spf_transaction;

/* Gives a file descriptor to write to, which the transaction closes. */
spfast_status spf_transaction_add_file(spf_transaction *self, const char *path, int *file,
                                       spfast_error *error);
/* If one file cannot take its name, the old contents of the others are put back. */
spfast_status spf_transaction_commit(spf_transaction *self, spfast_error *error);
/* Removes all that was not committed. It frees nothing, so it is safe in a signal handler. */
void spf_transaction_discard(const spf_transaction *self);
/* Discards, and frees. */
void spf_transaction_end(spf_transaction *self);

typedef struct spf_output {
  const char *path;
  spf_text contents;
} spf_output;

/* One whole transaction. Unless `folder` is NULL, every path starts with it, as from spf_path_join, and it
 * and its sub-folders on those paths are created if they are absent. Other files in them stay. */
spfast_status spf_write_files(const spfast_allocator *allocator, const char *folder, const spf_output *files,
                              size_t count, bool overwrite, spfast_error *error);

#endif
