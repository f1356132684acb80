/* What one photograph shows of its vignetting.
 *
 * Vignetting changes neither a spot's chromaticity nor its texture, measured in stops. Two spots
 * that agree in both are probably one material in one light, and were then equally bright. So each
 * candidate falloff is scored by how many such pairs it makes equal again.
 *
 * This widens the cue of Zheng, Yu, Kang, Lin and Kambhamettu, "Single-Image Vignetting Correction
 * Using Radial Gradient Symmetry" (2008), from neighbours to pairs at any distance, whose radii
 * differ far more. Counting agreements is also what minimising the entropy of log intensity does
 * (Lopez-Fuentes, Oliver and Massanet, 2015), but there between unrelated pixels too.
 *
 * The constants were fitted on crops of 84 photographs from CID22 and CLIC 2025, darkened by the
 * cosine-fourth law, by Gaussians and by Lensfun's measurements. */
#include "ops/lens/devignette/evidence.h"

#include "core/simd.h"
#include "math/planes.h"
#include "math/shrink.h"
#include "math/totals.h"

enum {
    SMALL_PIXELS = 160000, /* in the copy on which texture is measured */
    SPOT = 4,              /* a spot's side, in that copy's pixels */
    OFFSETS = 96,          /* between the two spots of a pair */
    ROW_STEP = 4,          /* each offset is tried on only every so many rows: the next are alike */
};

/* In diagonals. */
static const float shortest_offset = 0.035f, longest_offset = 0.7f;

/* Spots darker than the first are mostly noise; those above the second may be clipped. */
static const float darkest = 0.003f, brightest = 0.95f;

/* Below these, differences of chromaticity and of texture are as likely to be noise. */
static const float colour_noise = 0.002f, texture_noise = 0.02f;

/* The support for a falloff that makes every pair equal, over one that makes none. */
static const double full_support = 120;

/* Where only this share of the spots is usable, as at night, the support is halved. */
static const double scant_share = 0.12;

/* A falloff loses support by this much for each factor of e by which the share of the picture that
 * it burns out exceeds the share that nobody would notice. */
static const double burn_penalty = 2.5, unnoticed_burn = 0.01;
static const float burnt_stops = 0.14f;

/* No one photograph, such as a lamp in a dark room, may count against a falloff by more. */
static const double greatest_objection = 12;

/* The planes that describe the spots. */
enum {
    STOPS,   /* of luminance */
    PEAK,    /* the largest colour, in stops above white */
    TEXTURE, /* log2 of the mean gradient of the stops */
    TINT,    /* three: the square root of each colour's share of their sum */
    RADIUS2 = TINT + 3,
    USABLE, /* 1 or 0 */
    FEATURES,
};

typedef struct survey {
    calo_plane spots[FEATURES];
    const calo_image *photo, *small;
    int factor;
    float exposure; /* brings radiance to the scale of a display picture */
} survey;

/* Describing the spots. */

static void measure_texture(calo_tile *tile, const survey *job, calo_plane texture)
{
    const float veil = 0.002f; /* or the noise of shadows would pass for texture */
    const calo_rect area = {0, 0, texture.width * SPOT, texture.height * SPOT};
    const calo_block block = calo_block_load(tile, (calo_view){job->small, .edge = CALO_REPEAT},
                                             calo_rect_grow(area, 1));
    const calo_plane stops = block.colour[0],
                     slope = calo_tile_plane(tile, area.width, area.height);
    calo_block_luminance(&block, calo_space_luminance(&job->photo->space), stops);
    CALO_EACH_VECTOR (x, y, stops)
        vf_put(stops, x, y, vf_log2(vf_at_least(vf_at(stops, x, y) * job->exposure, 0) + veil));
    CALO_EACH_VECTOR (x, y, slope) {
        vf across = vf_at(stops, x + 2, y + 1) - vf_at(stops, x, y + 1);
        vf down = vf_at(stops, x + 1, y + 2) - vf_at(stops, x + 1, y);
        vf_put(slope, x, y, (vf_abs(across) + vf_abs(down)) / 2);
    }
    calo_shrink_plane(tile, slope, SPOT, texture);
    CALO_EACH_VECTOR (x, y, texture)
        vf_put(texture, x, y, vf_log2(vf_at(texture, x, y) + texture_noise));
}

/* Radii are those of the photograph as it was taken, before any crop. */
static void measure_radii(const survey *job)
{
    const calo_history taken = calo_history_of(job->photo);
    const calo_origin origin = calo_origin_of(job->photo);
    const double side = SPOT * job->factor, unit = hypot(taken.width, taken.height) / 2;
    const calo_plane radius2 = job->spots[RADIUS2];
    for (int y = 0; y < radius2.height; y++)
        for (int x = 0; x < radius2.width; x++) {
            const calo_point middle = {(x + 0.5) * side - 0.5, (y + 0.5) * side - 0.5};
            const calo_point p = calo_as_taken(&origin, middle);
            const double r = hypot(p.x - (taken.width - 1) / 2.0, p.y - (taken.height - 1) / 2.0);
            calo_row(radius2, y)[x] = (float)fmin(r * r / (unit * unit), 1);
        }
}

