/* Reading out a batch of model inputs. */
#include "api/input_batch.h"

size_t spfast_inputs_row_count(const spfast_inputs *inputs) {
  return SPF_ITEM_COUNT(spf_input_row, inputs->rows);
}

/* A longer row stays as it is. */
static size_t padded_length(const spfast_inputs *inputs) {
  size_t length = spf_max(inputs->rules.pad_to, inputs->options.pads_to_longest ? inputs->longest_row : 0);
  size_t multiple = inputs->options.pad_to_multiple_of;
  return multiple > 1 ? (length + multiple - 1) / multiple * multiple : length;
}

spfast_row spfast_inputs_row(const spfast_inputs *inputs, size_t row) {
  if (row >= spfast_inputs_row_count(inputs)) return (spfast_row){0};
  const spf_input_row *found = SPF_ITEMS(spf_input_row, inputs->rows) + row;
  return (spfast_row){found->input, spf_max(found->length, padded_length(inputs))};
}

static size_t values_per_id(spfast_column column) {
  return column == SPFAST_COLUMN_OFFSETS ? 2 : 1;
}

/* Each of these returns the end of what it wrote. */

static int64_t *fill(int64_t *out, size_t count, int64_t value) {
  for (size_t i = 0; i < count; i++) out[i] = value;
  return out + count;
}

static int64_t *widen(int64_t *out, size_t count, const int32_t *values) {
  for (size_t i = 0; i < count; i++) out[i] = values[i];
  return out + count;
}

static int64_t *write_padding(const spf_input_rules *rules, spfast_column column, size_t count,
                              int64_t *out) {
  const int64_t values[] = {
      [SPFAST_COLUMN_IDS] = rules->pad_id, [SPFAST_COLUMN_TYPE_IDS] = rules->spec->family.pad_type_id,
      [SPFAST_COLUMN_ATTENTION_MASK] = 0,  [SPFAST_COLUMN_SPECIAL_MASK] = 1,
      [SPFAST_COLUMN_SEQUENCE_IDS] = -1,   [SPFAST_COLUMN_WORD_IDS] = -1,
      [SPFAST_COLUMN_OFFSETS] = 0};
  return fill(out, count * values_per_id(column), values[column]);
}

static int64_t *write_run(const spfast_inputs *inputs, spfast_column column, const spf_run *run,
                          int64_t *out) {
  if (column == SPFAST_COLUMN_IDS) return widen(out, run->count, run->ids);
  if (column == SPFAST_COLUMN_TYPE_IDS) return fill(out, run->count, run->type_id);
  if (column == SPFAST_COLUMN_ATTENTION_MASK) return fill(out, run->count, 1);
  if (run->text < 0) return write_padding(&inputs->rules, column, run->count, out);
  if (column == SPFAST_COLUMN_SPECIAL_MASK) return fill(out, run->count, 0);
  if (column == SPFAST_COLUMN_SEQUENCE_IDS) return fill(out, run->count, run->text);
  size_t first = (size_t)(run->ids - inputs->results.ids);
  if (column == SPFAST_COLUMN_WORD_IDS)
    return widen(out, run->count, SPF_ITEMS(int32_t, inputs->word_ids) + first);
  for (size_t i = 0; i < run->count; i++) {
    spfast_span span = spf_sink_detail(&inputs->results, first + i).span;
    out[2 * i] = (int64_t)span.begin;
    out[2 * i + 1] = (int64_t)span.end;
  }
  return out + 2 * run->count;
}

static int64_t *write_row(const spfast_inputs *inputs, spfast_column column, const spf_input_row *row,
                          int64_t *out) {
  const spf_input_rules *rules = &inputs->rules;
  size_t padding = spf_max(row->length, padded_length(inputs)) - row->length;
  spf_input_texts texts = spf_texts_of_row(inputs, row);
  spf_input_layout layout;
  spf_lay_out(rules, &texts, &layout);
  if (rules->pads_left) out = write_padding(rules, column, padding, out);
  for (size_t i = 0; i < layout.run_count; i++) out = write_run(inputs, column, &layout.runs[i], out);
  return rules->pads_left ? out : write_padding(rules, column, padding, out);
}

spfast_status spfast_inputs_write(const spfast_inputs *inputs, spfast_column column, size_t first_row,
                                  size_t row_count, int64_t *values, size_t capacity, size_t *count,
                                  spfast_error *error) {
  SPF_REQUIRE(inputs != NULL && count != NULL && (values != NULL || capacity == 0));
  *count = 0;
  size_t all_rows = spfast_inputs_row_count(inputs);
  SPF_REQUIRE((unsigned)column <= SPFAST_COLUMN_OFFSETS && first_row <= all_rows &&
              row_count <= all_rows - first_row);
  const spfast_inputs_options *options = &inputs->options;
  SPF_REQUIRE(column != SPFAST_COLUMN_OFFSETS || options->keeps_offsets);
  SPF_REQUIRE(column != SPFAST_COLUMN_WORD_IDS || options->keeps_offsets || options->has_words);
  uint64_t needed = 0;
  for (size_t i = 0; i < row_count && needed <= SPF_MAX_ALLOCATION; i++)
    needed += (uint64_t)spfast_inputs_row(inputs, first_row + i).length * values_per_id(column);
  if (needed > SPF_MAX_ALLOCATION / sizeof *values) return spf_out_of_memory(error);
  *count = (size_t)needed;
  if (*count == 0 || *count > capacity) return spf_check_room(*count, capacity, error);
  for (size_t i = 0; i < row_count; i++)
    values = write_row(inputs, column, SPF_ITEMS(spf_input_row, inputs->rows) + first_row + i, values);
  return SPFAST_OK;
}
