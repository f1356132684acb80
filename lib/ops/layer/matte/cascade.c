/* Coarse to fine, as Levin, Lischinski and Weiss advise for large pictures. Each size starts from
 * the alpha of half that size, enlarged through the windows' affine functions of colour. Memory is
 * bounded in two steps: where there are too many unknown pixels, those that the guess shows to be
 * solid are left out; if there are still too many, the guess stands. */
#include "math/shrink.h"
#include "ops/edit/mask/conform.h"
#include "ops/layer/matte/level.h"
#include "ops/layer/tile.h"

enum {
    FEW_PIXELS = 1 << 14,  /* unknown ones: they are solved without a guess */
    MANY_PIXELS = 1 << 19, /* solid ones are left out */
    SOLID_MARGIN = 8,      /* pixels around a cell that must be solid too */
    /* What solving takes, in bytes: for each unknown pixel, for each of any kind, and at most. */
    UNKNOWN_COST = 120,
    PIXEL_COST = 11,
    BUDGET = 384 << 20,
};

/* Alpha within this of 0 or 1 is solid. */
static const float solid = 0.01f;

/* Added to a window's sums of squares, so that noise has no slope. Tuned on synthetic hair. */
static const float slope_epsilon = 0.01f;

typedef struct listing {
    const calo_matte_level *level;
    bool skip_solid;
    calo_cell *all; /* in reading order */
} listing;

static bool is_solid(calo_plane alpha, int left)
{
    const int width = CALO_CELL + 2 * SOLID_MARGIN;
    vi covered = {0}, open = {0};
    CALO_EACH_VECTOR (x, y, ((calo_rect){0, 0, width, alpha.height})) {
        covered |= vf_at(alpha, left + x, y) > solid;
        open |= vf_at(alpha, left + x, y) < 1 - solid;
    }
    return !vf_any(covered) || !vf_any(open);
}

static void list_row(calo_tile *tile, const void *data)
{
    const listing *job = data;
    const int across = calo_pieces(tile->area.width, CALO_CELL);
    const calo_rect area = {0, tile->area.y, across * CALO_CELL, tile->area.height};
    const calo_plane trimap = load_grey(tile, job->level->trimap, area);
    calo_plane guess = {0};
    if (job->skip_solid)
        guess = load_grey(tile, job->level->alpha, calo_rect_grow(area, SOLID_MARGIN));
    for (int left = 0; left < area.width; left += CALO_CELL) {
        int top = CALO_CELL, end = 0;
        CALO_EACH_VECTOR (x, y, ((calo_rect){0, 0, CALO_CELL, area.height})) {
            const vf given = vf_at(trimap, left + x, y);
            if (vf_any(vf_is_fraction(given))) {
                top = calo_mini(top, y);
                end = y + 1;
            }
        }
        const bool needed = end > 0 && !(guess.data && is_solid(guess, left));
        job->all[(size_t)tile->index * across + left / CALO_CELL] =
            (calo_cell){left, area.y, top, needed ? end - top : 0};
    }
}

/* Fills a list that has room for every cell. */
static calo_status list_cells(calo_context *ctx, const calo_matte_level *level, bool skip_solid,
                              calo_cells *cells)
{
    const int width = level->trimap->width, height = level->trimap->height;
    const listing job = {level, skip_solid, cells->list};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, list_row, &job, width, CALO_CELL}));
    const size_t total = (size_t)calo_pieces(width, CALO_CELL) * calo_pieces(height, CALO_CELL);
    *cells = (calo_cells){cells->list};
    for (size_t i = 0; i < total; i++)
        if (cells->list[i].rows > 0) {
            cells->list[i].first_row = cells->rows;
            cells->rows += cells->list[i].rows;
            cells->list[cells->count++] = cells->list[i];
        }
    return CALO_OK;
}

