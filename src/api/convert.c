/* Conversion to a tokenizer.json, a folder or a model. */
#include "api/objects.h"
#include "base/transaction.h"
#include "formats/folder/write.h"
#include "formats/hf_write/spaces.h"
#include "formats/hf_write/write.h"
#include "formats/model_write/write.h"

struct spfast_conversion {
  const spf_spec *spec;
  spfast_format format;
  spfast_style style;
  spf_buffer contents, warnings;
  spfast_tokenizer *source; /* owned; NULL if the caller has the tokenizer */
};

static spfast_status refuse_inexact(spfast_conversion *conversion, spfast_error *error) {
  spf_buffer causes = {.allocator = &conversion->spec->allocator};
  for (size_t i = 0; spfast_conversion_warning(conversion, i); i++)
    spf_buffer_format(&causes, "%s%s", i ? "; " : "", spfast_conversion_warning(conversion, i));
  const char *text = spf_buffer_string(&causes);
  spfast_status status =
      text ? spf_fail(error, SPFAST_ERROR_INEXACT,
                      "a strict conversion is refused, since some ids would differ: %s", text)
           : spf_out_of_memory(error);
  spf_buffer_free(&causes);
  return status;
}

static spfast_status check_options(const spfast_convert_options *options, spfast_error *error) {
  if (options->style != SPFAST_STYLE_EXACT && options->style != SPFAST_STYLE_STANDARD)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "the style %d is neither exact nor standard",
                    (int)options->style);
  if ((unsigned)options->format > SPFAST_FORMAT_MODEL)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "the format %d is not json, folder or model",
                    (int)options->format);
  if (options->format == SPFAST_FORMAT_MODEL && options->style != SPFAST_STYLE_EXACT)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "only a tokenizer.json has styles; leave the style out for a model");
  if (options->reserved)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "a reserved option is set; leave it zero");
  return SPFAST_OK;
}

spfast_status spfast_convert(const spfast_tokenizer *tokenizer, const spfast_convert_options *options,
                             spfast_conversion **conversion, spfast_error *error) {
  SPF_REQUIRE(conversion);
  *conversion = NULL;
  SPF_REQUIRE(tokenizer);
  spfast_convert_options chosen;
  SPF_TRY(spf_read_options(&chosen, sizeof chosen, options, error));
  SPF_TRY(check_options(&chosen, error));

  const spf_spec *spec = &tokenizer->spec;
  spfast_conversion *self = spf_allocate(&spec->allocator, 1, sizeof *self);
  if (!self) return spf_out_of_memory(error);
  *self = (spfast_conversion){
      spec, chosen.format, chosen.style, {.allocator = &spec->allocator}, {.allocator = &spec->allocator}};
  bool is_lone_file = chosen.format != SPFAST_FORMAT_FOLDER;
  spfast_status status =
      chosen.format == SPFAST_FORMAT_MODEL
          ? spf_write_model(spec, &self->contents, &self->warnings, error)
          : spf_export_json(spec, chosen.style, is_lone_file, &self->contents, &self->warnings, error);
  if (chosen.format == SPFAST_FORMAT_FOLDER) spf_warn_of_folder(spec, &self->warnings);
  if (status == SPFAST_OK && self->warnings.failed) status = spf_out_of_memory(error);
  if (status == SPFAST_OK && chosen.strict && self->warnings.size) status = refuse_inexact(self, error);
  if (status == SPFAST_OK)
    *conversion = self;
  else
    spfast_conversion_free(self);
  return status;
}

spfast_status spfast_convert_file(const char *path, const spfast_load_options *load_options,
                                  const spfast_convert_options *options, spfast_conversion **conversion,
                                  spfast_error *error) {
  SPF_REQUIRE(conversion);
  *conversion = NULL;
  spfast_tokenizer *source;
  SPF_TRY(spf_load_spec(path, load_options, &source, error));
  spfast_status status = spfast_convert(source, options, conversion, error);
  if (status == SPFAST_OK)
    (*conversion)->source = source;
  else
    spfast_free(source);
  return status;
}

void spfast_conversion_free(spfast_conversion *conversion) {
  if (!conversion) return;
  spf_buffer_free(&conversion->contents);
  spf_buffer_free(&conversion->warnings);
  spfast_tokenizer *source = conversion->source;
  spf_release(&conversion->spec->allocator, conversion);
  spfast_free(source);
}

spfast_text spfast_conversion_json(const spfast_conversion *conversion) {
  bool has_json = conversion && conversion->format != SPFAST_FORMAT_MODEL;
  return has_json ? spf_buffer_text(&conversion->contents) : (spfast_text){0};
}

spfast_text spfast_conversion_model(const spfast_conversion *conversion) {
  bool has_model = conversion && conversion->format == SPFAST_FORMAT_MODEL;
  return has_model ? spf_buffer_text(&conversion->contents) : (spfast_text){0};
}

const char *spfast_conversion_warning(const spfast_conversion *conversion, size_t index) {
  return conversion ? spf_messages_get(&conversion->warnings, index) : NULL;
}

const char *spfast_conversion_load_warning(const spfast_conversion *conversion, size_t index) {
  return conversion ? spf_messages_get(&conversion->spec->warnings, index) : NULL;
}

/* Unless the options asked for a folder, the conversion holds a lone file, whose steps may not be the same.
 */
static spfast_status save_folder(const spfast_conversion *conversion, const char *path, bool overwrite,
                                 spfast_error *error) {
  const spf_spec *spec = conversion->spec;
  bool is_exact = conversion->style == SPFAST_STYLE_EXACT;
  if (conversion->format == SPFAST_FORMAT_FOLDER || !spf_lone_file_differs(spec, is_exact))
    return spf_write_folder(spec, spf_buffer_text(&conversion->contents), path, overwrite, error);
  spf_buffer json = {.allocator = &spec->allocator}, warnings = {.allocator = &spec->allocator};
  spfast_status status = spf_export_json(spec, conversion->style, false, &json, &warnings, error);
  if (status == SPFAST_OK) status = spf_write_folder(spec, spf_buffer_text(&json), path, overwrite, error);
  spf_buffer_free(&json);
  spf_buffer_free(&warnings);
  return status;
}

spfast_status spfast_conversion_save(const spfast_conversion *conversion, const char *path, bool overwrite,
                                     spfast_error *error) {
  SPF_REQUIRE(conversion && path);
  if (path[0] == '\0')
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "the output path is empty; name a file or a folder");
  spf_output file = {path, spf_buffer_text(&conversion->contents)};
  bool is_named_as_folder = !spf_text_ends_with(spf_text_of(path), SPF_LITERAL(".json"));
  if (conversion->format == SPFAST_FORMAT_FOLDER ||
      (conversion->format == SPFAST_FORMAT_BY_NAME && is_named_as_folder))
    return save_folder(conversion, path, overwrite, error);
  return spf_write_files(&conversion->spec->allocator, NULL, &file, 1, overwrite, error);
}
