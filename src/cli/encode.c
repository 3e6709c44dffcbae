/* Two batches take turns. While the other threads of one encoder, which share its word cache, begin on the
 * first, the main thread prints the second and fills it again. Then it joins them. */
#include <inttypes.h>

#include "api/long_jobs.h"
#include "batch_reader.h"
#include "commands.h"
#include "corpus_writer.h"
#include "printing.h"
#include "report.h"

typedef struct encoding {
  const options *given;

  batch *ahead; /* being encoded */
  spfast_encoder *encoder;
  spf_buffer held;          /* the text of a long document that the encoder has not taken yet */
  size_t last_held_size;    /* after the last attempt to encode it */
  uint64_t ids_of_document; /* so far */

  batch *behind; /* being printed, or filled */
  batch_reader reader;
  spf_buffer slots[SPF_MAX_THREADS * SPF_SLOTS_PER_THREAD]; /* a section's result, until its turn comes */
  piece_printer piece_printers[SPF_MAX_THREADS];
  corpus_writer corpus;
  size_t file_number;
  uint64_t lines_of_file;
  uint64_t bad_row_count;
  spf_buffer first_bad_row; /* its place and its problem */
  progress done;
} encoding;

/* ---- Splitting into documents ---- */

static spfast_status split(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  encoding *run = context;
  spf_buffer_clear(&run->slots[slot]);
  split_section(run->given, run->behind, section_at(run->behind, task), &run->slots[slot]);
  return SPFAST_OK;
}

static spfast_status gather_documents(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  encoding *run = context;
  section_at(run->behind, task)->first_document = SPF_ITEM_COUNT(spf_text, run->behind->documents);
  spf_buffer_append_text(&run->behind->documents, spf_buffer_text(&run->slots[slot]));
  return SPFAST_OK;
}

/* ---- Encoding ---- */

/* A document that is over the library's limit fills its batch, so it is in the last section. */
static void check_encoding(const batch *self, spfast_status status, const spfast_error *error) {
  if (status != SPFAST_OK)
    fail("%s: %s", section_at(self, section_count(self) - 1)->file_name, error->message);
}

