/* The built-in networks' weights, for calo_network_load. Each one's inputs and outputs are
 * described where it is used, and in its file in tools/train. */
#ifndef CALO_MODELS_WEIGHTS_H
#define CALO_MODELS_WEIGHTS_H

#include <stdint.h>

extern const uint8_t calo_demosaic_weights[], calo_denoise_weights[];
extern const uint8_t calo_superres_small_weights[], calo_superres_large_weights[];

#endif
