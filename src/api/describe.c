/* What a tokenizer is, and which families there are. */
#include "api/objects.h"
#include "formats/family/families.h"
#include "formats/folder/write.h"
#include "formats/hf_write/write.h"
#include "formats/report.h"

const char *spfast_family_name(size_t index) {
  const spf_family *family = spf_family_at(index);
  return family ? family->name : NULL;
}

/* Only writing the file tells what it would lose. */
static spfast_status find_conversion_warnings(const spf_spec *spec, spf_buffer *warnings,
                                              spfast_error *error) {
  spf_buffer json = {.allocator = &spec->allocator};
  spfast_error refusal = {0};
  spfast_status status = spf_export_json(spec, SPFAST_STYLE_EXACT, true, &json, warnings, &refusal);
  spf_buffer_free(&json);
  spf_warn_of_folder(spec, warnings);
  if (status != SPFAST_OK && status != SPFAST_ERROR_MEMORY) spf_messages_add(warnings, "%s", refusal.message);
  return status == SPFAST_ERROR_MEMORY || warnings->failed ? spf_out_of_memory(error) : SPFAST_OK;
}

spfast_status spfast_describe(const spfast_tokenizer *tokenizer, bool as_json, char *text, size_t capacity,
                              size_t *size, spfast_error *error) {
  SPF_REQUIRE(tokenizer && size && (text || capacity == 0));
  spf_buffer warnings = {.allocator = &tokenizer->spec.allocator};
  spf_buffer report = {.allocator = &tokenizer->spec.allocator};
  spfast_status status = find_conversion_warnings(&tokenizer->spec, &warnings, error);
  if (status == SPFAST_OK) {
    spf_write_report(&tokenizer->spec, &warnings, as_json, &report);
    status = report.failed ? spf_out_of_memory(error) : spf_check_room(report.size, capacity, error);
  }
  *size = report.size;
  if (status == SPFAST_OK && text && report.data) memcpy(text, report.data, report.size);
  spf_buffer_free(&warnings);
  spf_buffer_free(&report);
  return status;
}
