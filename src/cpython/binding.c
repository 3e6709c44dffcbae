/* The type of the binding, and the way into it. */
#include "cpython/binding.h"

#include "cpython/results.h"

bool spf_py_check(const spf_binding *self, spfast_status status, const spfast_error *error) {
  if (status == SPFAST_OK) return true;
  self->py.Py_DecRef(
      self->py.PyObject_CallFunction(self->helpers[SPF_FAIL], "is", (int)status, error->message));
  return false;
}

void *spf_py_check_memory(const spf_binding *self, void *memory) {
  if (memory) return memory;
  spfast_error error;
  spf_py_check(self, spf_out_of_memory(&error), &error);
  return NULL;
}

static void free_binding(spf_binding *self) {
  spf_py_free_caches(self);
  spf_py_shrink_results(self, 0);
  for (size_t i = 0; i < SPF_HELPER_COUNT; i++) self->py.Py_DecRef(self->helpers[i]);
  self->py.Py_DecRef(self->owner);
  void (*release)(PyObject *) = self->py.Py_DecRef;
  PyObject *type = self->type;
  self->py.PyObject_Free(self);
  release(type);
}

#define METHOD(name)                                                                                         \
  { #name, (void (*)(void))spf_py_##name, METH_FASTCALL }

/* clang-format off */
static const PyMethodDef methods[] = {
    METHOD(encode), METHOD(encode_batch), METHOD(encode_flat), METHOD(nbest),
    METHOD(add_inputs), METHOD(input_column),
    METHOD(decode), METHOD(decode_batch), METHOD(decode_pieces), METHOD(decode_step),
    METHOD(id_to_token), METHOD(id_to_bytes), METHOD(id_score), METHOD(id_type), METHOD(token_to_id),
    {0}};
/* clang-format on */

static PyObject *new_type(const spf_python *py) {
  const PyType_Slot slots[] = {{Py_tp_dealloc, (const void *)free_binding}, {Py_tp_methods, methods}, {0}};
  const unsigned flags = Py_TPFLAGS_HAVE_VERSION_TAG | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  return py->PyType_FromSpec(&(PyType_Spec){"spfast._binding.Binding", sizeof(spf_binding), 0, flags, slots});
}

/* The package keeps the encoder, which may be NULL, alive during each call. */
static PyObject *new_binding(const spf_python *py, PyObject *type, PyObject *helpers, PyObject *owner,
                             const spfast_tokenizer *tokenizer, spfast_encoder *encoder) {
  spf_binding *self = (spf_binding *)py->PyType_GenericAlloc(type, 0); /* zeroed, and it holds the type */
  if (!self) return NULL;
  self->py = *py;
  self->type = type;
  for (Py_ssize_t i = 0; i < SPF_HELPER_COUNT; i++)
    self->helpers[i] = spf_py_share(self, py->PyTuple_GetItem(helpers, i));
  self->tokenizer = tokenizer;
  self->owner = spf_py_share(self, owner);
  self->encoder = encoder;
  spf_buffer empty = {.allocator = &self->allocator};
  for (size_t i = 0; i < SPF_COUNT(self->buffers); i++)
    self->buffers[i] = (spf_result_buffers){empty, empty, empty, empty};
  if (!encoder || spf_py_make_caches(self)) return (PyObject *)self;
  py->Py_DecRef((PyObject *)self);
  return NULL;
}

#define NAME(result, name, parameters) #name " "

/* spfast/_binding.py declares the same struct. */
static const struct {
  const char *function_names; /* of spf_python's members, in their order */
  size_t largest_object_header;
  PyObject *(*new_type)(const spf_python *);
  PyObject *(*new_binding)(const spf_python *, PyObject *, PyObject *, PyObject *, const spfast_tokenizer *,
                           spfast_encoder *);
} entry = {SPF_PYTHON_FUNCTIONS(NAME), SPF_LARGEST_OBJECT_HEADER, new_type, new_binding};

const void *spfast_python_binding(void) {
  return &entry;
}
