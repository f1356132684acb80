#include "core/samples.h"

#include "core/block.h"
#include "core/simd.h"

VF_INLINE vf finite_only(vf v)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself */
    return vf_keep(v == v, vf_clamp(v, -CALO_HUGE, CALO_HUGE));
}

VF_INLINE vf load_samples(calo_type type, const uint8_t *from)
{
    if (type == CALO_U8)
        return vf_from_int(vi_load_u8(from)) * (1.f / 255);
    if (type == CALO_U16)
        return vf_from_int(vi_load_u16((const uint16_t *)from)) * (1.f / 65535);
    return finite_only(vf_load((const float *)from));
}

VF_INLINE void store_samples(calo_type type, uint8_t *to, vf v)
{
    if (type == CALO_U8)
        vi_store_u8(to, vf_round(vf_clamp(v, 0, 1) * 255));
    else if (type == CALO_U16)
        vi_store_u16((uint16_t *)to, vf_round(vf_clamp(v, 0, 1) * 65535));
    else
        vf_store((float *)to, finite_only(v));
}

/* Three vectors in two shuffles: first the lanes that come from a and b, then those from c.
 * source(i, k) counts through a, b and c laid end to end. */
#define FROM_TWO(source) ((source) < 2 * VF_LANES ? (source) : 0)
#define FROM_THIRD(i, source) ((source) < 2 * VF_LANES ? (i) : (source)-VF_LANES)

#define CHANNEL_SOURCE(i, k) (3 * (i) + (k))
#define CHANNEL_1(i, k) FROM_TWO(CHANNEL_SOURCE(i, k))
#define CHANNEL_2(i, k) FROM_THIRD(i, CHANNEL_SOURCE(i, k))
#define CHANNEL(v, k) VF_SHUFFLE(VF_SHUFFLE((v)[0], (v)[1], CHANNEL_1, k), (v)[2], CHANNEL_2, k)

#define PIXELS_SOURCE(i, k) (((k)*VF_LANES + (i)) % 3 * VF_LANES + ((k)*VF_LANES + (i)) / 3)
#define PIXELS_1(i, k) FROM_TWO(PIXELS_SOURCE(i, k))
#define PIXELS_2(i, k) FROM_THIRD(i, PIXELS_SOURCE(i, k))
#define PIXELS(v, k) VF_SHUFFLE(VF_SHUFFLE((v)[0], (v)[1], PIXELS_1, k), (v)[2], PIXELS_2, k)

typedef struct vectors {
    vf v[4];
} vectors;

VF_INLINE vectors deinterleave(const vf *v, int channels)
{
    if (channels == 1)
        return (vectors){v[0]};
    if (channels == 2)
        return (vectors){vf_even(v[0], v[1]), vf_odd(v[0], v[1])};
    if (channels == 3)
        return (vectors){CHANNEL(v, 0), CHANNEL(v, 1), CHANNEL(v, 2)};
    vf rb[2] = {vf_even(v[0], v[1]), vf_even(v[2], v[3])};
    vf ga[2] = {vf_odd(v[0], v[1]), vf_odd(v[2], v[3])};
    return (vectors){vf_even(rb[0], rb[1]), vf_even(ga[0], ga[1]), vf_odd(rb[0], rb[1]),
                     vf_odd(ga[0], ga[1])};
}

VF_INLINE vectors interleave(const vf *v, int channels)
{
    if (channels == 1)
        return (vectors){v[0]};
    if (channels == 2)
        return (vectors){vf_zip_low(v[0], v[1]), vf_zip_high(v[0], v[1])};
    if (channels == 3)
        return (vectors){PIXELS(v, 0), PIXELS(v, 1), PIXELS(v, 2)};
    vf rb[2] = {vf_zip_low(v[0], v[2]), vf_zip_high(v[0], v[2])};
    vf ga[2] = {vf_zip_low(v[1], v[3]), vf_zip_high(v[1], v[3])};
    return (vectors){vf_zip_low(rb[0], ga[0]), vf_zip_high(rb[0], ga[0]), vf_zip_low(rb[1], ga[1]),
                     vf_zip_high(rb[1], ga[1])};
}

/* The last, partial vector of a row goes through `tail`, to stay inside the picture's memory. */

VF_INLINE void unpack(calo_type type, int channels, const uint8_t *from, int count,
                      float *const rows[4])
{
    const size_t vector_size = VF_LANES * calo_type_size(type);
    vectors tail = {0};
    for (int x = 0; x < count; x += VF_LANES, from += channels * vector_size) {
        if (count - x < VF_LANES)
            from = memcpy(&tail, from, (size_t)(count - x) * channels * calo_type_size(type));
        vf mixed[4];
        for (int c = 0; c < channels; c++)
            mixed[c] = load_samples(type, from + c * vector_size);
        vectors planar = deinterleave(mixed, channels);
        for (int c = 0; c < channels; c++)
            vf_store(rows[c] + x, planar.v[c]);
    }
}

VF_INLINE void pack(calo_type type, int channels, uint8_t *to, int count,
                    const float *const rows[4])
{
    const size_t vector_size = VF_LANES * calo_type_size(type);
    vectors tail;
    for (int x = 0; x < count; x += VF_LANES, to += channels * vector_size) {
        bool partial = count - x < VF_LANES;
        vf planar[4];
        for (int c = 0; c < channels; c++)
            planar[c] = vf_load(rows[c] + x);
        vectors mixed = interleave(planar, channels);
        for (int c = 0; c < channels; c++)
            store_samples(type, (partial ? (uint8_t *)&tail : to) + c * vector_size, mixed.v[c]);
        if (partial) {
            memcpy(to, &tail, (size_t)(count - x) * channels * calo_type_size(type));
            return;
        }
    }
}

/* Calls `function` with the picture's type and channels as constants, so that each of the twelve
 * layouts gets a loop of its own. */
#define BY_CHANNELS(function, type, image, ...)                \
    ((image)->channels == 1   ? function(type, 1, __VA_ARGS__) \
     : (image)->channels == 2 ? function(type, 2, __VA_ARGS__) \
     : (image)->channels == 3 ? function(type, 3, __VA_ARGS__) \
                              : function(type, 4, __VA_ARGS__))
#define BY_LAYOUT(function, image, ...)                                                \
    ((image)->type == CALO_U8    ? BY_CHANNELS(function, CALO_U8, image, __VA_ARGS__)  \
     : (image)->type == CALO_U16 ? BY_CHANNELS(function, CALO_U16, image, __VA_ARGS__) \
                                 : BY_CHANNELS(function, CALO_F32, image, __VA_ARGS__))

static uint8_t *pixel_at(const calo_image *image, int x, int y)
{
    return (uint8_t *)calo_image_row(image, y) + (size_t)x * calo_pixel_size(image);
}

void calo_unpack_row(const calo_image *image, int x, int y, int count, float *const rows[4])
{
    float *const own[4] = {rows[0], rows[1], rows[2], rows[3]}; /* which no store can alias */
    const int without_tail = calo_pieces(count, VF_LANES) * VF_LANES;
    BY_LAYOUT(unpack, image, pixel_at(image, x, y), calo_mini(without_tail, image->width - x), own);
}

void calo_pack_row(const calo_image *image, int x, int y, int count, const float *const rows[4])
{
    const float *const own[4] = {rows[0], rows[1], rows[2], rows[3]};
    BY_LAYOUT(pack, image, pixel_at(image, x, y), count, own);
}
