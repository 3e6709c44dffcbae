#include "output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "system.h"

/* Changed only while interrupts are held. */
static const char *volatile temporaries[MAX_OUTPUTS];

void output_discard_all(void) {
  for (size_t i = 0; i < MAX_OUTPUTS; i++)
    if (temporaries[i]) system_remove(temporaries[i]);
}

static _Noreturn void fail_to_write(const output *out) {
  fail("cannot write %s: %s", out->name, strerror(errno));
}

static void check_destination(const output *out) {
  path_kind kind = system_path_kind(out->destination);
  if (kind == PATH_FOLDER) fail("cannot write %s: it is a folder; name a file", out->name);
  if (kind != PATH_ABSENT && !out->overwrite) fail("%s exists; pass --force to overwrite it", out->name);
}

static void create_temporary(output *out) {
  size_t capacity = strlen(out->destination) + 32;
  out->temporary = allocated(malloc(capacity));
  system_hold_interrupts();
  for (unsigned attempt = 0; attempt < 1000; attempt++) {
    snprintf(out->temporary, capacity, "%s.%u.part", out->destination, attempt);
    out->file = system_create(out->temporary, out->destination);
    if (out->file >= 0 || errno != EEXIST) break;
  }
  if (out->file < 0) fail_to_write(out);
  temporaries[temporaries[0] ? 1 : 0] = out->temporary;
  system_release_interrupts();
}

output output_open(const char *path, bool overwrite) {
  output out = {.name = path, .overwrite = overwrite};
  if (!path || strcmp(path, "-") == 0) {
    out.name = "standard output";
    out.file = STANDARD_OUTPUT;
  } else if (system_path_kind(path) == PATH_DEVICE) {
    out.file = system_open_device(path);
    if (out.file < 0) fail_to_write(&out);
  } else {
    out.destination = allocated(system_resolve(path));
    check_destination(&out);
    create_temporary(&out);
  }
  out.is_terminal = system_is_terminal(out.file);
  return out;
}

void output_write(const output *out, spfast_text text) {
  if (!system_write(out->file, text.data, text.size)) fail_to_write(out);
}

void output_commit(output *outputs, size_t count) {
  for (output *out = outputs; out < outputs + count; out++) {
    if (!system_close(out->file)) fail_to_write(out);
    if (out->destination) check_destination(out); /* again, since the run may have taken hours */
  }
  system_hold_interrupts();
  for (output *out = outputs; out < outputs + count; out++)
    if (out->destination && !system_rename(out->temporary, out->destination)) fail_to_write(out);
  for (size_t i = 0; i < MAX_OUTPUTS; i++) temporaries[i] = NULL;
  system_release_interrupts();
  for (output *out = outputs; out < outputs + count; out++) {
    free(out->destination);
    free(out->temporary);
  }
}

void output_print(spfast_text text) {
  output out = output_open(NULL, false);
  output_write(&out, text);
  output_commit(&out, 1);
}
