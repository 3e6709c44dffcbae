/* Encodes a batch in rounds, of which two take turns. While the other threads begin to encode one, the
 * caller's takes the results of the other and reads the next texts into it, which needs the GIL. Then it
 * joins them. */
#ifndef SPF_CPYTHON_ROUNDS_H
#define SPF_CPYTHON_ROUNDS_H

#include "cpython/request.h"
#include "cpython/results.h"
#include "cpython/texts.h"

typedef struct spf_round {
  size_t first, count; /* of the batch's texts */
  const spf_text *texts;
  spf_text_list list; /* holds them, unless they are a column's */
  size_t cost, likely_ids;
  spf_result_buffers *buffers;
  spf_results results;
  uint64_t *starts;  /* in `results` */
  size_t ids_before; /* in earlier rounds */
} spf_round;

typedef struct spf_py_batch spf_py_batch;

struct spf_py_batch {
  spf_binding *binding;
  PyObject *objects;      /* a tuple of texts, or NULL for a column */
  const spf_text *column; /* its texts */
  bool is_column_of_strings;
  size_t count, form, threads;
  spf_request asked;
  bool has_long_rounds; /* for results that take no time to take, so that the threads meet less often */

  /* Points the round's results at room for `capacity` of them, or more. */
  bool (*make_room)(spf_py_batch *, spf_round *, size_t capacity);
  /* The next round may be filling its room meanwhile. */
  bool (*take_results)(spf_py_batch *, const spf_round *);
  void *receiver; /* what those two fill */
};

bool spf_py_encode_in_rounds(spf_py_batch *batch);

#endif
