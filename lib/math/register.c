/* Coarse to fine, on patches. At the top of a pyramid each patch is searched for; at each level
 * below, and last in the frames themselves, patches start from where the motion so far puts them.
 * After each level the motion is fitted again. Only the pyramid's base reads every pixel. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "math/planes.h"
#include "math/pyramid.h"
#include "math/register/parts.h"
#include "math/sort.h"

enum {
    /* All the constants of registration were tuned on simulated brackets of photographs. */
    BASE_PIXELS = 800000, /* at most; its motion must bring full-size patches within reach */
    TOP_PIXELS = 6000,    /* at least */
    SMALLEST_SIDE = 24,
    COARSE_PATCH = 14,
    FINE_PATCH = 28, /* with its margin, a whole number of vectors */
    COARSE_CELLS = 120,
    FINE_CELLS = 320,
    BORDER = 2, /* of a level, which no patch enters */
};

struct calo_survey {
    calo_pyramid grey;
    const calo_image *image;
    int factor; /* from the picture to the pyramid's base */
    float floor, white;
};

static void release_survey(void *survey)
{
    calo_release(((calo_survey *)survey)->grey.storage);
}

static void shrink_tile(calo_tile *tile, const void *data)
{
    const calo_survey *survey = data;
    const calo_image *image = survey->image;
    const calo_block block = calo_block_load(
        tile, (calo_view){image},
        calo_shrink_source(tile->area, survey->factor, image->width, image->height));
    calo_block_luminance(&block, CALO_REGISTER_GREY, block.colour[0]);
    calo_shrink_plane(tile, block.colour[0], survey->factor,
                      calo_plane_crop(survey->grey.level[0], tile->area));
}

/* The floor follows the frame's upper quartile, so that it suits any exposure and any scale of
 * radiance. */
static void choose_tones(calo_survey *survey)
{
    enum {
        SIDE = 16
    };
    const calo_plane base = survey->grey.level[0];
    float samples[SIDE * SIDE];
    for (int j = 0; j < SIDE; j++) {
        const float *row = calo_row(base, (2 * j + 1) * base.height / (2 * SIDE));
        for (int i = 0; i < SIDE; i++)
            samples[j * SIDE + i] = row[(2 * i + 1) * base.width / (2 * SIDE)];
    }
    qsort(samples, CALO_COUNT(samples), sizeof *samples, calo_compare_floats);
    const float typical = calo_maxf(samples[CALO_COUNT(samples) * 3 / 4], 1e-9f);
    const float white = survey->image->kind == CALO_RADIANCE ? 2 * typical : 1;
    survey->floor = typical / 2 + white / 50;
    survey->white = white;
}

static int levels_for(int width, int height)
{
    int levels = 1;
    for (; width * height >= 4 * TOP_PIXELS && calo_mini(width, height) >= 2 * SMALLEST_SIDE;
         levels++) {
        width = calo_pieces(width, 2);
        height = calo_pieces(height, 2);
    }
    return levels;
}

calo_status calo_survey_new(calo_context *ctx, const calo_image *image, calo_survey **survey)
{
    CALO_SCOPED calo_survey *made = calo_alloc_object(ctx, sizeof *made, release_survey);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->image = image;
    made->factor = calo_shrink_factor(image->width, image->height, BASE_PIXELS);
    calo_job job = calo_shrink_job(image->width, image->height, made->factor);
    CALO_TRY(calo_pyramid_new(ctx, job.width, job.height, levels_for(job.width, job.height),
                              &made->grey));
    job.run = shrink_tile;
    job.data = made;
    CALO_TRY(calo_tiles(ctx, &job));
    CALO_TRY(calo_pyramid_reduce(ctx, &made->grey));
    choose_tones(made);
    *survey = CALO_TAKE(made);
    return CALO_OK;
}

/* Levels count up the pyramid from 0. */
enum {
    FULL_SIZE = -1
};

static calo_level_view view_of(const calo_survey *survey, int level)
{
    const calo_image image =
        level == FULL_SIZE ? *survey->image : calo_plane_as_image(survey->grey.level[level]);
    return (calo_level_view){image, survey->floor, survey->white};
}

/* Both frames at one level, and the way between its pixels and full-size ones. */
typedef struct stage {
    calo_level_pair pair;
    double scale;
    calo_homography outward, inward;
} stage;

static stage stage_at(const calo_survey *from, const calo_survey *to, int level,
                      const calo_homography *map)
{
    const double scale = level == FULL_SIZE ? 1 : from->factor << level;
    const double origin = level == FULL_SIZE ? 0 : (from->factor - 1) / 2.0;
    stage s = {{view_of(from, level), view_of(to, level), *map},
               scale,
               calo_homography_scale_shift(scale, origin, origin),
               calo_homography_scale_shift(1 / scale, -origin / scale, -origin / scale)};
    if (!calo_homography_is_identity(map)) {
        const calo_homography half = calo_homography_compose(&s.outward, map);
        s.pair.map = calo_homography_compose(&half, &s.inward);
    }
    return s;
}

