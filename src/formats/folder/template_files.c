#include "formats/folder/template_files.h"

#include <stdlib.h>

#include "base/file.h"

#define DEFAULT_FILE "chat_template.jinja"
#define NAMED_FOLDER "additional_chat_templates"
#define ENDING ".jinja"

static int by_name(const void *a, const void *b) {
  return strcmp(((const spfast_named_text *)a)->name.data, ((const spfast_named_text *)b)->name.data);
}

/* Reads the files whose names start with `start`. `templates` has room for SPF_MAX_CHAT_TEMPLATES, and holds
 * `*count` already. */
static spfast_status read_named(spf_folder *folder, spf_text start, spfast_named_text *templates,
                                size_t *count) {
  size_t first = *count;
  for (const char *file = spf_folder_next(folder, NULL); file; file = spf_folder_next(folder, file)) {
    spf_text name = spf_text_of(file);
    if (!spf_text_starts_with(name, start) || !spf_text_ends_with(name, SPF_LITERAL(ENDING))) continue;
    if (file[start.size] == '.') continue;
    if (*count == SPF_MAX_CHAT_TEMPLATES)
      return spf_fail(folder->error, SPFAST_ERROR_LIMIT,
                      "there are more chat templates than the limit of %zu", SPF_MAX_CHAT_TEMPLATES);
    if (spf_utf8_valid_size(name) < name.size)
      return spf_fail(folder->error, SPFAST_ERROR_INVALID, "the name %s is not UTF-8; rename the file",
                      spf_quote(name).text);
    spfast_named_text *template = &templates[*count];
    template->name =
        spf_arena_copy(folder->arena, spf_text_slice(name, start.size, name.size - strlen(ENDING)));
    if (!template->name.data) return spf_out_of_memory(folder->error);
    SPF_TRY(spf_folder_read_text(folder, file, &template->text));
    (*count)++;
  }
  qsort(templates + first, *count - first, sizeof *templates, by_name);
  return SPFAST_OK;
}

spfast_status spf_read_template_files(spf_folder *folder, spf_config *config) {
  spfast_named_text *templates = spf_arena_allocate(folder->arena, SPF_MAX_CHAT_TEMPLATES, sizeof *templates);
  if (!templates) return spf_out_of_memory(folder->error);
  config->chat_templates = templates;
  templates[0].name = SPF_LITERAL(SPF_DEFAULT_CHAT_TEMPLATE);
  SPF_TRY(spf_folder_read_text(folder, DEFAULT_FILE, &templates[0].text));
  config->chat_template_count = templates[0].text.data ? 1 : 0;
  size_t *count = &config->chat_template_count;
  /* Files in memory have the sub-folder in their names. */
  if (!folder->source.path) return read_named(folder, SPF_LITERAL(NAMED_FOLDER "/"), templates, count);
  if (!spf_folder_has(folder, NAMED_FOLDER)) return SPFAST_OK;
  const char *path = spf_path_join(folder->arena, folder->source.path, NAMED_FOLDER);
  if (!path) return spf_out_of_memory(folder->error);
  if (spf_path_kind_of(path) != SPF_PATH_FOLDER) return SPFAST_OK;
  spf_folder named;
  spfast_status status =
      spf_folder_open(&named, folder->arena, (spf_folder_source){.path = path}, folder->error);
  if (status == SPFAST_OK) status = read_named(&named, SPF_LITERAL(""), templates, count);
  spf_folder_close(&named);
  return spf_within(NAMED_FOLDER, status, folder->error);
}
