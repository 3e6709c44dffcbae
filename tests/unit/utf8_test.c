/* Our UTF-8 agrees with utf8proc's. */
#include <utf8proc.h>

#include "base/text.h"
#include "check.h"

static void check_reading(const char *bytes, size_t size) {
  int32_t ours, theirs;
  utf8proc_ssize_t expected = utf8proc_iterate((const uint8_t *)bytes, (utf8proc_ssize_t)size, &theirs);
  CHECK(spf_utf8_next((spf_text){bytes, size}, &ours) == (expected > 0 ? (size_t)expected : 0));
  CHECK(ours == theirs);
}

int main(void) {
  for (int32_t code_point = 0; code_point <= 0x10FFFF; code_point++) {
    char ours[4];
    uint8_t theirs[4];
    size_t size = spf_utf8_put(code_point, ours);
    CHECK(size == (size_t)utf8proc_encode_char(code_point, theirs) && memcmp(ours, theirs, size) == 0);
    check_reading(ours, size);
  }
  /* After the first two bytes, it only matters whether a byte continues the character. */
  static const char endings[][2] = {{'\x80', '\xBF'}, {'\xBF', '\x7F'}, {'\xC0', '\x80'}};
  for (unsigned start = 0; start <= UINT16_MAX; start++)
    for (size_t i = 0; i < SPF_COUNT(endings); i++) {
      char bytes[] = {(char)(start >> 8), (char)start, endings[i][0], endings[i][1]};
      for (size_t size = 0; size <= sizeof bytes; size++) check_reading(bytes, size);
    }
  return 0;
}
