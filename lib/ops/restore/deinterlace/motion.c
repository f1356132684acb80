/* Motion from one frame. Weaving two different pictures makes a column zigzag from row to row. A
 * photograph's own texture zigzags too, but has more contrast at twice that period, and grain
 * zigzags along the rows as well. So the ratio of the first to the others tells a comb from detail,
 * however strong either is. Slats and roof tiles pass that test, but drift out of step with the
 * fields, which a comb cannot.
 *
 * The constants were tuned on photographs woven with themselves, unmoved and moved by 1 to 10
 * pixels, whole and in small parts. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/shrink.h"
#include "ops/restore/deinterlace/fields.h"

/* The ratios at which motion is first suspected, and certain. */
static const float still_ratio = 0.27f, comb_ratio = 0.58f;

/* What a zigzag along the rows counts for, beside the contrast at four rows. */
static const float grain_weight = 3;

/* Added to those two, so that the rounding in a flat area is no comb. */
static const float faintest = 0.003f;

/* Sigmas in cells: of the window that is judged, and of how far a verdict spreads. Things move as
 * wholes, so it is enough that a share of the neighbourhood is combed. */
static const float window = 0.8f, spread = 2.1f, stray_share = 0.02f, enough_share = 0.25f;

/* A verdict also needs proof within this wider sigma: many cells whose teeth keep in step down the
 * column, or a few where that is far beyond doubt, each of which counts for several. */
static const float district = 4, stray_proof = 0.05f, enough_proof = 0.15f, most_proof = 16;

/* Weights for the cells down a column. Their sum makes up for the teeth that cancel by chance. */
static const float column[] = {0.08f, 0.31f, 0.47f, 0.31f, 0.08f};

typedef struct search {
    calo_view frame;
    float sensitivity;
    calo_plane teeth;         /* the columns' zigzag */
    calo_plane phased;        /* the same, with a sign for the field that is brighter */
    calo_plane detail;        /* what speaks for texture instead */
    calo_plane combed, proof; /* these take the places of `teeth` and `detail` */
} search;

/* The least of the three steps from (x, y) on, with the first one's sign, if they alternate; and
 * otherwise 0. An edge has one step and a thin line two, so neither counts. */
VF_INLINE vf zigzag(calo_plane plane, int x, int y, int dx, int dy)
{
    const vf second = vf_at(plane, x + dx, y + dy), third = vf_at(plane, x + 2 * dx, y + 2 * dy);
    const vf a = second - vf_at(plane, x, y), b = second - third,
             c = vf_at(plane, x + 3 * dx, y + 3 * dy) - third;
    return vf_at_least(vf_min(a, vf_min(b, c)), 0) - vf_at_least(-vf_max(a, vf_max(b, c)), 0);
}

static void measure_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    const calo_image *image = job->frame.image;
    const calo_rect area =
        calo_shrink_source(tile->area, CALO_MOTION_CELL, image->width, image->height);
    /* A mirror would make a zigzag of a black last row. */
    const calo_view frame = {image, job->frame.encoding, CALO_REPEAT};
    const calo_block block = calo_block_load(tile, frame, calo_rect_grow(area, 2));
    const calo_plane teeth = calo_tile_plane(tile, area.width, area.height),
                     phased = calo_tile_plane(tile, area.width, area.height),
                     detail = calo_tile_plane(tile, area.width, area.height);
    const int channels = image->channels;
    const float per_colour = 1.0f / (float)block.colours;
    CALO_EACH_VECTOR (x, y, area) {
        vf down = {0}, sign = {0}, across = {0}, coarse = {0};
        for (int c = 0; c < channels; c++) {
            const calo_plane plane = *calo_block_channel(&block, c);
            const vf tooth = zigzag(plane, x + 2, y + 1, 0, 1);
            down += vf_abs(tooth);
            sign += tooth * (float)(c + 1); /* unequally, so that red and green do not cancel */
            across += vf_abs(zigzag(plane, x + 1, y + 2, 1, 0));
            coarse += vf_abs(2 * vf_at(plane, x + 2, y + 2) - vf_at(plane, x + 2, y) -
                             vf_at(plane, x + 2, y + 4));
        }
        vf_put(teeth, x, y, down * per_colour);
        vf_put(phased, x, y, vf_with_sign(down * per_colour, y % 2 ? sign : -sign));
        vf_put(detail, x, y, (0.25f * coarse + grain_weight * across) * per_colour);
    }
    calo_shrink_plane(tile, teeth, CALO_MOTION_CELL, calo_plane_crop(job->teeth, tile->area));
    calo_shrink_plane(tile, phased, CALO_MOTION_CELL, calo_plane_crop(job->phased, tile->area));
    calo_shrink_plane(tile, detail, CALO_MOTION_CELL, calo_plane_crop(job->detail, tile->area));
}

static void judge_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    const int reach = CALO_COUNT(column) / 2;
    const calo_plane phased =
        calo_tile_window(tile, job->phased, calo_rect_grow(tile->area, reach), CALO_REPEAT);
    CALO_EACH_VECTOR (i, j, tile->area) {
        const int x = tile->area.x + i, y = tile->area.y + j;
        vf in_step = {0};
        for (int k = 0; k < CALO_COUNT(column); k++)
            in_step += column[k] * vf_at(phased, i + reach, j + k);
        const vf scale = job->sensitivity / (vf_at(job->detail, x, y) + faintest);
        const vf ratio = scale * vf_at(job->teeth, x, y), steady = scale * vf_abs(in_step);
        const vf force = steady * steady / (comb_ratio * comb_ratio);
        vf_put(job->combed, x, y, vf_smoothstep(ratio, still_ratio, comb_ratio));
        vf_put(job->proof, x, y,
               vf_smoothstep(steady, still_ratio, comb_ratio) * vf_clamp(force, 0, most_proof));
    }
}

static void settle_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    CALO_EACH_VECTOR (i, j, tile->area) {
        const int x = tile->area.x + i, y = tile->area.y + j;
        const vf verdict = (vf_at(job->combed, x, y) - stray_share) / (enough_share - stray_share);
        const vf proven = vf_smoothstep(vf_at(job->proof, x, y), stray_proof, enough_proof);
        vf_put(job->combed, x, y, vf_clamp(verdict, 0, 1) * proven);
    }
}

calo_status calo_find_combs(calo_context *ctx, calo_view frame, float sensitivity,
                            calo_plane *motion)
{
    const int width = calo_pieces(frame.image->width, CALO_MOTION_CELL),
              height = calo_pieces(frame.image->height, CALO_MOTION_CELL);
    CALO_SCOPED calo_plane phased = {0};
    CALO_SCOPED calo_plane detail = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, motion));
    CALO_TRY(calo_plane_new(ctx, width, height, &phased));
    CALO_TRY(calo_plane_new(ctx, width, height, &detail));
    const search job = {frame,  sensitivity,       *motion,        phased,
                        detail, .combed = *motion, .proof = detail};
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){width, height, measure_tile, &job, 128, 8, .progress = true}));
    CALO_TRY(calo_blur_plane(ctx, job.teeth, window, job.teeth));
    CALO_TRY(calo_blur_plane(ctx, job.detail, window, job.detail));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, judge_tile, &job}));
    CALO_TRY(calo_blur_plane(ctx, job.combed, spread, job.combed));
    CALO_TRY(calo_blur_plane(ctx, job.proof, district, job.proof));
    return calo_tiles(ctx, &(calo_job){width, height, settle_tile, &job});
}
