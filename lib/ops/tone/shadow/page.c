/* The light on a page shows in its bare paper. A morphological closing wipes out ink; what is
 * larger, such as a picture or a coloured box, has a sharp outline where light changes softly. So
 * the paper is the region that reaches furthest without crossing a sharp edge, and the light
 * everywhere else is a membrane stretched from it. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/mix.h"
#include "math/quantile.h"
#include "math/shrink.h"
#include "ops/tone/shadow/parts.h"

enum {
    INK_RADIUS = 4,   /* in the survey's pixels: half of the widest stroke */
    RANGE_RADIUS = 3, /* spans a printed edge */
    EDGE_RADIUS = 2,  /* closes the gaps in a faint outline */
};

/* In stops; tuned on rendered pages. */
static const float sharp_edge = 0.03f; /* between a pixel and a blur of it by `edge_sigma` */
static const float faint_ink = 0.12f, dark_ink = 1;
static const float most_tint = 0.7f; /* between the paper in any light and its usual colour */
static const float most_lift = 5;

/* A penumbra also differs from its blur, but by less than this share of the range nearby. */
static const float soft_share = 0.1f;

static const float edge_sigma = 1.5f, light_sigma = 0.8f;
static const float least_paper = 0.15f; /* of the picture, for it to be a page */
static const float least_bare = 0.01f;  /* likewise */
static const float least_print = 0.1f;  /* of a region, for it to count as written on */
static const float well_lit = 0.9f; /* the paper above this quantile sets the light for the rest */

typedef struct spreading {
    calo_plane from, to;
    int radius;
    float sign;
} spreading;

static void spread_tile(calo_tile *tile, const void *data)
{
    const spreading *job = data;
    const calo_plane around =
        calo_tile_window(tile, job->from, calo_rect_grow(tile->area, job->radius), CALO_REPEAT);
    const calo_plane rows = calo_tile_plane(tile, tile->area.width, around.height);
    const calo_plane to = calo_plane_crop(job->to, tile->area);
    CALO_EACH_VECTOR (x, y, rows) {
        vf most = vf_splat(-INFINITY);
        for (int i = 0; i <= 2 * job->radius; i++)
            most = vf_max(most, job->sign * vf_at(around, x + i, y));
        vf_put(rows, x, y, most);
    }
    CALO_EACH_VECTOR (x, y, to) {
        vf most = vf_splat(-INFINITY);
        for (int i = 0; i <= 2 * job->radius; i++)
            most = vf_max(most, vf_at(rows, x, y + i));
        vf_put(to, x, y, job->sign * most);
    }
}

/* The greatest value in a square about each pixel, or for a `sign` of -1 the least. */
static calo_status spread(calo_context *ctx, calo_plane from, int radius, float sign, calo_plane to)
{
    const spreading job = {from, to, radius, sign};
    return calo_tiles(ctx, &(calo_job){to.width, to.height, spread_tile, &job, CALO_BLUR_TILE_WIDTH,
                                       CALO_BLUR_TILE_HEIGHT});
}

typedef struct page {
    const calo_shade_survey *survey;
    calo_plane ink;       /* how many stops the closing took away, in the colour that lost most */
    calo_plane sharpness; /* of the closed picture, likewise */
    calo_plane closed, blurred;
    calo_plane high, low; /* the extremes of `closed` nearby */
    calo_plane stops;     /* the colour in hand */
} page;

static void mark_tile(calo_tile *tile, const void *data)
{
    const page *p = data;
    CALO_EACH_VECTOR (i, j, tile->area) {
        const int x = tile->area.x + i, y = tile->area.y + j;
        const vf closed = vf_at(p->closed, x, y);
        const vf clear =
            vf_keep(vf_at(p->survey->alpha, x, y) < CALO_SHADE_SURVEY_CLEAR, vf_splat(1));
        const vf range = vf_at(p->high, x, y) - vf_at(p->low, x, y);
        const vf sharpness = vf_abs(closed - vf_at(p->blurred, x, y)) - soft_share * range + clear;
        const vf ink = closed - vf_at(p->stops, x, y) - soft_share * range;
        vf_put(p->ink, x, y, vf_max(vf_at(p->ink, x, y), ink));
        vf_put(p->sharpness, x, y, vf_max(vf_at(p->sharpness, x, y), sharpness));
    }
}