static void encode_documents(encoding *run, batch *self, uint64_t *starts) {
  size_t count = SPF_ITEM_COUNT(spf_text, self->documents);
  size_t capacity = self->text.size + 4 * count;
  const spf_text *texts = SPF_ITEMS(spf_text, self->documents);
  uint32_t flags = run->given->flags;
  spfast_sample_options sampling = sampling_from(run->given, self, 0);
  spfast_error error;
  spfast_status status;
  do {
    spfast_id *ids = spf_buffer_scratch(&self->ids, spf_bytes_for(capacity, sizeof *ids));
    status =
        run->given->samples
            ? spfast_sample_batch(run->encoder, texts, count, flags, &sampling, ids, capacity, starts, &error)
            : spfast_encode_batch(run->encoder, texts, count, flags, ids, capacity, starts, &error);
    capacity = (size_t)starts[count];
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check_encoding(self, status, &error);
}

/* Gives the number of ids. */
static size_t encode_part(encoding *run, batch *self) {
  spf_buffer_append_text(&run->held, spf_buffer_text(&self->text));
  check_held_size(&run->held, section_at(self, 0)->file_name);
  self->ids_before = run->ids_of_document;
  /* Waiting until it has doubled keeps the time linear for text that the encoder cannot cut. */
  if (self->has_more_parts && run->held.size < 2 * run->last_held_size) return 0;
  size_t consumed, count = run->held.size + 64;
  spfast_error error;
  spfast_status status;
  do {
    spfast_id *ids = spf_buffer_scratch(&self->ids, spf_bytes_for(count, sizeof *ids));
    status = spfast_encode_part(run->encoder, run->held.data, run->held.size, !self->has_more_parts,
                                run->given->flags, &consumed, ids, count, &count, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check_encoding(self, status, &error);
  spf_buffer_drop_front(&run->held, consumed);
  run->last_held_size = run->held.size;
  run->ids_of_document = self->has_more_parts ? self->ids_before + count : 0;
  return count;
}

/* Pieces are encoded as they are printed, by an encoder for each thread. That is faster than a shared word
 * cache, since a whole batch's pieces would not stay in the processor's. */
static void encode_batch(encoding *run, batch *self) {
  if (section_count(self) == 0 || prints_pieces(run->given)) return;
  size_t count = SPF_ITEM_COUNT(spf_text, self->documents);
  uint64_t *starts = spf_buffer_scratch(&self->starts, spf_bytes_for(count + 1, sizeof *starts));
  starts[0] = 0;
  spf_buffer_scratch(&self->ids, 0); /* so that it is never NULL */
  if (self->is_part)
    starts[1] = encode_part(run, self);
  else
    encode_documents(run, self, starts);
}

/* ---- Printing ---- */

static spfast_status print(void *context, size_t task, size_t thread, size_t slot) {
  encoding *run = context;
  section *current = section_at(run->behind, task);
  spf_buffer_clear(&run->slots[slot]);
  if (prints_pieces(run->given))
    print_pieces(&run->piece_printers[thread], run->behind, current, &run->slots[slot]);
  else
    print_ids(run->given->format, run->corpus.id_size, run->behind, current, &run->slots[slot]);
  return SPFAST_OK;
}

static void count_bad_rows(encoding *run, const section *current) {
  const bad_row *bad = &current->first_bad_row;
  if (run->bad_row_count == 0)
    spf_buffer_format(&run->first_bad_row, "%s, line %" PRIu64 ": cannot read the field '%s': %s%s",
                      current->file_name, run->lines_of_file + bad->lines_before + 1, run->given->jsonl_field,
                      bad->problem, bad->detail);
  if (!run->given->skips_bad_rows) fail("%s", spf_buffer_string(&run->first_bad_row));
  run->bad_row_count += current->bad_row_count;
}

static spfast_status write_printed(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  encoding *run = context;
  const section *current = section_at(run->behind, task);
  size_t finished_documents = run->behind->has_more_parts ? 0 : current->document_count;
  corpus_write(&run->corpus, run->behind, current, spf_buffer_text(&run->slots[slot]));

  if (current->file_number != run->file_number) run->lines_of_file = 0;
  run->file_number = current->file_number;
  if (current->bad_row_count > 0) count_bad_rows(run, current);
  run->lines_of_file += current->line_count;
  run->done.bytes += current->end - current->begin;
  run->done.documents += finished_documents;
  run->done.tokens += current->token_count;
  progress_show(&run->done, false);
  return SPFAST_OK;
}

/* ---- Taking turns ---- */

/* It waits for input only when all is answered, so that a program can converse with us through pipes. */
static void print_and_refill(void *context) {
  encoding *run = context;
  /* Beside the encoding of ids, this is about a third of the work. With pieces, nothing runs beside it. */
  size_t threads = prints_pieces(run->given) ? run->given->threads : (run->given->threads + 1) / 2;
  spf_run_in_order(section_count(run->behind), threads, print, write_printed, run);
  read_batch(&run->reader, run->behind, section_count(run->ahead) == 0);
  run->behind->documents_before =
      run->ahead->documents_before + SPF_ITEM_COUNT(spf_text, run->ahead->documents);
  spf_buffer_clear(&run->behind->documents);
  spf_run_in_order(section_count(run->behind), threads, split, gather_documents, run);
}

static void encode_all(encoding *run) {
  batch empty = {new_buffer(), new_buffer(), new_buffer(), new_buffer(), new_buffer()};
  batch batches[2] = {empty, empty};
  /* When both are empty after a turn, the reader was free to wait and found nothing. */
  for (size_t turn = 0; turn == 0 || section_count(run->ahead) + section_count(run->behind) > 0; turn++) {
    run->ahead = &batches[turn % 2];
    run->behind = &batches[1 - turn % 2];
    spf_encoder_give_errand(run->encoder, (spf_errand){print_and_refill, run});
    encode_batch(run, run->ahead);
    spf_encoder_finish_errand(run->encoder);
  }
  for (batch *self = batches; self < batches + 2; self++) {
    spf_buffer *buffers[] = {&self->text, &self->sections, &self->documents, &self->ids, &self->starts};
    for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  }
}

static size_t count_ids_of_empty_text(spfast_encoder *encoder, uint32_t flags) {
  size_t count;
  spfast_error error;
  spfast_status status = spfast_encode(encoder, "", 0, flags, NULL, 0, &count, &error);
  if (status != SPFAST_ERROR_SHORT_BUFFER) check(status, &error);
  return count;
}

void run_encode(const spfast_tokenizer *tokenizer, const options *given) {
  if ((given->load.add_bos || given->load.add_eos) && !(given->flags & SPFAST_ADD_SPECIAL))
    warn("--bos and --eos set the template, which only --add-special applies");
  encoding run = {.given = given, .held = new_buffer(), .reader = {given}, .first_bad_row = new_buffer()};
  spfast_encoder_options settings = {.struct_size = sizeof settings, .threads = given->threads};
  spfast_error error;
  check(spfast_encoder_new(tokenizer, &settings, &run.encoder, &error), &error);
  /* A model that cannot be sampled is refused before any input is read. */
  if (given->samples)
    check(spfast_sample_batch(run.encoder, NULL, 0, 0, &given->sampling, NULL, 0, &(uint64_t){0}, &error),
          &error);

  size_t template_size =
      count_ids_of_empty_text(run.encoder, given->flags) - count_ids_of_empty_text(run.encoder, 0);
  run.corpus = corpus_open(given, spfast_vocab_size(tokenizer), template_size);
  if (!given->text) input_check_paths(given->files, given->file_count, &run.corpus.out);

  printing_prepare();
  for (size_t i = 0; i < SPF_COUNT(run.slots); i++) run.slots[i] = new_buffer();
  for (size_t i = 0; i < given->threads; i++)
    run.piece_printers[i] =
        (piece_printer){tokenizer, given, run.corpus.out.is_terminal, new_buffer(), new_buffer()};

  run.done = progress_start(!given->text && !run.corpus.out.is_terminal);
  encode_all(&run);
  /* A misspelt field must not pass for an empty corpus. */
  if (run.bad_row_count > 0 && run.done.documents == 0)
    fail("every row is bad, %" PRIu64 " in all; the first is in %s", run.bad_row_count,
         spf_buffer_string(&run.first_bad_row));
  corpus_finish(&run.corpus);
  progress_show(&run.done, true);
  if (run.bad_row_count > 0)
    warn("skipped %" PRIu64 " bad row%s of %" PRIu64 "; the first is in %s", run.bad_row_count,
         run.bad_row_count == 1 ? "" : "s", run.bad_row_count + run.done.documents,
         spf_buffer_string(&run.first_bad_row));

  for (size_t i = 0; i < given->threads; i++) piece_printer_free(&run.piece_printers[i]);
  for (size_t i = 0; i < SPF_COUNT(run.slots); i++) spf_buffer_free(&run.slots[i]);
  spfast_encoder_free(run.encoder);
  spf_buffer_free(&run.held);
  spf_buffer_free(&run.first_bad_row);
}
