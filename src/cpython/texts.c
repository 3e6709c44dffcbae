#include "cpython/texts.h"

#include "base/thread.h"

/* Python keeps the UTF-8 that it lends for as long as the string lives. For ASCII that is the string itself;
 * for the rest of a corpus it would double the memory. */
static bool may_borrow(const spf_binding *self, PyObject *string) {
  enum { LONGEST_WORD = 16 };
  if (self->py.PyUnicode_GetLength(string) <= LONGEST_WORD) return true;
  PyObject *is_ascii = self->py.PyObject_CallFunctionObjArgs(self->helpers[SPF_IS_ASCII], string, NULL);
  if (!is_ascii) self->py.PyErr_Clear();
  self->py.Py_DecRef(is_ascii);
  return is_ascii == self->helpers[SPF_TRUE];
}

static bool read_bytes(const spf_binding *self, PyObject *bytes, spf_text *text) {
  Py_ssize_t size = 0;
  bool is_read = bytes && self->py.PyBytes_AsStringAndSize(bytes, &text->data, &size) == 0;
  text->size = (size_t)size;
  return is_read;
}

static bool read_string(const spf_binding *self, PyObject *string, spf_text *text, PyObject **copy) {
  if (!may_borrow(self, string)) {
    *copy = self->py.PyUnicode_AsUTF8String(string);
    return read_bytes(self, *copy, text);
  }
  Py_ssize_t size = 0;
  text->data = self->py.PyUnicode_AsUTF8AndSize(string, &size);
  text->size = (size_t)size;
  return text->data != NULL;
}

bool spf_py_read_text(const spf_binding *self, PyObject *object, Py_ssize_t index, spf_text *text,
                      PyObject **copy) {
  *copy = NULL;
  if (spf_py_is(self, object, Py_TPFLAGS_UNICODE_SUBCLASS)) {
    if (read_string(self, object, text, copy)) return true;
    self->py.PyErr_Clear(); /* the helper puts it better */
  } else if (spf_py_is(self, object, Py_TPFLAGS_BYTES_SUBCLASS)) {
    return read_bytes(self, object, text);
  }
  const char *format = index == SPF_NO_INDEX ? "(O)" : "(On)";
  *copy = self->py.PyObject_CallFunction(self->helpers[SPF_TO_BYTES], format, object, index);
  return read_bytes(self, *copy, text);
}

size_t spf_py_text_length(const spf_binding *self, PyObject *object) {
  if (spf_py_is(self, object, Py_TPFLAGS_UNICODE_SUBCLASS))
    return (size_t)self->py.PyUnicode_GetLength(object);
  spf_text text = {0};
  if (spf_py_is(self, object, Py_TPFLAGS_BYTES_SUBCLASS)) read_bytes(self, object, &text);
  return text.size;
}

spf_text_list spf_py_no_texts(const spf_binding *self) {
  return (spf_text_list){{.allocator = &self->allocator}, {.allocator = &self->allocator}};
}

bool spf_py_add_text(const spf_binding *self, spf_text_list *list, PyObject *object, Py_ssize_t index) {
  spf_text *text = spf_buffer_reserve(&list->texts, sizeof *text);
  PyObject **copy = spf_buffer_reserve(&list->copies, sizeof(PyObject *));
  if (!text || !copy) return spf_py_check_memory(self, NULL);
  bool is_read = spf_py_read_text(self, object, index, text, copy);
  if (*copy) list->copies.size += sizeof(PyObject *);
  if (is_read) list->texts.size += sizeof *text;
  return is_read;
}

bool spf_py_add_texts(const spf_binding *self, spf_text_list *list, PyObject *tuple) {
  Py_ssize_t count = self->py.PyTuple_Size(tuple);
  if (!spf_py_check_memory(self,
                           spf_buffer_reserve(&list->texts, spf_bytes_for((size_t)count, sizeof(spf_text)))))
    return false;
  for (Py_ssize_t i = 0; i < count; i++)
    if (!spf_py_add_text(self, list, self->py.PyTuple_GetItem(tuple, i), i) ||
        !spf_py_carry_on(self, (size_t)i))
      return false;
  return true;
}

void spf_py_clear_texts(const spf_binding *self, spf_text_list *list) {
  for (size_t i = 0; i < SPF_ITEM_COUNT(PyObject *, list->copies); i++)
    self->py.Py_DecRef(SPF_ITEMS(PyObject *, list->copies)[i]);
  spf_buffer_clear(&list->texts);
  spf_buffer_clear(&list->copies);
}

void spf_py_free_texts(const spf_binding *self, spf_text_list *list) {
  spf_py_clear_texts(self, list);
  spf_buffer_free(&list->texts);
  spf_buffer_free(&list->copies);
}

size_t spf_py_set_threads(const spf_binding *self, size_t threads) {
  spfast_encoder_set_threads(self->encoder, threads);
  return spf_min(threads, SPF_MAX_THREADS) * SPF_ROUND_SIZE;
}
