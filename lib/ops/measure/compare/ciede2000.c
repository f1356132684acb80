/* The CIEDE2000 colour difference, as set out in Sharma, Wu and Dalal, "The CIEDE2000
 * color-difference formula: implementation notes, supplementary test data, and mathematical
 * observations" (2005). A hue is kept as a unit vector rather than an angle, which needs no arc
 * tangent and has no special cases at 0 and 360 degrees. */
#include "math/filter.h"
#include "ops/measure/compare/metrics.h"

typedef struct hue {
    vf cos, sin;
} hue;

VF_INLINE vf length_of(vf x, vf y)
{
    return vf_sqrt(x * x + y * y);
}

/* Grey has no hue, and gets a vector of zero. */
VF_INLINE hue hue_of(vf x, vf y, vf length)
{
    const vf scale = 1 / vf_at_least(length, 1e-12f);
    return (hue){x * scale, y * scale};
}

VF_INLINE hue sum_of_angles(hue a, hue b)
{
    return (hue){a.cos * b.cos - a.sin * b.sin, a.sin * b.cos + a.cos * b.sin};
}

/* `degrees` is a constant, whose sine and cosine the compiler works out. */
VF_INLINE vf cosine_from(hue h, double degrees)
{
    return h.cos * (float)cos(degrees * M_PI / 180) + h.sin * (float)sin(degrees * M_PI / 180);
}

/* Rises from 0 for grey to 1 for a vivid colour. */
VF_INLINE vf vividness(vf chroma)
{
    const vf c = vf_clamp(chroma * (1.f / 25), 0, 100), c3 = c * c * c, c7 = c3 * c3 * c;
    return vf_sqrt(c7 / (c7 + 1));
}

/* The paper's T. */
VF_INLINE vf hue_weight(hue h)
{
    const hue h2 = sum_of_angles(h, h), h3 = sum_of_angles(h2, h), h4 = sum_of_angles(h2, h2);
    return 1 - 0.17f * cosine_from(h, 30) + 0.24f * h2.cos + 0.32f * cosine_from(h3, -6) -
           0.20f * cosine_from(h4, 63);
}

/* The paper's R_T, which tilts the tolerance among the blues. The squared angle from them is a
 * series in the squared chord. It falls short only where the Gaussian has vanished. */
VF_INLINE vf rotation(hue h, vf chroma)
{
    const float width = (float)(25 * M_PI / 180);
    const vf q = 2 - 2 * cosine_from(h, 275);
    const vf angle2 =
        q * (1 + q * (1.f / 12 + q * (1.f / 90 + q * (1.f / 560 + q * (1.f / 3150)))));
    const vf half_turns = vf_exp2(angle2 * (float)(-M_LOG2E / (width * width))) * (60.f / 180);
    return (float)(-2 * M_PI) * half_turns * sinc(half_turns) * vividness(chroma);
}

VF_INLINE vf colour_difference(const vf first[3], const vf second[3])
{
    const vf plain_chroma = (length_of(first[1], first[2]) + length_of(second[1], second[2])) / 2;
    const vf stretch = 1.5f - vividness(plain_chroma) / 2;
    const vf a1 = first[1] * stretch, a2 = second[1] * stretch;
    const vf c1 = length_of(a1, first[2]), c2 = length_of(a2, second[2]), chroma = (c1 + c2) / 2;
    const hue h1 = hue_of(a1, first[2], c1), h2 = hue_of(a2, second[2], c2);

    /* The hues' sum, and their chord turned by a right angle, both point along the mean hue. One
     * vanishes for opposite hues and the other for equal ones. */
    const vf way = vf_with_sign(vf_splat(1), h1.cos * h2.sin - h1.sin * h2.cos);
    const vf chord_x = h2.cos - h1.cos, chord_y = h2.sin - h1.sin;
    const vf x = h1.cos + h2.cos + way * chord_y, y = h1.sin + h2.sin - way * chord_x;
    const hue mean = hue_of(x, y, length_of(x, y));

    const vf from_mid = (first[0] + second[0]) / 2 - 50, from_mid2 = from_mid * from_mid;
    const vf dl = (second[0] - first[0]) / (1 + 0.015f * from_mid2 / vf_sqrt(20 + from_mid2));
    const vf dc = (c2 - c1) / (1 + 0.045f * chroma);
    const vf dh = way * vf_sqrt(c1 * c2 * (chord_x * chord_x + chord_y * chord_y)) /
                  (1 + 0.015f * chroma * hue_weight(mean));
    return vf_sqrt(vf_at_least(dl * dl + dc * dc + dh * dh + rotation(mean, chroma) * dc * dh, 0));
}

typedef struct difference_job {
    const calo_pair *pair;
    const calo_space *space;
} difference_job;

static void difference_tile(calo_tile *tile, const void *data)
{
    const difference_job *job = data;
    calo_block lab[2];
    for (int side = 0; side < 2; side++) {
        lab[side] = calo_pair_load(tile, job->pair, side, tile->area);
        calo_stored_to_lab(tile, &lab[side], job->space);
    }
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, tile->area) {
        vf colours[2][3];
        for (int i = 0; i < 6; i++)
            colours[i / 3][i % 3] = vf_at(lab[i / 3].colour[i % 3], x, y);
        const vi differ = (colours[0][0] != colours[1][0]) | (colours[0][1] != colours[1][1]) |
                          (colours[0][2] != colours[1][2]); /* so that equals give exactly 0 */
        sum += vf_keep(differ & vf_first(tile->area.width - x),
                       colour_difference(colours[0], colours[1]));
    }
    tile->sums[0] = vf_sum(sum);
}

calo_status calo_measure_ciede2000(calo_context *ctx, const calo_pair *pair,
                                   const calo_space *space, double *mean)
{
    const calo_rect area = pair->area;
    double sum;
    CALO_TRY(calo_tiles(ctx, &(calo_job){area.width, area.height, difference_tile,
                                         &(difference_job){pair, space}, .sums = &sum,
                                         .sum_count = 1, .progress = true}));
    *mean = sum / area.width / area.height;
    return CALO_OK;
}
