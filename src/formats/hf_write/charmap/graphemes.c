#include "formats/hf_write/charmap/graphemes.h"

#include <utf8proc.h>

#include "spec/spec.h"

typedef struct range {
  int32_t first, last;
} range;

/* What extends a grapheme without being a mark, and the Hangul jamo that compose. */
static const range other_extenders[] = {{0xE33, 0xE33},    {0xEB3, 0xEB3},   {0x1160, 0x11FF},
                                        {0x200C, 0x200D},  {0xFF9E, 0xFF9F}, {0x1F3FB, 0x1F3FF},
                                        {0xE0020, 0xE007F}};

/* Grapheme_Cluster_Break=Prepend in any version of Unicode up to 17. */
static const range prepended[] = {
    {0x600, 0x605},     {0x6DD, 0x6DD},     {0x70F, 0x70F},     {0x890, 0x891},
    {0x8E2, 0x8E2},     {0xD4E, 0xD4E},     {0x110BD, 0x110BD}, {0x110CD, 0x110CD},
    {0x111C2, 0x111C3}, {0x113D1, 0x113D1}, {0x1193F, 0x1193F}, {0x11941, 0x11941},
    {0x11A3A, 0x11A3A}, {0x11A84, 0x11A89}, {0x11D46, 0x11D46}, {0x11F02, 0x11F02}};

static bool is_in(const range *ranges, size_t count, int32_t code_point) {
  for (size_t i = 0; i < count && ranges[i].first <= code_point; i++)
    if (code_point <= ranges[i].last) return true;
  return false;
}

bool spf_may_compose(int32_t code_point) {
  if (code_point < 0x300) return false;
  if (code_point >= 0x1160 && code_point <= 0x11FF) return true;
  utf8proc_category_t category = utf8proc_category(code_point);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

bool spf_joins_next(int32_t code_point) {
  return is_in(prepended, SPF_COUNT(prepended), code_point);
}

void spf_regex_extenders(spf_buffer *regex) {
  /* Cn stands for the marks that are too new for the regex engine. It also holds the noncharacters. */
  spf_buffer_append_string(regex, "\\p{M}\\p{Cn}");
  for (size_t i = 0; i < SPF_COUNT(other_extenders); i++) {
    spf_buffer_append_character(regex, other_extenders[i].first);
    if (other_extenders[i].last == other_extenders[i].first) continue;
    spf_buffer_append_string(regex, "-");
    spf_buffer_append_character(regex, other_extenders[i].last);
  }
}

bool spf_may_be_extender(int32_t code_point) {
  bool may_be_unassigned = code_point > 0xFFFF || utf8proc_category(code_point) == UTF8PROC_CATEGORY_CN;
  return may_be_unassigned || spf_may_compose(code_point) ||
         is_in(other_extenders, SPF_COUNT(other_extenders), code_point);
}
