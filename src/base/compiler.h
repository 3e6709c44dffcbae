/* What we ask of the compiler, which is GCC, Clang or Visual C++. */
#ifndef SPF_BASE_COMPILER_H
#define SPF_BASE_COMPILER_H

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "spfast needs a little-endian processor"
#endif

/* Unigram's ids depend on adding floats in SentencePiece's order and precision, and on NaN comparing as the
 * standard says, even where a host compiles us with -ffast-math. */
#if defined(__i386__) && !defined(__SSE2_MATH__)
#error "x87 arithmetic would change ids; compile spfast with -msse2 -mfpmath=sse"
#elif defined(_M_FP_FAST) || (defined(__clang__) && (defined(__FAST_MATH__) || __FINITE_MATH_ONLY__))
#pragma float_control(precise, on)
#elif defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#pragma GCC optimize("no-fast-math")
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define SPF_X86_64
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define SPF_VISUAL_CPP
#include <intrin.h>
#define SPF_INLINE static __forceinline
#define SPF_UNLIKELY(condition) (condition)
#define SPF_TARGET(features) /* it compiles any intrinsic anywhere */
#define SPF_PRINTF(format_at, first_at)
#ifdef SPF_X86_64
#define SPF_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define SPF_PREFETCH(address) ((void)(address))
#endif
#else
#define SPF_INLINE static inline __attribute__((always_inline))
#define SPF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SPF_TARGET(features) __attribute__((target(features)))
#define SPF_PREFETCH(address) __builtin_prefetch(address)
#ifdef __MINGW32__
#define SPF_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define SPF_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif
#endif

#endif