static void measure_colour(const survey *job, const calo_block *means)
{
    const calo_plane *spots = job->spots;
    const calo_luminance weights = calo_space_luminance(&job->photo->space);
    const bool has_white = job->photo->kind != CALO_RADIANCE;
    CALO_EACH_VECTOR (x, y, means->area) {
        vf rgb[3], luminance = {0};
        for (int c = 0; c < 3; c++) {
            vf light = vf_at(means->colour[c % means->colours], x, y) * job->exposure;
            rgb[c] = vf_at_least(light, 0) + 1e-4f; /* so that black has a tint and a logarithm */
            luminance += weights.weight[c] * rgb[c];
        }
        for (int c = 0; c < 3; c++)
            vf_put(spots[TINT + c], x, y, vf_sqrt(rgb[c] / (rgb[0] + rgb[1] + rgb[2])));
        vf peak = has_white ? vf_max(vf_max(rgb[0], rgb[1]), rgb[2]) : (vf){0};
        vi usable = (luminance > darkest) & (peak < brightest);
        if (means->alpha.data)
            usable &= vf_at(means->alpha, x, y) > 0.99f;
        vf_put(spots[STOPS], x, y, vf_log2(luminance));
        vf_put(spots[PEAK], x, y, vf_log2(peak));
        vf_put(spots[USABLE], x, y, vf_keep(usable, vf_splat(1)));
    }
}

/* Takes the geometric mean of what is lit to middle grey. */
static float exposure_of(calo_plane light)
{
    double stops = 0, count = 0;
    CALO_EACH_VECTOR (x, y, light) {
        vi lit = vf_first(light.width - x) & (vf_at(light, x, y) > 1e-20f);
        stops += vf_sum(vf_keep(lit, vf_log2(vf_at(light, x, y))));
        count += vf_sum(vf_keep(lit, vf_splat(1)));
    }
    return (float)(0.18 * exp2(-stops / fmax(count, 1)));
}

/* The copy is small enough to be one tile. */
static void describe_spots(calo_tile *tile, const void *data)
{
    survey job = *(const survey *)data;
    const calo_rect area = {0, 0, tile->area.width * SPOT, tile->area.height * SPOT};
    const calo_block small = calo_block_load(tile, (calo_view){job.small}, area);
    const calo_block means = calo_block_new(tile, tile->area, small.colours, small.alpha.data);
    for (int c = 0; c < small.colours; c++)
        calo_shrink_plane(tile, small.colour[c], SPOT, means.colour[c]);
    if (small.alpha.data)
        calo_shrink_plane(tile, small.alpha, SPOT, means.alpha);
    job.exposure =
        job.photo->kind == CALO_RADIANCE ? exposure_of(means.colour[means.colours / 2]) : 1;
    measure_colour(&job, &means);
    measure_texture(tile, &job, job.spots[TEXTURE]);
    measure_radii(&job);
}

/* Pairs of spots. */

/* The pairs at one offset: the planes of the first spots, and of the second. */
typedef struct pairs {
    calo_plane first[FEATURES], second[FEATURES];
} pairs;

static calo_plane some_rows(calo_plane plane, int first)
{
    return (calo_plane){NULL, calo_row(plane, first), plane.stride * ROW_STEP, plane.width,
                        calo_pieces(plane.height - first, ROW_STEP)};
}

/* The offsets lie on a spiral, evenly over directions and over the logarithm of the distance. */
static pairs pairs_at(const calo_plane *spots, int index)
{
    const int width = spots->width, height = spots->height;
    const float golden = 0.618034f, angle = (float)M_PI * fmodf((float)index * golden, 1);
    const float length = hypotf((float)width, (float)height) * shortest_offset *
                         powf(longest_offset / shortest_offset, ((float)index + 0.5f) / OFFSETS);
    const int dx = (int)lrintf(length * cosf(angle)), dy = (int)lrintf(length * sinf(angle));
    const calo_rect first = calo_rect_clip((calo_rect){-dx, -dy, width, height}, width, height);
    const calo_rect second = calo_rect_clip((calo_rect){dx, dy, width, height}, width, height);
    const int phase = index % ROW_STEP;
    pairs all = {0};
    for (int i = 0; i < FEATURES && first.width > 0 && first.height > phase; i++) {
        all.first[i] = some_rows(calo_plane_crop(spots[i], first), phase);
        all.second[i] = some_rows(calo_plane_crop(spots[i], second), phase);
    }
    return all;
}

/* A vector of pairs. The padding's lanes are zero throughout. */
typedef struct likeness {
    vf weight;     /* how much it would mean if the two were equally bright */
    vf sharpness;  /* 1 over the stops within which they count as that */
    vf difference; /* in stops */
    vf radius2[2];
} likeness;

