/* Runs the fuzz targets without the fuzzer: on the small sources, and on each input that once failed. */
#define FUZZ_TARGET(name) static void fuzz_##name(spf_text input)

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../fuzz/json.c"
#include "../fuzz/model.c"
#include "../fuzz/text.c"
#ifndef _WIN32
#include "../fuzz/folder.c"
#endif
// NOLINTEND(bugprone-suspicious-include)

static size_t replay(const char *folder, void (*target)(spf_text)) {
  spfast_allocator allocator = {0};
  spf_arena arena = {.allocator = &allocator};
  spf_buffer names = {.allocator = &allocator}, contents = names;
  if (spf_path_kind_of(folder) != SPF_PATH_ABSENT) MUST(spf_list_folder(folder, &names, NULL) == SPFAST_OK);
  size_t count = 0;
  for (const char *name; (name = spf_messages_get(&names, count)); count++) {
    const char *path = spf_path_join(&arena, folder, name);
    if (spf_path_kind_of(path) == SPF_PATH_FOLDER) continue;
    puts(path);
    MUST(spf_read_file(path, &contents, NULL) == SPFAST_OK);
    target(spf_buffer_text(&contents));
  }
  spf_buffer_free(&contents);
  spf_buffer_free(&names);
  spf_arena_free(&arena);
  return count;
}

int main(void) {
  MUST(replay("tests/fuzz/sources", check_file) > 0);
  replay("tests/fuzz/kept/json", fuzz_json);
  replay("tests/fuzz/kept/model", fuzz_model);
  replay("tests/fuzz/kept/text", fuzz_text);
#ifndef _WIN32
  replay("tests/fuzz/kept/folder", fuzz_folder);
#endif
  return 0;
}
