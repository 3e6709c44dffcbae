/* Encoding and sampling: one text, a batch as lists, or a batch as two arrays. */
#include "base/limits.h"
#include "cpython/results.h"
#include "cpython/texts.h"

/* The arguments that follow the texts: the flags, and None or the bytes of an spfast_sample_options. */
typedef struct request {
  uint32_t flags;
  bool samples;
  spfast_sample_options sampling;
} request;

static request read_request(const spf_binding *self, PyObject *const *arguments) {
  request read = {(uint32_t)spf_py_size(self, arguments[1]), arguments[2] != self->helpers[SPF_NONE]};
  const char *options;
  Py_ssize_t size;
  if (read.samples && self->py.PyBytes_AsStringAndSize(arguments[2], &options, &size) == 0)
    memcpy(&read.sampling, options, spf_min((size_t)size, sizeof read.sampling));
  return read;
}

/* Nearly always enough. A text over the limit needs none, since the library refuses it. */
static size_t likely_ids(spf_text text) {
  return text.size > SPF_MAX_DOCUMENT_SIZE ? 0 : text.size + 4;
}

/* ---- One text ---- */

static spfast_status encode_into(spfast_encoder *encoder, spf_text text, const request *asked,
                                 const spf_results *out, size_t *count, spfast_error *error) {
  if (asked->samples)
    return spfast_sample(encoder, text.data, text.size, asked->flags, &asked->sampling, out->ids, out->pieces,
                         out->spans, out->capacity, count, error);
  if (out->form == SPF_FORM_IDS)
    return spfast_encode(encoder, text.data, text.size, asked->flags, out->ids, out->capacity, count, error);
  if (!out->spans)
    return spfast_encode_pieces(encoder, text.data, text.size, asked->flags, out->ids, out->pieces,
                                out->capacity, count, error);
  uint64_t starts[2] = {0};
  spfast_status status = spfast_encode_batch_details(encoder, &text, 1, asked->flags, out->ids, out->pieces,
                                                     out->spans, out->capacity, starts, error);
  *count = (size_t)starts[1];
  return status;
}

/* What spf_py_result takes as the text. */
static const char *counted_text(const spf_binding *self, const spf_results *results, PyObject *object,
                                spf_text text) {
  return results->spans && spf_py_counts_characters(self, object, text) ? text.data : NULL;
}

static PyObject *encode_text(spf_binding *self, PyObject *const *arguments, spf_text text) {
  request asked = read_request(self, arguments);
  spf_results results = {spf_py_size(self, arguments[3])};
  size_t count = likely_ids(text);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_reserve_results(self, &results, count)) return NULL;
    void *left = spf_py_leave(self, text.size);
    status = encode_into(self->encoder, text, &asked, &results, &count, &error);
    spf_py_return(self, left);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  if (!spf_py_check(self, status, &error)) return NULL;
  return spf_py_result(self, &results, 0, count, counted_text(self, &results, arguments[0], text));
}

static PyObject *list_paths(spf_binding *self, const spf_results *results, const uint64_t *starts,
                            const double *scores, size_t count) {
  PyObject *list = self->py.PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++) {
    PyObject *path = spf_py_result(self, results, (size_t)starts[i], (size_t)starts[i + 1], NULL);
    PyObject *score = path ? self->py.PyFloat_FromDouble(scores[i]) : NULL;
    if (!spf_py_set_item(self, list, i, spf_py_tuple(self, (PyObject *[]){path, score}, 2))) return NULL;
  }
  return list;
}

static PyObject *rank_text(spf_binding *self, PyObject *const *arguments, spf_text text) {
  enum { LARGEST_GUESS = 1 << 20 }; /* so that a text past the limits is refused at once */
  uint32_t flags = (uint32_t)spf_py_size(self, arguments[1]);
  size_t n = spf_py_size(self, arguments[2]), found;
  spf_results results = {spf_py_size(self, arguments[3])};
  uint64_t starts[SPFAST_MAX_NBEST + 1];
  double scores[SPFAST_MAX_NBEST];
  size_t capacity = spf_min(spf_bytes_for(n, likely_ids(text)), LARGEST_GUESS);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_reserve_results(self, &results, capacity)) return NULL;
    void *left = spf_py_leave(self, capacity);
    status = spfast_nbest(self->encoder, text.data, text.size, flags, n, results.ids, results.pieces,
                          results.spans, capacity, starts, scores, &found, &error);
    spf_py_return(self, left);
    if (status == SPFAST_ERROR_SHORT_BUFFER) capacity = (size_t)starts[found];
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  return spf_py_check(self, status, &error) ? list_paths(self, &results, starts, scores, found) : NULL;
}

