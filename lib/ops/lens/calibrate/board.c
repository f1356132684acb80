/* The search for a board: seeds from each level of a grey pyramid, coarsest first, are grown into
 * lattices. The best one's corners are then placed exactly, in the photograph itself. */
#include "math/blur.h"
#include "math/shrink.h"
#include "ops/lens/calibrate/junction.h"

enum {
    SEARCHED_PIXELS = 4000000, /* at most, in the pyramid's first level */
    SMALLEST_LEVEL = 24,       /* pixels on the shorter side */
    CLAIM_SIDE = 4,            /* pixels of the first level */
};

/* A corner's window is at most this share of the photograph's longer side, or this many pixels. A
 * larger one would see a wide lens bend the edges. */
static const double window_share = 0.02, window_pixels = 12;

/* A thick window is shrunk to about this many pixels, which averages its noise at less cost. Then
 * it is smoothed, since interpolation misplaces a sharp edge. */
static const double window_thickness = 16;
static const float window_sigma = 1;

static const double tolerance = 0.003; /* pixels of that window */

/* An area of the photograph in grey, shrunk by `factor`. */
static void load_grey(calo_tile *tile, const calo_image *photo, calo_rect area, int factor,
                      calo_plane grey)
{
    const calo_block block =
        calo_block_load(tile, (calo_view){photo, CALO_STORED, CALO_REPEAT}, area);
    calo_block_luminance(&block, (calo_luminance){{0.25f, 0.6f, 0.15f}},
                         factor > 1 ? block.colour[0] : grey);
    if (factor > 1)
        calo_shrink_plane(tile, block.colour[0], factor, grey);
}

typedef struct search {
    const calo_image *photo;
    calo_board_size wanted;
    int factor; /* from the pyramid's first level to the photograph */
    calo_pyramid grey;
    calo_plane claimed; /* 1 around the junctions of every lattice so far, a sample for a claim */
    calo_lattice *best;
} search;

static void shrink_tile(calo_tile *tile, const void *data)
{
    const search *s = data;
    const calo_rect source =
        calo_shrink_source(tile->area, s->factor, s->photo->width, s->photo->height);
    load_grey(tile, s->photo, source, s->factor, calo_plane_crop(s->grey.level[0], tile->area));
}

static calo_rect claim_around(const search *s, calo_point at, double radius)
{
    const calo_rect own = {(int)at.x / CLAIM_SIDE, (int)at.y / CLAIM_SIDE, 1, 1};
    return calo_rect_clip(calo_rect_grow(own, (int)ceil(radius / CLAIM_SIDE)), s->claimed.width,
                          s->claimed.height);
}

static void claim(const search *s, const calo_lattice *lattice)
{
    for (int i = 0; i < lattice->count; i++) {
        const calo_junction junction = lattice->nodes[i].junction;
        const double radius = fmin(calo_junction_thickness(junction) / 4, s->claimed.width);
        calo_plane_fill(calo_plane_crop(s->claimed, claim_around(s, junction.at, radius)), 1);
    }
}

/* Meshes and weaves make lattices too, but fine or ragged ones. */
static bool is_board(const calo_lattice *lattice)
{
    const double thinnest = 5; /* pixels, on average */
    return lattice->size.rows >= CALO_BOARD_MIN_SIDE &&
           2 * lattice->count > lattice->size.columns * lattice->size.rows &&
           lattice->prominence >= thinnest * lattice->count;
}

static bool is_wanted(const search *s, const calo_lattice *lattice)
{
    return lattice->count > 0 && calo_board_size_equal(lattice->size, s->wanted);
}

static bool is_better(const search *s, const calo_lattice *lattice)
{
    if (is_wanted(s, lattice) != is_wanted(s, s->best))
        return is_wanted(s, lattice);
    return lattice->prominence > s->best->prominence;
}

static bool is_over(const search *s)
{
    return is_wanted(s, s->best) && s->best->count >= s->wanted.columns * s->wanted.rows;
}

typedef struct level_job {
    const search *search;
    calo_seeds seeds;
    int level;
} level_job;

/* One tile does it all, since each lattice spares the seeds that it covers. */
static void grow_seeds(calo_tile *tile, const void *data)
{
    const level_job *job = data;
    const search *s = job->search;
    calo_lattice *lattice = calo_tile_alloc(tile, 1, sizeof *lattice);
    for (int i = 0; i < job->seeds.count && !is_over(s); i++) {
        const calo_junction seed = calo_junction_scale(job->seeds.guesses[i], 1 << job->level);
        if (calo_point_cross(seed.across, seed.down) == 0 ||
            calo_plane_crop(s->claimed, claim_around(s, seed.at, 0)).data[0] > 0)
            continue;
        calo_grow_lattice(tile, &s->grey, seed, lattice);
        if (lattice->count == 0)
            continue;
        if (lattice->size.rows >= CALO_BOARD_MIN_SIDE)
            claim(s, lattice);
        if (is_board(lattice) && is_better(s, lattice))
            *s->best = *lattice;
    }
}

static calo_status search_levels(calo_context *ctx, const search *s)
{
    calo_job job = calo_shrink_job(s->photo->width, s->photo->height, s->factor);
    job.run = shrink_tile;
    job.data = s;
    CALO_TRY(calo_tiles(ctx, &job));
    CALO_TRY(calo_pyramid_reduce(ctx, &s->grey));
    calo_plane_fill(s->claimed, 0);
    s->best->count = 0;
    s->best->prominence = 0;
    for (int level = s->grey.levels - 1; level >= 0 && !is_over(s); level--) {
        CALO_SCOPED calo_seeds seeds = {0};
        CALO_TRY(calo_find_seeds(ctx, s->grey.level[level], &seeds));
        CALO_TRY(calo_tiles(ctx, &(calo_job){1, 1, grow_seeds, &(level_job){s, seeds, level}}));
    }
    return CALO_OK;
}