/* A pixel is known if any of its four is and none disagrees, so that thin strokes last. */
static void halve_trimap(calo_tile *tile, const void *data)
{
    const calo_image *const *trimaps = data;
    const calo_rect area = tile->area;
    const calo_plane large = load_grey(
        tile, trimaps[0], (calo_rect){2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height});
    const calo_plane small = calo_tile_plane(tile, area.width, area.height);
    CALO_EACH_VECTOR (x, y, small) {
        vi front = {0}, back = {0};
        for (int j = 0; j < 2; j++) {
            const vf left = vf_at(large, 2 * x, 2 * y + j),
                     right = vf_at(large, 2 * x + VF_LANES, 2 * y + j);
            const vf even = vf_even(left, right), odd = vf_odd(left, right);
            front |= (even == 1) | (odd == 1);
            back |= (even == 0) | (odd == 0);
        }
        vf_put(small, x, y, vf_trimap(front, back));
    }
    store_grey(tile, trimaps[1], small);
}

/* The slope of alpha against colour in the windows centred at (x + 1, y + 1). */
VF_INLINE rgb slope_at(const calo_block *colours, calo_plane alpha, int x, int y)
{
    rgb mean = {0}, with_alpha = {0}, rows[3] = {0};
    for (int i = 0; i < 9; i++)
        for (int c = 0; c < 3; c++)
            mean.c[c] += vf_at(rgb_plane(colours, c), x + i % 3, y + i / 3) * (1.f / 9);
    for (int i = 0; i < 9; i++) {
        const rgb offset = rgb_minus(rgb_at(colours, x + i % 3, y + i / 3), mean);
        for (int c = 0; c < 3; c++) {
            with_alpha.c[c] += offset.c[c] * vf_at(alpha, x + i % 3, y + i / 3);
            for (int k = 0; k < 3; k++)
                rows[c].c[k] += offset.c[c] * offset.c[k];
        }
    }
    for (int c = 0; c < 3; c++)
        rows[c].c[c] += slope_epsilon;
    rgb adjugate[3];
    for (int c = 0; c < 3; c++)
        for (int k = 0; k < 3; k++) {
            const rgb *a = &rows[(c + 1) % 3], *b = &rows[(c + 2) % 3];
            adjugate[c].c[k] =
                a->c[(k + 1) % 3] * b->c[(k + 2) % 3] - a->c[(k + 2) % 3] * b->c[(k + 1) % 3];
        }
    const vf scale = 1 / rgb_dot(rows[0], adjugate[0]);
    return (rgb){{rgb_dot(adjugate[0], with_alpha) * scale,
                  rgb_dot(adjugate[1], with_alpha) * scale,
                  rgb_dot(adjugate[2], with_alpha) * scale}};
}

/* The half-size alpha, plus its slope times the detail that the half-size picture lacks. */
static calo_plane enlarged_alpha(calo_tile *tile, const calo_matte_level *level,
                                 const calo_matte_level *half)
{
    const calo_rect area = tile->area, within = {2, 2, area.width, area.height};
    const calo_rect source = calo_rect_grow(
        (calo_rect){area.x / 2, area.y / 2, (area.width + 1) / 2, (area.height + 1) / 2}, 1);
    const calo_rect middle = {1, 1, source.width, source.height};
    const calo_block colours =
        calo_block_load(tile, (calo_view){half->picture}, calo_rect_grow(source, 1));
    const calo_plane small_alpha = load_grey(tile, half->alpha, calo_rect_grow(source, 1));
    const calo_block slopes = calo_block_new(tile, source, 3, false);
    CALO_EACH_VECTOR (x, y, source) {
        const rgb slope = slope_at(&colours, small_alpha, x, y);
        for (int c = 0; c < 3; c++)
            vf_put(slopes.colour[c], x, y, slope.c[c]);
    }
    const calo_block picture = calo_block_load(tile, (calo_view){level->picture}, area);
    const calo_plane alpha = calo_enlarged(tile, calo_plane_crop(small_alpha, middle), 2, within);
    for (int c = 0; c < 3; c++) {
        const calo_plane slope = calo_enlarged(tile, slopes.colour[c], 2, within);
        const calo_plane smooth =
            calo_enlarged(tile, calo_plane_crop(rgb_plane(&colours, c), middle), 2, within);
        CALO_EACH_VECTOR (x, y, area) {
            const vf detail = vf_at(rgb_plane(&picture, c), x, y) - vf_at(smooth, x, y);
            vf_put(alpha, x, y, vf_at(alpha, x, y) + vf_at(slope, x, y) * detail);
        }
    }
    return alpha;
}

