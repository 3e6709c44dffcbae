#include "id_decoder.h"

#include "escape.h"
#include "report.h"

enum { WRITE_SIZE = 256 << 10 };

id_decoder decoder_open(const spfast_tokenizer *tokenizer, const options *given) {
  id_decoder self = {.given = given,
                     .vocab_size = spfast_vocab_size(tokenizer),
                     .out = output_open(given->output, given->force),
                     .step = new_buffer(),
                     .text = new_buffer()};
  spfast_error error;
  check(spfast_decoder_new(tokenizer, given->flags, &self.decoder, &error), &error);
  return self;
}

void decoder_write(id_decoder *self) {
  output_write_prose(&self->out, spf_buffer_text(&self->text));
  spf_buffer_clear(&self->text);
}

static void add_text(id_decoder *self, spf_text text) {
  const char *field = self->given->jsonl_field;
  if (field && !self->is_in_sequence) {
    spf_buffer_append_string(&self->text, "{\"");
    append_escaped(&self->text, spf_text_of(field), ESCAPE_JSON);
    spf_buffer_append_string(&self->text, "\":\"");
  }
  self->is_in_sequence = true;
  if (field)
    append_escaped(&self->text, text, ESCAPE_JSON);
  else
    spf_buffer_append_text(&self->text, text);
  if (self->text.size >= WRITE_SIZE) decoder_write(self);
}

/* Decodes the ids gathered so far or, for `is_flush`, what the decoder holds back. */
static void decode_gathered(id_decoder *self, bool is_flush) {
  size_t size = 16 * self->id_count + 64;
  spfast_error error;
  spfast_status status;
  do {
    char *room = spf_buffer_scratch(&self->step, size);
    status = is_flush
                 ? spfast_decoder_flush(self->decoder, room, size, &size, &error)
                 : spfast_decoder_step(self->decoder, self->ids, self->id_count, room, size, &size, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  self->id_count = 0;
  add_text(self, (spf_text){self->step.data, size});
}

void decoder_add(id_decoder *self, spfast_id id) {
  self->ids[self->id_count] = id;
  self->id_count++;
  if (self->id_count == IDS_PER_STEP) decode_gathered(self, false);
}

void decoder_end_sequence(id_decoder *self) {
  decode_gathered(self, false);
  decode_gathered(self, true);
  self->is_in_sequence = false;
  if (self->given->jsonl_field) spf_buffer_append_string(&self->text, "\"}");
  if (!self->given->whole) spf_buffer_append_string(&self->text, "\n");
}

void decoder_finish(id_decoder *self) {
  decoder_write(self);
  output_finish(&self->out);
  spfast_decoder_free(self->decoder);
  spf_buffer_free(&self->step);
  spf_buffer_free(&self->text);
}