/* Fills `ink` and `sharpness`, each spread a little to take in its blurred fringe. */
static calo_status mark_print(calo_context *ctx, page *p)
{
    const calo_shade_survey *survey = p->survey;
    for (int c = 0; c < survey->colours; c++) {
        p->stops = survey->stops[c];
        CALO_TRY(spread(ctx, p->stops, INK_RADIUS, 1, p->blurred));
        CALO_TRY(spread(ctx, p->blurred, INK_RADIUS, -1, p->closed));
        CALO_TRY(calo_blur_plane(ctx, p->closed, edge_sigma, p->blurred));
        CALO_TRY(spread(ctx, p->closed, RANGE_RADIUS, 1, p->high));
        CALO_TRY(spread(ctx, p->closed, RANGE_RADIUS, -1, p->low));
        CALO_TRY(calo_tiles(ctx, &(calo_job){survey->width, survey->height, mark_tile, p}));
    }
    CALO_TRY(spread(ctx, p->ink, 1, 1, p->closed));
    calo_plane_copy(p->closed, p->ink);
    CALO_TRY(spread(ctx, p->sharpness, EDGE_RADIUS, 1, p->closed));
    calo_plane_copy(p->closed, p->sharpness);
    return CALO_OK;
}

typedef struct pixel {
    int x, y;
} pixel;

static float *at(calo_plane plane, pixel p)
{
    return calo_row(plane, p.y) + p.x;
}

/* Connected pixels with no sharp edge among them. */
typedef struct region {
    const pixel *pixels;
    int count, bare, printed;
    bool meets_frame;
    double light;   /* summed over the bare pixels, in roots so that area counts for more */
    double tint[3]; /* the mean of each colour's stops above the level */
} region;

static bool is_bare(const page *p, pixel here)
{
    return *at(p->ink, here) < faint_ink;
}

static void describe(const page *p, region *r)
{
    const calo_shade_survey *survey = p->survey;
    for (int i = 0; i < r->count; i++) {
        const pixel here = r->pixels[i];
        r->printed += *at(p->ink, here) > dark_ink;
        if (!is_bare(p, here))
            continue;
        r->bare++;
        r->light += exp2f(*at(survey->level, here) / 2);
        for (int c = 0; c < survey->colours; c++)
            r->tint[c] += *at(survey->stops[c], here) - *at(survey->level, here);
    }
    for (int c = 0; c < survey->colours; c++)
        r->tint[c] /= calo_maxi(r->bare, 1);
}

/* Lists a region's pixels in `queue`. They are made sharp, so that none is listed again. */
static region flood(const page *p, pixel seed, pixel *queue)
{
    region r = {queue, 1};
    queue[0] = seed;
    *at(p->sharpness, seed) = INFINITY;
    for (int i = 0; i < r.count; i++) {
        const int x = queue[i].x, y = queue[i].y;
        const pixel around[] = {{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}};
        for (int k = 0; k < CALO_COUNT(around); k++) {
            const pixel next = around[k];
            if (next.x < 0 || next.y < 0 || next.x >= p->ink.width || next.y >= p->ink.height) {
                r.meets_frame = true;
            } else if (*at(p->sharpness, next) < sharp_edge) {
                *at(p->sharpness, next) = INFINITY;
                queue[r.count++] = next;
            }
        }
    }
    describe(p, &r);
    return r;
}

enum {
    MAX_REGIONS = 64 /* one that would fit more often into the picture is left out */
};

static int find_regions(const page *p, pixel *queue, region *regions)
{
    const int area = p->ink.width * p->ink.height;
    int count = 0;
    for (int y = 0; y < p->ink.height; y++)
        for (int x = 0; x < p->ink.width; x++) {
            if (calo_row(p->sharpness, y)[x] >= sharp_edge)
                continue;
            const region r = flood(p, (pixel){x, y}, queue);
            if (r.count * MAX_REGIONS < area)
                continue;
            regions[count++] = r;
            queue += r.count;
        }
    return count;
}

static bool has_tint(const calo_shade_survey *survey, pixel here, const double *tint)
{
    for (int c = 0; c < survey->colours; c++)
        if (fabs(*at(survey->stops[c], here) - *at(survey->level, here) - tint[c]) > most_tint)
            return false;
    return true;
}

/* Sets `weight` to 1 on bare paper, and gives the area of the regions that hold it. A hard shadow
 * cuts a page in two: the other part is written on, unlike a desk, and meets the frame, unlike a
 * printed box. */
static int mark_paper(const page *p, const region *regions, int count, calo_plane weight)
{
    const region *chief = regions;
    for (int i = 1; i < count; i++)
        chief = regions[i].light > chief->light ? &regions[i] : chief;
    int area = 0;
    for (const region *r = regions; r < regions + count; r++) {
        if (r != chief && !(r->meets_frame && (float)r->printed > least_print * (float)r->count))
            continue;
        area += r->count;
        for (int i = 0; i < r->count; i++)
            *at(weight, r->pixels[i]) =
                is_bare(p, r->pixels[i]) && has_tint(p->survey, r->pixels[i], chief->tint);
    }
    return area;
}

