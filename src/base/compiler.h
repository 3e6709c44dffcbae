/* What we ask of the compiler. */
#ifndef SPF_BASE_COMPILER_H
#define SPF_BASE_COMPILER_H

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "spfast needs a little-endian processor"
#endif

/* Unigram's ids depend on adding floats in SentencePiece's order and on NaN comparing as the standard says,
 * even where a host compiles us with -ffast-math. */
#if defined(__clang__) && (defined(__FAST_MATH__) || __FINITE_MATH_ONLY__)
#pragma float_control(precise, on)
#elif defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#pragma GCC optimize("no-fast-math")
#endif

#define SPF_INLINE static inline __attribute__((always_inline))
#define SPF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
