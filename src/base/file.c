#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/os.h"
#include "base/pages.h"

static spfast_status fail_with_errno(spfast_error *error, const char *action, const char *path) {
  int cause = errno;
  if (cause == ENOMEM) return spf_out_of_memory(error);
  return spf_fail(error, cause == ENOENT ? SPFAST_ERROR_NOT_FOUND : SPFAST_ERROR_IO, "cannot %s %s: %s",
                  action, spf_quote_string(path).text, strerror(cause));
}

const char *spf_path_join(spf_arena *arena, const char *folder, const char *name) {
  size_t size = strlen(folder) + strlen(name) + 2;
  char *path = spf_arena_allocate(arena, size, 1);
  const char *separator = spf_text_ends_with(spf_text_of(folder), SPF_LITERAL("/")) ? "" : "/";
  if (path) (void)snprintf(path, size, "%s%s%s", folder, separator, name);
  return path;
}

static spfast_status read_stream(FILE *file, const char *path, spf_buffer *contents, spfast_error *error) {
  struct stat info;
  size_t expected = fstat(fileno(file), &info) == 0 ? (size_t)info.st_size : 0;
  while (expected <= SPF_MAX_FILE_SIZE) {
    size_t wanted = spf_max(expected - contents->size + 1, 65536);
    char *room = spf_buffer_reserve(contents, wanted);
    if (!room) return spf_out_of_memory(error);
    spf_pages_touch(room, expected - contents->size);
    size_t got = fread(room, 1, wanted, file);
    contents->size += got;
    if (got < wanted) return ferror(file) ? fail_with_errno(error, "read", path) : SPFAST_OK;
    expected = contents->size;
  }
  return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB for a tokenizer file",
                  spf_quote_string(path).text, SPF_MAX_FILE_SIZE >> 20);
}

spfast_status spf_read_file(const char *path, spf_buffer *contents, spfast_error *error) {
  spf_buffer_clear(contents);
  FILE *file = spf_os_open(path);
  if (!file) return fail_with_errno(error, "open", path);
  spfast_status status = read_stream(file, path, contents, error);
  (void)fclose(file);
  return status;
}

static void add_name(void *names, const char *name) {
  if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) spf_messages_add(names, "%s", name);
}

spfast_status spf_list_folder(const char *path, spf_buffer *names, spfast_error *error) {
  if (!spf_os_list(path, add_name, names)) return fail_with_errno(error, "list", path);
  return names->failed ? spf_out_of_memory(error) : SPFAST_OK;
}

static spfast_status write_temporary(spf_arena *arena, const spf_output *output, const char **temporary,
                                     spfast_error *error) {
  size_t size = strlen(output->path) + 64;
  char *path = spf_arena_allocate(arena, size, 1);
  if (!path) return spf_out_of_memory(error);
  FILE *file = NULL;
  for (int attempt = 0; !file; attempt++) {
    (void)snprintf(path, size, "%s.%ld-%d.tmp", output->path, (long)getpid(), attempt);
    file = spf_os_create(path);
    if (!file && errno != EEXIST) return fail_with_errno(error, "write", output->path);
  }
  *temporary = path;
  bool written = fwrite(output->contents.data, 1, output->contents.size, file) == output->contents.size;
  return fclose(file) == 0 && written ? SPFAST_OK : fail_with_errno(error, "write", output->path);
}

static spfast_status check_targets(const spf_output *files, size_t count, bool overwrite,
                                   spfast_error *error) {
  for (size_t i = 0; i < count; i++) {
    spf_path_kind kind = spf_path_kind_of(files[i].path);
    if (kind == SPF_PATH_FOLDER || kind == SPF_PATH_OTHER)
      return spf_fail(error, SPFAST_ERROR_IO,
                      "cannot write %s: it is not a regular file; choose another name",
                      spf_quote_string(files[i].path).text);
    if (kind == SPF_PATH_FILE && !overwrite)
      return spf_fail(error, SPFAST_ERROR_EXISTS,
                      "%s exists already; choose another name or force overwriting",
                      spf_quote_string(files[i].path).text);
  }
  return SPFAST_OK;
}

static spfast_status write_then_rename(spf_arena *arena, const spf_output *files, size_t count,
                                       spfast_error *error) {
  const char **temporaries = spf_arena_allocate(arena, count, sizeof *temporaries);
  if (!temporaries) return spf_out_of_memory(error);
  spfast_status status = SPFAST_OK;
  for (size_t i = 0; i < count && status == SPFAST_OK; i++)
    status = write_temporary(arena, &files[i], &temporaries[i], error);
  for (size_t i = 0; i < count && temporaries[i]; i++) {
    if (status == SPFAST_OK && !spf_os_rename(temporaries[i], files[i].path))
      status = fail_with_errno(error, "write", files[i].path);
    if (status != SPFAST_OK) (void)spf_os_remove(temporaries[i]);
  }
  return status;
}

spfast_status spf_write_files(const spfast_allocator *allocator, const char *folder, const spf_output *files,
                              size_t count, bool overwrite, spfast_error *error) {
  SPF_TRY(check_targets(files, count, overwrite, error));
  bool creates_folder = folder && spf_path_kind_of(folder) != SPF_PATH_FOLDER;
  if (creates_folder && !spf_os_create_folder(folder))
    return fail_with_errno(error, "create the folder", folder);
  spf_arena arena = {.allocator = allocator};
  spfast_status status = write_then_rename(&arena, files, count, error);
  spf_arena_free(&arena);
  if (status != SPFAST_OK && creates_folder) (void)spf_os_remove_folder(folder);
  return status;
}
