/* What the calls that encode one text and those that encode a batch have in common. */
#ifndef SPF_CPYTHON_REQUEST_H
#define SPF_CPYTHON_REQUEST_H

#include "base/limits.h"
#include "cpython/binding.h"

/* The arguments that follow the texts: the flags, and None or the bytes of an spfast_sample_options. */
typedef struct spf_request {
  uint32_t flags;
  bool samples;
  spfast_sample_options sampling;
} spf_request;

static inline spf_request spf_py_read_request(const spf_binding *self, PyObject *const *arguments) {
  spf_request read = {(uint32_t)spf_py_size(self, arguments[1]), arguments[2] != self->helpers[SPF_NONE]};
  const char *options;
  Py_ssize_t size;
  if (read.samples && self->py.PyBytes_AsStringAndSize(arguments[2], &options, &size) == 0)
    memcpy(&read.sampling, options, spf_min((size_t)size, sizeof read.sampling));
  return read;
}

/* Nearly always enough. A text over the limit needs none, since the library refuses it. */
static inline size_t spf_likely_ids(size_t text_size) {
  return text_size > SPF_MAX_DOCUMENT_SIZE ? 0 : text_size + 4;
}

#endif
