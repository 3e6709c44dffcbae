#include "formats/file/read.h"

#include "formats/file/model.h"
#include "formats/file/wrong_file.h"
#include "formats/stored/own.h"

spfast_status spf_read_tokenizer_json(spf_spec *spec, spf_text bytes, spfast_error *error) {
  SPF_TRY(spf_check_file_kind(bytes, error));
  spf_text json = spf_without_bom(bytes);
  spf_tables tables;
  spfast_status status = spf_tables_read(&tables, &spec->scratch, json, error);
  if (status == SPFAST_OK) status = spf_read_own_json(spec, &tables, json, error);
  spf_tables_free(&tables);
  return status;
}

spfast_status spf_read_one_file(spf_spec *spec, spf_text bytes, spfast_error *error) {
  if (spf_looks_like_json(bytes)) return spf_read_tokenizer_json(spec, bytes, error);
  SPF_TRY(spf_check_model_kind(bytes, error));
  return spf_read_model(spec, bytes, error);
}
