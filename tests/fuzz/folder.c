/* Any files as a folder. The input is their contents, in the order below, with a line of "====" between. */
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

static const char *const folder_files[] = {
    "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json", "vocab.json",
    "tokenizer.json",        "tokenizer.model"};

static spf_text take_section(spf_text *input) {
  const spf_text divider = SPF_LITERAL("\n====\n");
  size_t size = 0;
  while (size < input->size && !spf_text_starts_with(spf_text_slice(*input, size, input->size), divider))
    size++;
  spf_text section = spf_text_slice(*input, 0, size);
  *input = spf_text_slice(*input, spf_min(size + divider.size, input->size), input->size);
  return section;
}

FUZZ_TARGET(folder) {
  char folder[512], paths[SPF_COUNT(folder_files)][600];
  const char *temporary = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/spfast-fuzz-XXXXXX", temporary ? temporary : "/tmp");
  MUST(mkdtemp(folder));
  size_t choice = input.size;
  for (size_t i = 0; i < SPF_COUNT(folder_files); i++) {
    spf_text contents = take_section(&input);
    snprintf(paths[i], sizeof paths[i], "%s/%s", folder, folder_files[i]);
    if (contents.size == 0) continue;
    FILE *file = fopen(paths[i], "wb");
    MUST(file && fwrite(contents.data, 1, contents.size, file) == contents.size && fclose(file) == 0);
  }
  spfast_tokenizer *tokenizer = NULL;
  spfast_error error;
  spfast_status status = spfast_load_file(folder, NULL, &tokenizer, &error);
  for (size_t i = 0; i < SPF_COUNT(folder_files); i++) remove(paths[i]);
  MUST(rmdir(folder) == 0);
  check_loaded(status, tokenizer, &error, choice);
}
