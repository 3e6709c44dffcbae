/* The small regular expressions that converters write, such as " {2,}" and "\s{2,}|[\n\r\t]": alternatives of
 * characters, sets and anchors, where no repeat has to give back what it took. */
#include "formats/hf_read/pattern.h"

#include <stdio.h>

typedef struct parser {
  spf_text rest;
  spf_atom atoms[SPF_MAX_ATOMS];
  size_t count;
  char *characters; /* room for the sets, which are never longer than their spelling */
} parser;

static bool take(parser *self, const char *spelling) {
  if (!spf_text_starts_with(self->rest, spf_text_of(spelling))) return false;
  self->rest = spf_text_slice(self->rest, strlen(spelling), self->rest.size);
  return true;
}

/* Adds one character to the set. `operators` are those that mean something else here, unless escaped. */
static bool take_character(parser *self, const char *operators, spf_atom *set) {
  static const char names[] = "nrtfv";
  static const char meanings[] = "\n\r\t\f\v";
  static const char escapable[] = "\\.^$|?*+()[]{}-/ ";
  bool is_escaped = take(self, "\\");
  if (self->rest.size == 0) return false;
  char first = self->rest.data[0];
  const char *name = is_escaped ? memchr(names, first, sizeof names - 1) : NULL;
  bool is_itself =
      is_escaped ? memchr(escapable, first, sizeof escapable - 1) != NULL : !strchr(operators, first);
  if (!name && !is_itself) return false;
  size_t size = spf_utf8_size(first);
  memcpy(self->characters, name ? meanings + (name - names) : self->rest.data, size);
  self->characters += size;
  set->text.size += size;
  self->rest = spf_text_slice(self->rest, size, self->rest.size);
  return true;
}

static void take_repeat(parser *self, spf_atom *atom) {
  atom->is_unbounded = take(self, "+");
  for (char least = 1; least <= 9 && !atom->is_unbounded; least++) {
    const char spelling[] = {'{', (char)('0' + least), ',', '}', '\0'};
    atom->is_unbounded = take(self, spelling);
    if (atom->is_unbounded) atom->least = (uint8_t)least;
  }
}

static bool take_atom(parser *self, spf_atom *atom) {
  static const struct {
    const char *spelling;
    spf_atom_kind kind;
  } symbols[] = {{"^", SPF_ATOM_LINE_START}, {"$", SPF_ATOM_LINE_END}, {"\\A", SPF_ATOM_TEXT_START},
                 {"\\z", SPF_ATOM_TEXT_END}, {"|", SPF_ATOM_ACCEPT},   {"\\s", SPF_ATOM_SPACE}};
  *atom = (spf_atom){.kind = SPF_ATOM_SET, .text = {self->characters, 0}, .least = 1};
  for (size_t i = 0; i < SPF_COUNT(symbols); i++) {
    if (!take(self, symbols[i].spelling)) continue;
    atom->kind = symbols[i].kind;
    return true;
  }
  if (!take(self, "[")) return take_character(self, ".?*+()[]{}", atom);
  do {
    if (!take_character(self, "[]^-&", atom)) return false;
  } while (!take(self, "]"));
  return true;
}

static bool share_a_character(spf_text a, spf_text b) {
  for (size_t i = 0; i < a.size; i += spf_utf8_size(a.data[i]))
    for (size_t k = 0; k < b.size; k += spf_utf8_size(b.data[k]))
      if (spf_text_starts_with(spf_text_slice(a, i, a.size),
                               (spf_text){b.data + k, spf_utf8_size(b.data[k])}))
        return true;
  return false;
}

/* Whether the repeat can take all that it finds, without ever robbing `next` of a match. */
static bool may_follow_repeat(const spf_atom *repeat, const spf_atom *next) {
  if (next->kind == SPF_ATOM_ACCEPT || next->kind == SPF_ATOM_TEXT_END) return true;
  if (repeat->kind != SPF_ATOM_SET) return false;
  if (next->kind == SPF_ATOM_LINE_END) return !share_a_character(repeat->text, SPF_LITERAL("\n"));
  return next->kind == SPF_ATOM_SET && !share_a_character(repeat->text, next->text);
}

static bool takes_text(const spf_atom *atom) {
  return atom->kind < SPF_ATOM_LINE_START;
}

