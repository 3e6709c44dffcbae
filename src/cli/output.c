#include "output.h"

#include <errno.h>

#include "base/descriptors.h"
#include "base/os.h"
#include "base/transaction.h"
#include "escape.h"
#include "report.h"
#include "system.h"

/* The interrupt handler reads it, so it changes only while interrupts are held. */
static spf_transaction files = {{&exiting_allocator}};

void output_discard_all(void) {
  spf_transaction_discard(&files);
}

void check_saving(spfast_status status, const spfast_error *error) {
  if (status == SPFAST_ERROR_EXISTS) fail("%s (pass --force)", error->message);
  check(status, error);
}

static _Noreturn void fail_to_write(const output *out) {
  fail("cannot write %s: %s", out->name, strerror(errno));
}

static bool is_standard_output(const char *path) {
  return !path || strcmp(path, "-") == 0;
}

bool output_is_stream(const char *path) {
  return is_standard_output(path) || spf_os_descriptor_at(path) >= 0 ||
         spf_path_kind_of(path) == SPF_PATH_OTHER;
}

static int open_stream(const char *path) {
  if (is_standard_output(path)) return STANDARD_OUTPUT;
  /* Opening /dev/stdout anew would write from the start of a file that the shell is appending to. */
  int descriptor = spf_os_descriptor_at(path);
  return descriptor >= 0 ? dup(descriptor) : spf_os_open_device(path);
}

static int open_file(const char *path, bool overwrite) {
  int file = -1;
  spfast_error error;
  system_hold_interrupts();
  files.overwrite = overwrite;
  check_saving(spf_transaction_add_file(&files, path, &file, &error), &error);
  system_release_interrupts();
  return file;
}

output output_open(const char *path, bool overwrite) {
  output out = {.name = is_standard_output(path) ? "standard output" : path,
                .is_stream = output_is_stream(path)};
  out.file = out.is_stream ? open_stream(path) : open_file(path, overwrite);
  if (out.file < 0) fail_to_write(&out);
  out.is_terminal = system_is_terminal(out.file);
  return out;
}

void output_write(const output *out, spf_text text) {
  if (!spf_write_all(out->file, text)) fail_to_write(out);
}

void output_write_prose(const output *out, spf_text text) {
  spf_buffer shown = new_buffer();
  if (out->is_terminal) append_escaped(&shown, text, ESCAPE_PROSE);
  output_write(out, out->is_terminal ? spf_buffer_text(&shown) : text);
  spf_buffer_free(&shown);
}

void output_finish(const output *out) {
  if (out->is_stream && close(out->file) != 0) fail_to_write(out);
  spfast_error error;
  system_hold_interrupts();
  check_saving(spf_transaction_commit(&files, &error), &error);
  spf_transaction_end(&files);
  system_release_interrupts();
}

void output_print(spf_text text) {
  output out = output_open(NULL, false);
  output_write(&out, text);
  output_finish(&out);
}
