/* A batch of details or of model inputs, on any threads, holds what the calls for one text give. */
#include "random_text.h"

enum { TEXT_COUNT = 600, LONGEST = 500, ROOM = 4 * LONGEST + 64, CAPACITY = TEXT_COUNT * ROOM, PADDED = 48 };
enum { FLAGS = SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL };

static spfast_text texts[TEXT_COUNT];

static void check_details(spfast_encoder *many, spfast_encoder *one) {
  static spfast_id ids[CAPACITY], its_ids[ROOM];
  static spfast_text pieces[CAPACITY], its_pieces[ROOM];
  static spfast_span spans[CAPACITY], its_spans[ROOM];
  static uint64_t starts[TEXT_COUNT + 1];
  CHECK(spfast_encode_batch_details(many, texts, TEXT_COUNT, FLAGS, ids, pieces, spans, 9, starts, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  size_t needed = (size_t)starts[TEXT_COUNT], count;
  CHECK_OK(
      spfast_encode_batch_details(many, texts, TEXT_COUNT, FLAGS, ids, pieces, spans, needed, starts, NULL));
  for (size_t i = 0; i < TEXT_COUNT; i++) {
    spfast_text text = texts[i];
    CHECK_OK(spfast_encode_offsets(one, text.data, text.size, FLAGS, its_ids, its_spans, ROOM, &count, NULL));
    CHECK_OK(spfast_encode_pieces(one, text.data, text.size, FLAGS, its_ids, its_pieces, ROOM, &count, NULL));
    CHECK(count == starts[i + 1] - starts[i]);
    CHECK(memcmp(ids + starts[i], its_ids, count * sizeof *ids) == 0);
    CHECK(memcmp(spans + starts[i], its_spans, count * sizeof *spans) == 0);
    for (size_t at = 0; at < count; at++) {
      spfast_text piece = pieces[starts[i] + at];
      CHECK(piece.size == its_pieces[at].size && memcmp(piece.data, its_pieces[at].data, piece.size) == 0);
    }
  }
}

static void check_row(const spfast_inputs *inputs, size_t row, spfast_encoder *one, const spfast_input *input,
                      const spfast_input_options *each) {
  int32_t expected[3][PADDED];
  int64_t values[2 * PADDED], sequences[PADDED];
  size_t count;
  CHECK_OK(spfast_encode_input(one, input->first, input->second, FLAGS, each, expected[0], expected[1],
                               expected[2], PADDED, &count, NULL));
  CHECK(spfast_inputs_row(inputs, row).input == row && spfast_inputs_row(inputs, row).length == count);
  for (int column = SPFAST_COLUMN_IDS; column <= SPFAST_COLUMN_ATTENTION_MASK; column++) {
    CHECK_OK(spfast_inputs_write(inputs, (spfast_column)column, row, 1, values, PADDED, &count, NULL));
    for (size_t i = 0; i < PADDED; i++) CHECK(values[i] == expected[column][i]);
  }
  CHECK_OK(spfast_inputs_write(inputs, SPFAST_COLUMN_SEQUENCE_IDS, row, 1, sequences, PADDED, &count, NULL));
  CHECK_OK(spfast_inputs_write(inputs, SPFAST_COLUMN_OFFSETS, row, 1, values, 2 * count, &count, NULL));
  for (size_t i = 0; i < PADDED; i++) {
    size_t size = sequences[i] < 0 ? 0 : (sequences[i] == 0 ? input->first : input->second)->size;
    CHECK(0 <= values[2 * i] && values[2 * i] <= values[2 * i + 1] && (size_t)values[2 * i + 1] <= size);
  }
}

static void check_inputs(const spfast_tokenizer *tokenizer, spfast_encoder *many, spfast_encoder *one,
                         spfast_side side) {
  static spfast_input added[TEXT_COUNT];
  for (size_t i = 0; i < TEXT_COUNT; i++) added[i] = (spfast_input){&texts[i], i % 3 ? &texts[i / 2] : NULL};
  spfast_input_options each = {sizeof each, PADDED - 3, PADDED, SPFAST_TRUNCATE_LONGEST_FIRST, side, side};
  spfast_inputs_options options = {sizeof options, &each, .keeps_offsets = true};
  spfast_inputs *inputs;
  CHECK_OK(spfast_inputs_new(tokenizer, FLAGS, &options, &inputs, NULL));
  CHECK_OK(spfast_inputs_add(inputs, many, added, 7, NULL));
  const spfast_input bad[] = {added[0], {&(spfast_text){NULL, 5}}};
  CHECK(spfast_inputs_add(inputs, many, bad, 2, NULL) == SPFAST_ERROR_ARGUMENT);
  CHECK_OK(spfast_inputs_add(inputs, many, added + 7, TEXT_COUNT - 7, NULL));
  CHECK(spfast_inputs_row_count(inputs) == TEXT_COUNT && spfast_inputs_row(inputs, TEXT_COUNT).length == 0);
  for (size_t row = 0; row < TEXT_COUNT; row++) check_row(inputs, row, one, &added[row], &each);
  size_t count;
  CHECK(spfast_inputs_write(inputs, SPFAST_COLUMN_IDS, 0, TEXT_COUNT, NULL, 0, &count, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  CHECK(count == (size_t)TEXT_COUNT * PADDED);
  CHECK(spfast_inputs_write(inputs, SPFAST_COLUMN_IDS, 1, TEXT_COUNT, NULL, 0, &count, NULL) ==
        SPFAST_ERROR_ARGUMENT);
  spfast_inputs_free(inputs);
}

static void check_a_failure_adds_no_row(const spfast_tokenizer *tokenizer, spfast_encoder *encoder) {
  const spfast_text empty = {"", 0}, text = {"a b c d e f g h i j k l m n o p q r s t", 39};
  const spfast_input added[] = {{&empty, &text}, {&text, &text}}; /* the second leaves no room for a window */
  spfast_input_options each = {sizeof each, 5, .truncation = SPFAST_TRUNCATE_ONLY_SECOND};
  spfast_inputs_options options = {sizeof options, &each, .keeps_overflow = true};
  spfast_inputs *inputs;
  CHECK_OK(spfast_inputs_new(tokenizer, 0, &options, &inputs, NULL));
  CHECK(spfast_inputs_add(inputs, encoder, added, 2, NULL) == SPFAST_ERROR_ARGUMENT);
  CHECK(spfast_inputs_row_count(inputs) == 0);
  CHECK_OK(spfast_inputs_add(inputs, encoder, added, 1, NULL));
  CHECK(spfast_inputs_row_count(inputs) > 1 && spfast_inputs_row(inputs, 1).input == 0);
  size_t count;
  CHECK(spfast_inputs_write(inputs, SPFAST_COLUMN_OFFSETS, 0, 1, NULL, 0, &count, NULL) ==
        SPFAST_ERROR_ARGUMENT);
  spfast_inputs_free(inputs);
}

static void check_source(const char *path, const char *family) {
  spfast_tokenizer *tokenizer = load_path(
      path, &(spfast_load_options){sizeof(spfast_load_options), .family = family, .pad_token = "a"});
  uint64_t random = 1;
  char *text = random_text(tokenizer, &random, (size_t)TEXT_COUNT * LONGEST);
  for (size_t i = 0; i < TEXT_COUNT; i++)
    texts[i] = (spfast_text){text + i * LONGEST, random_below(&random, LONGEST)};
  spfast_encoder *many, *one;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &many, NULL));
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &one, NULL));
  spfast_encoder_set_threads(many, 3);
  check_details(many, one);
  check_inputs(tokenizer, many, one, SPFAST_SIDE_RIGHT);
  check_inputs(tokenizer, many, one, SPFAST_SIDE_LEFT);
  check_a_failure_adds_no_row(tokenizer, many);
  spfast_encoder_free(many);
  spfast_encoder_free(one);
  spfast_free(tokenizer);
  free(text);
}

int main(void) {
  check_source("fixtures/bpe_bytes.model", "llama");
  check_source("fixtures/unigram_nfkc.model", "albert");
  check_source("tests/fuzz/sources/t5_old.json", NULL);
  return 0;
}
