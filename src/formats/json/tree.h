/* JSON as a tree of cJSON's nodes. Our scanner builds it with the caller's allocator, because cJSON's own
 * parser writes a global error pointer, calls the host program's hooks and reads numbers by the locale. Use
 * only those cJSON functions that neither allocate nor free. */
#ifndef SPF_FORMATS_JSON_TREE_H
#define SPF_FORMATS_JSON_TREE_H

#include <cJSON.h>

#include "base/buffer.h"

/* The tree lives in the arena. A BOM and Python's Infinity are accepted. The message does not name the file.
 */
spfast_status spf_json_parse(spf_arena *arena, spf_text text, cJSON **root, spfast_error *error);
/* The same, but it refuses any JSON that is not an object. */
spfast_status spf_json_parse_object(spf_arena *arena, spf_text text, cJSON **root, spfast_error *error);
/* Only the first member with that key, or NULL. Those before it are skipped, and may hold Python's NaN. */
spfast_status spf_json_parse_member(spf_arena *arena, spf_text text, const char *key, cJSON **member,
                                    spfast_error *error);

/* The member, or NULL if it is absent or null or `object` is no object. Of two with one key, the last. */
const cJSON *spf_json_get(const cJSON *object, const char *key);

/* The text of a parsed `valuestring` or key. It is borrowed from the tree unless it holds a NUL, in which
 * case it is a copy in the arena; `data` is NULL if that fails. */
spf_text spf_json_text(spf_arena *arena, const char *parsed);

/* The same, but always a copy. */
spf_text spf_json_copy_text(spf_arena *arena, const char *parsed);
/* Whether `item` is a whole number that fits. */
bool spf_json_int(const cJSON *item, int32_t *value);

static inline bool spf_member_is(const cJSON *object, const char *key, const char *string) {
  const char *value = cJSON_GetStringValue(spf_json_get(object, key));
  return value && strcmp(value, string) == 0;
}

static inline bool spf_member_is_true(const cJSON *object, const char *key) {
  return cJSON_IsTrue(spf_json_get(object, key));
}

#endif
