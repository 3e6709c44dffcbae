/* Python's texts as UTF-8, without a copy where Python holds them so. */
#ifndef SPF_CPYTHON_TEXTS_H
#define SPF_CPYTHON_TEXTS_H

#include "cpython/binding.h"

enum { SPF_NO_INDEX = -1 };

/* `text` is valid while the caller holds `object` and `*copy`, which may be NULL. An error names `index` as
 * the text's place in its batch. */
bool spf_py_read_text(const spf_binding *self, PyObject *object, Py_ssize_t index, spf_text *text,
                      PyObject **copy);

/* The characters of a string or the size of bytes, without reading them; 0 for any other type. */
size_t spf_py_text_length(const spf_binding *self, PyObject *object);

typedef struct spf_text_list {
  spf_buffer texts;  /* spf_text */
  spf_buffer copies; /* PyObject * */
} spf_text_list;

spf_text_list spf_py_no_texts(const spf_binding *self);
/* The caller holds `object` until it frees the list. */
bool spf_py_add_text(const spf_binding *self, spf_text_list *list, PyObject *object, Py_ssize_t index);
/* Adds each item of a tuple. Unlike a list, it cannot change while other threads run. */
bool spf_py_add_texts(const spf_binding *self, spf_text_list *list, PyObject *tuple);
void spf_py_clear_texts(const spf_binding *self, spf_text_list *list);
void spf_py_free_texts(const spf_binding *self, spf_text_list *list);

/* Whether its offsets differ from those of its bytes. */
static inline bool spf_py_counts_characters(const spf_binding *self, PyObject *object, spf_text text) {
  return spf_py_is(self, object, Py_TPFLAGS_UNICODE_SUBCLASS) &&
         (size_t)self->py.PyUnicode_GetLength(object) != text.size;
}

/* Python sees Ctrl-C only between calls of the library, so a batch goes in rounds of about this many bytes
 * for each thread. An empty text takes time too. */
enum { SPF_ROUND_SIZE = 1 << 20, SPF_COST_OF_A_TEXT = 16 };

/* Gives the bytes that make a round on those threads. Set 1 again after the call. */
size_t spf_py_set_threads(const spf_binding *self, size_t threads);

#endif
