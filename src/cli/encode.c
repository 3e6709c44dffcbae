/* Each thread takes the next block, works on it alone, and writes the result when its turn comes. So reading,
 * parsing, printing and writing all overlap with encoding, and memory is a few blocks for each thread. */
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "job.h"
#include "output.h"
#include "printing.h"
#include "report.h"
#include "system.h"

typedef struct encoding {
  const options *given;
  output outputs[MAX_OUTPUTS]; /* the ids, and perhaps their index */
  size_t output_count;
  bytes index_path;

  system_monitor *reading;
  block_reader reader;
  uint64_t blocks_read;
  system_thread **helpers;
  size_t helper_count;

  system_monitor *writing;
  uint64_t blocks_written, lines_of_file;
  progress done;
} encoding;

static void write_index(const encoding *run, job *work) {
  uint64_t *ends = (uint64_t *)bytes_reserve(&work->starts, 0) + 1;
  for (size_t i = 0; i < work->documents; i++) ends[i] += run->done.tokens;
  output_write(&run->outputs[1], (spfast_text){(const char *)ends, work->documents * sizeof *ends});
}

static void write_result(encoding *run, job *work) {
  output_write(&run->outputs[0], bytes_text(&work->printed));
  if (run->output_count > 1) write_index(run, work);
  run->lines_of_file = (work->block.starts_file ? 0 : run->lines_of_file) + work->lines;
  if (work->problem)
    fail("%s, line %" PRIu64 ": cannot read the field '%s': %s", work->block.file_name,
         run->lines_of_file + 1, run->given->jsonl_field, work->problem);
  run->done.bytes += work->block.input_size;
  run->done.documents += work->documents;
  run->done.tokens += work->tokens;
  progress_show(&run->done, false);
}

static void work_through_blocks(void *context);

/* Helpers start one at a time as blocks turn up, so a short input pays for none. */
static bool take_block(encoding *run, block *next, uint64_t *turn) {
  system_enter(run->reading);
  bool has_block = read_block(&run->reader, next);
  *turn = run->blocks_read++;
  /* The library's threads share a long document; one helper is enough to print it meanwhile. */
  size_t useful = next->kind == BLOCK_PART ? 1 : next->input_size >= 4096 ? SIZE_MAX : 0;
  if (has_block && run->helper_count < useful && run->helper_count + 1 < run->given->threads) {
    system_thread *helper = system_thread_start(work_through_blocks, run);
    if (helper) run->helpers[run->helper_count++] = helper;
  }
  system_leave(run->reading);
  return has_block;
}

static void work_through_blocks(void *context) {
  encoding *run = context;
  job work = {.given = run->given, .is_for_terminal = run->outputs[0].is_terminal};
  check(spfast_encoder_new(run->reader.tokenizer, NULL, &work.encoder, &work.error), &work.error);
  for (uint64_t turn; take_block(run, &work.block, &turn);) {
    job_run(&work);
    system_enter(run->writing);
    while (run->blocks_written != turn) system_wait(run->writing);
    write_result(run, &work);
    run->blocks_written++;
    system_wake_all(run->writing);
    system_leave(run->writing);
  }
  job_free(&work);
}

static void open_outputs(encoding *run) {
  const options *given = run->given;
  output *ids = &run->outputs[run->output_count++];
  *ids = output_open(given->output, given->force);
  if (given->format != FORMAT_U16 && given->format != FORMAT_U32) return;
  if (ids->is_terminal) fail_usage("binary ids cannot go to a terminal; name a file with -o");
  if (!ids->destination) return;
  bytes_append_string(&run->index_path, given->output);
  bytes_append(&run->index_path, ".idx", sizeof ".idx");
  output *index = &run->outputs[run->output_count++];
  *index = output_open(run->index_path.data, given->force);
  uint64_t first_start = 0;
  output_write(index, (spfast_text){(const char *)&first_start, sizeof first_start});
}

void run_encode(const spfast_tokenizer *tokenizer, const options *given) {
  if (given->format == FORMAT_U16 && spfast_vocab_size(tokenizer) > (size_t)UINT16_MAX + 1)
    fail("a vocabulary of %zu ids does not fit in u16; use --format u32", spfast_vocab_size(tokenizer));
  if ((given->load.add_bos || given->load.add_eos) && !(given->flags & SPFAST_ADD_SPECIAL))
    warn("--bos and --eos set the template, which only --add-special applies");
  input_check_paths(given->files, given->file_count);
  printing_prepare();
  encoding run = {.given = given,
                  .reading = allocated(system_monitor_new()),
                  .reader = {.tokenizer = tokenizer, .given = given},
                  .helpers = allocated(calloc(given->threads, sizeof(system_thread *))),
                  .writing = allocated(system_monitor_new())};
  open_outputs(&run);
  run.done = progress_start(!given->text && !run.outputs[0].is_terminal);

  work_through_blocks(&run);
  for (size_t i = 0; i < run.helper_count; i++) system_thread_join(run.helpers[i]);
  output_commit(run.outputs, run.output_count);
  progress_show(&run.done, true);

  spfast_encoder_free(run.reader.encoder);
  system_monitor_free(run.reading);
  system_monitor_free(run.writing);
  bytes_free(&run.index_path);
  free(run.helpers);
}