/* Each is a product of powers, which were fitted to make the true falloff most probable. */
VF_INLINE likeness likeness_at(const pairs *all, int x, int y)
{
    const vi inside = vf_first(all->first->width - x);
    vf a[FEATURES], b[FEATURES], tint2 = {0};
    for (int i = 0; i < FEATURES; i++) {
        a[i] = vf_keep(inside, vf_at(all->first[i], x, y));
        b[i] = vf_keep(inside, vf_at(all->second[i], x, y));
    }
    for (int i = TINT; i < TINT + 3; i++)
        tint2 += (a[i] - b[i]) * (a[i] - b[i]);
    const vf tint = vf_log2(vf_sqrt(tint2) + colour_noise), texture = (a[TEXTURE] + b[TEXTURE]) / 2;
    const vf leverage = vf_log2(vf_abs(a[RADIUS2] - b[RADIUS2]) + 0.01f);
    const vf unlike = 1.45f * tint + 0.72f * (texture + vf_abs(a[TEXTURE] - b[TEXTURE]));
    return (likeness){
        a[USABLE] * b[USABLE] * vf_exp2(0.5f * leverage - unlike),
        vf_exp2(0.43f * texture - tint - 3.9f),
        a[STOPS] - b[STOPS],
        {a[RADIUS2], b[RADIUS2]},
    };
}

typedef struct tally {
    double agreement[CALO_FALLOFF_SHAPES][CALO_FALLOFF_DEPTHS];
    double weight;
} tally;

/* Each row of the job is one offset. */
static void tally_pairs(calo_tile *tile, const void *data)
{
    const survey *job = data;
    const pairs all = pairs_at(job->spots, tile->area.y);
    vf agreement[CALO_FALLOFF_SHAPES][CALO_FALLOFF_DEPTHS] = {0}, weight = {0};
    CALO_EACH_VECTOR (x, y, all.first[0]) {
        const likeness pair = likeness_at(&all, x, y);
        weight += pair.weight;
        for (int s = 0; s < CALO_FALLOFF_SHAPES; s++) {
            const float shape = calo_falloff_shape((float)s);
            const vf step = calo_falloff_depth(1) * pair.sharpness *
                            (CALO_FALLOFF_SHARE(pair.radius2[0], shape) -
                             CALO_FALLOFF_SHARE(pair.radius2[1], shape));
            vf miss = pair.difference * pair.sharpness;
            for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++, miss += step)
                agreement[s][d] += pair.weight / (1 + miss * miss);
        }
    }
    tally *sums = (tally *)tile->sums;
    sums->weight = vf_sum(weight);
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++)
            sums->agreement[s][d] = vf_sum(agreement[s][d]);
}

/* Weighing the tally. */

static double usable_share(calo_plane usable)
{
    return (double)calo_plane_sum(usable) / (usable.width * usable.height);
}

/* The share of the spots whose peak lies above white once a falloff is removed. */
static double share_above(const calo_plane *spots, float stops, float shape, float depth)
{
    vf count = {0};
    CALO_EACH_VECTOR (x, y, *spots) {
        vf gain = depth * CALO_FALLOFF_SHARE(vf_at(spots[RADIUS2], x, y), shape);
        vi above = vf_first(spots->width - x) & (vf_at(spots[PEAK], x, y) + gain > stops);
        count += vf_keep(above, vf_splat(1));
    }
    return (double)vf_sum(count) / (spots->width * spots->height);
}

/* A photographer who kept the highlights from clipping will hardly have had much of the scene above
 * white. Where they are clipped already, the scene plainly was, and this cue fades. */
static void weigh(const calo_plane *spots, const tally *sums, calo_falloff_evidence *evidence)
{
    const double clipped = share_above(spots, log2f(brightest), 0.5f, 0);
    const double penalty = burn_penalty / (1 + clipped / unnoticed_burn);
    const double trust = 1 / (1 + pow(scant_share / usable_share(spots[USABLE]), 4));
    calo_falloff_evidence own;
    double best = -INFINITY;
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++) {
            const double burnt = share_above(spots, burnt_stops, calo_falloff_shape((float)s),
                                             calo_falloff_depth((float)d));
            own.support[s][d] = trust * full_support * sums->agreement[s][d] / sums->weight -
                                penalty * log1p(burnt / unnoticed_burn);
            best = fmax(best, own.support[s][d]);
        }
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++)
            evidence->support[s][d] +=
                log(exp(own.support[s][d] - best) + exp(-greatest_objection));
}

calo_status calo_evidence_add(calo_context *ctx, const calo_image *photo,
                              calo_falloff_evidence *evidence)
{
    const int factor = calo_shrink_factor(photo->width, photo->height, SMALL_PIXELS);
    const int width = photo->width / (factor * SPOT), height = photo->height / (factor * SPOT);
    if (width < 4 || height < 4)
        return CALO_OK;
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(calo_shrink(ctx, (calo_view){photo, CALO_LINEAR}, factor, &small));
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, width, height, FEATURES, &planes));
    survey job = {.photo = photo, .small = small, .factor = factor};
    for (int i = 0; i < FEATURES; i++)
        job.spots[i] = calo_planes_take(&planes);
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, describe_spots, &job, width, height}));

    tally sums;
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, OFFSETS, tally_pairs, &job, 1, 1, (double *)&sums,
                                         sizeof sums / sizeof(double)}));
    if (sums.weight > 0)
        weigh(job.spots, &sums, evidence);
    return CALO_OK;
}
