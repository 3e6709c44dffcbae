/* JSON through cJSON, with its gaps closed: limits, UTF-8, NUL in strings, and bulk output. */
#ifndef SPF_FORMATS_JSON_TREE_H
#define SPF_FORMATS_JSON_TREE_H

#include <cJSON.h>

#include "base/buffer.h"

/* Accepts a BOM. The caller frees `*root` with spf_json_free. The message does not name the file. */
spfast_status spf_json_parse(const spfast_allocator *allocator, spf_text text, cJSON **root,
                             spfast_error *error);
/* Frees a whole tree from spf_json_parse, never a part of one. `root` may be NULL. */
void spf_json_free(cJSON *root);

/* The member, or NULL if it is absent or null or `object` is no object. Of two with one key, the last. */
const cJSON *spf_json_get(const cJSON *object, const char *key);

/* The text of a parsed `valuestring` or key. It is borrowed from the tree unless it holds a NUL, in which
 * case it is a copy in the arena; `data` is NULL if that fails. */
spf_text spf_json_text(spf_arena *arena, const char *parsed);

/* Whether `item` is a whole number that fits. */
bool spf_json_int(const cJSON *item, int32_t *value);

#endif