/* The data is the level and its half, which has no alpha if there is none. */
static void guess_tile(calo_tile *tile, const void *data)
{
    const calo_matte_level *level = data, *half = level + 1;
    const calo_plane guess = load_grey(tile, level->trimap, tile->area);
    if (half->alpha && has_fractions(guess)) {
        const calo_plane enlarged = enlarged_alpha(tile, level, half);
        CALO_EACH_VECTOR (x, y, guess) {
            const vf given = vf_at(guess, x, y);
            vf_put(guess, x, y, vf_select(vf_is_fraction(given), vf_at(enlarged, x, y), given));
        }
    }
    store_grey(tile, level->alpha, guess);
}

/* Gives a new alpha: the trimap, filled in from half the size if `from_half`. */
static calo_status make_guess(calo_context *ctx, const calo_matte_level *level, bool from_half,
                              calo_image **alpha)
{
    const int width = level->picture->width, height = level->picture->height;
    calo_matte_level pair[] = {*level, *level};
    CALO_SCOPED calo_image *picture = NULL;
    CALO_SCOPED calo_image *trimap = NULL;
    CALO_SCOPED calo_image *half_alpha = NULL;
    if (from_half) {
        CALO_TRY(calo_shrink(ctx, (calo_view){level->picture}, 2, &picture));
        CALO_TRY(calo_mask_new(ctx, picture->width, picture->height, CALO_U8, &trimap));
        const calo_image *trimaps[] = {level->trimap, trimap};
        CALO_TRY(
            calo_tiles(ctx, &(calo_job){trimap->width, trimap->height, halve_trimap, trimaps}));
        pair[1].picture = picture;
        pair[1].trimap = trimap;
        pair[1].share = level->share / 4;
        CALO_TRY(calo_matte_solve(ctx, pair[1], &half_alpha));
    }
    CALO_TRY(calo_mask_new(ctx, width, height, CALO_U16, alpha));
    pair[0].alpha = *alpha;
    pair[1].alpha = half_alpha;
    return calo_tiles(ctx, &(calo_job){width, height, guess_tile, pair, 128, 64});
}

calo_status calo_matte_solve(calo_context *ctx, calo_matte_level level, calo_image **alpha)
{
    const int width = level.picture->width, height = level.picture->height;
    CALO_SCOPED calo_cells cells = {
        calo_alloc(ctx, (size_t)calo_pieces(width, CALO_CELL) * calo_pieces(height, CALO_CELL),
                   sizeof(calo_cell))};
    if (!cells.list)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(list_cells(ctx, &level, false, &cells));
    CALO_SCOPED calo_image *solved = NULL;
    CALO_TRY(make_guess(ctx, &level, cells.rows > FEW_PIXELS / CALO_CELL, &solved));
    level.alpha = solved;
    if (cells.rows > MANY_PIXELS / CALO_CELL)
        CALO_TRY(list_cells(ctx, &level, true, &cells));
    const double cost =
        (double)cells.rows * CALO_CELL * UNKNOWN_COST + (double)width * height * PIXEL_COST;
    if (cells.count > 0 && cost <= BUDGET)
        CALO_TRY(calo_matte_refine(ctx, &level, cells));
    calo_progress(ctx, level.share);
    *alpha = CALO_TAKE(solved);
    return CALO_OK;
}
