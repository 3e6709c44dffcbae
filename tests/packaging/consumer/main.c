/* Prints the ids of a text. Valid as C and as C++. */
#include <spfast.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  spfast_tokenizer *tokenizer = NULL;
  spfast_encoder *encoder = NULL;
  spfast_error error = {SPFAST_ERROR_ARGUMENT, "usage: main MODEL TEXT"};
  spfast_id ids[256];
  size_t count = 0;
  bool failed = argc != 3 || spfast_load_file(argv[1], NULL, &tokenizer, &error) ||
                spfast_encoder_new(tokenizer, NULL, &encoder, &error) ||
                spfast_encode(encoder, argv[2], strlen(argv[2]), 0, ids, 256, &count, &error);
  if (failed) fprintf(stderr, "%s\n", error.message);
  for (size_t i = 0; !failed && i < count; i++) printf("%d ", ids[i]);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  return failed;
}
