/* The library's results as Python objects. Each encoder has its own ready objects for ids, spellings and
 * spans, so a result costs no allocation for each id, and threads share nothing. */
#ifndef SPF_CPYTHON_RESULTS_H
#define SPF_CPYTHON_RESULTS_H

#include "cpython/binding.h"

bool spf_py_make_caches(spf_binding *self);
void spf_py_free_caches(spf_binding *self);

/* Takes over `item`. If that is NULL, it releases the list and gives false. */
static inline bool spf_py_set_item(const spf_binding *self, PyObject *list, size_t index, PyObject *item) {
  if (item) return self->py.PyList_SetItem(list, (Py_ssize_t)index, item) == 0;
  self->py.Py_DecRef(list);
  return false;
}

/* Takes over the items, and gives NULL if one is. */
PyObject *spf_py_tuple(const spf_binding *self, PyObject *const *items, size_t count);

/* None for a negative one. */
PyObject *spf_py_number(spf_binding *self, int64_t number);
PyObject *spf_py_span(spf_binding *self, size_t begin, size_t end);

/* The lists that a caller asks for. One comes by itself, and several in a tuple, in this order. */
enum { SPF_FORM_IDS = 1, SPF_FORM_PIECES = 2, SPF_FORM_OFFSETS = 4 };

/* Arrays for the library to fill; NULL where the form needs none. */
typedef struct spf_results {
  size_t form, capacity;
  spfast_id *ids;
  spf_text *pieces;
  spfast_span *spans;
} spf_results;

/* They are valid until the next call of these two with the same buffers, which are the binding's. */
bool spf_py_reserve_results(const spf_binding *self, spf_result_buffers *buffers, spf_results *results,
                            size_t capacity);
void spf_py_shrink_results(spf_binding *self, size_t kept);

/* The results from `begin` to `end`. Offsets count the characters of `text` or, if that is NULL, bytes. */
PyObject *spf_py_result(spf_binding *self, const spf_results *results, size_t begin, size_t end,
                        const char *text);

#endif
