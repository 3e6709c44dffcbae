/* The only file that asks what the processor can do. */
#include <stdlib.h>

#include "simd/kernel.h"

static bool is_wanted(const spf_kernel *kernel, const char *name) {
  return !name || !*name || strcmp(name, kernel->name) == 0;
}

const spf_kernel *spf_kernel_named(const char *name) {
#if defined(__x86_64__)
  if (is_wanted(&spf_kernel_avx2, name) && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    return &spf_kernel_avx2;
#elif defined(__aarch64__)
  if (is_wanted(&spf_kernel_neon, name)) return &spf_kernel_neon;
#endif
  return is_wanted(&spf_kernel_portable, name) ? &spf_kernel_portable : NULL;
}

const spf_kernel *spf_kernel_chosen(void) {
  return spf_kernel_named(getenv("SPFAST_KERNEL"));
}