/* A level cut into cells, with one patch in each. */
typedef struct grid_job {
    stage fine, guide; /* where patches are matched, and a coarser level where they are chosen */
    int side, across, down;
    bool search;
    calo_match *matches; /* one for each cell; `scale` stays 0 where none is found */
} grid_job;

/* Patches overlap by half at most. */
static void cut_into_cells(grid_job *job, int cells)
{
    const calo_image *image = &job->fine.pair.from.image;
    const double pitch = fmax(sqrt((double)image->width * image->height / cells), job->side / 2.0);
    job->across = calo_clampi((int)(image->width / pitch), 1, cells);
    job->down = calo_clampi((int)(image->height / pitch), 1, cells / job->across);
}

static calo_rect cell_of(const grid_job *job, const calo_image *level, int index)
{
    const int i = index % job->across, j = index / job->across;
    return (calo_rect){level->width * i / job->across, level->height * j / job->down,
                       level->width / job->across, level->height / job->down};
}

/* Along one axis, the start of a patch near `middle` that is inside both frames if it can be. */
static int patch_start(double middle, double moved, int side, int size)
{
    const double start = middle - (side - 1) / 2.0, last = size - BORDER - side;
    const double in_second = fmin(fmax(start, BORDER + middle - moved), last + middle - moved);
    return (int)lround(fmin(fmax(in_second, BORDER), last));
}

static calo_rect patch_around(const grid_job *job, calo_point middle)
{
    const calo_level_pair *pair = &job->fine.pair;
    const calo_point moved = calo_homography_apply(&pair->map, middle);
    return (calo_rect){patch_start(middle.x, moved.x, job->side, pair->from.image.width),
                       patch_start(middle.y, moved.y, job->side, pair->from.image.height),
                       job->side, job->side};
}

static calo_rect choose_patch(calo_tile *tile, const grid_job *job)
{
    const stage *guide = &job->guide;
    const calo_rect cell = cell_of(job, &guide->pair.from.image, tile->index);
    const int side = calo_maxi((int)(job->side * job->fine.scale / guide->scale), 2);
    const calo_point best = calo_choose_patch(tile, &guide->pair, cell, side);
    const calo_homography down = calo_homography_compose(&guide->outward, &job->fine.inward);
    return patch_around(job, calo_homography_apply(&down, best));
}

/* If the motion so far is a subject's, a patch that does not follow it may be still background. */
static bool match_in_place(calo_tile *tile, const stage *s, calo_rect patch, calo_match *match)
{
    const calo_level_pair still = {s->pair.from, s->pair.to, calo_homography_identity()};
    return !calo_homography_is_identity(&s->pair.map) &&
           calo_match_patch(tile, &still, patch, (calo_point){0}, match) &&
           hypot(match->to.x - match->from.x, match->to.y - match->from.y) < 0.5;
}

static void match_cell(calo_tile *tile, const void *data)
{
    const grid_job *job = data;
    const stage *fine = &job->fine;
    const calo_rect patch = choose_patch(tile, job);
    const calo_point offset =
        job->search ? calo_search_for_patch(tile, &fine->pair, patch) : (calo_point){0};
    calo_match match = {0};
    if (calo_match_patch(tile, &fine->pair, patch, offset, &match) ||
        match_in_place(tile, fine, patch, &match)) {
        match.from = calo_homography_apply(&fine->outward, match.from);
        match.to = calo_homography_apply(&fine->outward, match.to);
        match.scale = fine->scale;
        for (int k = 0; k < 2; k++)
            match.variance[k] *= fine->scale * fine->scale;
    }
    job->matches[tile->index] = match;
}

/* Faint detail that agrees shows one scene. To show two, plain detail must disagree: in a black or
 * blown frame, what is faint may be the work of rounding or compression. */
static const double faint_contrast = 0.08 / 255, plain_contrast = 0.7 / 255;

/* A corner that matches this well is a landmark. A few show one scene even if most of it moves. */
static const double landmark_likeness = 0.8;

enum {
    VISIBLE,
    VISIBLE_LIKENESS,
    PLAIN,
    PLAIN_LIKENESS,
    LANDMARKS,
    TALLIES
};

static void liken_cell(calo_tile *tile, const void *data)
{
    const grid_job *job = data;
    const calo_likeness patch = calo_liken_patch(tile, &job->fine.pair, choose_patch(tile, job));
    const bool visible = patch.contrast > faint_contrast, plain = patch.contrast > plain_contrast;
    tile->sums[VISIBLE] = visible;
    tile->sums[VISIBLE_LIKENESS] = visible * patch.correlation;
    tile->sums[PLAIN] = plain;
    tile->sums[PLAIN_LIKENESS] = plain * patch.correlation;
    tile->sums[LANDMARKS] = plain && patch.corner && patch.correlation > landmark_likeness;
}

