/* The only file that asks what the processor can do. */
#include <stdlib.h>

#include "simd/kernel.h"

#ifdef SPF_X86_64
typedef struct cpuid_result {
  uint32_t eax, ebx, ecx, edx;
} cpuid_result;

#ifdef SPF_VISUAL_CPP
static cpuid_result cpuid(int leaf) {
  int registers[4];
  __cpuidex(registers, leaf, 0);
  return (cpuid_result){registers[0], registers[1], registers[2], registers[3]};
}

static uint32_t saved_registers(void) {
  return (uint32_t)_xgetbv(0);
}
#else
static cpuid_result cpuid(int leaf) {
  cpuid_result result;
  __asm__("cpuid"
          : "=a"(result.eax), "=b"(result.ebx), "=c"(result.ecx), "=d"(result.edx)
          : "a"(leaf), "c"(0));
  return result;
}

static uint32_t saved_registers(void) {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
#endif

static bool has_avx2_and_bmi(void) {
  enum { FEATURES = 1, OSXSAVE = 1 << 27, XMM_AND_YMM = 6 };
  enum { MORE_FEATURES = 7, BMI = 1 << 3, AVX2 = 1 << 5, BMI2 = 1 << 8, WANTED = BMI | AVX2 | BMI2 };
  if (cpuid(0).eax < MORE_FEATURES || !(cpuid(FEATURES).ecx & OSXSAVE)) return false;
  return (saved_registers() & XMM_AND_YMM) == XMM_AND_YMM && (cpuid(MORE_FEATURES).ebx & WANTED) == WANTED;
}
#endif

static bool is_wanted(const spf_kernel *kernel, const char *name) {
  return !name || !*name || strcmp(name, kernel->name) == 0;
}

const spf_kernel *spf_kernel_named(const char *name) {
#if defined(SPF_X86_64)
  if (is_wanted(&spf_kernel_avx2, name) && has_avx2_and_bmi()) return &spf_kernel_avx2;
#elif defined(__aarch64__)
  if (is_wanted(&spf_kernel_neon, name)) return &spf_kernel_neon;
#endif
  return is_wanted(&spf_kernel_portable, name) ? &spf_kernel_portable : NULL;
}

const spf_kernel *spf_kernel_chosen(void) {
  return spf_kernel_named(getenv("SPFAST_KERNEL"));
}
