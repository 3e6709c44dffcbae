#include "commands.h"
#include "output.h"
#include "report.h"
#include "system.h"

static void write_stream(const spfast_conversion *conversion, const char *path) {
  output out = output_open(path, false);
  output_write_prose(&out, spfast_conversion_json(conversion));
  output_finish(&out);
}

static void save(const spfast_conversion *conversion, const char *path, bool overwrite) {
  spfast_error error;
  system_hold_interrupts(); /* so that the library can finish or remove its temporary files */
  spfast_status status = spfast_conversion_save(conversion, path, overwrite, &error);
  system_release_interrupts();
  check_saving(status, &error);
}

void run_convert(const options *given) {
  /* The library's strict mode would cut the causes to fit one message. */
  spfast_convert_options settings = {.struct_size = sizeof settings, .style = given->style};
  spfast_conversion *conversion;
  spfast_error error;
  check(spfast_convert_file(given->source, &given->load, &settings, &conversion, &error), &error);
  for (size_t i = 0; spfast_conversion_load_warning(conversion, i); i++)
    warn("%s", spfast_conversion_load_warning(conversion, i));
  for (size_t i = 0; spfast_conversion_warning(conversion, i); i++)
    warn("%s", spfast_conversion_warning(conversion, i));
  if (given->strict && spfast_conversion_warning(conversion, 0))
    fail("ids could differ, so --strict wrote nothing");

  const char *path = given->output ? given->output : "tokenizer.json";
  if (output_is_stream(path))
    write_stream(conversion, path);
  else
    save(conversion, path, given->force);
  spfast_conversion_free(conversion);
}
