/* The samples that a trainer may store in a model, with the pieces that they must give. */
#ifndef SPF_ENGINE_MODEL_SELF_TEST_H
#define SPF_ENGINE_MODEL_SELF_TEST_H

#include "engine/model/model.h"

spfast_status spf_run_self_test(const spf_model *model, spfast_error *error);

#endif
