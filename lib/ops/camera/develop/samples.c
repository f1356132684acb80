/* A tile of a sensor's picture as balanced light in the camera's own colours. Noise below black is
 * kept, so that shadows average to their true level. */
#include "core/simd.h"
#include "ops/camera/demosaic/bayer.h"
#include "ops/camera/develop/development.h"

/* A hot pixel is this many times as bright as all around it, and more than noise: a lens never
 * puts a point of light on one site alone. */
static const float hot_ratio = 3, hot_floor = 0.01f;

/* From this share of its ceiling up, a colour is trusted less and less, which leaves no contour. */
static const float doubt_from = 0.85f;

enum {
    HOT_REACH = 2,
    RECOVERY_REACH = 1,
};

/* Stored values, 0 to 1, become light by one factor and one offset. */
static float scale_of(const calo_development *job, int colour)
{
    return UINT16_MAX * job->multipliers[colour] / job->sensor.range[colour];
}

static vf to_light(const calo_development *job, vf stored, vf scale)
{
    return (stored - job->sensor.black / UINT16_MAX) * scale;
}

/* Highlights. */

typedef struct reading {
    vf light, ceiling;
} reading;

VF_INLINE vf doubt(reading colour)
{
    return vf_smoothstep(colour.light / colour.ceiling, doubt_from, 1);
}

/* A clipped colour is at least the mean of the other two, of which a clipped one is at least the
 * other. As one colour after another clips, a highlight so fades to exactly neutral. */
VF_INLINE vf recovered(reading own, reading a, reading b)
{
    const vf most = vf_max(a.light, b.light);
    const vf mean = 0.5f * (vf_lerp(a.light, most, doubt(a)) + vf_lerp(b.light, most, doubt(b)));
    return vf_lerp(own.light, vf_max(own.light, mean), doubt(own));
}

/* Where a colour is cut off. At its own ceiling, this evens out a clip level that varies. */
static float limit_of(const calo_development *job, int colour)
{
    return calo_recovers(job) ? calo_ceiling(job, colour) : calo_lowest_ceiling(job);
}

/* Bayer mosaics. Their highlights are recovered before demosaicing, which would spread the clipped
 * colour's shortfall into a magenta fringe. */

/* For the vectors of a row of `area`: the value for each lane's colour. */
static vf by_colour(const calo_development *job, calo_rect area, int y, const float values[3])
{
    const int pattern = (int)job->sensor.pattern;
    const int row = ((area.y + y) ^ pattern / 2) & 1, column = (area.x ^ pattern) & 1;
    return vf_select((vf_truncate(vf_iota()) & 1) == 0, vf_splat(values[row + column]),
                     vf_splat(values[row + !column]));
}

static calo_plane load_mosaic(calo_tile *tile, const calo_development *job, calo_rect area)
{
    const calo_plane mosaic = calo_block_load(tile, (calo_view){job->raw}, area).colour[0];
    const float scales[] = {scale_of(job, 0), scale_of(job, 1), scale_of(job, 2)};
    const float limits[] = {limit_of(job, 0), limit_of(job, 1), limit_of(job, 2)};
    for (int y = 0; y < area.height; y++) {
        const vf scale = by_colour(job, area, y, scales), limit = by_colour(job, area, y, limits);
        for (int x = 0; x < area.width; x += VF_LANES)
            vf_put(mosaic, x, y, vf_min(to_light(job, vf_at(mosaic, x, y), scale), limit));
    }
    return mosaic;
}

VF_INLINE vf unless_hot(calo_plane mosaic, int x, int y)
{
    const vf own = vf_at(mosaic, x, y), limit = (own - hot_floor) * (1 / hot_ratio);
    const vf left = vf_at(mosaic, x - 2, y), right = vf_at(mosaic, x + 2, y);
    if (!vf_any(vf_max(left, right) < limit))
        return own;
    const vf above = vf_at(mosaic, x, y - 2), below = vf_at(mosaic, x, y + 2);
    vf around = vf_max(vf_max(left, right), vf_max(above, below));
    for (int i = 0; i < 9; i++)
        if (i != 4)
            around = vf_max(around, vf_at(mosaic, x + i % 3 - 1, y + i / 3 - 1));
    return vf_select(vf_at_least(around, 0) < limit, 0.25f * (left + right + above + below), own);
}

static calo_plane without_hot_pixels(calo_tile *tile, calo_plane mosaic)
{
    const calo_plane clean = calo_tile_plane(tile, mosaic.width, mosaic.height);
    CALO_EACH_VECTOR (x, y, clean)
        vf_put(clean, x, y, unless_hot(mosaic, x, y));
    return clean;
}