/* Between a point of a copy that was shrunk by `factor` from `origin` on, and the original's. */

static calo_point enlarged(calo_point point, int factor, calo_point origin)
{
    return (calo_point){origin.x + (point.x + 0.5) * factor - 0.5,
                        origin.y + (point.y + 0.5) * factor - 0.5};
}

static calo_point shrunk(calo_point point, int factor, calo_point origin)
{
    return (calo_point){(point.x - origin.x + 0.5) / factor - 0.5,
                        (point.y - origin.y + 0.5) / factor - 0.5};
}

/* Gives the contrast, which is 0 if the junction is not there after all. */
static float place_exactly(calo_tile *tile, const calo_image *photo, calo_junction *window)
{
    const int factor =
        calo_maxi(1, (int)lround(calo_junction_thickness(*window) / window_thickness));
    const calo_gaussian gaussian = calo_gaussian_of(window_sigma);
    calo_junction small = calo_junction_scale(*window, 1.0 / factor);
    const calo_point extent = calo_window_extent(small);
    const int room = 6; /* for the window to move in */
    const int rx = (int)extent.x + room + gaussian.radius,
              ry = (int)extent.y + room + gaussian.radius;
    const calo_plane sharp = calo_tile_plane(tile, 2 * rx, 2 * ry);
    const calo_plane smooth =
        calo_tile_plane(tile, 2 * (rx - gaussian.radius), 2 * (ry - gaussian.radius));
    const calo_rect area = {(int)window->at.x - rx * factor, (int)window->at.y - ry * factor,
                            2 * rx * factor, 2 * ry * factor};
    load_grey(tile, photo, area, factor, sharp);
    calo_blur_tile(tile, sharp, &gaussian, smooth);

    const calo_point origin = {area.x + gaussian.radius * factor,
                               area.y + gaussian.radius * factor};
    small.at = shrunk(window->at, factor, origin);
    const float contrast = calo_window_settle(tile, smooth, tolerance, &small);
    window->at = enlarged(small.at, factor, origin);
    return contrast;
}

/* Shrinks a window until the photograph's edge cannot upset its symmetry. False if none is left. */
static bool keep_inside(const calo_image *photo, calo_junction *window)
{
    const double margin = 2 * window_sigma;
    const calo_point at = window->at, extent = calo_window_extent(*window);
    const double fit = fmin((fmin(at.x, photo->width - 1 - at.x) - margin) / extent.x,
                            (fmin(at.y, photo->height - 1 - at.y) - margin) / extent.y);
    *window = calo_junction_scale(*window, fmin(fit, 1));
    window->at = at;
    return fit > 0 && calo_junction_thickness(*window) > 0;
}

/* A tile for each node, which moves into the photograph's pixels. */
static void place_tile(calo_tile *tile, const void *data)
{
    const search *s = data;
    calo_node *node = &s->best->nodes[tile->index];
    const double longest =
        fmax(window_pixels, window_share * calo_maxi(s->photo->width, s->photo->height));
    calo_junction window = calo_window_for(calo_junction_scale(node->junction, s->factor), longest);
    window.at = enlarged(node->junction.at, s->factor, (calo_point){0});
    node->contrast = keep_inside(s->photo, &window) ? place_exactly(tile, s->photo, &window) : 0;
    node->junction.at = window.at;
}

static calo_status place_corners(calo_context *ctx, const search *s, calo_board *board)
{
    calo_lattice *lattice = s->best;
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, lattice->count, place_tile, s, 1, 1}));
    calo_trim_lattice(lattice);
    if (!is_board(lattice))
        return CALO_OK;
    calo_corner *corners = calo_alloc(ctx, lattice->count, sizeof *corners);
    if (!corners)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < lattice->count; i++) {
        const calo_node *node = &lattice->nodes[i];
        corners[i] = (calo_corner){node->junction.at, node->x, node->y};
    }
    *board = (calo_board){corners, lattice->count, lattice->size};
    return CALO_OK;
}

calo_status calo_find_board(calo_context *ctx, const calo_image *photo, calo_board_size wanted,
                            calo_board *board)
{
    *board = (calo_board){0};
    const int factor = calo_shrink_factor(photo->width, photo->height, SEARCHED_PIXELS);
    const int width = calo_pieces(photo->width, factor),
              height = calo_pieces(photo->height, factor);
    CALO_SCOPED calo_pyramid grey = {0};
    CALO_SCOPED calo_plane claimed = {0};
    CALO_TRY(calo_pyramid_new(ctx, width, height, calo_pyramid_depth(width, height, SMALLEST_LEVEL),
                              &grey));
    CALO_TRY(calo_plane_new(ctx, calo_pieces(width, CLAIM_SIDE), calo_pieces(height, CLAIM_SIDE),
                            &claimed));
    CALO_SCOPED calo_lattice *best = calo_alloc(ctx, 1, sizeof *best);
    if (!best)
        return CALO_SYSTEM_FAILURE;
    const search s = {photo, wanted, factor, grey, claimed, best};
    CALO_TRY(search_levels(ctx, &s));
    return best->count > 0 ? place_corners(ctx, &s, board) : CALO_OK;
}
