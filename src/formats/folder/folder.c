#include "formats/folder/folder.h"

#include "base/file.h"
#include "formats/file/wrong_file.h"

static spfast_status list_files_in_memory(spf_folder *self) {
  for (size_t i = 0; i < self->source.file_count; i++) {
    const char *name = self->source.files[i].name;
    if (spf_folder_has(self, name))
      return spf_fail(self->error, SPFAST_ERROR_ARGUMENT, "two files have the name %s; pass one",
                      spf_quote_string(name).text);
    spf_buffer_append(&self->names, name, strlen(name) + 1);
  }
  return self->names.failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

spfast_status spf_folder_open(spf_folder *self, spf_arena *arena, spf_folder_source source,
                              spfast_error *error) {
  spf_buffer empty = {.allocator = arena->allocator};
  *self = (spf_folder){source, error, arena, .names = empty, .contents = empty};
  return source.path ? spf_list_folder(source.path, &self->names, error) : list_files_in_memory(self);
}

void spf_folder_close(spf_folder *self) {
  spf_buffer_free(&self->names);
  spf_buffer_free(&self->contents);
}

const char *spf_folder_next(const spf_folder *self, const char *name) {
  size_t at = name ? (size_t)(name - self->names.data) + strlen(name) + 1 : 0;
  return at < self->names.size ? self->names.data + at : NULL;
}

bool spf_folder_has(const spf_folder *self, const char *name) {
  for (const char *listed = spf_folder_next(self, NULL); name && listed;
       listed = spf_folder_next(self, listed))
    if (strcmp(listed, name) == 0) return true;
  return false;
}

static spfast_status read_from_memory(const spf_folder *self, const char *name, spf_text *contents) {
  for (size_t i = 0; i < self->source.file_count; i++) {
    spfast_file file = self->source.files[i];
    if (strcmp(file.name, name) != 0) continue;
    if (file.contents.size > SPF_MAX_FILE_SIZE)
      return spf_fail(self->error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB for a tokenizer file",
                      spf_quote_string(name).text, SPF_MAX_FILE_SIZE >> 20);
    *contents = file.contents.data ? file.contents : SPF_LITERAL("");
    return SPFAST_OK;
  }
  return spf_fail(self->error, SPFAST_ERROR_NOT_FOUND, "%s is missing; pass it", spf_quote_string(name).text);
}

spfast_status spf_folder_read(spf_folder *self, const char *name, spf_text *contents) {
  if (!self->source.path) return read_from_memory(self, name, contents);
  const char *path = spf_path_join(self->arena, self->source.path, name);
  if (!path) return spf_out_of_memory(self->error);
  spf_path_kind kind = spf_path_kind_of(path);
  if (kind != SPF_PATH_FILE)
    return spf_fail(self->error, kind == SPF_PATH_ABSENT ? SPFAST_ERROR_NOT_FOUND : SPFAST_ERROR_INVALID,
                    "%s is %s; get the file again", spf_quote_string(name).text,
                    kind == SPF_PATH_ABSENT ? "a broken link" : "not a regular file");
  SPF_TRY(spf_read_file(path, &self->contents, self->error));
  *contents = spf_buffer_text(&self->contents);
  return SPFAST_OK;
}

spfast_status spf_folder_parse(spf_folder *self, const char *name, const char *key, cJSON **tree) {
  if (!spf_folder_has(self, name)) return SPFAST_OK;
  spf_text json;
  SPF_TRY(spf_folder_read(self, name, &json));
  SPF_TRY(spf_within(name, spf_check_file_kind(json, self->error), self->error));
  spfast_status status = key ? spf_json_parse_member(self->arena, json, key, tree, self->error)
                             : spf_json_parse_object(self->arena, json, tree, self->error);
  return spf_within(name, status, self->error);
}

spfast_status spf_folder_read_text(spf_folder *self, const char *name, spf_text *text) {
  if (!spf_folder_has(self, name)) return SPFAST_OK;
  spf_text file;
  SPF_TRY(spf_folder_read(self, name, &file));
  file = spf_without_bom(file);
  if (spf_utf8_valid_size(file) < file.size || memchr(file.data, '\0', file.size))
    return spf_fail(self->error, SPFAST_ERROR_INVALID, "\"%s\" is not UTF-8; save it as UTF-8", name);
  char *copy = spf_arena_allocate(self->arena, file.size, 1);
  if (!copy) return spf_out_of_memory(self->error);
  size_t size = 0;
  for (size_t at = 0; at < file.size; at++) {
    if (spf_text_starts_with(spf_text_slice(file, at, file.size), SPF_LITERAL("\r\n"))) continue;
    copy[size] = file.data[at];
    if (copy[size] == '\r') copy[size] = '\n';
    size++;
  }
  *text = (spf_text){copy, size};
  return SPFAST_OK;
}
