/* Any bytes as a model: load, encode, decode, convert, and load the conversion. */
#include "formats/file/wrong_file.h"
#include "fuzz.h"

FUZZ_TARGET(model) {
  if (!spf_looks_like_json(input)) check_file(input);
}