static calo_status find_paper(calo_context *ctx, const calo_shade_survey *survey, calo_plane weight,
                              bool *found)
{
    const int area = survey->width * survey->height;
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_zeroed(ctx, survey->width, survey->height, 6, &planes));
    CALO_SCOPED pixel *queue = calo_alloc(ctx, area, sizeof *queue);
    if (!queue)
        return CALO_SYSTEM_FAILURE;
    page p = {survey};
    p.ink = calo_planes_take(&planes);
    p.sharpness = calo_planes_take(&planes);
    p.closed = calo_planes_take(&planes);
    p.blurred = calo_planes_take(&planes);
    p.high = calo_planes_take(&planes);
    p.low = calo_planes_take(&planes);
    CALO_TRY(mark_print(ctx, &p));
    region regions[MAX_REGIONS];
    const int count = find_regions(&p, queue, regions);
    double bare = 0;
    const int paper = mark_paper(&p, regions, count, weight);
    CALO_TRY(calo_plane_dot(ctx, weight, weight, &bare));
    *found = (float)paper >= least_paper * (float)area && bare >= least_bare * area;
    return CALO_OK;
}

/* The mean colour of the best-lit paper, in stops. */
static calo_status find_best_paper(calo_context *ctx, const calo_shade_survey *survey,
                                   calo_plane weight, float *best)
{
    CALO_SCOPED float *levels = calo_alloc(ctx, survey->width, survey->height * sizeof *levels);
    if (!levels)
        return CALO_SYSTEM_FAILURE;
    int count = 0;
    for (pixel p = {0}; p.y < survey->height; p.y++)
        for (p.x = 0; p.x < survey->width; p.x++)
            if (*at(weight, p) > 0)
                levels[count++] = *at(survey->level, p);
    const float least = calo_select_quantile(levels, count, well_lit);
    double sum[3] = {0}, total = 0;
    for (pixel p = {0}; p.y < survey->height; p.y++)
        for (p.x = 0; p.x < survey->width; p.x++) {
            if (*at(weight, p) == 0 || *at(survey->level, p) < least)
                continue;
            total++;
            for (int c = 0; c < survey->colours; c++)
                sum[c] += *at(survey->stops[c], p);
        }
    for (int c = 0; c < survey->colours; c++)
        best[c] = (float)(sum[c] / total);
    return CALO_OK;
}

calo_status calo_find_page_shade(calo_context *ctx, const calo_image *image, bool whiten,
                                 calo_shade *shade)
{
    const calo_extent extent = {
        {0, 0, image->width, image->height},
        calo_shrink_factor(image->width, image->height, CALO_SHADE_SURVEY_PIXELS)};
    CALO_SCOPED calo_shade_survey survey = {0};
    CALO_SCOPED calo_planes paper = {0};
    CALO_TRY(calo_shade_survey_new(ctx, image, extent, &survey));
    CALO_TRY(calo_planes_zeroed(ctx, survey.width, survey.height, 1, &paper));
    const calo_plane weight = calo_planes_take(&paper);
    bool found = false;
    CALO_TRY(find_paper(ctx, &survey, weight, &found));
    if (!found) {
        calo_report(ctx, CALO_NOTICE,
                    "no page is found, so nothing is changed; for a cast shadow, give --mask");
        return CALO_OK;
    }
    float best[3] = {0};
    CALO_TRY(find_best_paper(ctx, &survey, weight, best));

    /* The survey's planes become the shade's. */
    *shade = (calo_shade){calo_retain(survey.storage), extent};
    for (int c = 0; c < survey.colours; c++) {
        const calo_plane depth = shade->depth[c] = survey.stops[c];
        CALO_EACH_VECTOR (x, y, depth) {
            const vf lack = vf_clamp(best[c] - vf_at(depth, x, y), -most_lift, most_lift);
            vf_put(depth, x, y, vf_at(weight, x, y) * (whiten ? lack - best[c] : lack));
        }
    }
    CALO_TRY(calo_stretch_membranes(ctx, weight, shade->depth, survey.colours));
    for (int c = 0; c < survey.colours; c++)
        CALO_TRY(calo_blur_plane(ctx, shade->depth[c], light_sigma, shade->depth[c]));
    return CALO_OK;
}
