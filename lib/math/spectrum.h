/* Arithmetic on spectra, a vector at a time. Its lanes are real and imaginary parts in turn. */
#ifndef CALO_MATH_SPECTRUM_H
#define CALO_MATH_SPECTRUM_H

#include "core/simd.h"
#include "math/convolve.h"

#define VF_BIN_PART(i, k) ((i) / 2 * 2 + (k))
#define VF_BIN_SWAP(i, k) ((i) ^ 1)
#define VF_BIN_SIGN(i, k) ((i) % 2 ? (k) : -(k))

/* `x` counts floats, as in calo_spectrum_parts. */
VF_INLINE vf vf_bins_at(calo_spectrum spectrum, int x, int y)
{
    return vf_load((const float *)calo_spectrum_row(spectrum, y) + x);
}

VF_INLINE void vf_bins_put(calo_spectrum spectrum, int x, int y, vf bins)
{
    vf_store((float *)calo_spectrum_row(spectrum, y) + x, bins);
}

VF_INLINE vf vf_bins_conjugate(vf bins)
{
    return bins * (vf){VF_EACH(VF_BIN_SIGN, -1)};
}

VF_INLINE vf vf_bins_times(vf a, vf b)
{
    const vf b_times_i = VF_SHUFFLE(b, b, VF_BIN_SWAP, 0) * (vf){VF_EACH(VF_BIN_SIGN, 1)};
    return VF_SHUFFLE(a, a, VF_BIN_PART, 0) * b + VF_SHUFFLE(a, a, VF_BIN_PART, 1) * b_times_i;
}

/* Each bin's squared magnitude, in both of its lanes. */
VF_INLINE vf vf_bins_power(vf bins)
{
    const vf square = bins * bins;
    return square + VF_SHUFFLE(square, square, VF_BIN_SWAP, 0);
}

/* Lays a plane with odd sides into a larger one that repeats, with its middle at the origin. */
static inline void calo_wrap_centred(calo_plane centred, calo_plane repeating)
{
    const int left = centred.width / 2, top = repeating.height - centred.height / 2;
    calo_plane_fill(repeating, 0);
    for (int y = 0; y < centred.height; y++) {
        const float *in = calo_row(centred, y);
        float *out = calo_row(repeating, (top + y) % repeating.height);
        memcpy(out + repeating.width - left, in, left * sizeof *in);
        memcpy(out, in + left, (left + 1) * sizeof *in);
    }
}

/* The way back. */
static inline void calo_unwrap_centred(calo_plane repeating, calo_plane centred)
{
    const int left = centred.width / 2, top = repeating.height - centred.height / 2;
    for (int y = 0; y < centred.height; y++) {
        const float *in = calo_row(repeating, (top + y) % repeating.height);
        float *out = calo_row(centred, y);
        memcpy(out, in + repeating.width - left, left * sizeof *in);
        memcpy(out + left, in, (left + 1) * sizeof *in);
    }
}

#endif
