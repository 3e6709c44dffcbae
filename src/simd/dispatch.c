/* The only file that asks what the processor can do. */
#include <stdlib.h>

#include "simd/kernel.h"

#ifdef __x86_64__
#include <cpuid.h>

static bool has_avx2_and_bmi(void) {
  enum { XMM_AND_YMM = 6 };
  unsigned eax, ebx, ecx, edx, wanted = bit_AVX2 | bit_BMI | bit_BMI2;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSXSAVE)) return false;
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0)); /* the registers that the system saves */
  return (eax & XMM_AND_YMM) == XMM_AND_YMM && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
         (ebx & wanted) == wanted;
}
#endif

static bool is_wanted(const spf_kernel *kernel, const char *name) {
  return !name || !*name || strcmp(name, kernel->name) == 0;
}

const spf_kernel *spf_kernel_named(const char *name) {
#if defined(__x86_64__)
  if (is_wanted(&spf_kernel_avx2, name) && has_avx2_and_bmi()) return &spf_kernel_avx2;
#elif defined(__aarch64__)
  if (is_wanted(&spf_kernel_neon, name)) return &spf_kernel_neon;
#endif
  return is_wanted(&spf_kernel_portable, name) ? &spf_kernel_portable : NULL;
}

const spf_kernel *spf_kernel_chosen(void) {
  return spf_kernel_named(getenv("SPFAST_KERNEL"));
}
