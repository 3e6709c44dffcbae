#include "cpython/rounds.h"

#include "api/long_jobs.h"

typedef struct turns {
  spf_py_batch *batch;
  size_t round_size;

  spf_round *ahead; /* being encoded */
  spfast_status status;
  spfast_error *error;

  spf_round *behind; /* being taken, or filled */
  bool is_well;
  void *left; /* from spf_py_leave */
} turns;

static bool read_round(const turns *self, spf_round *round, size_t first) {
  const spf_py_batch *batch = self->batch;
  const spf_binding *binding = batch->binding;
  spf_py_clear_texts(binding, &round->list);
  *round = (spf_round){.first = first, .list = round->list, .buffers = round->buffers};
  for (size_t i = first; i < batch->count && round->cost < self->round_size; i++) {
    if (batch->objects) {
      PyObject *object = binding->py.PyTuple_GetItem(batch->objects, (Py_ssize_t)i);
      if (!spf_py_add_text(binding, &round->list, object, (Py_ssize_t)i)) return false;
    }
    round->texts = batch->objects ? SPF_ITEMS(spf_text, round->list.texts) : batch->column + first;
    size_t size = round->texts[round->count].size;
    round->cost += size + SPF_COST_OF_A_TEXT;
    round->likely_ids += spf_likely_ids(size);
    round->count++;
  }
  return true;
}

/* It starts with the GIL, and gives that up for the encoding. */
static void take_and_refill(void *context) {
  turns *self = context;
  spf_py_batch *batch = self->batch;
  self->is_well = batch->take_results(batch, self->behind) &&
                  read_round(self, self->behind, self->ahead->first + self->ahead->count);
  self->left = spf_py_leave(batch->binding, self->ahead->cost);
}

/* A sample comes only as ids. */
static void encode_ahead(turns *self) {
  spfast_encoder *encoder = self->batch->binding->encoder;
  const spf_round *round = self->ahead;
  const spf_results *out = &round->results;
  spf_request asked = self->batch->asked;
  asked.sampling.stream += round->first;
  self->status =
      asked.samples
          ? spfast_sample_batch(encoder, round->texts, round->count, asked.flags, &asked.sampling, out->ids,
                                out->capacity, round->starts, self->error)
          : spfast_encode_batch_details(encoder, round->texts, round->count, asked.flags, out->ids,
                                        out->pieces, out->spans, out->capacity, round->starts, self->error);
}

static bool encode_again_if_short(turns *self) {
  spf_py_batch *batch = self->batch;
  spf_round *round = self->ahead;
  while (self->status == SPFAST_ERROR_SHORT_BUFFER) {
    if (!batch->make_room(batch, round, (size_t)round->starts[round->count])) return false;
    void *left = spf_py_leave(batch->binding, round->cost);
    encode_ahead(self);
    spf_py_return(batch->binding, left);
  }
  return spf_py_check(batch->binding, self->status, self->error);
}

static bool take_turn(turns *self) {
  spf_py_batch *batch = self->batch;
  const spf_binding *binding = batch->binding;
  spf_round *round = self->ahead;
  round->starts = spf_py_check_memory(
      binding, spf_buffer_scratch(&round->buffers->starts, (round->count + 1) * sizeof *round->starts));
  if (!round->starts || !batch->make_room(batch, round, round->likely_ids)) return false;
  spf_encoder_give_errand(binding->encoder, (spf_errand){take_and_refill, self});
  /* The spellings of pieces last only until the encoder's next call. */
  if (batch->form & SPF_FORM_PIECES) spf_encoder_finish_errand(binding->encoder);
  encode_ahead(self);
  spf_encoder_finish_errand(binding->encoder);
  spf_py_return(binding, self->left);
  if (!self->is_well || !encode_again_if_short(self)) return false;
  self->ahead = self->behind;
  self->behind = round;
  self->ahead->ids_before = round->ids_before + (size_t)round->starts[round->count];
  return binding->py.PyErr_CheckSignals() == 0;
}

/* The first round is short in any case, since no thread can encode while it is read. */
static void plan_later_rounds(turns *self) {
  enum { LONG_ROUND_FACTOR = 4, LONGEST_ROUND = SPF_MAX_THREADS * SPF_ROUND_SIZE };
  const spf_py_batch *batch = self->batch;
  if (batch->has_long_rounds) self->round_size = spf_min(self->round_size * LONG_ROUND_FACTOR, LONGEST_ROUND);
  size_t average_size = self->ahead->cost / spf_max(self->ahead->count, 1);
  if (!batch->asked.samples)
    spf_encoder_expect(batch->binding->encoder, spf_bytes_for(batch->count, average_size));
}

bool spf_py_encode_in_rounds(spf_py_batch *batch) {
  spf_binding *binding = batch->binding;
  spf_round rounds[] = {{.list = spf_py_no_texts(binding), .buffers = &binding->buffers[0]},
                        {.list = spf_py_no_texts(binding), .buffers = &binding->buffers[1]}};
  spfast_error error;
  turns self = {batch, spf_py_set_threads(binding, batch->threads), .ahead = &rounds[0], .error = &error,
                .behind = &rounds[1]};
  bool is_well = read_round(&self, self.ahead, 0);
  if (is_well && self.ahead->count < batch->count) plan_later_rounds(&self);
  while (is_well && self.ahead->count > 0) is_well = take_turn(&self);
  is_well = is_well && batch->take_results(batch, self.behind);
  spf_py_set_threads(binding, 1);
  for (size_t i = 0; i < SPF_COUNT(rounds); i++) spf_py_free_texts(binding, &rounds[i].list);
  spf_py_shrink_results(binding, SPF_KEPT_SCRATCH);
  return is_well;
}
