#include "train/grammar.h"

#include "train/scripts.h"

/* The kinds that are no script. */
enum { SPACE = SPF_SCRIPT_COUNT, BARRED, LONE_DIGIT, ANY_SCRIPT, KIND_COUNT };

static const int32_t barred_characters[] = {0, SPF_BOUNDARY, SPF_RARE_MARK};

bool spf_is_barred(int32_t character) {
  for (size_t i = 0; i < SPF_COUNT(barred_characters); i++)
    if (character == barred_characters[i]) return true;
  return false;
}

static void set_kinds(uint8_t *kinds, const spf_train_flags *flags) {
  const int32_t full_width_zero = 0xFF10;
  for (size_t i = 0; flags->split_by_unicode_script && i < SPF_COUNT(spf_script_ranges); i++)
    memset(kinds + spf_script_ranges[i].first, spf_script_ranges[i].script,
           (size_t)spf_script_ranges[i].last + 1 - (size_t)spf_script_ranges[i].first);
  if (flags->split_digits || !flags->split_by_number) {
    memset(&kinds['0'], flags->split_digits ? LONE_DIGIT : ANY_SCRIPT, 10);
    memset(&kinds[full_width_zero], kinds['0'], 10);
  }
  kinds[SPF_SPACE_CODE_POINT] = SPACE;
  for (size_t i = 0; i < SPF_COUNT(barred_characters); i++) kinds[barred_characters[i]] = BARRED;
}

static bool is_script(int kind) {
  return kind < SPF_SCRIPT_COUNT && kind != SPF_SCRIPT_INHERITED;
}

static bool is_cut(const spf_train_flags *flags, int left, int right) {
  if (flags->algorithm == SPFAST_CHAR) return true;
  if (flags->algorithm == SPFAST_WORD) return right == SPACE;
  if (left == BARRED || right == BARRED || left == LONE_DIGIT || right == LONE_DIGIT) return true;
  if (left == SPACE && right == SPACE && flags->allow_whitespace_only_pieces) return false;
  if (flags->split_by_whitespace && (flags->treat_whitespace_as_suffix ? left : right) == SPACE) return true;
  return is_script(left) && is_script(right) && left != right;
}

bool spf_grammar_init(spf_grammar *grammar, const spf_train_flags *flags, spf_arena *arena) {
  grammar->flags = flags;
  grammar->kinds = spf_arena_allocate(arena, SPF_CODE_POINT_COUNT, sizeof *grammar->kinds);
  grammar->cuts = spf_arena_allocate(arena, KIND_COUNT, sizeof *grammar->cuts);
  if (!grammar->kinds || !grammar->cuts) return false;
  set_kinds(grammar->kinds, flags);
  for (int left = 0; left < KIND_COUNT; left++)
    for (int right = 0; right < KIND_COUNT; right++) grammar->cuts[left][right] = is_cut(flags, left, right);
  return true;
}

/* A space leads a piece, or ends it in suffix mode. Where pieces span words, it may also stand inside. */
static bool may_have_space_at(const spf_train_flags *flags, size_t at, size_t length) {
  size_t from_lead = flags->treat_whitespace_as_suffix ? length - 1 - at : at;
  return from_lead == 0 || (!flags->split_by_whitespace && from_lead < length - 1);
}

bool spf_is_valid_piece(const spf_grammar *grammar, const int32_t *characters, size_t length) {
  const spf_train_flags *flags = grammar->flags;
  if (length == 0 || length > (size_t)flags->max_sentencepiece_length) return false;
  int script = ANY_SCRIPT;
  size_t spaces = 0;
  bool has_stray_space = false;
  for (size_t at = 0; at < length; at++) {
    int kind = grammar->kinds[characters[at]];
    if (kind == BARRED || (kind == LONE_DIGIT && length > 1)) return false;
    if (kind == SPACE) {
      spaces++;
      has_stray_space |= !may_have_space_at(flags, at, length);
    } else if (kind != SPF_SCRIPT_INHERITED) {
      if (is_script(kind) && is_script(script) && kind != script) return false;
      script = kind;
    }
  }
  return !has_stray_space || (spaces == length && flags->allow_whitespace_only_pieces);
}
