/* Random numbers and weights that are the same on every platform. Only integers and the four exactly rounded
 * operations are used, since the last bit of libm's exp and log differs from one system to the next. */
#ifndef SPF_ENGINE_MODEL_CHANCE_H
#define SPF_ENGINE_MODEL_CHANCE_H

#include "base/bits.h"
#include "base/text.h"

/* SplitMix64: a counter, scrambled. */
typedef struct spf_random {
  uint64_t counter;
} spf_random;

SPF_INLINE uint64_t spf_random_next(spf_random *random) {
  random->counter += SPF_GOLDEN;
  uint64_t bits = random->counter;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31;
}

/* Neighbouring seeds and streams start at unrelated places. */
static inline spf_random spf_random_stream(uint64_t seed, uint64_t stream) {
  spf_random of_stream = {spf_random_next(&(spf_random){seed}) + stream};
  return (spf_random){spf_random_next(&of_stream)};
}

/* A row of biased coins. A head drops a BPE merge. */
typedef struct spf_coins {
  spf_random random;
  double chance;          /* of a head */
  uint64_t ready;         /* the next coins, from the lowest bit */
  uint32_t ready_count;   /* below 64 */
  uint32_t tosses, heads; /* so far; they may wrap round */
} spf_coins;

/* Each coin compares a random fraction with the chance, a binary digit at a time, all side by side. */
static inline void spf_coins_refill(spf_coins *coins) {
  coins->ready = 0;
  coins->ready_count = 63;
  double rest = coins->chance;
  for (uint64_t undecided = spf_low_bits(coins->ready_count); undecided;) {
    uint64_t decided = undecided & spf_random_next(&coins->random);
    undecided ^= decided;
    rest *= 2;
    if (rest < 1) continue;
    rest -= 1;
    coins->ready |= decided;
  }
}

SPF_INLINE void spf_take_coins(spf_coins *coins, uint32_t count) {
  coins->ready >>= count;
  coins->ready_count -= count;
  coins->tosses += count;
}

SPF_INLINE bool spf_has_tails_ready(const spf_coins *coins, uint32_t count) {
  return count <= spf_lowest_bit(coins->ready | (uint64_t)1 << coins->ready_count);
}

/* Tosses up to `most` coins and stops after the first head. Returns the count of tails. */
SPF_INLINE size_t spf_toss_until_head(spf_coins *coins, size_t most) {
  size_t tails = 0;
  while (tails < most) {
    if (coins->ready_count == 0) spf_coins_refill(coins);
    size_t asked = spf_min(most - tails, coins->ready_count);
    size_t run = spf_lowest_bit(coins->ready | (uint64_t)1 << asked);
    spf_take_coins(coins, (uint32_t)spf_min(run + 1, asked));
    tails += run;
    if (run < asked) {
      coins->heads++;
      break;
    }
  }
  return tails;
}

SPF_INLINE bool spf_toss_is_head(spf_coins *coins) {
  if (SPF_UNLIKELY(coins->ready_count == 0)) spf_coins_refill(coins);
  bool is_head = coins->ready & 1;
  spf_take_coins(coins, 1);
  coins->heads += is_head;
  return is_head;
}

enum { SPF_FRACTION_BITS = 52, SPF_EXPONENT_BIAS = 1023 }; /* of a double */

SPF_INLINE double spf_power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + SPF_EXPONENT_BIAS) << SPF_FRACTION_BITS;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* The whole part of the binary logarithm of a positive number. */
SPF_INLINE int spf_exponent_of(double value) {
  return (int)(spf_load64(&value) >> SPF_FRACTION_BITS) - SPF_EXPONENT_BIAS;
}

/* 2 to a power that is not positive, to eight digits, by Taylor's series round the nearest whole power. */
SPF_INLINE double spf_exp2(double power) {
  if (power < -64) return 0;
  int whole = (int)(power - 0.5);
  double x = (power - whole) * 0.6931471805599453;
  double square = x * x;
  double low = (1 + x) + square * (1.0 / 2 + x * (1.0 / 6));
  double high = (1.0 / 24 + x * (1.0 / 120)) + square * (1.0 / 720 + x * (1.0 / 5040));
  return (low + square * square * high) * spf_power_of_two(whole);
}

/* The factor for which exp(alpha * score) is spf_exp2(factor * score). Past the bound, the best path has all
 * the weight anyway, and products might overflow. */
static inline double spf_sharpness_of(double alpha) {
  return (alpha < 1e9 ? alpha : 1e9) * 1.4426950408889634;
}

#endif
