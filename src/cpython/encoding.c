/* Encoding and sampling one text. */
#include "cpython/request.h"
#include "cpython/results.h"
#include "cpython/texts.h"

static spfast_status encode_into(spfast_encoder *encoder, spf_text text, const spf_request *asked,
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
  spf_request asked = spf_py_read_request(self, arguments);
  spf_results results = {spf_py_size(self, arguments[3])};
  size_t count = spf_likely_ids(text.size);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_reserve_results(self, self->buffers, &results, count)) return NULL;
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
  size_t capacity = spf_min(spf_bytes_for(n, spf_likely_ids(text.size)), LARGEST_GUESS);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_reserve_results(self, self->buffers, &results, capacity)) return NULL;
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
