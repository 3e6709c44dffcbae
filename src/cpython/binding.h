/* The Python object whose methods do the work for each text and each id.
 *
 * As in CPython, a function here that fails sets an exception and gives NULL or false, and an object that it
 * gives is a new reference. */
#ifndef SPF_CPYTHON_BINDING_H
#define SPF_CPYTHON_BINDING_H

#include "base/scratch.h"
#include "cpython/abi.h"

/* What the package lends us, as a tuple in this order. It deals with all that is rare. */
typedef enum spf_helper {
  SPF_NONE,
  SPF_TRUE,
  SPF_IS_ASCII, /* str.isascii */
  SPF_FAIL,     /* (status, message) raises */
  SPF_TO_BYTES, /* (text, index or None) gives bytes, or raises what is wrong with the text */
  SPF_PACK_IDS, /* (ids) gives them as bytes of int32, or raises */
  SPF_ALLOCATE, /* (size) gives a buffer and its address */
  SPF_HELPER_COUNT
} spf_helper;

/* Python objects by number, each made at its first use. */
typedef struct spf_object_cache {
  PyObject **objects;
  size_t count;
} spf_object_cache;

typedef struct spf_result_buffers {
  spf_buffer ids, pieces, spans, starts;
} spf_result_buffers;

enum { SPF_LARGEST_OBJECT_HEADER = 64 };

/* One with an encoder serves one call at a time. One without never changes, and serves any number. */
typedef struct spf_binding {
  char header[SPF_LARGEST_OBJECT_HEADER]; /* Python's; its size differs among builds */
  spf_python py;
  PyObject *type, *helpers[SPF_HELPER_COUNT];
  const spfast_tokenizer *tokenizer;
  PyObject *owner;            /* of the tokenizer */
  spfast_allocator allocator; /* malloc */

  spfast_encoder *encoder;
  spf_object_cache numbers, spellings, short_spans;
  spf_result_buffers buffers[2]; /* only a batch uses the second */
} spf_binding;

/* The package alone calls these, so each trusts the count of its arguments, and the types of those that do
 * not come from the user. */
typedef PyObject *spf_method(spf_binding *self, PyObject *const *arguments, Py_ssize_t count);

spf_method spf_py_encode, spf_py_encode_batch, spf_py_encode_flat, spf_py_nbest;
spf_method spf_py_add_inputs, spf_py_input_column;
spf_method spf_py_decode, spf_py_decode_batch, spf_py_decode_pieces, spf_py_decode_step;
spf_method spf_py_id_to_token, spf_py_id_to_bytes, spf_py_id_score, spf_py_id_type, spf_py_token_to_id;

static inline PyObject *spf_py_share(const spf_binding *self, PyObject *object) {
  self->py.Py_IncRef(object);
  return object;
}

static inline PyObject *spf_py_none(const spf_binding *self) {
  return spf_py_share(self, self->helpers[SPF_NONE]);
}

static inline size_t spf_py_size(const spf_binding *self, PyObject *number) {
  return (size_t)self->py.PyLong_AsSsize_t(number);
}

/* Whether its type has one of these flags. */
static inline bool spf_py_is(const spf_binding *self, PyObject *object, unsigned long flags) {
  PyObject *type = self->py.PyObject_Type(object);
  bool is = self->py.PyType_GetFlags(type) & flags;
  self->py.Py_DecRef(type);
  return is;
}

/* Raises unless `status` is SPFAST_OK. */
bool spf_py_check(const spf_binding *self, spfast_status status, const spfast_error *error);
/* Raises if `memory` is NULL, and gives it. */
void *spf_py_check_memory(const spf_binding *self, void *memory);

/* Lets other threads run, unless `work`, in bytes or ids, would take less time than getting the GIL back. */
static inline void *spf_py_leave(const spf_binding *self, size_t work) {
  return work >= 1024 ? self->py.PyEval_SaveThread() : NULL;
}

static inline void spf_py_return(const spf_binding *self, void *left) {
  if (left) self->py.PyEval_RestoreThread(left);
}

/* For step `index` of a long loop: now and then, lets other threads run and looks for Ctrl-C. */
static inline bool spf_py_carry_on(const spf_binding *self, size_t index) {
  enum { STEPS_AT_ONCE = 16384 };
  if (index % STEPS_AT_ONCE != STEPS_AT_ONCE - 1) return true;
  self->py.PyEval_RestoreThread(self->py.PyEval_SaveThread());
  return self->py.PyErr_CheckSignals() == 0;
}

#endif
