/* The text that each id stands for. */
#ifndef SPF_ENGINE_DECODE_SURFACES_H
#define SPF_ENGINE_DECODE_SURFACES_H

#include "engine/model/model.h"

enum { SPF_SURFACE_PADDING = 16 };

typedef enum spf_surface_kind {
  SPF_SURFACE_TEXT,
  SPF_SURFACE_UNKNOWN, /* holds the unknown surface */
  SPF_SURFACE_BYTE,
  SPF_SURFACE_SPECIAL /* holds its spelling, which is usually skipped */
} spf_surface_kind;

typedef struct spf_surface {
  const char *data; /* SPF_SURFACE_PADDING bytes are readable, however short it is */
  uint16_t size;
  uint8_t kind;
  bool starts_with_mark; /* its first space was U+2581, so it may be the dummy prefix */
} spf_surface;

typedef struct spf_surfaces {
  const spf_spec *spec;
  spf_arena arena;
  spf_surface *by_id;
  size_t longest; /* of surfaces and spellings */
} spf_surfaces;

/* Borrows text from `model`. Free it even after a failure. */
spfast_status spf_surfaces_build(spf_surfaces *surfaces, const spf_model *model);
void spf_surfaces_free(spf_surfaces *surfaces);

#endif
