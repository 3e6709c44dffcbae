/* Whether a folder's model and its tokenizer.json describe the same tokenizer. Converters respell control
 * pieces, fill gaps with names of their own and treat runs of spaces differently, so none of that counts. */
#ifndef SPF_FORMATS_FOLDER_COMPARE_COMPARE_H
#define SPF_FORMATS_FOLDER_COMPARE_COMPARE_H

#include "formats/folder/compare/difference.h"

/* For a model that has its family's ids: whether the JSON gives each piece and added token the same id. It
 * makes one pass over the text, and stops before the merges. A failure other than of memory is the JSON's. */
spfast_status spf_compare_ids(spf_spec *model, spf_text json, spf_difference *difference,
                              spfast_error *error);

/* For the same two: whether both put a space before a text. Steps that spfast cannot run are no difference.
 */
spfast_status spf_compare_prefix(const spf_spec *model, spf_text json, spf_difference *difference,
                                 spfast_error *error);

/* For a bare model and a JSON that has been read: whether they cut text into the same pieces. */
spfast_status spf_compare_pieces(spf_spec *model, const spf_spec *json, spf_difference *difference,
                                 spfast_error *error);

/* For two that do not differ so: makes the model `json->model`, if the JSON's steps can stand for it. */
spfast_status spf_keep_model(spf_spec *json, spf_spec *model, spfast_error *error);

#endif
