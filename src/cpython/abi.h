/* The part of CPython's stable ABI that the binding uses. The package finds these functions with ctypes and
 * hands over their addresses, so the library needs no Python to build or to load, and one build serves every
 * version, with or without the GIL. No object's layout is assumed. */
#ifndef SPF_CPYTHON_ABI_H
#define SPF_CPYTHON_ABI_H

#include <stddef.h>
#include <stdint.h>

typedef struct PyObject PyObject;
typedef ptrdiff_t Py_ssize_t;

typedef struct PyMethodDef {
  const char *name;
  void (*function)(void);
  int flags;
  const char *doc;
} PyMethodDef;

typedef struct PyType_Slot {
  int slot;
  const void *value;
} PyType_Slot;

typedef struct PyType_Spec {
  const char *name;
  int basic_size, item_size;
  unsigned flags;
  const PyType_Slot *slots;
} PyType_Spec;

enum { METH_FASTCALL = 0x80, Py_tp_dealloc = 52, Py_tp_methods = 64 };

enum {
  Py_TPFLAGS_DISALLOW_INSTANTIATION = 1 << 7,
  Py_TPFLAGS_HAVE_VERSION_TAG = 1 << 18,
  Py_TPFLAGS_LIST_SUBCLASS = 1 << 25,
  Py_TPFLAGS_TUPLE_SUBCLASS = 1 << 26,
  Py_TPFLAGS_BYTES_SUBCLASS = 1 << 27,
  Py_TPFLAGS_UNICODE_SUBCLASS = 1 << 28
};

/* clang-format off */
#define SPF_PYTHON_FUNCTIONS(X)                                                    \
  X(void, Py_IncRef, (PyObject *))                                                 \
  X(void, Py_DecRef, (PyObject *)) /* takes NULL too */                            \
  X(PyObject *, PyType_FromSpec, (const PyType_Spec *))                            \
  X(PyObject *, PyType_GenericAlloc, (PyObject *, Py_ssize_t))                     \
  X(unsigned long, PyType_GetFlags, (PyObject *))                                  \
  X(PyObject *, PyObject_Type, (PyObject *))                                       \
  X(void, PyObject_GC_Track, (void *))                                             \
  X(void, PyObject_GC_UnTrack, (void *))                                           \
  X(void, PyObject_Free, (void *))                                                 \
  X(PyObject *, PyObject_CallFunction, (PyObject *, const char *, ...))            \
  X(PyObject *, PyObject_CallFunctionObjArgs, (PyObject *, ...))                   \
  X(void, PyErr_Clear, (void))                                                     \
  X(int, PyErr_CheckSignals, (void))                                               \
  X(void *, PyEval_SaveThread, (void))                                             \
  X(void, PyEval_RestoreThread, (void *))                                          \
  X(PyObject *, PyLong_FromLongLong, (long long))                                  \
  X(Py_ssize_t, PyLong_AsSsize_t, (PyObject *))                                    \
  X(void *, PyLong_AsVoidPtr, (PyObject *))                                        \
  X(PyObject *, PyFloat_FromDouble, (double))                                      \
  X(PyObject *, PyBytes_FromStringAndSize, (const char *, Py_ssize_t))             \
  X(int, PyBytes_AsStringAndSize, (PyObject *, const char **, Py_ssize_t *))       \
  X(Py_ssize_t, PyUnicode_GetLength, (PyObject *))                                 \
  X(const char *, PyUnicode_AsUTF8AndSize, (PyObject *, Py_ssize_t *))             \
  X(PyObject *, PyUnicode_AsUTF8String, (PyObject *))                              \
  X(PyObject *, PyUnicode_DecodeUTF8, (const char *, Py_ssize_t, const char *))    \
  X(PyObject *, PySequence_Tuple, (PyObject *))                                    \
  X(PyObject *, PyTuple_New, (Py_ssize_t))                                         \
  X(Py_ssize_t, PyTuple_Size, (PyObject *))                                        \
  X(PyObject *, PyTuple_GetItem, (PyObject *, Py_ssize_t))                         \
  X(int, PyTuple_SetItem, (PyObject *, Py_ssize_t, PyObject *))                    \
  X(PyObject *, PyList_New, (Py_ssize_t))                                          \
  X(PyObject *, PyList_GetItem, (PyObject *, Py_ssize_t))                          \
  X(int, PyList_SetItem, (PyObject *, Py_ssize_t, PyObject *))
/* clang-format on */

#define SPF_PYTHON_POINTER(result, name, parameters)                                                         \
  result(*name) parameters; /* NOLINT(*-macro-parentheses) */

typedef struct spf_python {
  SPF_PYTHON_FUNCTIONS(SPF_PYTHON_POINTER)
} spf_python;

#endif