static inline PyObject *with_text(spf_binding *self, PyObject *const *arguments,
                                  PyObject *(*work)(spf_binding *, PyObject *const *, spf_text)) {
  spf_text text;
  PyObject *copy;
  PyObject *result =
      spf_py_read_text(self, arguments[0], SPF_NO_INDEX, &text, &copy) ? work(self, arguments, text) : NULL;
  self->py.Py_DecRef(copy);
  spf_py_shrink_results(self, SPF_KEPT_SCRATCH);
  return result;
}

/* (text, flags, sampling, form) */
PyObject *spf_py_encode(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  return with_text(self, arguments, encode_text);
}

/* (text, flags, n, form) gives (result, score) for each path. Offsets count bytes. */
PyObject *spf_py_nbest(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  return with_text(self, arguments, rank_text);
}

/* ---- Batches ---- */

typedef struct batch {
  PyObject *objects; /* a tuple; NULL for a column */
  bool is_column_of_strings;
  const spf_text *texts;
  size_t count;
  request asked;
  size_t round_size;
  size_t first, end, cost; /* of the round under way */
} batch;

/* False after the last. */
static bool next_round(batch *self) {
  self->asked.sampling.stream += self->end - self->first;
  self->first = self->end;
  for (self->cost = 0; self->end < self->count && self->cost < self->round_size; self->end++)
    self->cost += self->texts[self->end].size + SPF_COST_OF_A_TEXT;
  return self->end > self->first;
}

static size_t likely_ids_of(const batch *self, size_t first, size_t end) {
  size_t total = 0;
  for (size_t i = first; i < end; i++)
    total = spf_min(total + likely_ids(self->texts[i]), SPF_MAX_ALLOCATION);
  return total;
}

/* A sample comes only as ids. */
static spfast_status run_round(const spf_binding *self, const batch *work, const spf_results *out,
                               uint64_t *starts, spfast_error *error) {
  const spf_text *texts = work->texts + work->first;
  size_t count = work->end - work->first;
  const request *asked = &work->asked;
  void *left = spf_py_leave(self, work->cost);
  spfast_status status =
      asked->samples ? spfast_sample_batch(self->encoder, texts, count, asked->flags, &asked->sampling,
                                           out->ids, out->capacity, starts, error)
                     : spfast_encode_batch_details(self->encoder, texts, count, asked->flags, out->ids,
                                                   out->pieces, out->spans, out->capacity, starts, error);
  spf_py_return(self, left);
  return status;
}

/* Gives the starts of the round's texts in `results`. */
static const uint64_t *encode_round(spf_binding *self, const batch *work, spf_results *results) {
  size_t count = work->end - work->first;
  uint64_t *starts =
      spf_py_check_memory(self, spf_buffer_scratch(&self->starts, (count + 1) * sizeof *starts));
  if (!starts) return NULL;
  starts[count] = likely_ids_of(work, work->first, work->end);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_reserve_results(self, results, (size_t)starts[count])) return NULL;
    status = run_round(self, work, results, starts, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  return spf_py_check(self, status, &error) && self->py.PyErr_CheckSignals() == 0 ? starts : NULL;
}

static const char *counted_text_at(const spf_binding *self, const spf_results *results, const batch *work,
                                   size_t index) {
  spf_text text = work->texts[index];
  if (!work->objects) return results->spans && work->is_column_of_strings ? text.data : NULL;
  return counted_text(self, results, self->py.PyTuple_GetItem(work->objects, (Py_ssize_t)index), text);
}

static bool is_one_list(const spf_results *results) {
  return results->form == SPF_FORM_IDS || results->form == SPF_FORM_PIECES;
}

/* Python 3.11 and earlier look for cycles whenever some hundred lists have been made, and would go through
 * these again and again. So each is hidden from that search until the batch is done. */
static bool list_round(spf_binding *self, const batch *work, spf_results *results, PyObject *list) {
  const uint64_t *starts = encode_round(self, work, results);
  for (size_t i = work->first; starts && i < work->end; i++, starts++) {
    const char *text = counted_text_at(self, results, work, i);
    PyObject *result = spf_py_result(self, results, (size_t)starts[0], (size_t)starts[1], text);
    if (!result) return false;
    if (is_one_list(results)) self->py.PyObject_GC_UnTrack(result);
    self->py.PyList_SetItem(list, (Py_ssize_t)i, result);
  }
  return starts != NULL;
}

