/* Logarithms that are the same on every platform, for the reason that engine/model/chance.h gives. */
#ifndef SPF_TRAIN_LOGARITHM_H
#define SPF_TRAIN_LOGARITHM_H

#include "engine/model/chance.h"

/* The natural logarithm of a positive number, to 15 digits: ln x = 2 artanh((x - 1) / (x + 1)). */
static inline double spf_log(double value) {
  const double ln2 = 0.6931471805599453, root2 = 1.4142135623730951;
  int exponent = spf_exponent_of(value * root2);
  double near_one = value * spf_power_of_two(-exponent);
  double ratio = (near_one - 1) / (near_one + 1);
  double square = ratio * ratio;
  static const double terms[] = {1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                 1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
  double series = 0;
  for (size_t i = 0; i < SPF_COUNT(terms); i++) series = series * square + terms[i];
  return exponent * ln2 + 2 * ratio * series;
}

/* For a value of at least 1, what logf gives in glibc and musl, and so in SentencePiece on Linux. That is not
 * always the nearest float, so it takes their figures, which are from Arm's Optimized Routines: the value is
 * scaled to lie in one of 16 intervals from about 0.7 to 1.4, and from there close to 1, where a quartic is
 * the logarithm. */
static inline float spf_logf(float value) {
  static const double scales[16] = {0x1.661ec79f8f3bep+0, 0x1.571ed4aaf883dp+0,
                                    0x1.49539f0f010bp+0,  0x1.3c995b0b80385p+0,
                                    0x1.30d190c8864a5p+0, 0x1.25e227b0b8eap+0,
                                    0x1.1bb4a4a1a343fp+0, 0x1.12358f08ae5bap+0,
                                    0x1.0953f419900a7p+0, 0x1p+0,
                                    0x1.e608cfd9a47acp-1, 0x1.ca4b31f026aap-1,
                                    0x1.b2036576afce6p-1, 0x1.9c2d163a1aa2dp-1,
                                    0x1.886e6037841edp-1, 0x1.767dcf5534862p-1};
  const float first_interval = 0x1.66p-1F;
  const unsigned interval_bits = 19; /* of a float's 23 */
  uint32_t interval = (spf_load32(&value) - spf_load32(&first_interval)) >> interval_bits;
  double scale = scales[interval % 16] * spf_power_of_two(-(int)(interval / 16));
  double x = value * scale - 1;
  double quartic =
      x + x * x * (-0x1.ffffef20a4123p-2 + x * (0x1.5575b0be00b6ap-2 + x * -0x1.00ea348b88334p-2));
  return (float)(quartic - spf_log(scale));
}

#endif
