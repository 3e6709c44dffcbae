/* A folder in memory loads, and its added tokens are listed. */
#include <string.h>

#include "base/file.h"
#include "check.h"

static const char CONFIG[] =
    "{\"tokenizer_class\": \"LlamaTokenizer\", \"added_tokens_decoder\": {"
    "\"901\": {\"content\": \"<turn>\", \"special\": true, \"rstrip\": true},"
    "\"900\": {\"content\": \"plugh\", \"normalized\": true, \"lstrip\": true, \"single_word\": true}}}";

static void check_tokens(const spfast_tokenizer *tokenizer) {
  const spfast_added_token expected[] = {{0, .special = true},
                                         {1, .special = true},
                                         {2, .special = true},
                                         {900, .lstrip = true, .single_word = true, .normalized = true},
                                         {901, .special = true, .rstrip = true}};
  spfast_added_token tokens[5];
  size_t count;
  CHECK(spfast_get_added_tokens(tokenizer, NULL, 0, &count, NULL) == SPFAST_ERROR_SHORT_BUFFER && count == 5);
  CHECK(spfast_get_added_tokens(tokenizer, tokens, 4, &count, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  CHECK_OK(spfast_get_added_tokens(tokenizer, tokens, 5, &count, NULL));
  CHECK(memcmp(tokens, expected, sizeof expected) == 0);
}

static void check_ids(const spfast_tokenizer *tokenizer) {
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  const char *text = "plugh <turn> ";
  spfast_id ids[16];
  size_t count;
  uint32_t flags = SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL;
  CHECK_OK(spfast_encode(encoder, text, strlen(text), flags, ids, 16, &count, NULL));
  CHECK(count >= 3 && ids[0] == 1 && ids[1] == 900 && ids[count - 1] == 901);
  spfast_encoder_free(encoder);
}

static void check_refused(const spfast_file *files, size_t count, spfast_status status, const char *words) {
  spfast_tokenizer *tokenizer;
  spfast_error error;
  CHECK(spfast_load_files(files, count, NULL, &tokenizer, &error) == status);
  CHECK(tokenizer == NULL && strstr(error.message, words));
}

int main(void) {
  spf_buffer model = {.allocator = &(spfast_allocator){0}};
  CHECK_OK(spf_read_file(FIXTURES[0], &model, NULL));
  spfast_file config = {"tokenizer_config.json", {CONFIG, strlen(CONFIG)}};
  spfast_file template = {"additional_chat_templates/rag.jinja", {"x", 1}};
  spfast_file files[] = {config, {"tokenizer.model", {model.data, model.size}}, {"README.md"}, template};
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_files(files, 4, NULL, &tokenizer, NULL));
  spf_buffer_free(&model);
  check_tokens(tokenizer);
  check_ids(tokenizer);
  CHECK(spfast_chat_template(tokenizer, "rag").size == 1);
  spfast_free(tokenizer);

  check_refused(NULL, 0, SPFAST_ERROR_NOT_FOUND, "no tokenizer");
  check_refused(NULL, 1, SPFAST_ERROR_ARGUMENT, "files");
  check_refused(&(spfast_file){0}, 1, SPFAST_ERROR_ARGUMENT, "name");
  check_refused(&config, 257, SPFAST_ERROR_LIMIT, "256 files");
  check_refused((spfast_file[]){config, config}, 2, SPFAST_ERROR_ARGUMENT, "two files");
  check_refused(&(spfast_file){"tokenizer.model"}, 1, SPFAST_ERROR_INVALID, "empty");
  check_refused(&(spfast_file){"tokenizer.model", {"", (128 << 20) + 1}}, 1, SPFAST_ERROR_LIMIT, "128 MB");
  return 0;
}
