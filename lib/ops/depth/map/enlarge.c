/* Kopf et al., "Joint bilateral upsampling" (2007), as a vote.
 *
 * Their mean would leave depths between two surfaces, and print the photograph's texture on one.
 * Here it only says which surface a pixel is on. The value is a cubic B-spline through that
 * surface's samples, so slopes have no creases. */
#include "core/simd.h"
#include "ops/depth/map.h"

enum {
    SIDE = 4, /* samples that a pixel is made from, along each axis */
    TAPS = SIDE * SIDE,
};

/* Colours this close, in stored values, vote alike. Tuned on reduced maps of the rendered room. */
static const float colour_noise = 0.03f;

/* Where a vector of pixels lies among the samples, along one axis. */
typedef struct footing {
    int first; /* the first lane's first tap */
    vi lane;   /* each lane's, from there */
    vf spline[SIDE], tent[SIDE];
} footing;

static double position_of(int pixel, double step)
{
    return (pixel + 0.5) * step - 0.5;
}

static int first_tap(int pixel, double step)
{
    return (int)floor(position_of(pixel, step)) - 1;
}

/* The lanes are `spacing` samples apart, which is at most 1. */
static footing footing_of(int pixel, double step, float spacing, int origin)
{
    const int first = first_tap(pixel, step);
    const vf at = (float)(position_of(pixel, step) - 1 - first) + vf_iota() * spacing;
    footing f = {first - origin, vf_truncate(vf_clamp(at, 0, VF_LANES - 1))};
    for (int i = 0; i < SIDE; i++) {
        const vf outer = vf_at_least(2 - vf_abs(at - vf_from_int(f.lane) + (float)(1 - i)), 0);
        const vf inner = vf_at_least(outer - 1, 0);
        f.tent[i] = outer + 1e-3f;
        f.spline[i] = outer * outer * outer - 4 * inner * inner * inner;
    }
    return f;
}

typedef struct enlargement {
    const calo_map *map;
    calo_plane samples[3];
    calo_block guide, photograph; /* at the samples, and at the pixels */
    const footing *across, *down; /* of the vector in hand */
    int x, y;
} enlargement;

VF_INLINE vf tap_of(const enlargement *e, calo_plane plane, int tap)
{
    return vf_permute(vf_at(plane, e->across->first + tap % SIDE, e->down->first + tap / SIDE),
                      e->across->lane);
}

VF_INLINE vf weighted_sum(const enlargement *e, calo_plane plane, const vf weights[TAPS])
{
    vf sum = {0}, total = {0};
#pragma GCC unroll 16
    for (int tap = 0; tap < TAPS; tap++) {
        sum += weights[tap] * tap_of(e, plane, tap);
        total += weights[tap];
    }
    return sum / total;
}

/* The lanes whose taps are not all on one surface. */
VF_INLINE vi on_edge(const enlargement *e)
{
    vf spread = {0};
    for (int k = 0; k < e->map->keys; k++) {
        vf low = vf_splat(INFINITY), high = -low;
#pragma GCC unroll 16
        for (int tap = 0; tap < TAPS; tap++) {
            low = vf_min(low, tap_of(e, e->samples[k], tap));
            high = vf_max(high, tap_of(e, e->samples[k], tap));
        }
        spread += (high - low) * (high - low);
    }
    return spread > e->map->tolerance * e->map->tolerance;
}

static void vote(const enlargement *e, vf verdict[3])
{
    vf votes[TAPS];
    for (int tap = 0; tap < TAPS; tap++) {
        vf unlike = vf_splat(colour_noise * colour_noise);
        for (int c = 0; c < e->guide.colours; c++) {
            const vf apart =
                tap_of(e, e->guide.colour[c], tap) - vf_at(e->photograph.colour[c], e->x, e->y);
            unlike += vf_min(apart * apart, vf_splat(1));
        }
        const vf close = e->across->tent[tap % SIDE] * e->down->tent[tap / SIDE];
        votes[tap] = close * close / (unlike * vf_sqrt(unlike));
    }
    for (int k = 0; k < e->map->keys; k++)
        verdict[k] = weighted_sum(e, e->samples[k], votes);
}

/* Takes the weight from taps that are off the pixel's surface. */
static void keep_to_surface(const enlargement *e, vi lanes, vf weights[TAPS])
{
    const float tolerated = e->map->tolerance * e->map->tolerance;
    vf verdict[3];
    vote(e, verdict);
    for (int tap = 0; tap < TAPS; tap++) {
        vf squared = {0};
        for (int k = 0; k < e->map->keys; k++) {
            const vf apart = tap_of(e, e->samples[k], tap) - verdict[k];
            squared += apart * apart;
        }
        vf belongs = tolerated / vf_at_least(squared, tolerated);
        belongs *= belongs;
        /* The floor lets an outer tap, which the spline all but ignores, win the pixel. */
        weights[tap] = vf_select(lanes, (weights[tap] + 0.05f) * belongs * belongs, weights[tap]);
    }
}

static void enlarge_vector(const enlargement *e, int lanes, const calo_plane planes[])
{
    vf weights[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        weights[tap] = e->across->spline[tap % SIDE] * e->down->spline[tap / SIDE];
    const vi edge = on_edge(e) & vf_first(lanes);
    if (vf_any(edge))
        keep_to_surface(e, edge, weights);
    for (int i = 0; i < e->map->count; i++)
        vf_put(planes[i], e->x, e->y, weighted_sum(e, e->samples[i], weights));
}

static void enlarge(calo_tile *tile, const calo_map *map, calo_rect area, const calo_plane planes[])
{
    const double dx = (double)map->guide->width / map->photograph->width;
    const double dy = (double)map->guide->height / map->photograph->height;
    const int left = first_tap(area.x, dx), top = first_tap(area.y, dy);
    /* One column more, in case a lane's position rounds up. */
    const calo_rect source = {left, top, first_tap(area.x + area.width - 1, dx) + SIDE + 1 - left,
                              first_tap(area.y + area.height - 1, dy) + SIDE - top};
    enlargement e = {map, .guide = calo_block_load(tile, (calo_view){map->guide}, source),
                     .photograph = calo_block_load(tile, (calo_view){map->photograph}, area)};
    for (int i = 0; i < map->count; i++)
        e.samples[i] = calo_tile_window(tile, map->plane[i], source, CALO_MIRROR);
    footing *columns = calo_tile_alloc(tile, calo_pieces(area.width, VF_LANES), sizeof *columns);
    for (int x = 0; x < area.width; x += VF_LANES)
        columns[x / VF_LANES] = footing_of(area.x + x, dx, (float)dx, left);
    for (e.y = 0; e.y < area.height; e.y++) {
        const footing row = footing_of(area.y + e.y, dy, 0, top);
        e.down = &row;
        for (e.x = 0; e.x < area.width; e.x += VF_LANES) {
            e.across = &columns[e.x / VF_LANES];
            enlarge_vector(&e, area.width - e.x, planes);
        }
    }
}

void calo_map_load(calo_tile *tile, const calo_map *map, calo_rect area, calo_plane planes[])
{
    for (int i = 0; i < map->count; i++)
        planes[i] = map->guide ? calo_tile_plane(tile, area.width, area.height)
                               : calo_tile_window(tile, map->plane[i], area, CALO_MIRROR);
    const size_t mark = calo_tile_mark(tile);
    if (map->guide)
        enlarge(tile, map, area, planes);
    calo_tile_rewind(tile, mark);
}
