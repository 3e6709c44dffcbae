#include "train/lines.h"

#include <inttypes.h>

#include "formats/text/not_text.h"

enum { MOST_EXTRA_BYTES = 64 }; /* of a line beside its sentence: a byte order mark, a count and CR */

typedef struct sampled_sentence {
  char *text;
  size_t size;
  uint64_t count;
} sampled_sentence;

spf_line_reader spf_line_reader_for(spf_counter *counter) {
  const spf_train_flags *flags = counter->grammar->flags;
  const spf_buffer empty = {.allocator = &counter->spec->allocator};
  return (spf_line_reader){.flags = flags,
                           .counter = counter,
                           .partial = empty,
                           .sample = empty,
                           .random = spf_random_stream((uint64_t)flags->random_seed, 0)};
}

/* ---- Sentences ---- */

/* Reservoir sampling: the nth sentence takes a random one of n places, of which only the first exist. */
static spfast_status offer_to_sample(spf_line_reader *self, spf_text text, uint64_t count,
                                     spfast_error *error) {
  uint64_t size = (uint64_t)self->flags->input_sentence_size;
  uint64_t place = self->taken <= size ? self->taken - 1 : spf_random_next(&self->random) % self->taken;
  if (place >= size) return SPFAST_OK;
  if (self->taken <= size) spf_buffer_append(&self->sample, &(sampled_sentence){0}, sizeof(sampled_sentence));
  char *copy = self->sample.failed ? NULL : spf_allocate(self->sample.allocator, text.size, 1);
  if (!copy) return spf_out_of_memory(error);
  sampled_sentence *kept = SPF_ITEMS(sampled_sentence, self->sample) + place;
  spf_release(self->sample.allocator, kept->text);
  *kept = (sampled_sentence){memcpy(copy, text.data, text.size), text.size, count};
  return SPFAST_OK;
}

static bool has_rare_mark(spf_text text) {
  const spf_text mark = SPF_LITERAL("\xE2\x96\x85");
  for (const char *lead; (lead = memchr(text.data, mark.data[0], text.size));) {
    text = spf_text_slice(text, (size_t)(lead - text.data), text.size);
    if (spf_text_starts_with(text, mark)) return true;
    text = spf_text_slice(text, 1, text.size);
  }
  return false;
}

/* Cuts the tab and the count off `line`. */
static spfast_status take_count(const spf_line_reader *self, spf_text *line, int64_t *count,
                                spfast_error *error) {
  const char *tab = memchr(line->data, '\t', line->size);
  size_t size = tab ? (size_t)(tab - line->data) : 0;
  if (!tab || !spf_parse_integer(spf_text_slice(*line, size + 1, line->size), count) || *count < 1)
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "line %" PRIu64
                    " is %s, but input_format tsv needs a text, one tab and a count of at least 1",
                    self->line_number, spf_quote(*line).text);
  line->size = size;
  return SPFAST_OK;
}

spfast_status spf_read_sentence(spf_line_reader *self, spf_text sentence, spfast_error *error) {
  const spf_train_flags *flags = self->flags;
  bool is_limited = flags->input_sentence_size > 0;
  int64_t count = 1;
  self->line_number++;
  if (is_limited && !flags->shuffle_input_sentence && self->taken == (uint64_t)flags->input_sentence_size)
    return SPFAST_OK;
  if (flags->lines_are_counted && sentence.size > 0) SPF_TRY(take_count(self, &sentence, &count, error));
  if (sentence.size == 0) return SPFAST_OK;
  if (sentence.size > (size_t)flags->max_sentence_length) {
    self->too_long++;
    return SPFAST_OK;
  }
  if (has_rare_mark(sentence)) {
    self->marked++;
    return SPFAST_OK;
  }
  if ((uint64_t)count > (SPF_MAX_TRAINING_WEIGHT - self->weight) / sentence.size)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the lines times their counts are over the limit of 2^52 bytes; scale the counts down");
  self->weight += (uint64_t)count * sentence.size;
  self->taken++;
  if (is_limited && flags->shuffle_input_sentence)
    return offer_to_sample(self, sentence, (uint64_t)count, error);
  return spf_count_sentence(self->counter, sentence, (uint64_t)count, error);
}

