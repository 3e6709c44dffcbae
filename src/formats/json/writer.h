/* Writes JSON. */
#ifndef SPF_FORMATS_JSON_WRITER_H
#define SPF_FORMATS_JSON_WRITER_H

#include "formats/json/tree.h"

/* Appends valid UTF-8 as a JSON string, quotes included. */
void spf_json_append_string(spf_buffer *out, spf_text text);

/* Appends a tree, parsed or built. */
void spf_json_append_tree(spf_buffer *out, const cJSON *tree, bool indented);

#endif
