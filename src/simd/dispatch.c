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

static bool has_all(uint32_t bits, uint32_t wanted) {
  return (bits & wanted) == wanted;
}

typedef enum vector_level { NO_AVX2, AVX2_AND_BMI, AVX512_WITH_VBMI2 } vector_level;

/* In a virtual machine each cpuid takes microseconds, so no leaf is asked for twice. */
static vector_level find_vector_level(void) {
  enum { FEATURES = 1, POPCNT = 1 << 23, OSXSAVE = 1 << 27 };
  enum { MORE_FEATURES = 7, BMI = 1 << 3, AVX2 = 1 << 5, BMI2 = 1 << 8 };
  enum { AVX512_F = 1 << 16, AVX512_BW = 1 << 30, AVX512_VBMI2 = 1 << 6 };
  enum { XMM_AND_YMM = 0x06, MASKS_AND_ZMM = 0xE0 };
  if (cpuid(0).eax < MORE_FEATURES || !has_all(cpuid(FEATURES).ecx, POPCNT | OSXSAVE)) return NO_AVX2;
  uint32_t saved = saved_registers();
  cpuid_result more = cpuid(MORE_FEATURES);
  if (!has_all(saved, XMM_AND_YMM) || !has_all(more.ebx, BMI | AVX2 | BMI2)) return NO_AVX2;
  bool has_avx512 = has_all(saved, MASKS_AND_ZMM) && has_all(more.ebx, AVX512_F | AVX512_BW) &&
                    has_all(more.ecx, AVX512_VBMI2);
  return has_avx512 ? AVX512_WITH_VBMI2 : AVX2_AND_BMI;
}
#endif

static bool is_wanted(const spf_kernel *kernel, const char *name) {
  return !name || !*name || strcmp(name, kernel->name) == 0;
}

const spf_kernel *spf_kernel_named(const char *name) {
#if defined(SPF_X86_64)
  vector_level level = find_vector_level();
  if (is_wanted(&spf_kernel_avx512, name) && level >= AVX512_WITH_VBMI2) return &spf_kernel_avx512;
  if (is_wanted(&spf_kernel_avx2, name) && level >= AVX2_AND_BMI) return &spf_kernel_avx2;
#elif defined(__aarch64__)
  if (is_wanted(&spf_kernel_neon, name)) return &spf_kernel_neon;
#endif
  return is_wanted(&spf_kernel_portable, name) ? &spf_kernel_portable : NULL;
}

const spf_kernel *spf_kernel_chosen(void) {
  return spf_kernel_named(getenv("SPFAST_KERNEL"));
}
