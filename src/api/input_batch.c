/* Filling a batch of model inputs. input_columns.c reads it out. */
#include "api/input_batch.h"

#include "api/encoder.h"

spfast_status spfast_inputs_new(const spfast_tokenizer *tokenizer, uint32_t flags,
                                const spfast_inputs_options *theirs, spfast_inputs **inputs,
                                spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && inputs != NULL && (flags & ~SPF_ENCODE_FLAGS) == 0);
  *inputs = NULL;
  const spf_spec *spec = &tokenizer->spec;
  spfast_inputs_options options;
  SPF_TRY(spf_read_options(&options, sizeof options, theirs, error));
  SPF_REQUIRE(!options.reserved[0] && !options.reserved[1] && !options.reserved[2]);
  spf_input_rules rules;
  SPF_TRY(spf_read_input_rules(&rules, spec, flags, options.each, error));
  SPF_REQUIRE(rules.pad_to <= INT32_MAX && options.pad_to_multiple_of <= INT32_MAX);
  rules.as_fast = options.as_fast;
  if (options.pads_to_longest) SPF_TRY(spf_check_pad_token(&rules, error));
  spfast_inputs *made = spf_allocate(&spec->allocator, 1, sizeof *made);
  if (!made) return spf_out_of_memory(error);
  spf_buffer empty = {.allocator = &spec->allocator};
  *made = (spfast_inputs){.tokenizer = tokenizer,
                          .rules = rules,
                          .options = options,
                          .storage = spf_sink_storage_empty(&spec->allocator),
                          .word_ids = empty,
                          .rows = empty,
                          .texts = empty,
                          .needed = empty,
                          .starts = empty};
  made->results = spf_sink_start(&made->storage, options.keeps_offsets ? SPF_SPANS : SPF_IDS);
  if (options.keeps_offsets) made->results.span_rule = spf_covering_rule(spec);
  *inputs = made;
  return SPFAST_OK;
}

void spfast_inputs_free(spfast_inputs *inputs) {
  if (!inputs) return;
  spf_sink_storage_shrink(&inputs->storage, 0);
  spf_buffer *buffers[] = {&inputs->word_ids, &inputs->rows, &inputs->texts, &inputs->needed,
                           &inputs->starts};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  spf_release(&inputs->tokenizer->spec.allocator, inputs);
}

/* ---- Encoding ---- */

/* One of an input's two texts. If it is not split, it counts as one word. */
typedef struct word_list {
  const spf_text *words;
  size_t count;
} word_list;

static word_list words_of(const spfast_inputs *inputs, const spfast_input *input, size_t text) {
  const spf_text *words = text == 0 ? input->first : input->second;
  if (!words || !inputs->options.has_words) return (word_list){words, words != NULL};
  return (word_list){words, text == 0 ? input->first_count : input->second_count};
}

static spfast_status list_texts(spfast_inputs *inputs, const spfast_input *input, spfast_error *error) {
  SPF_REQUIRE(input->first != NULL || (inputs->options.has_words && input->first_count == 0));
  for (size_t text = 0; text < 2; text++) {
    word_list list = words_of(inputs, input, text);
    SPF_REQUIRE(list.count <= INT32_MAX);
    size_t needed = inputs->options.keeps_overflow ? 0 : spf_ids_needed(&inputs->rules, input->second, text);
    spf_buffer_append(&inputs->texts, list.words, spf_bytes_for(list.count, sizeof *list.words));
    for (size_t i = 0; i < list.count; i++) spf_buffer_append(&inputs->needed, &needed, sizeof needed);
  }
  return SPFAST_OK;
}

static spfast_status encode_texts(spfast_inputs *inputs, spfast_encoder *encoder, const spfast_input *added,
                                  size_t count, spfast_error *error) {
  spf_buffer_clear(&inputs->texts);
  spf_buffer_clear(&inputs->needed);
  for (size_t i = 0; i < count; i++) SPF_TRY(list_texts(inputs, &added[i], error));
  size_t text_count = SPF_ITEM_COUNT(spf_text, inputs->texts);
  spf_batch batch = {
      .texts = SPF_ITEMS(spf_text, inputs->texts),
      .text_count = text_count,
      .flags = inputs->rules.text_flags,
      .needed = SPF_ITEMS(size_t, inputs->needed),
      .sink = &inputs->results,
      .starts = spf_buffer_scratch(&inputs->starts, spf_bytes_for(text_count + 1, sizeof(uint64_t)))};
  if (inputs->texts.failed || inputs->needed.failed || !batch.starts) return spf_out_of_memory(error);
  return spf_run_batch(encoder, &batch, error);
}

/* Settles the offsets and the word ids of one text, whose words' results begin at `starts`. */
static spfast_status align_text(spfast_inputs *inputs, word_list list, const uint64_t *starts,
                                bool counts_characters, spfast_error *error) {
  const spfast_inputs_options *options = &inputs->options;
  if (!options->has_words && !options->keeps_offsets) return SPFAST_OK;
  for (size_t word = 0; word < list.count; word++) {
    spfast_span results = {(size_t)starts[word], (size_t)starts[word + 1]};
    size_t count = spf_span_size(results);
    int32_t *word_ids = spf_buffer_reserve(&inputs->word_ids, spf_bytes_for(count, sizeof *word_ids));
    if (!word_ids) return spf_out_of_memory(error);
    inputs->word_ids.size += count * sizeof *word_ids;
    if (options->has_words)
      for (size_t i = 0; i < count; i++) word_ids[i] = (int32_t)word;
    else
      spf_number_words(inputs->rules.spec, &inputs->results, results, word_ids);
    if (options->keeps_offsets)
      spf_round_spans(&inputs->results, results, list.words[word], counts_characters);
  }
  return SPFAST_OK;
}

