/* Any bytes as a tokenizer.json, ours or a published one. */
#include "formats/hf_read/read.h"
#include "fuzz.h"

FUZZ_TARGET(json) {
  if (spf_looks_like_json(input)) check_file(input);
}
