/* Encoding and sampling a batch: as lists, or as two arrays. */
#include "cpython/rounds.h"

/* The texts are a tuple or, for a column, a list: the address of its spfast_text, their number, and whether
 * they are strings. */
static spf_py_batch read_batch(spf_binding *self, PyObject *const *arguments) {
  spf_py_batch batch = {self, .form = SPF_FORM_IDS, .threads = spf_py_size(self, arguments[4]),
                        .asked = spf_py_read_request(self, arguments)};
  PyObject *texts = arguments[0];
  if (spf_py_is(self, texts, Py_TPFLAGS_LIST_SUBCLASS)) {
    batch.column = self->py.PyLong_AsVoidPtr(self->py.PyList_GetItem(texts, 0));
    batch.count = spf_py_size(self, self->py.PyList_GetItem(texts, 1));
    batch.is_column_of_strings = self->py.PyList_GetItem(texts, 2) == self->helpers[SPF_TRUE];
  } else {
    batch.objects = texts;
    batch.count = (size_t)self->py.PyTuple_Size(texts);
  }
  return batch;
}

static PyObject *object_at(const spf_py_batch *batch, size_t index) {
  return batch->binding->py.PyTuple_GetItem(batch->objects, (Py_ssize_t)index);
}

/* ---- As lists ---- */

static bool reserve_results(spf_py_batch *batch, spf_round *round, size_t capacity) {
  round->results.form = batch->form;
  return spf_py_reserve_results(batch->binding, round->buffers, &round->results, capacity);
}

/* What spf_py_result takes as the text. */
static const char *counted_text(const spf_py_batch *batch, size_t index, spf_text text) {
  if (!(batch->form & SPF_FORM_OFFSETS)) return NULL;
  if (!batch->objects) return batch->is_column_of_strings ? text.data : NULL;
  return spf_py_counts_characters(batch->binding, object_at(batch, index), text) ? text.data : NULL;
}

static bool gives_one_list_each(const spf_py_batch *batch) {
  return batch->form == SPF_FORM_IDS || batch->form == SPF_FORM_PIECES;
}

/* Python 3.11 and earlier look for cycles whenever some hundred lists have been made, and would go through
 * these again and again. So each is hidden from that search until the batch is done. */
static bool list_results(spf_py_batch *batch, const spf_round *round) {
  spf_binding *self = batch->binding;
  for (size_t i = 0; i < round->count; i++) {
    const char *text = counted_text(batch, round->first + i, round->texts[i]);
    PyObject *result =
        spf_py_result(self, &round->results, (size_t)round->starts[i], (size_t)round->starts[i + 1], text);
    if (!result) return false;
    if (gives_one_list_each(batch)) self->py.PyObject_GC_UnTrack(result);
    self->py.PyList_SetItem(batch->receiver, (Py_ssize_t)(round->first + i), result);
  }
  return true;
}

/* (texts, flags, sampling, form, threads) */
PyObject *spf_py_encode_batch(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spf_py_batch batch = read_batch(self, arguments);
  PyObject *list = self->py.PyList_New((Py_ssize_t)batch.count);
  if (!list) return NULL;
  batch.form = spf_py_size(self, arguments[3]);
  batch.make_room = reserve_results;
  batch.take_results = list_results;
  batch.receiver = list;
  if (!spf_py_encode_in_rounds(&batch)) {
    self->py.Py_DecRef(list);
    return NULL;
  }
  for (size_t i = 0; gives_one_list_each(&batch) && i < batch.count; i++)
    self->py.PyObject_GC_Track(self->py.PyList_GetItem(list, (Py_ssize_t)i));
  return list;
}

/* ---- As arrays ---- */

typedef struct flat_ids {
  PyObject *allocation; /* what SPF_ALLOCATE gave */
  spfast_id *ids;
  size_t capacity;
  uint64_t *starts;
} flat_ids;

static bool grow(const spf_binding *self, flat_ids *flat, size_t kept, size_t capacity) {
  size_t size = spf_min(spf_bytes_for(capacity, sizeof(spfast_id)), SPF_MAX_ALLOCATION);
  PyObject *larger = self->py.PyObject_CallFunction(self->helpers[SPF_ALLOCATE], "(n)", (Py_ssize_t)size);
  if (!larger) return false;
  spfast_id *ids = self->py.PyLong_AsVoidPtr(self->py.PyTuple_GetItem(larger, 1));
  if (kept > 0) memcpy(ids, flat->ids, kept * sizeof *ids);
  self->py.Py_DecRef(flat->allocation);
  *flat = (flat_ids){larger, ids, size / sizeof *ids, flat->starts};
  return true;
}

/* Counts a string's characters, since its bytes are not known before it is read. */
static size_t likely_ids_by_length(const spf_py_batch *batch, size_t first, size_t end) {
  size_t total = 0;
  for (size_t i = first; i < end; i++) {
    size_t length =
        batch->objects ? spf_py_text_length(batch->binding, object_at(batch, i)) : batch->column[i].size;
    total = spf_min(total + spf_likely_ids(length), SPF_MAX_ALLOCATION);
  }
  return total;
}

/* Takes their characters to be as wide as the round's. Room that is never written costs no memory. */
static size_t likely_ids_after(const spf_py_batch *batch, const spf_round *round) {
  enum { WIDEST_USUAL_CHARACTER = 3 };
  size_t end = round->first + round->count;
  if (end == batch->count) return 0;
  size_t width = round->likely_ids / spf_max(likely_ids_by_length(batch, round->first, end), 1);
  width = spf_min(spf_max(width, 1), WIDEST_USUAL_CHARACTER);
  return spf_min(spf_bytes_for(likely_ids_by_length(batch, end, batch->count), width), SPF_MAX_ALLOCATION);
}

static bool point_into_array(spf_py_batch *batch, spf_round *round, size_t capacity) {
  flat_ids *flat = batch->receiver;
  size_t kept = round->ids_before;
  /* `capacity` is only a guess until the round has been tried, and most rounds need far less. */
  bool was_short = round->results.ids != NULL;
  if (!flat->allocation || was_short) {
    size_t needed = kept + capacity + likely_ids_after(batch, round);
    if (!grow(batch->binding, flat, kept, spf_max(needed, 2 * kept))) return false;
  }
  round->results = (spf_results){SPF_FORM_IDS, flat->capacity - kept, flat->ids + kept};
  return true;
}

static bool copy_starts(spf_py_batch *batch, const spf_round *round) {
  uint64_t *starts = ((flat_ids *)batch->receiver)->starts + round->first;
  for (size_t i = 1; i <= round->count; i++) starts[i] = round->ids_before + round->starts[i];
  return true;
}

/* (texts, flags, sampling, the address of the zeroed starts, threads) gives a buffer that begins with the
 * ids. */
PyObject *spf_py_encode_flat(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  flat_ids flat = {.starts = self->py.PyLong_AsVoidPtr(arguments[3])};
  spf_py_batch batch = read_batch(self, arguments);
  batch.has_long_rounds = true;
  batch.make_room = point_into_array;
  batch.take_results = copy_starts;
  batch.receiver = &flat;
  bool is_well = batch.count > 0 ? spf_py_encode_in_rounds(&batch) : grow(self, &flat, 0, 0);
  PyObject *buffer = is_well ? spf_py_share(self, self->py.PyTuple_GetItem(flat.allocation, 0)) : NULL;
  self->py.Py_DecRef(flat.allocation);
  return buffer;
}