/* ---- Lines ---- */

static bool is_overlong(const spf_line_reader *self, size_t line_size) {
  return line_size > (size_t)self->flags->max_sentence_length + MOST_EXTRA_BYTES;
}

/* `text` has its line feed, unless it ends the file. */
static spfast_status read_line(spf_line_reader *self, spf_text text, spfast_error *error) {
  if (self->is_overlong || is_overlong(self, text.size)) {
    self->is_overlong = false;
    self->line_number++;
    self->too_long++;
    return SPFAST_OK;
  }
  spf_text line = spf_take_line(&text);
  return spf_read_sentence(self, self->line_number == 0 ? spf_without_bom(line) : line, error);
}

static spfast_status hold(spf_line_reader *self, spf_text text, spfast_error *error) {
  self->is_overlong |= is_overlong(self, self->partial.size + text.size);
  if (!self->is_overlong) spf_buffer_append_text(&self->partial, text);
  return self->partial.failed ? spf_out_of_memory(error) : SPFAST_OK;
}

static spfast_status end_line(spf_line_reader *self, spf_text last_part, spfast_error *error) {
  if (self->partial.size == 0) return read_line(self, last_part, error);
  SPF_TRY(hold(self, last_part, error));
  spf_text line = spf_buffer_text(&self->partial);
  spf_buffer_clear(&self->partial);
  return read_line(self, line, error);
}

static spfast_status start_file(spf_line_reader *self, spf_text part, spfast_error *error) {
  enum { HEAD_SIZE = 64 << 10 };
  self->is_in_file = true;
  self->line_number = 0;
  const char *refusal = spf_explain_if_not_text(spf_text_slice(part, 0, spf_min(part.size, HEAD_SIZE)));
  return refusal ? spf_fail(error, SPFAST_ERROR_INVALID, "the input %s", refusal) : SPFAST_OK;
}

spfast_status spf_read_part(spf_line_reader *self, spf_text part, bool is_last, spfast_error *error) {
  if (!self->is_in_file) SPF_TRY(start_file(self, part, error));
  for (const char *line_feed; (line_feed = memchr(part.data, '\n', part.size));) {
    size_t size = (size_t)(line_feed - part.data) + 1;
    SPF_TRY(end_line(self, spf_text_slice(part, 0, size), error));
    part = spf_text_slice(part, size, part.size);
  }
  if (!is_last) return hold(self, part, error);
  self->is_in_file = false;
  return end_line(self, part, error);
}

spfast_status spf_finish_lines(spf_line_reader *self, spf_buffer *warnings, spfast_error *error) {
  SPF_TRY(spf_read_part(self, SPF_LITERAL(""), true, error));
  for (size_t i = 0; i < SPF_ITEM_COUNT(sampled_sentence, self->sample); i++) {
    sampled_sentence kept = SPF_ITEMS(sampled_sentence, self->sample)[i];
    SPF_TRY(spf_count_sentence(self->counter, (spf_text){kept.text, kept.size}, kept.count, error));
  }
  spf_line_reader_free(self);
  if (self->too_long)
    spf_messages_add(
        warnings, "lines of over %d bytes were skipped (%" PRIu64 "); raise max_sentence_length to use them",
        (int)self->flags->max_sentence_length, self->too_long);
  if (self->marked)
    spf_messages_add(warnings,
                     "lines that hold U+2585, which SentencePiece reserves, were skipped (%" PRIu64 ")",
                     self->marked);
  return warnings->failed ? spf_out_of_memory(error) : SPFAST_OK;
}

void spf_line_reader_free(spf_line_reader *self) {
  for (size_t i = 0; i < SPF_ITEM_COUNT(sampled_sentence, self->sample); i++)
    spf_release(self->sample.allocator, SPF_ITEMS(sampled_sentence, self->sample)[i].text);
  spf_buffer_free(&self->sample);
  spf_buffer_free(&self->partial);
}
