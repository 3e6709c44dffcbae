/* Filling an spfast_inputs from Python's texts, and reading its columns as lists. */
#include "cpython/results.h"
#include "cpython/texts.h"

typedef struct input_round {
  bool has_words;
  spf_text_list list;
  /* The list may move as it grows, so until encode_round an input's `second` says only that it is a pair. */
  spf_buffer inputs; /* spfast_input */
  size_t cost;
} input_round;

static bool add_word(const spf_binding *self, input_round *round, spfast_input *input, PyObject *word,
                     Py_ssize_t index) {
  if (!spf_py_add_text(self, &round->list, word, index)) return false;
  size_t last = SPF_ITEM_COUNT(spf_text, round->list.texts) - 1;
  round->cost += SPF_ITEMS(spf_text, round->list.texts)[last].size + SPF_COST_OF_A_TEXT;
  input->counts_characters &= spf_py_is(self, word, Py_TPFLAGS_UNICODE_SUBCLASS);
  return true;
}

/* `text` is a text or, under has_words, a tuple of them. */
static bool add_text(const spf_binding *self, input_round *round, spfast_input *input, PyObject *text,
                     Py_ssize_t index, size_t *count) {
  *count = round->has_words ? (size_t)self->py.PyTuple_Size(text) : 1;
  if (!round->has_words) return add_word(self, round, input, text, index);
  for (size_t i = 0; i < *count; i++)
    if (!add_word(self, round, input, self->py.PyTuple_GetItem(text, (Py_ssize_t)i), index)) return false;
  return true;
}

/* `row` is a text, or a tuple of one or two. Under has_words it is always the tuple. */
static bool add_input(const spf_binding *self, input_round *round, PyObject *row, Py_ssize_t index) {
  static const spf_text mark;
  spfast_input *input = spf_py_check_memory(self, spf_buffer_reserve(&round->inputs, sizeof *input));
  if (!input) return false;
  round->inputs.size += sizeof *input;
  round->cost += SPF_COST_OF_A_TEXT;
  *input = (spfast_input){.counts_characters = true};
  bool is_tuple = spf_py_is(self, row, Py_TPFLAGS_TUPLE_SUBCLASS);
  if (!add_text(self, round, input, is_tuple ? self->py.PyTuple_GetItem(row, 0) : row, index,
                &input->first_count))
    return false;
  if (!is_tuple || self->py.PyTuple_Size(row) == 1) return true;
  input->second = &mark;
  return add_text(self, round, input, self->py.PyTuple_GetItem(row, 1), index, &input->second_count);
}

static bool encode_round(const spf_binding *self, input_round *round, spfast_inputs *inputs) {
  /* Without a word there would be no array to point into. */
  if (!spf_py_check_memory(self, spf_buffer_reserve(&round->list.texts, 0))) return false;
  const spf_text *text = SPF_ITEMS(spf_text, round->list.texts);
  spfast_input *added = SPF_ITEMS(spfast_input, round->inputs);
  size_t count = SPF_ITEM_COUNT(spfast_input, round->inputs);
  for (spfast_input *input = added; input < added + count; input++) {
    input->first = text;
    if (input->second) input->second = text + input->first_count;
    text += input->first_count + input->second_count;
  }
  spfast_error error;
  void *left = spf_py_leave(self, round->cost);
  spfast_status status = spfast_inputs_add(inputs, self->encoder, added, count, &error);
  spf_py_return(self, left);
  return spf_py_check(self, status, &error) && self->py.PyErr_CheckSignals() == 0;
}

/* (the address of the spfast_inputs, a tuple of rows, has_words, threads) */
PyObject *spf_py_add_inputs(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spfast_inputs *inputs = self->py.PyLong_AsVoidPtr(arguments[0]);
  Py_ssize_t row_count = self->py.PyTuple_Size(arguments[1]);
  size_t round_size = spf_py_set_threads(self, spf_py_size(self, arguments[3]));
  bool is_well = true;
  for (Py_ssize_t row = 0; is_well && row < row_count;) {
    input_round round = {arguments[2] == self->helpers[SPF_TRUE], spf_py_no_texts(self), {&self->allocator}};
    for (; is_well && row < row_count && round.cost < round_size; row++)
      is_well = add_input(self, &round, self->py.PyTuple_GetItem(arguments[1], row), row);
    is_well = is_well && encode_round(self, &round, inputs);
    spf_py_free_texts(self, &round.list);
    spf_buffer_free(&round.inputs);
  }
  spf_py_set_threads(self, 1);
  return is_well ? spf_py_none(self) : NULL;
}

/* Beside the values of spfast_column: one number for each row. */
enum { ROW_INPUTS = 100, ROW_LENGTHS = 101 };

static PyObject *row_of(spf_binding *self, const spfast_inputs *inputs, size_t column, size_t number) {
  spfast_row row = spfast_inputs_row(inputs, number);
  if (column == ROW_INPUTS) return spf_py_number(self, (int64_t)row.input);
  if (column == ROW_LENGTHS) return spf_py_number(self, (int64_t)row.length);
  size_t capacity = spf_bytes_for(row.length, column == SPFAST_COLUMN_OFFSETS ? 2 : 1), count;
  int64_t *values = spf_py_check_memory(
      self, spf_buffer_scratch(&self->buffers->ids, spf_bytes_for(capacity, sizeof *values)));
  if (!values) return NULL;
  spfast_error error;
  spfast_status status =
      spfast_inputs_write(inputs, (spfast_column)column, number, 1, values, capacity, &count, &error);
  PyObject *list = spf_py_check(self, status, &error) ? self->py.PyList_New((Py_ssize_t)row.length) : NULL;
  for (size_t i = 0; list && i < row.length; i++) {
    PyObject *item = column == SPFAST_COLUMN_OFFSETS
                         ? spf_py_span(self, (size_t)values[2 * i], (size_t)values[2 * i + 1])
                         : spf_py_number(self, values[i]);
    if (!spf_py_set_item(self, list, i, item)) return NULL;
  }
  return list;
}

static PyObject *list_rows(spf_binding *self, const spfast_inputs *inputs, size_t column) {
  size_t count = spfast_inputs_row_count(inputs);
  PyObject *list = self->py.PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++)
    if (!spf_py_set_item(self, list, i, spf_py_carry_on(self, i) ? row_of(self, inputs, column, i) : NULL))
      return NULL;
  return list;
}

/* (the address of the spfast_inputs, column) gives a list with an item for each row. */
PyObject *spf_py_input_column(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  PyObject *list = list_rows(self, self->py.PyLong_AsVoidPtr(arguments[0]), spf_py_size(self, arguments[1]));
  spf_py_shrink_results(self, SPF_KEPT_SCRATCH);
  return list;
}
