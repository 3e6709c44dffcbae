#include "commands.h"
#include "output.h"
#include "report.h"
#include "system.h"

static void write_stream(const spfast_conversion *conversion, const char *path) {
  output out = output_open(path, false);
  bytes shown = {0};
  spfast_text json = spfast_conversion_json(conversion);
  if (out.is_terminal) bytes_append_escaped(&shown, json, ESCAPE_PROSE);
  output_write(&out, out.is_terminal ? bytes_text(&shown) : json);
  output_commit(&out, 1);
  bytes_free(&shown);
}

static void save(const spfast_conversion *conversion, const char *path, bool overwrite) {
  spfast_error error;
  system_hold_interrupts(); /* so that the library can finish or remove its temporary files */
  spfast_status status = spfast_conversion_save(conversion, path, overwrite, &error);
  system_release_interrupts();
  if (status == SPFAST_ERROR_EXISTS && !overwrite && !strstr(error.message, "--force"))
    fail("%s (pass --force)", error.message);
  check(status, &error);
}

void run_convert(const options *given) {
  /* The library's strict mode would name only one cause. */
  spfast_convert_options settings = {.struct_size = sizeof settings, .style = given->style};
  spfast_conversion *conversion;
  spfast_error error;
  check(spfast_convert_file(given->source, &given->load, &settings, &conversion, &error), &error);
  for (size_t i = 0; spfast_conversion_load_warning(conversion, i); i++)
    warn("%s", spfast_conversion_load_warning(conversion, i));
  size_t warnings = 0;
  for (; spfast_conversion_warning(conversion, warnings); warnings++)
    warn("%s", spfast_conversion_warning(conversion, warnings));
  if (given->strict && warnings > 0) fail("ids could differ, so --strict wrote nothing");

  const char *path = given->output ? given->output : "tokenizer.json";
  if (strcmp(path, "-") == 0 || system_path_kind(path) == PATH_DEVICE)
    write_stream(conversion, path);
  else
    save(conversion, path, given->force);
  spfast_conversion_free(conversion);
}
