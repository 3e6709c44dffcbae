/* Any bytes as a GGUF file: load, encode, decode, convert, and load the conversion. */
#include "formats/gguf/keys.h"
#include "fuzz.h"

FUZZ_TARGET(gguf) {
  if (spf_is_gguf(input)) check_file(input);
}