static PyObject *encode_as_lists(spf_binding *self, batch *work, PyObject *form) {
  spf_results results = {spf_py_size(self, form)};
  PyObject *list = self->py.PyList_New((Py_ssize_t)work->count);
  while (list && next_round(work)) {
    if (list_round(self, work, &results, list)) continue;
    self->py.Py_DecRef(list);
    return NULL;
  }
  for (size_t i = 0; list && is_one_list(&results) && i < work->count; i++)
    self->py.PyObject_GC_Track(self->py.PyList_GetItem(list, (Py_ssize_t)i));
  return list;
}

/* Ids in a buffer of Python's. */
typedef struct flat_ids {
  PyObject *allocation; /* what SPF_ALLOCATE gave */
  spfast_id *ids;
  size_t count, capacity;
} flat_ids;

static bool grow(const spf_binding *self, flat_ids *flat, size_t capacity) {
  size_t size = spf_min(spf_bytes_for(capacity, sizeof(spfast_id)), SPF_MAX_ALLOCATION);
  PyObject *larger = self->py.PyObject_CallFunction(self->helpers[SPF_ALLOCATE], "(n)", (Py_ssize_t)size);
  if (!larger) return false;
  spfast_id *ids = self->py.PyLong_AsVoidPtr(self->py.PyTuple_GetItem(larger, 1));
  if (flat->count > 0) memcpy(ids, flat->ids, flat->count * sizeof *ids);
  self->py.Py_DecRef(flat->allocation);
  *flat = (flat_ids){larger, ids, flat->count, size / sizeof *ids};
  return true;
}

static bool append_round(const spf_binding *self, const batch *work, flat_ids *flat, uint64_t *all_starts) {
  uint64_t *starts = all_starts + work->first;
  size_t count = work->end - work->first;
  spfast_error error;
  spfast_status status;
  do {
    spf_results room = {SPF_FORM_IDS, flat->capacity - flat->count, flat->ids + flat->count};
    status = run_round(self, work, &room, starts, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER &&
           grow(self, flat, 2 * (flat->count + (size_t)starts[count])));
  if (status == SPFAST_ERROR_SHORT_BUFFER || !spf_py_check(self, status, &error)) return false;
  for (size_t i = 0; i <= count; i++) starts[i] += flat->count;
  flat->count = (size_t)starts[count];
  return self->py.PyErr_CheckSignals() == 0;
}

static PyObject *encode_as_arrays(spf_binding *self, batch *work, PyObject *starts_address) {
  uint64_t *starts = self->py.PyLong_AsVoidPtr(starts_address);
  flat_ids flat = {0};
  bool is_well = grow(self, &flat, likely_ids_of(work, 0, work->count));
  while (is_well && next_round(work)) is_well = append_round(self, work, &flat, starts);
  PyObject *buffer = is_well ? spf_py_share(self, self->py.PyTuple_GetItem(flat.allocation, 0)) : NULL;
  self->py.Py_DecRef(flat.allocation);
  return buffer;
}

/* `texts` is a tuple of them or, for a column, a list: the address of its spfast_text, their number, and
 * whether they are strings. */
static bool read_batch(const spf_binding *self, PyObject *texts, spf_text_list *list, batch *work) {
  if (spf_py_is(self, texts, Py_TPFLAGS_LIST_SUBCLASS)) {
    work->texts = self->py.PyLong_AsVoidPtr(self->py.PyList_GetItem(texts, 0));
    work->count = spf_py_size(self, self->py.PyList_GetItem(texts, 1));
    work->is_column_of_strings = self->py.PyList_GetItem(texts, 2) == self->helpers[SPF_TRUE];
    return true;
  }
  if (!spf_py_add_texts(self, list, texts)) return false;
  work->objects = texts;
  work->texts = SPF_ITEMS(spf_text, list->texts);
  work->count = SPF_ITEM_COUNT(spf_text, list->texts);
  return true;
}

static PyObject *with_batch(spf_binding *self, PyObject *const *arguments,
                            PyObject *(*encode)(spf_binding *, batch *, PyObject *)) {
  spf_text_list list = spf_py_no_texts(self);
  PyObject *result = NULL;
  batch work = {.asked = read_request(self, arguments)};
  if (read_batch(self, arguments[0], &list, &work)) {
    work.round_size = spf_py_set_threads(self, spf_py_size(self, arguments[4]));
    result = encode(self, &work, arguments[3]);
    spf_py_set_threads(self, 1);
  }
  spf_py_free_texts(self, &list);
  spf_py_shrink_results(self, SPF_KEPT_SCRATCH);
  return result;
}

/* (texts, flags, sampling, form, threads) */
PyObject *spf_py_encode_batch(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  return with_batch(self, arguments, encode_as_lists);
}

/* (texts, flags, sampling, the address of the starts, threads) gives a buffer that begins with the
 * ids. */
PyObject *spf_py_encode_flat(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  return with_batch(self, arguments, encode_as_arrays);
}
