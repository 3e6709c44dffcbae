#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/os.h"
#include "base/pages.h"

spfast_status spf_fail_with_errno(spfast_error *error, const char *action, const char *path) {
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

/* macOS and Windows refuse a transfer of 2 GB or more. */
static unsigned one_transfer(size_t size) {
  return (unsigned)spf_min(size, (size_t)1 << 30);
}

ptrdiff_t spf_read_some(int file, char *data, size_t size) {
  for (;;) {
    ptrdiff_t got = read(file, data, one_transfer(size));
    if (got >= 0 || errno != EINTR) return got;
  }
}

bool spf_write_all(int file, spf_text text) {
  for (size_t done = 0; done < text.size;) {
    ptrdiff_t written = write(file, text.data + done, one_transfer(text.size - done));
    if (written > 0)
      done += (size_t)written;
    else if (written == 0 || errno != EINTR)
      return false;
  }
  return true;
}

static spfast_status read_to_end(int file, const char *path, spf_buffer *contents, spfast_error *error) {
  enum { PIPE_READ_SIZE = 65536 };
  struct stat info;
  size_t expected = fstat(file, &info) == 0 ? (size_t)info.st_size : 0;
  while (expected <= SPF_MAX_FILE_SIZE) {
    /* Once a file is all there, one more read finds its end, and that should not move the buffer. */
    size_t missing = expected - contents->size;
    char *room = spf_buffer_reserve(contents, expected > 0 ? missing : PIPE_READ_SIZE);
    if (!room) return spf_out_of_memory(error);
    spf_pages_touch(room, missing);
    ptrdiff_t got = spf_read_some(file, room, contents->capacity - contents->size);
    if (got <= 0) return got == 0 ? SPFAST_OK : spf_fail_with_errno(error, "read", path);
    contents->size += (size_t)got;
    expected = spf_max(expected, contents->size);
  }
  return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB for a tokenizer file",
                  spf_quote_string(path).text, SPF_MAX_FILE_SIZE >> 20);
}

spfast_status spf_read_file(const char *path, spf_buffer *contents, spfast_error *error) {
  spf_buffer_clear(contents);
  int file = spf_os_open(path);
  if (file < 0) return spf_fail_with_errno(error, "open", path);
  spfast_status status = read_to_end(file, path, contents, error);
  (void)close(file);
  return status;
}

static void add_name(void *names, const char *name) {
  if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) spf_messages_add(names, "%s", name);
}

spfast_status spf_list_folder(const char *path, spf_buffer *names, spfast_error *error) {
  if (!spf_os_list(path, add_name, names)) return spf_fail_with_errno(error, "list", path);
  return names->failed ? spf_out_of_memory(error) : SPFAST_OK;
}
