/* Every fixture gives sentencepiece's ids and text, and every family the ids of its class. They are recorded
 * in fixtures/expected, whose README.md describes the lines. */
#include <string.h>

#include "check.h"
#include "scratch.h"

enum { MOST_LINE = 16384, MOST_FIELDS = 4, MOST_IDS = 4096 };

typedef struct line {
  char bytes[MOST_LINE];
  spfast_text fields[MOST_FIELDS]; /* each ends in NUL; the first is the keyword */
  size_t field_count;
} line;

typedef struct player {
  scratch_folder folder;
  spfast_tokenizer *tokenizer;
  spfast_encoder *encoder;
} player;

/* Undoes the %XX escapes, in place. */
static spfast_text unescape(char *field) {
  size_t size = 0;
  for (const char *at = field; *at; size++) {
    bool is_escape = *at == '%';
    field[size] = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
    at += is_escape ? 3 : 1;
  }
  field[size] = '\0';
  return (spfast_text){field, size};
}

static bool read_line(FILE *file, line *self) {
  if (!fgets(self->bytes, MOST_LINE, file)) return false;
  CHECK(strchr(self->bytes, '\n'));
  self->bytes[strcspn(self->bytes, "\r\n")] = '\0';
  self->field_count = 0;
  for (char *field = self->bytes; field; self->field_count++) {
    CHECK(self->field_count < MOST_FIELDS);
    char *tab = strchr(field, '\t');
    if (tab) *tab = '\0';
    self->fields[self->field_count] = unescape(field);
    field = tab ? tab + 1 : NULL;
  }
  return true;
}

static bool is(const line *self, const char *keyword) {
  return strcmp(self->fields[0].data, keyword) == 0;
}

/* The last field. */
static size_t ids_of(const line *self, spfast_id *ids) {
  size_t count = 0;
  for (const char *at = self->fields[self->field_count - 1].data; *at; count++) {
    CHECK(count < MOST_IDS);
    char *end;
    ids[count] = (spfast_id)strtol(at, &end, 10);
    at = end;
  }
  return count;
}

static bool has_ids(const line *self, const spfast_id *ids, size_t count) {
  spfast_id expected[MOST_IDS];
  return ids_of(self, expected) == count && memcmp(ids, expected, count * sizeof *ids) == 0;
}

static bool encodes(const player *self, const line *test, uint32_t flags) {
  spfast_id ids[MOST_IDS];
  size_t count;
  spfast_text text = test->fields[1];
  CHECK_OK(spfast_encode(self->encoder, text.data, text.size, flags, ids, MOST_IDS, &count, NULL));
  return has_ids(test, ids, count);
}

static bool encodes_pair(const player *self, const line *test, uint32_t flags) {
  spfast_id ids[MOST_IDS];
  int32_t types[MOST_IDS];
  size_t count;
  CHECK_OK(spfast_encode_input(self->encoder, &test->fields[1], &test->fields[2], flags, NULL, ids, types,
                               NULL, MOST_IDS, &count, NULL));
  return has_ids(test, is(test, "types") ? types : ids, count);
}

static bool decodes(const player *self, const line *test) {
  spfast_id ids[MOST_IDS];
  size_t count = ids_of(test, ids);
  char text[MOST_LINE];
  size_t size;
  CHECK_OK(spfast_decode(self->tokenizer, ids, count, 0, text, sizeof text, &size, NULL));
  return size == test->fields[1].size && memcmp(text, test->fields[1].data, size) == 0;
}

static bool holds(const player *self, const line *test) {
  const uint32_t as_transformers = SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL;
  if (is(test, "encode")) return encodes(self, test, 0);
  if (is(test, "decode")) return decodes(self, test);
  if (is(test, "input")) return encodes(self, test, as_transformers);
  CHECK(is(test, "pair") || is(test, "types"));
  return encodes_pair(self, test, as_transformers);
}

static void unload(player *self) {
  spfast_encoder_free(self->encoder);
  spfast_free(self->tokenizer);
}

static void load(player *self, const char *path, bool target) {
  unload(self);
  spfast_load_options options = {.struct_size = sizeof options, .target = target};
  self->tokenizer = load_path(path, &options);
  CHECK_OK(spfast_encoder_new(self->tokenizer, NULL, &self->encoder, NULL));
}

/* Whether the line is a comment or a step towards a tokenizer, rather than a test. */
static bool prepares(player *self, const line *step) {
  if (is(step, "folder"))
    scratch_clear(&self->folder);
  else if (is(step, "copy"))
    scratch_copy(&self->folder, step->fields[1].data, step->fields[2].data);
  else if (is(step, "write"))
    scratch_write(&self->folder, step->fields[1].data, step->fields[2]);
  else if (is(step, "load"))
    load(self, self->folder.path, strcmp(step->fields[1].data, "target") == 0);
  else
    return step->fields[0].data[0] == '#';
  return true;
}

static void play(player *self, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) (void)fprintf(stderr, "%s is missing; see fixtures/expected/README.md\n", path);
  CHECK(file);
  static line next;
  size_t tests = 0;
  for (size_t number = 1; read_line(file, &next); number++) {
    if (prepares(self, &next)) continue;
    bool agrees = holds(self, &next);
    if (!agrees) (void)fprintf(stderr, "%s:%zu: spfast gives another result\n", path, number);
    CHECK(agrees);
    tests++;
  }
  CHECK(tests > 0);
  CHECK(fclose(file) == 0);
}

int main(int argc, char **argv) {
  CHECK(argc == 1);
  player self = {0};
  scratch_open(&self.folder, argv[0]);
  char path[256];
  for (size_t fixture = 0; fixture < FIXTURE_COUNT; fixture++) {
    const char *name = strrchr(FIXTURES[fixture], '/') + 1;
    (void)snprintf(path, sizeof path, "fixtures/expected/models/%.*s.txt", (int)strcspn(name, "."), name);
    load(&self, FIXTURES[fixture], false);
    play(&self, path);
  }
  for (size_t family = 0; spfast_family_name(family); family++) {
    (void)snprintf(path, sizeof path, "fixtures/expected/families/%s.txt", spfast_family_name(family));
    play(&self, path);
  }
  unload(&self);
  scratch_clear(&self.folder);
  return 0;
}
