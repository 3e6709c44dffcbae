/* Succeeds if it keeps own_dependencies.c, while spfast loads and runs each source that is named. */
#include <spfast.h>
#include <string.h>

const char *protobuf_c_version(void), *cJSON_Version(void), *utf8proc_version(void);

static bool encodes(const char *path) {
  static const char text[] = "Caf\xC3\xA9";
  spfast_tokenizer *tokenizer = NULL;
  spfast_encoder *encoder = NULL;
  spfast_id ids[64];
  size_t count = 0;
  if (spfast_load_file(path, NULL, &tokenizer, NULL) == SPFAST_OK &&
      spfast_encoder_new(tokenizer, NULL, &encoder, NULL) == SPFAST_OK)
    spfast_encode(encoder, text, strlen(text), 0, ids, 64, &count, NULL);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  return count > 0;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (!encodes(argv[i])) return 1;
  return strcmp(protobuf_c_version(), "own") != 0 || strcmp(cJSON_Version(), "own") != 0 ||
         strcmp(utf8proc_version(), "own") != 0;
}
