/* Any bytes as a tokenizer.json, ours or another converter's. */
#include "formats/file/wrong_file.h"
#include "fuzz.h"

FUZZ_TARGET(json) {
  if (spf_looks_like_json(input)) check_file(input);
}
