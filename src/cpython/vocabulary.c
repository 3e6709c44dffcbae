/* Look-ups. Those that take an id give None for anything but an int that is one. */
#include "cpython/results.h"
#include "cpython/texts.h"

static spfast_id read_id(const spf_binding *self, PyObject *object) {
  size_t id = spf_py_size(self, object);
  if (id < spfast_vocab_size(self->tokenizer)) return (spfast_id)id;
  self->py.PyErr_Clear();
  return SPFAST_NO_ID;
}

PyObject *spf_py_id_to_token(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spf_text token = spfast_id_to_token(self->tokenizer, read_id(self, arguments[0]));
  if (token.size == 0) return spf_py_none(self);
  return self->py.PyUnicode_DecodeUTF8(token.data, (Py_ssize_t)token.size, NULL);
}

PyObject *spf_py_id_to_bytes(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spfast_id id = read_id(self, arguments[0]);
  if (id < 0) return spf_py_none(self);
  spf_text bytes = spfast_id_to_bytes(self->tokenizer, id);
  return self->py.PyBytes_FromStringAndSize(bytes.data, (Py_ssize_t)bytes.size);
}

PyObject *spf_py_id_score(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spfast_id id = read_id(self, arguments[0]);
  return id < 0 ? spf_py_none(self) : self->py.PyFloat_FromDouble(spfast_id_score(self->tokenizer, id));
}

PyObject *spf_py_id_type(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spfast_id id = read_id(self, arguments[0]);
  return id < 0 ? spf_py_none(self) : spf_py_number(self, spfast_id_type(self->tokenizer, id));
}

/* (a text) gives None if it is no token. */
PyObject *spf_py_token_to_id(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  spf_text token;
  PyObject *copy, *id = NULL;
  if (spf_py_read_text(self, arguments[0], SPF_NO_INDEX, &token, &copy))
    id = spf_py_number(self, spfast_token_to_id(self->tokenizer, token.data, token.size));
  self->py.Py_DecRef(copy);
  return id;
}
