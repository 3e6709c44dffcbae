#include "base/file.h"

#include <errno.h>
#include <stdio.h>

#include "base/descriptors.h"
#include "base/limits.h"
#include "base/os.h"
#include "base/pages.h"

enum { READ_SIZE = 65536 };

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
    if (written == 0) errno = EIO;
    if (written > 0)
      done += (size_t)written;
    else if (errno != EINTR)
      return false;
  }
  return true;
}

spfast_status spf_file_open(spf_file *self, const char *path, spf_buffer *contents, spfast_error *error) {
  spf_buffer_clear(contents);
  *self = (spf_file){path, spf_os_open(path), contents};
  return self->descriptor >= 0 ? SPFAST_OK : spf_fail_with_errno(error, "open", path);
}

void spf_file_close(const spf_file *self) {
  if (self->descriptor >= 0) (void)close(self->descriptor);
}

static spfast_status read_more(spf_file *self, size_t most, spfast_error *error) {
  char *room = spf_buffer_reserve(self->contents, most);
  if (!room) return spf_out_of_memory(error);
  ptrdiff_t got = spf_read_some(self->descriptor, room, most);
  if (got < 0) return spf_fail_with_errno(error, "read", self->path);
  self->contents->size += (size_t)got;
  self->is_at_end = got == 0;
  return SPFAST_OK;
}

spfast_status spf_file_read_until(spf_file *self, size_t size, spfast_error *error) {
  while (self->contents->size < size && !self->is_at_end) SPF_TRY(read_more(self, READ_SIZE, error));
  return SPFAST_OK;
}

static spfast_status too_large(const spf_file *self, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB for a tokenizer file",
                  spf_quote_string(self->path).text, SPF_MAX_FILE_SIZE >> 20);
}

spfast_status spf_file_read_rest(spf_file *self, spfast_error *error) {
  spf_buffer *contents = self->contents;
  uint64_t size = spf_os_file_size(self->descriptor);
  if (size > SPF_MAX_FILE_SIZE) return too_large(self, error);
  if (size > contents->size) {
    size_t missing = (size_t)size - contents->size;
    /* With room for the last read, which finds the end, so that the buffer never moves. */
    char *room = spf_buffer_reserve(contents, missing + READ_SIZE);
    if (!room) return spf_out_of_memory(error);
    spf_pages_touch(room, missing);
    SPF_TRY(read_more(self, missing, error));
  }
  SPF_TRY(spf_file_read_until(self, SPF_MAX_FILE_SIZE + 1, error));
  return contents->size > SPF_MAX_FILE_SIZE ? too_large(self, error) : SPFAST_OK;
}

spfast_status spf_read_file(const char *path, spf_buffer *contents, spfast_error *error) {
  spf_file file;
  spfast_status status = spf_file_open(&file, path, contents, error);
  if (status == SPFAST_OK) status = spf_file_read_rest(&file, error);
  spf_file_close(&file);
  return status;
}

static void add_name(void *names, const char *name) {
  if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) spf_messages_add(names, "%s", name);
}

spfast_status spf_list_folder(const char *path, spf_buffer *names, spfast_error *error) {
  if (!spf_os_list(path, add_name, names)) return spf_fail_with_errno(error, "list", path);
  return names->failed ? spf_out_of_memory(error) : SPFAST_OK;
}
