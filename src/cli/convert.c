#include "commands.h"
#include "output.h"
#include "report.h"
#include "system.h"

static const char *output_path(const options *given) {
  if (given->to == SPFAST_FORMAT_FOLDER && output_is_stream(given->output))
    fail_usage("--to folder needs the name of a folder after -o");
  if (given->output) return given->output;
  return given->to == SPFAST_FORMAT_MODEL ? "tokenizer.model" : "tokenizer.json";
}

/* A folder has steps and warnings of its own, so the library must know of it before it converts. */
static spfast_format output_format(const options *given, const char *path) {
  if (given->to != SPFAST_FORMAT_BY_NAME) return given->to;
  bool is_file = output_is_stream(path) || spf_text_ends_with(spf_text_of(path), SPF_LITERAL(".json"));
  return is_file ? SPFAST_FORMAT_JSON : SPFAST_FORMAT_FOLDER;
}

static void warn_of_folder_named_as_file(const char *path) {
  spf_text name = spf_text_of(path);
  if (spf_text_ends_with(name, SPF_LITERAL(".model")) || spf_text_ends_with(name, SPF_LITERAL(".gguf")))
    warn("'%s' is written as a folder; pass --to model for a SentencePiece model, or --to folder if that is "
         "meant",
         path);
}

static void write_stream(const spfast_conversion *conversion, spfast_format format, const char *path) {
  output out = output_open(path, false);
  if (format != SPFAST_FORMAT_MODEL)
    output_write_prose(&out, spfast_conversion_json(conversion));
  else if (out.is_terminal)
    fail_usage("a model cannot go to a terminal; name a file with -o");
  else
    output_write(&out, spfast_conversion_model(conversion));
  output_finish(&out);
}

static void save(const spfast_conversion *conversion, const char *path, bool overwrite) {
  spfast_error error;
  system_hold_interrupts(); /* so that the library can finish or remove its temporary files */
  spfast_status status = spfast_conversion_save(conversion, path, overwrite, &error);
  system_release_interrupts();
  check_saving(status, &error);
}

/* The library's strict mode would cut the causes to fit one message. */
spfast_convert_options conversion_settings(const options *given) {
  return (spfast_convert_options){.struct_size = sizeof(spfast_convert_options),
                                  .style = given->style,
                                  .format = output_format(given, output_path(given))};
}

void write_conversion(const spfast_conversion *conversion, const options *given) {
  const char *path = output_path(given);
  for (size_t i = 0; spfast_conversion_load_warning(conversion, i); i++)
    warn("%s", spfast_conversion_load_warning(conversion, i));
  for (size_t i = 0; spfast_conversion_warning(conversion, i); i++)
    warn("%s", spfast_conversion_warning(conversion, i));
  if (given->strict && spfast_conversion_warning(conversion, 0))
    fail("ids could differ, so --strict wrote nothing");

  if (output_is_stream(path)) {
    write_stream(conversion, given->to, path);
  } else {
    if (given->to == SPFAST_FORMAT_BY_NAME) warn_of_folder_named_as_file(path);
    save(conversion, path, given->force);
  }
}

void run_convert(const options *given) {
  spfast_convert_options settings = conversion_settings(given);
  spfast_conversion *conversion;
  spfast_error error;
  check(spfast_convert_file(given->source, &given->load, &settings, &conversion, &error), &error);
  write_conversion(conversion, given);
  spfast_conversion_free(conversion);
}
