/* Brettel, Viénot and Mollon, "Computerized simulation of color appearance for dichromats", 1997.
 *
 * A dichromat cannot tell apart colours that differ only to the missing cone. Each colour is moved
 * in that direction until it meets one of two half-planes, which run from the greys to a wavelength
 * that dichromats see as others do. The greys here are the picture's own, not the paper's equal
 * energy, so that white stays white. A partial deficiency goes part of the way. */
#include "core/lab.h"
#include "ops/tone/adjust/pixels.h"

typedef struct triple {
    float v[3];
} triple;

/* In XYZ: the colour that only the missing cone sees, by Smith and Pokorny's fundamentals, and the
 * two wavelengths, 475 and 575 nm or 485 and 660 nm. */
static const struct {
    triple unseen, anchors[2];
} dichromats[] = {
    [CALO_PROTANOPIA] = {{2.9448f, 1, 0},
                         {{0.1421f, 0.1126f, 1.0419f}, {0.8425f, 0.9154f, 0.0018f}}},
    [CALO_DEUTERANOPIA] = {{-3.5008f, 1, 0},
                           {{0.1421f, 0.1126f, 1.0419f}, {0.8425f, 0.9154f, 0.0018f}}},
    [CALO_TRITANOPIA] = {{0.2118f, 0, 1}, {{0.05795f, 0.1693f, 0.6162f}, {0.1649f, 0.0610f, 0}}},
};

static const triple d65 = {0.95046f, 1, 1.08906f};

static float dot(triple a, triple b)
{
    return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2];
}

/* The normal of the plane through the greys and an RGB colour. */
static triple across_grey(triple a)
{
    return (triple){a.v[2] - a.v[1], a.v[0] - a.v[2], a.v[1] - a.v[0]};
}

static triple in_rgb(const calo_matrix *from_fractions, triple xyz)
{
    triple light = {0};
    for (int c = 0; c < 3; c++)
        for (int k = 0; k < 3; k++)
            light.v[c] += from_fractions->m[c][k] * xyz.v[k] / d65.v[k];
    return light;
}

/* In the picture's RGB. */
typedef struct dichromat {
    triple unseen;
    triple side;        /* positive on the side of the first half-plane */
    triple distance[2]; /* to each half-plane, in units of `unseen` */
} dichromat;

static dichromat dichromat_of(calo_vision vision, const calo_space *space)
{
    calo_matrix matrix = calo_lab_matrix(space);
    calo_matrix_invert(&matrix, &matrix);
    dichromat eye = {in_rgb(&matrix, dichromats[vision].unseen)};
    eye.side = across_grey(eye.unseen);
    const float sign = dot(eye.side, in_rgb(&matrix, dichromats[vision].anchors[0]));
    for (int half = 0; half < 2; half++) {
        const triple normal = across_grey(in_rgb(&matrix, dichromats[vision].anchors[half]));
        for (int c = 0; c < 3; c++)
            eye.distance[sign > 0 ? half : 1 - half].v[c] = normal.v[c] / dot(normal, eye.unseen);
    }
    return eye;
}

VF_INLINE rgb seen_by(const dichromat *eye, rgb p)
{
    const vf distance =
        vf_select(rgb_weighted(p, eye->side.v) > 0, rgb_weighted(p, eye->distance[0].v),
                  rgb_weighted(p, eye->distance[1].v));
    for (int c = 0; c < 3; c++)
        p.c[c] -= distance * eye->unseen.v[c];
    return p;
}

void calo_adjust_vision(calo_adjusting *work)
{
    const calo_adjustment *plan = work->plan;
    const calo_block block = work->block;
    const bool colourless = plan->params.simulate == CALO_ACHROMATOPSIA;
    const dichromat eye =
        colourless ? (dichromat){0} : dichromat_of(plan->params.simulate, &plan->space);
    const vf severity = vf_splat((float)plan->params.severity);
    CALO_EACH_VECTOR (x, y, block.area) {
        rgb p = rgb_shown(rgb_at(&block, x, y), plan->bounded);
        const vf grey = rgb_weighted(p, plan->luminance.weight);
        const rgb seen = colourless ? (rgb){grey, grey, grey} : seen_by(&eye, p);
        for (int c = 0; c < 3; c++)
            p.c[c] = vf_lerp(p.c[c], seen.c[c], severity);
        rgb_put(&block, x, y, p);
    }
}
