/* Reads the steps before the model, and tells the spec what they do to spaces. */
#include "formats/hf_read/pipeline.h"

#include "formats/hf_read/parts.h"

spfast_status spf_import_pipeline(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_pipeline_reader self = {.spec = spec, .error = error};
  spec->hf.prefix_space = SPFAST_PREFIX_NEVER;
  SPF_TRY(spf_import_normalizers(&self, root));
  SPF_TRY(spf_import_pre_tokenizers(&self, root));
  /* An idle Prepend, which runs only if the caller asks for a prefix that the file lacks. */
  if (!self.has_prefix)
    self.normalizers[spec->hf.normalizer_count++] =
        (spf_hf_normalizer){.kind = SPF_NORMALIZER_PREPEND,
                            .content = self.escapes_spaces ? SPF_LITERAL(SPF_SPACE_MARK) : SPF_LITERAL(" "),
                            .prefix_space = SPFAST_PREFIX_NEVER};
  spec->prefix_space = spec->hf.prefix_space;
  spec->normalizer.escape_whitespace = self.escapes_spaces;
  spec->normalizer.add_dummy_prefix = spec->prefix_space != SPFAST_PREFIX_NEVER;
  spec->normalizer.remove_extra_whitespace = self.metaspace && self.metaspace->collapses;
  for (size_t i = 0; i < spec->hf.normalizer_count; i++)
    spec->normalizer.remove_extra_whitespace |=
        spf_text_equal(self.normalizers[i].pattern.lead, SPF_LITERAL("  "));
  return SPFAST_OK;
}
