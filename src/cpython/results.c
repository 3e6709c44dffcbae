#include "cpython/results.h"

enum {
  FEWEST_NUMBERS = 8192, /* offsets use them too */
  SHORT_SPAN_BEGINS = 512,
  SHORT_SPAN_SIZES = 16
};

static bool make_cache(spf_binding *self, spf_object_cache *cache, size_t count) {
  cache->objects =
      spf_py_check_memory(self, spf_allocate_zeroed(&self->allocator, count, sizeof(PyObject *)));
  cache->count = cache->objects ? count : 0;
  return cache->objects != NULL;
}

bool spf_py_make_caches(spf_binding *self) {
  size_t id_count = spfast_vocab_size(self->tokenizer);
  return make_cache(self, &self->numbers, spf_max(id_count, FEWEST_NUMBERS)) &&
         make_cache(self, &self->spellings, id_count) &&
         make_cache(self, &self->short_spans, (size_t)SHORT_SPAN_BEGINS * SHORT_SPAN_SIZES);
}

void spf_py_free_caches(spf_binding *self) {
  const spf_object_cache caches[] = {self->numbers, self->spellings, self->short_spans};
  for (const spf_object_cache *cache = caches; cache < caches + SPF_COUNT(caches); cache++) {
    for (size_t i = 0; i < cache->count; i++)
      if (cache->objects[i]) self->py.Py_DecRef(cache->objects[i]);
    spf_release(&self->allocator, cache->objects);
  }
}

PyObject *spf_py_tuple(const spf_binding *self, PyObject *const *items, size_t count) {
  bool has_all = true;
  for (size_t i = 0; i < count; i++) has_all &= items[i] != NULL;
  PyObject *tuple = has_all ? self->py.PyTuple_New((Py_ssize_t)count) : NULL;
  for (size_t i = 0; i < count; i++)
    if (tuple)
      self->py.PyTuple_SetItem(tuple, (Py_ssize_t)i, items[i]);
    else
      self->py.Py_DecRef(items[i]);
  return tuple;
}

PyObject *spf_py_number(spf_binding *self, int64_t number) {
  if (number < 0) return spf_py_none(self);
  if ((uint64_t)number >= self->numbers.count) return self->py.PyLong_FromLongLong(number);
  PyObject **cached = &self->numbers.objects[number];
  if (!*cached) *cached = self->py.PyLong_FromLongLong(number);
  return spf_py_share(self, *cached);
}

static PyObject *new_span(spf_binding *self, size_t begin, size_t end) {
  PyObject *first = spf_py_number(self, (int64_t)begin);
  return spf_py_tuple(self, (PyObject *[]){first, first ? spf_py_number(self, (int64_t)end) : NULL}, 2);
}

PyObject *spf_py_span(spf_binding *self, size_t begin, size_t end) {
  if (begin >= SHORT_SPAN_BEGINS || end - begin >= SHORT_SPAN_SIZES) return new_span(self, begin, end);
  PyObject **cached = &self->short_spans.objects[begin * SHORT_SPAN_SIZES + end - begin];
  if (!*cached) *cached = new_span(self, begin, end);
  return spf_py_share(self, *cached);
}

static PyObject *new_spelling(const spf_binding *self, spf_text piece) {
  return self->py.PyUnicode_DecodeUTF8(piece.data, (Py_ssize_t)piece.size, "replace");
}

static PyObject *spelling(spf_binding *self, spfast_id id, spf_text piece) {
  bool is_unknown_text = piece.data != spfast_id_to_token(self->tokenizer, id).data;
  if (is_unknown_text) return new_spelling(self, piece);
  PyObject **cached = &self->spellings.objects[id];
  if (!*cached) *cached = new_spelling(self, piece);
  return spf_py_share(self, *cached);
}

bool spf_py_reserve_results(const spf_binding *self, spf_result_buffers *buffers, spf_results *results,
                            size_t capacity) {
  bool has_pieces = results->form & SPF_FORM_PIECES, has_spans = results->form & SPF_FORM_OFFSETS;
  results->capacity = capacity;
  results->ids = spf_buffer_scratch(&buffers->ids, spf_bytes_for(capacity, sizeof(spfast_id)));
  if (has_pieces)
    results->pieces = spf_buffer_scratch(&buffers->pieces, spf_bytes_for(capacity, sizeof(spf_text)));
  if (has_spans)
    results->spans = spf_buffer_scratch(&buffers->spans, spf_bytes_for(capacity, sizeof(spfast_span)));
  bool has_all = results->ids && (results->pieces || !has_pieces) && (results->spans || !has_spans);
  return has_all || spf_py_check_memory(self, NULL);
}

void spf_py_shrink_results(spf_binding *self, size_t kept) {
  for (size_t i = 0; i < SPF_COUNT(self->buffers); i++) {
    spf_buffer_shrink(&self->buffers[i].ids, kept);
    spf_buffer_shrink(&self->buffers[i].pieces, kept);
    spf_buffer_shrink(&self->buffers[i].spans, kept);
    spf_buffer_shrink(&self->buffers[i].starts, kept);
  }
}

/* The objects lie all over the heap, and each is about to have its count raised. */
static void prefetch(const spf_object_cache *cache, const spfast_id *ids, size_t count) {
  for (size_t i = 0; i < count; i++) SPF_PREFETCH(cache->objects[ids[i]]);
}

static PyObject *id_list(spf_binding *self, const spfast_id *ids, size_t count) {
  prefetch(&self->numbers, ids, count);
  PyObject *list = self->py.PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++)
    if (!spf_py_set_item(self, list, i, spf_py_number(self, ids[i]))) return NULL;
  return list;
}

static PyObject *piece_list(spf_binding *self, const spfast_id *ids, const spf_text *pieces, size_t count) {
  prefetch(&self->spellings, ids, count);
  PyObject *list = self->py.PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++)
    if (!spf_py_set_item(self, list, i, spelling(self, ids[i], pieces[i]))) return NULL;
  return list;
}

static PyObject *span_list(spf_binding *self, const spfast_span *spans, size_t count, const char *text) {
  spf_character_counter counter = {text};
  PyObject *list = self->py.PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++) {
    size_t begin = text ? spf_characters_before(&counter, spans[i].begin) : spans[i].begin;
    size_t end = text ? spf_characters_before(&counter, spans[i].end) : spans[i].end;
    if (!spf_py_set_item(self, list, i, spf_py_span(self, begin, end))) return NULL;
  }
  return list;
}

PyObject *spf_py_result(spf_binding *self, const spf_results *results, size_t begin, size_t end,
                        const char *text) {
  const spfast_id *ids = results->ids + begin;
  PyObject *lists[3] = {0};
  size_t count = 0;
  for (size_t part = SPF_FORM_IDS; part <= results->form; part *= 2) {
    if (!(results->form & part)) continue;
    lists[count] = part == SPF_FORM_IDS      ? id_list(self, ids, end - begin)
                   : part == SPF_FORM_PIECES ? piece_list(self, ids, results->pieces + begin, end - begin)
                                             : span_list(self, results->spans + begin, end - begin, text);
    count++;
    if (!lists[count - 1]) break;
  }
  return count == 1 ? lists[0] : spf_py_tuple(self, lists, count);
}
