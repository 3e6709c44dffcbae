/* Runs the fuzz targets without the fuzzer: on the small sources, and on the inputs kept for each. */
#define FUZZ_TARGET(name) static void fuzz_##name(spf_text input)

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../fuzz/gguf.c"
#include "../fuzz/json.c"
#include "../fuzz/model.c"
#include "../fuzz/rules.c"
#include "../fuzz/snapshot.c"
#include "../fuzz/text.c"
#include "../fuzz/train.c"
#ifndef _WIN32 /* the target needs mkdtemp */
#include "../fuzz/folder.c"
#endif
// NOLINTEND(bugprone-suspicious-include)

/* The folder must be there, and hold an input. */
static void replay(const char *folder, void (*target)(spf_text)) {
  spfast_allocator allocator = {0};
  spf_arena arena = {.allocator = &allocator};
  spf_buffer names = {.allocator = &allocator}, contents = names;
  MUST(spf_list_folder(folder, &names, NULL) == SPFAST_OK);
  size_t count = 0;
  for (size_t i = 0; spf_messages_get(&names, i); i++) {
    const char *path = spf_path_join(&arena, folder, spf_messages_get(&names, i));
    if (spf_path_kind_of(path) == SPF_PATH_FOLDER) continue;
    puts(path);
    MUST(spf_read_file(path, &contents, NULL) == SPFAST_OK);
    target(spf_buffer_text(&contents));
    count++;
  }
  MUST(count > 0);
  spf_buffer_free(&contents);
  spf_buffer_free(&names);
  spf_arena_free(&arena);
}

int main(void) {
  replay("tests/fuzz/sources", check_file);
  replay("tests/fuzz/kept/gguf", fuzz_gguf);
  replay("tests/fuzz/kept/json", fuzz_json);
  replay("tests/fuzz/kept/model", fuzz_model);
  replay("tests/fuzz/kept/snapshot", fuzz_snapshot);
  replay("tests/fuzz/kept/text", fuzz_text);
  replay("tests/fuzz/kept/rules", fuzz_rules);
  replay("tests/fuzz/kept/train", fuzz_train);
#ifndef _WIN32
  replay("tests/fuzz/kept/folder", fuzz_folder);
#endif
  return 0;
}