/* Green has one other colour beside it and one above; red and blue have green on all four sides,
 * and each other on the diagonals. */
static calo_plane with_highlights(calo_tile *tile, const calo_development *job, calo_plane mosaic,
                                  calo_rect area)
{
    const float red = calo_ceiling(job, 0), green = calo_ceiling(job, 1),
                blue = calo_ceiling(job, 2);
    const float ceilings[] = {red, green, blue};
    const calo_rect beside = {area.x + 1, area.y};
    const calo_plane whole = calo_tile_plane(tile, area.width, area.height);
    for (int y = 0; y < area.height; y++) {
        const vi is_green = by_colour(job, area, y, (float[]){0, 1, 0}) > 0;
        reading own = {.ceiling = by_colour(job, area, y, ceilings)};
        reading a = {.ceiling = by_colour(job, beside, y, ceilings)};
        reading b = {.ceiling = vf_select(is_green, by_colour(job, area, y + 1, ceilings),
                                          by_colour(job, beside, y + 1, ceilings))};
        for (int x = 0; x < area.width; x += VF_LANES) {
            own.light = vf_at(mosaic, x, y);
            if (vf_any(own.light > doubt_from * own.ceiling)) {
                const vf across = vf_at(mosaic, x - 1, y) + vf_at(mosaic, x + 1, y);
                const vf down = vf_at(mosaic, x, y - 1) + vf_at(mosaic, x, y + 1);
                const vf corners = vf_at(mosaic, x - 1, y - 1) + vf_at(mosaic, x + 1, y - 1) +
                                   vf_at(mosaic, x - 1, y + 1) + vf_at(mosaic, x + 1, y + 1);
                a.light = vf_select(is_green, 0.5f * across, 0.25f * (across + down));
                b.light = vf_select(is_green, 0.5f * down, 0.25f * corners);
                own.light = recovered(own, a, b);
            }
            vf_put(whole, x, y, own.light);
        }
    }
    return whole;
}

static void load_bayer(calo_tile *tile, const calo_development *job, calo_plane colours[4])
{
    const calo_bayer bayer = {job->sensor.pattern, job->params.method, .linear = true,
                              job->network};
    const calo_rect needed = calo_rect_grow(tile->area, calo_demosaic_halo(bayer.method));
    calo_plane mosaic = load_mosaic(tile, job, calo_rect_grow(needed, HOT_REACH + RECOVERY_REACH));
    mosaic = calo_plane_inset(mosaic, HOT_REACH);
    if (!job->params.keep_hot_pixels)
        mosaic = without_hot_pixels(tile, mosaic);
    mosaic = calo_plane_inset(mosaic, RECOVERY_REACH);
    if (calo_recovers(job))
        mosaic = with_highlights(tile, job, mosaic, needed);
    const calo_block block = calo_demosaic_tile(tile, mosaic, bayer, tile->area);
    memcpy(colours, block.colour, sizeof block.colour);
}

/* Pictures that have every colour at each pixel. */

static void recover_pixels(const calo_development *job, const calo_plane colours[3])
{
    CALO_EACH_VECTOR (x, y, colours[0]) {
        reading all[3];
        for (int c = 0; c < 3; c++)
            all[c] = (reading){vf_at(colours[c], x, y), vf_splat(calo_ceiling(job, c))};
        for (int c = 0; c < 3; c++)
            vf_put(colours[c], x, y, recovered(all[c], all[(c + 1) % 3], all[(c + 2) % 3]));
    }
}

static void load_pixels(calo_tile *tile, const calo_development *job, calo_plane colours[4])
{
    const calo_block block = calo_block_load(tile, (calo_view){job->raw}, tile->area);
    for (int c = 0; c < job->sensor.colours; c++) {
        const calo_plane plane = colours[c] = c < 3 ? block.colour[c] : block.alpha;
        const vf scale = vf_splat(scale_of(job, c)), limit = vf_splat(limit_of(job, c));
        CALO_EACH_VECTOR (x, y, plane)
            vf_put(plane, x, y, vf_min(to_light(job, vf_at(plane, x, y), scale), limit));
    }
    if (calo_recovers(job))
        recover_pixels(job, colours);
}

void calo_load_balanced(calo_tile *tile, const calo_development *job, calo_plane colours[4])
{
    (job->sensor.pattern == CALO_BAYER_UNKNOWN ? load_pixels : load_bayer)(tile, job, colours);
}