/* ---- Rows ---- */

/* The parts of a text that truncation makes, the kept one first. */
typedef struct windows {
  spfast_span whole;
  size_t size, step, count;
} windows;

static spfast_status plan_windows(const spfast_inputs *inputs, spfast_span whole, spfast_span kept,
                                  windows *planned, spfast_error *error) {
  size_t size = spf_span_size(kept), rest = spf_span_size(whole) - size, stride = inputs->options.stride;
  *planned = (windows){whole, size, 0, 1};
  if (rest == 0 || !inputs->options.keeps_overflow) return SPFAST_OK;
  if (stride >= size)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "a window has room for %zu ids of its text, which must be more than the stride of %zu; "
                    "raise max_length or lower the stride",
                    size, stride);
  planned->step = size - stride;
  planned->count += (rest + planned->step - 1) / planned->step;
  return SPFAST_OK;
}

static spfast_span window_at(const windows *planned, size_t number, bool from_end) {
  spfast_span whole = planned->whole;
  size_t skipped = number * planned->step;
  size_t reach = spf_min(skipped + planned->size, spf_span_size(whole));
  return from_end ? (spfast_span){whole.end - reach, whole.end - skipped}
                  : (spfast_span){whole.begin + skipped, whole.begin + reach};
}

static void add_row(spfast_inputs *inputs, const windows planned[2], size_t first, size_t second,
                    bool is_pair) {
  bool from_end = inputs->rules.truncates_left;
  spf_input_row row = {inputs->input_count,
                       {window_at(&planned[0], first, from_end), window_at(&planned[1], second, from_end)},
                       is_pair};
  spf_input_texts texts = spf_texts_of_row(inputs, &row);
  spf_input_layout layout;
  spf_lay_out(&inputs->rules, &texts, &layout);
  row.length = layout.length;
  inputs->longest_row = spf_max(inputs->longest_row, row.length);
  spf_buffer_append(&inputs->rows, &row, sizeof row);
}

static spfast_status add_rows(spfast_inputs *inputs, spf_input_texts whole, spfast_error *error) {
  spf_input_texts truncated = whole;
  SPF_TRY(spf_truncate(&inputs->rules, &truncated, error));
  windows planned[2];
  for (size_t i = 0; i < 2; i++)
    SPF_TRY(plan_windows(inputs, whole.kept[i], truncated.kept[i], &planned[i], error));
  if (planned[0].count > SPF_MAX_WINDOWS / planned[1].count)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "one input overflows into more than the limit of %zu rows; raise max_length, lower the "
                    "stride, or truncate only one text of a pair",
                    SPF_MAX_WINDOWS);
  /* Each window of the first text meets each of the second, in the order that `tokenizers` has. */
  add_row(inputs, planned, 0, 0, whole.is_pair);
  for (size_t first = 1; first < planned[0].count; first++)
    for (size_t second = 0; second < planned[1].count; second++)
      add_row(inputs, planned, first, second, whole.is_pair);
  for (size_t second = 1; second < planned[1].count; second++)
    add_row(inputs, planned, 0, second, whole.is_pair);
  return inputs->rows.failed ? spf_out_of_memory(error) : SPFAST_OK;
}

static spfast_status add_inputs(spfast_inputs *inputs, spfast_encoder *encoder, const spfast_input *added,
                                size_t count, spfast_error *error) {
  SPF_TRY(encode_texts(inputs, encoder, added, count, error));
  const uint64_t *starts = SPF_ITEMS(uint64_t, inputs->starts);
  for (size_t i = 0; i < count; i++, inputs->input_count++) {
    spf_input_texts whole = {.is_pair = added[i].second != NULL};
    for (size_t text = 0; text < 2; text++) {
      word_list list = words_of(inputs, &added[i], text);
      SPF_TRY(align_text(inputs, list, starts, added[i].counts_characters, error));
      whole.kept[text] = (spfast_span){(size_t)starts[0], (size_t)starts[list.count]};
      starts += list.count;
    }
    SPF_TRY(add_rows(inputs, whole, error));
  }
  return SPFAST_OK;
}

spfast_status spfast_inputs_add(spfast_inputs *inputs, spfast_encoder *encoder, const spfast_input *added,
                                size_t count, spfast_error *error) {
  SPF_REQUIRE(inputs != NULL && encoder != NULL && (added != NULL || count == 0));
  SPF_REQUIRE(encoder->tokenizer == inputs->tokenizer);
  const spfast_inputs before = *inputs;
  spfast_status status = add_inputs(inputs, encoder, added, count, error);
  spf_buffer_clear(&inputs->storage.details.spellings); /* only the word ids needed them */
  if (status == SPFAST_OK) return status;
  inputs->results.count = before.results.count;
  inputs->word_ids.size = before.word_ids.size;
  inputs->rows.size = before.rows.size;
  inputs->rows.failed = false;
  inputs->input_count = before.input_count;
  inputs->longest_row = before.longest_row;
  return status;
}
