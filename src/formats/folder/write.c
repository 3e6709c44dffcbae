#include "formats/folder/write.h"

#include "base/transaction.h"
#include "formats/family/config.h"
#include "formats/family/families.h"
#include "formats/folder/write_config.h"

spfast_status spf_write_folder(const spf_spec *spec, spf_text tokenizer_json, const char *folder,
                               bool overwrite, spfast_error *error) {
  spf_arena paths = {.allocator = &spec->allocator};
  spf_buffer config = {.allocator = &spec->allocator};
  spfast_status status = spf_write_config(spec, tokenizer_json, &config, error);
  spf_output files[] = {{spf_path_join(&paths, folder, SPF_JSON_FILE), tokenizer_json},
                        {spf_path_join(&paths, folder, SPF_CONFIG_FILE), spf_buffer_text(&config)}};
  if (!files[0].path || !files[1].path) status = spf_out_of_memory(error);
  if (status == SPFAST_OK)
    status = spf_write_files(&spec->allocator, folder, files, SPF_COUNT(files), overwrite, error);
  spf_buffer_free(&config);
  spf_arena_free(&paths);
  return status;
}

void spf_warn_of_folder(const spf_spec *spec, spf_buffer *warnings) {
  const spf_family *family = spf_family_find(spec->family.name);
  if (!family) return;
  if (family->target_model_file)
    spf_messages_add(warnings, "the folder holds the model of one side, which also encodes text_target; "
                               "convert the source and the target side into a folder each");
  else if (family->templates.has_language)
    spf_messages_add(warnings, "the folder has the template of one language, whatever src_lang, tgt_lang and "
                               "text_target say; convert each language and side into a folder of its own");
  if (spec->original.json.size) return;
  if (spec->family.steps & SPF_STEP_DROP_PUNCTUATION)
    spf_messages_add(warnings,
                     "in the folder, add_tokens drops a token's punctuation and white space; add such "
                     "a token with normalized=False");
  /* These classes are all slow ones, which look for a token before the character map runs. */
  if ((family->traits & SPF_OWN_VOCABULARY) && spec->normalizer.map.units)
    spf_messages_add(warnings,
                     "in the folder, add_tokens normalizes a token, so that a line feed matches every "
                     "space; add white space with normalized=False");
  if (spec->whitespace_as_suffix && spec->prefix_space != SPFAST_PREFIX_NEVER)
    spf_messages_add(warnings, "in the folder, a token from add_tokens is found only at the end of a word; "
                               "add it with normalized=False");
}