/* One registration under way. */
typedef struct pursuit {
    const calo_survey *from, *to;
    calo_registration found;
    int latest; /* how many matches the last level gave; they come first */
    calo_match matches[FINE_CELLS + COARSE_CELLS];
} pursuit;

static grid_job grid_at(const pursuit *p, int level, int guide)
{
    grid_job job = {stage_at(p->from, p->to, level, &p->found.map),
                    stage_at(p->from, p->to, guide, &p->found.map),
                    level == FULL_SIZE ? FINE_PATCH : COARSE_PATCH};
    cut_into_cells(&job, level == FULL_SIZE ? FINE_CELLS : COARSE_CELLS);
    return job;
}

/* The matches of the level before join in: where noise or blur hides the finest detail, they are
 * the better ones. */
static calo_status refine(calo_context *ctx, pursuit *p, int level, calo_motion most)
{
    const int top = p->from->grey.levels - 1, earlier = p->latest;
    grid_job job = grid_at(p, level, calo_mini(level + 1, top));
    const int cells = job.across * job.down;
    job.search = level == top;
    job.matches = p->matches;
    memmove(p->matches + cells, p->matches, earlier * sizeof *p->matches);
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, cells, match_cell, &job, 1, 1}));

    int count = 0;
    for (int i = 0; i < cells + earlier; i++)
        if (p->matches[i].scale > 0)
            p->matches[count++] = p->matches[i];
    p->latest = count - earlier;
    const calo_motion_evidence evidence = {p->matches, count, p->from->image->width,
                                           p->from->image->height};
    return calo_fit_motion(ctx, evidence, most, &p->found);
}

/* Tuned on photographs paired at random, which stayed below 0.14, and on very dark and noisy
 * exposures of one scene, which stayed above 0.21. */
static const double chance_likeness = 0.17, luck_of_one_patch = 0.7;

static bool beats_chance(double likeness, double patches)
{
    return patches >= 3 && likeness > chance_likeness + luck_of_one_patch / sqrt(patches);
}

/* Judged below the top, on detail that the search has not seen and cannot have matched by luck. */
static calo_status judge(calo_context *ctx, pursuit *p, int level)
{
    const grid_job job = grid_at(p, level, level);
    const int cells = job.across * job.down;
    double sums[TALLIES];
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, cells, liken_cell, &job, 1, 1, sums, TALLIES}));
    const double visible = sums[VISIBLE_LIKENESS] / fmax(sums[VISIBLE], 1);
    const double plain = sums[PLAIN_LIKENESS] / fmax(sums[PLAIN], 1);
    p->found.likeness = fmax(visible, plain);
    if (beats_chance(visible, sums[VISIBLE]) || beats_chance(plain, sums[PLAIN]) ||
        sums[LANDMARKS] >= fmax(4, sums[PLAIN] / 12))
        p->found.kinship = CALO_SAME_SCENE;
    else if (sums[PLAIN] >= fmax(12, cells / 5.0) && p->found.likeness < chance_likeness)
        p->found.kinship = CALO_OTHER_SCENE;
    return CALO_OK;
}

static calo_status pursue(calo_context *ctx, const calo_survey *from, const calo_survey *to,
                          bool finely, calo_motion most, calo_registration *found)
{
    assert(from->image->width == to->image->width && from->image->height == to->image->height);
    *found = (calo_registration){calo_homography_identity()};
    if (calo_mini(from->grey.level[0].width, from->grey.level[0].height) < SMALLEST_SIDE)
        return CALO_OK;
    CALO_SCOPED pursuit *p = calo_alloc(ctx, 1, sizeof *p);
    if (!p)
        return CALO_SYSTEM_FAILURE;
    *p = (pursuit){from, to, *found};

    const int top = from->grey.levels - 1;
    CALO_TRY(refine(ctx, p, top, CALO_PERSPECTIVE));
    CALO_TRY(judge(ctx, p, calo_maxi(top - 1, 0)));
    if (p->found.kinship != CALO_SAME_SCENE) {
        found->kinship = p->found.kinship;
        found->likeness = p->found.likeness;
        return CALO_OK;
    }
    for (int level = top - 1; finely && level >= 0; level--)
        CALO_TRY(refine(ctx, p, level, CALO_PERSPECTIVE));
    if (finely)
        CALO_TRY(refine(ctx, p, FULL_SIZE, most));
    if (p->found.motion > most) { /* full size showed nothing, and the levels above fit freely */
        p->found.map = calo_homography_identity();
        p->found.motion = CALO_STILL;
    }
    *found = p->found;
    return CALO_OK;
}

calo_status calo_register(calo_context *ctx, const calo_survey *from, const calo_survey *to,
                          calo_motion most, calo_registration *found)
{
    return pursue(ctx, from, to, true, most, found);
}

calo_status calo_register_roughly(calo_context *ctx, const calo_survey *from, const calo_survey *to,
                                  calo_registration *found)
{
    return pursue(ctx, from, to, false, CALO_PERSPECTIVE, found);
}
