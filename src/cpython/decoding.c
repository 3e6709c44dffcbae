/* Decoding. None of these needs an encoder or changes the binding. */
#include "cpython/results.h"
#include "cpython/texts.h"

/* What to decode: ids for a stream, ids, or else pieces. */
typedef struct decoding {
  uint32_t flags;
  spfast_decoder *stream;
  const spfast_id *ids;
  const spf_text *pieces;
  size_t count;
} decoding;

static spfast_status decode_into(const spf_binding *self, const decoding *work, char *text, size_t capacity,
                                 size_t *size, spfast_error *error) {
  if (work->stream)
    return spfast_decoder_step(work->stream, work->ids, work->count, text, capacity, size, error);
  if (work->ids)
    return spfast_decode(self->tokenizer, work->ids, work->count, work->flags, text, capacity, size, error);
  return spfast_decode_pieces(self->tokenizer, work->pieces, work->count, work->flags, NULL, text, capacity,
                              size, error);
}

static PyObject *decode(const spf_binding *self, const decoding *work, spf_buffer *scratch) {
  const size_t likely_bytes_per_id = 8;
  size_t size = spf_bytes_for(work->count + 4, likely_bytes_per_id);
  spfast_error error;
  spfast_status status;
  do {
    if (!spf_py_check_memory(self, spf_buffer_scratch(scratch, size))) return NULL;
    void *left = spf_py_leave(self, work->count);
    status = decode_into(self, work, scratch->data, scratch->capacity, &size, &error);
    spf_py_return(self, left);
    if (left && self->py.PyErr_CheckSignals() != 0) return NULL;
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  if (!spf_py_check(self, status, &error)) return NULL;
  return self->py.PyUnicode_DecodeUTF8(scratch->data, (Py_ssize_t)size, NULL);
}

/* Takes a tuple of ints that could be ids. For anything else it gives false, and sets no exception. */
static bool read_ids(const spf_binding *self, PyObject *tuple, spf_buffer *scratch, decoding *work) {
  size_t count = (size_t)self->py.PyTuple_Size(tuple);
  spfast_id *ids = spf_buffer_scratch(scratch, count * sizeof *ids);
  for (size_t i = 0; ids && i < count; i++) {
    size_t id = spf_py_size(self, self->py.PyTuple_GetItem(tuple, (Py_ssize_t)i));
    if (id > INT32_MAX) {
      self->py.PyErr_Clear();
      return false;
    }
    ids[i] = (spfast_id)id;
  }
  work->ids = ids;
  work->count = count;
  return ids != NULL;
}

/* Gives the object that `work` then points into. */
static PyObject *pack_ids(const spf_binding *self, PyObject *ids, decoding *work) {
  PyObject *packed = self->py.PyObject_CallFunctionObjArgs(self->helpers[SPF_PACK_IDS], ids, NULL);
  const char *data = NULL;
  Py_ssize_t size = 0;
  if (packed) self->py.PyBytes_AsStringAndSize(packed, &data, &size);
  work->ids = (const void *)data;
  work->count = (size_t)size / sizeof(spfast_id);
  return packed;
}

typedef struct scratch {
  spf_buffer ids, text;
} scratch;

static scratch no_scratch(const spf_binding *self) {
  return (scratch){{&self->allocator}, {&self->allocator}};
}

/* Gives `result`. */
static PyObject *free_scratch(scratch *memory, PyObject *result) {
  spf_buffer_free(&memory->ids);
  spf_buffer_free(&memory->text);
  return result;
}

static PyObject *decode_ids(const spf_binding *self, PyObject *ids, decoding work, scratch *memory) {
  bool is_read = false;
  if (spf_py_is(self, ids, Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_TUPLE_SUBCLASS)) {
    PyObject *tuple = self->py.PySequence_Tuple(ids); /* which no other thread can change */
    if (!tuple) return NULL;
    is_read = read_ids(self, tuple, &memory->ids, &work);
    self->py.Py_DecRef(tuple);
  }
  PyObject *packed = is_read ? NULL : pack_ids(self, ids, &work);
  PyObject *text = is_read || packed ? decode(self, &work, &memory->text) : NULL;
  self->py.Py_DecRef(packed);
  return text;
}

/* (ids, flags) */
PyObject *spf_py_decode(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  scratch memory = no_scratch(self);
  decoding work = {(uint32_t)spf_py_size(self, arguments[1])};
  return free_scratch(&memory, decode_ids(self, arguments[0], work, &memory));
}

/* (ids, the address of an spfast_decoder) */
PyObject *spf_py_decode_step(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  scratch memory = no_scratch(self);
  decoding work = {.stream = self->py.PyLong_AsVoidPtr(arguments[1])};
  return free_scratch(&memory, decode_ids(self, arguments[0], work, &memory));
}

/* (a tuple of sequences of ids, flags) */
PyObject *spf_py_decode_batch(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  scratch memory = no_scratch(self);
  decoding work = {(uint32_t)spf_py_size(self, arguments[1])};
  Py_ssize_t row_count = self->py.PyTuple_Size(arguments[0]);
  PyObject *list = self->py.PyList_New(row_count);
  for (size_t i = 0; list && i < (size_t)row_count; i++) {
    PyObject *ids = self->py.PyTuple_GetItem(arguments[0], (Py_ssize_t)i);
    PyObject *text = spf_py_carry_on(self, i) ? decode_ids(self, ids, work, &memory) : NULL;
    if (!spf_py_set_item(self, list, i, text)) list = NULL;
  }
  return free_scratch(&memory, list);
}

/* (a tuple of pieces, flags) */
PyObject *spf_py_decode_pieces(spf_binding *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)count;
  scratch memory = no_scratch(self);
  spf_text_list list = spf_py_no_texts(self);
  PyObject *text = NULL;
  if (spf_py_add_texts(self, &list, arguments[0])) {
    decoding work = {(uint32_t)spf_py_size(self, arguments[1]), .pieces = SPF_ITEMS(spf_text, list.texts),
                     .count = SPF_ITEM_COUNT(spf_text, list.texts)};
    text = decode(self, &work, &memory.text);
  }
  spf_py_free_texts(self, &list);
  return free_scratch(&memory, text);
}