static bool parse(parser *self) {
  while (self->rest.size > 0) {
    spf_atom *atom = &self->atoms[self->count++];
    if (self->count == SPF_MAX_ATOMS || !take_atom(self, atom)) return false;
    if (takes_text(atom)) take_repeat(self, atom);
  }
  self->atoms[self->count++] = (spf_atom){.kind = SPF_ATOM_ACCEPT};
  bool has_taken = false;
  for (const spf_atom *atom = self->atoms; atom < self->atoms + self->count; atom++) {
    if (atom->kind == SPF_ATOM_ACCEPT && !has_taken) return false;
    if (atom->is_unbounded && !may_follow_repeat(atom, atom + 1)) return false;
    has_taken = atom->kind != SPF_ATOM_ACCEPT && (has_taken || takes_text(atom));
  }
  return true;
}

static void mark_starts(const spf_atom *atom, bool *starts) {
  if (atom->kind == SPF_ATOM_LITERAL) {
    starts[(uint8_t)atom->text.data[0]] = true;
  } else if (atom->kind == SPF_ATOM_SET) {
    for (size_t at = 0; at < atom->text.size; at += spf_utf8_size(atom->text.data[at]))
      starts[(uint8_t)atom->text.data[at]] = true;
  } else {
    for (unsigned byte = 0; byte < 256; byte++) {
      bool is_letter = (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
      if (!is_letter && !spf_utf8_is_trail((char)byte)) starts[byte] = true;
    }
  }
}

static spfast_status compile(spf_spec *spec, const spf_atom *atoms, size_t count, spf_pattern *pattern,
                             spfast_error *error) {
  spf_atom *kept = spf_arena_allocate(&spec->arena, count, sizeof *kept);
  bool *starts = spf_arena_allocate(&spec->arena, 256, sizeof *starts);
  char *lead = spf_arena_allocate(&spec->arena, 2, 1);
  if (!kept || !starts || !lead) return spf_out_of_memory(error);
  memcpy(kept, atoms, count * sizeof *kept);
  *pattern = (spf_pattern){.atoms = kept, .count = count, .starts = starts};
  size_t finished = 0; /* alternatives */
  size_t marked = 0;
  for (size_t i = 0; i < count; i++) {
    if (takes_text(&atoms[i]) && marked == finished) {
      mark_starts(&atoms[i], starts);
      marked++;
    }
    if (atoms[i].kind == SPF_ATOM_ACCEPT) finished++;
  }
  if (finished > 1) return SPFAST_OK;
  if (atoms->kind == SPF_ATOM_LITERAL && atoms->text.size >= 2)
    pattern->lead = (spf_text){atoms->text.data, 2};
  if (atoms->kind == SPF_ATOM_SET && atoms->text.size == 1 && atoms->least >= 2)
    pattern->lead = (spf_text){memset(lead, atoms->text.data[0], 2), 2};
  return SPFAST_OK;
}

spfast_status spf_import_atom(spf_spec *spec, spf_atom atom, spf_pattern *pattern, spfast_error *error) {
  atom.least = 1;
  const spf_atom atoms[] = {atom, {.kind = SPF_ATOM_ACCEPT}};
  return compile(spec, atoms, SPF_COUNT(atoms), pattern, error);
}

spfast_status spf_import_pattern(spf_spec *spec, const char *part, const cJSON *step, spf_pattern *pattern,
                                 spfast_error *error) {
  const cJSON *literal = spf_json_get(spf_json_get(step, "pattern"), "String");
  const cJSON *regex = spf_json_get(spf_json_get(step, "pattern"), "Regex");
  if (cJSON_IsObject(regex) && !spf_member_is(regex, "syntax", "oniguruma"))
    return spf_refuse_step(part, step, "with a syntax other than oniguruma", error);
  if (cJSON_IsObject(regex)) regex = spf_json_get(regex, "pattern");
  spf_text text;
  SPF_TRY(spf_step_text(spec, part, step, literal ? literal : regex, &text, error));
  if (literal && text.size > 0)
    return spf_import_atom(spec, (spf_atom){.kind = SPF_ATOM_LITERAL, .text = text}, pattern, error);
  parser self = {.rest = text, .characters = spf_arena_allocate(&spec->arena, text.size + 1, 1)};
  if (!self.characters) return spf_out_of_memory(error);
  if (parse(&self)) return compile(spec, self.atoms, self.count, pattern, error);
  char detail[sizeof(spf_quoted) + 32];
  snprintf(detail, sizeof detail, "with the pattern %s", spf_quote(text).text);
  return spf_refuse_step(part, step, detail, error);
}
