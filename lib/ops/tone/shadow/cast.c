/* A cast shadow hides a share of one light source, its cover, and so multiplies each colour by
 *
 *     1 - cover (1 - 2^-depth).
 *
 * Cover rises through the penumbra as a Gaussian's integral. The mask only starts the search: the
 * depth and the penumbra are measured in turn, and the border is moved to the penumbra's middle. */
#include "math/blur.h"
#include "math/distance.h"
#include "math/mix.h"
#include "math/shrink.h"
#include "ops/edit/mask/conform.h"
#include "ops/tone/shadow/border.h"

enum {
    ROUNDS = 3 /* each may move the border by 12 pixels */
};

static const float first_sigma = 5;   /* of the penumbra: wide enough to span a mask's errors */
static const float speck_sigma = 1;   /* a blur that closes a mask's pinholes */
static const float faintest = 0.03f;  /* stops: less is no shadow */
static const float bend_share = 1.5f; /* stations smoothed over, for each pixel of sigma */
static const float sharpest = 0.25f;  /* sigma */
static const float bilinear_variance = 1 / 6.f; /* what sampling the survey adds to a penumbra's */

typedef struct bounding {
    const calo_image *mask;
    int (*spans)[2]; /* for each row: its first pixel of shadow, and one past its last */
} bounding;

static void span_tile(calo_tile *tile, const void *data)
{
    const bounding *job = data;
    const calo_plane mask = calo_block_load(tile, (calo_view){job->mask}, tile->area).colour[0];
    CALO_EACH_VECTOR (x, y, mask) {
        int *span = job->spans[tile->area.y + y];
        if (!vf_any(vf_first(mask.width - x) & (vf_at(mask, x, y) >= 0.5f)))
            continue;
        /* Rounded alike at every vector width. */
        const int start = x / CALO_MAX_LANES * CALO_MAX_LANES;
        span[0] = span[1] ? span[0] : start;
        span[1] = start + CALO_MAX_LANES;
    }
}

/* The shadow and its surroundings, so that a small one in a large picture is seen in detail. */
static calo_status find_extent(calo_context *ctx, const calo_image *mask, float soften,
                               calo_extent *extent)
{
    CALO_SCOPED int(*spans)[2] = calo_alloc_zeroed(ctx, mask->height, sizeof *spans);
    if (!spans)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_tiles(ctx, &(calo_job){mask->width, mask->height, span_tile,
                                         &(bounding){mask, spans}, mask->width, 8}));
    int left = mask->width, right = 0, top = mask->height, bottom = 0;
    for (int y = 0; y < mask->height; y++)
        if (spans[y][1]) {
            left = calo_mini(left, spans[y][0]);
            right = calo_maxi(right, spans[y][1]);
            top = calo_mini(top, y);
            bottom = y + 1;
        }
    const calo_rect box = {left, top, right - left, bottom - top};
    for (*extent = (calo_extent){.factor = 1}; bottom > 0; extent->factor++) {
        const int margin = CALO_BORDER_REACH * extent->factor + (int)(4 * soften);
        extent->area = calo_rect_clip(calo_rect_grow(box, margin), mask->width, mask->height);
        if (calo_shrink_factor(extent->area.width, extent->area.height, CALO_SHADE_SURVEY_PIXELS) <=
            extent->factor)
            break;
    }
    return CALO_OK;
}

/* What is known of the shadow's shape so far. */
typedef struct search {
    const calo_shade_survey *survey;
    const calo_image *mask;   /* the user's */
    const calo_image *region; /* the shadow, from half up */
    calo_plane offset;        /* of the next border from this one; then the next region */
    calo_plane log_sigma, weight;
    calo_plane distance; /* into the region */
} search;

static void shrink_mask_tile(calo_tile *tile, const void *data)
{
    const search *state = data;
    const calo_rect source = calo_extent_source(state->survey->extent, tile->area);
    calo_shrink_plane(tile, calo_block_load(tile, (calo_view){state->mask}, source).colour[0],
                      state->survey->extent.factor, calo_plane_crop(state->offset, tile->area));
}

static void store_region_tile(calo_tile *tile, const void *data)
{
    const search *state = data;
    const calo_block block = {tile->area, 1, {calo_plane_crop(state->offset, tile->area)}};
    calo_block_store(tile, (calo_view){state->region}, &block);
}

/* Takes the region from the `offset` plane, and measures the distance to its border. */
static calo_status adopt_region(calo_context *ctx, search *state)
{
    const calo_shade_survey *survey = state->survey;
    CALO_TRY(calo_tiles(ctx, &(calo_job){survey->width, survey->height, store_region_tile, state}));
    CALO_SCOPED calo_plane distance = {0};
    CALO_TRY(calo_signed_distance(ctx, state->region, 2 * CALO_BORDER_REACH, &distance));
    calo_plane_copy(distance, state->distance);
    return CALO_OK;
}

static calo_status start_from_mask(calo_context *ctx, search *state)
{
    const calo_extent extent = state->survey->extent;
    calo_job job = calo_shrink_job(extent.area.width, extent.area.height, extent.factor);
    job.run = shrink_mask_tile;
    job.data = state;
    CALO_TRY(calo_tiles(ctx, &job));
    CALO_TRY(calo_blur_plane(ctx, state->offset, speck_sigma, state->offset));
    calo_plane_fill(state->log_sigma, log2f(first_sigma));
    return adopt_region(ctx, state);
}

/* A penumbra cannot bend more tightly than it is wide, whatever the hand that drew the mask did. */
static float smooth_offset(const calo_border *border, int index)
{
    const calo_station *station = &border->stations[index];
    const float span = 1 + bend_share * station->sigma; /* in stations */
    const int reach = calo_mini((int)span, station->chain.count / 8);
    float sum = 0, total = 0;
    for (int k = -reach; k <= reach; k++) {
        const calo_station *other = &border->stations[calo_station_along(border, index, k)];
        const float dx = other->x + other->offset * other->inward_x - station->x,
                    dy = other->y + other->offset * other->inward_y - station->y;
        const float weight = span - fabsf((float)k);
        sum += weight * (dx * station->inward_x + dy * station->inward_y);
        total += weight;
    }
    return sum / total;
}

static calo_status move_border(calo_context *ctx, const calo_border *border, search *state)
{
    const calo_plane fields[] = {state->offset, state->log_sigma};
    calo_plane_fill(state->offset, 0);
    calo_plane_fill(state->log_sigma, 0);
    calo_plane_fill(state->weight, 0);
    for (int i = 0; i < border->count; i++) {
        const float values[] = {smooth_offset(border, i), log2f(border->stations[i].sigma)};
        calo_pin(&border->stations[i], 0, values, 2, fields, state->weight);
    }
    CALO_TRY(calo_stretch_membranes(ctx, state->weight, fields, 2));
    /* A ramp through a half at the new border, gentle enough to place it between pixels. */
    const calo_mix ramp = {0.1f, state->distance, -0.1f, state->offset, 0.5f};
    CALO_TRY(calo_plane_mix(ctx, ramp, state->offset));
    return adopt_region(ctx, state);
}

static bool is_shadow(const calo_border *border)
{
    for (int i = 0; i < border->count; i++)
        if (border->stations[i].level_depth > faintest)
            return true;
    return false;
}

typedef struct shaping {
    const search *state;
    const calo_shade *shade;
} shaping;

static void edge_tile(calo_tile *tile, const void *data)
{
    const shaping *job = data;
    CALO_EACH_VECTOR (i, j, tile->area) {
        const int x = tile->area.x + i, y = tile->area.y + j;
        const vf variance = vf_exp2(2 * vf_at(job->state->log_sigma, x, y)) - bilinear_variance;
        const vf edge =
            vf_at(job->state->distance, x, y) / vf_sqrt(vf_at_least(variance, sharpest * sharpest));
        vf_put(job->shade->edge, x, y, edge);
    }
}

static void cover_tile(calo_tile *tile, const void *data)
{
    const calo_shade *shade = data;
    const calo_plane edge = calo_plane_crop(shade->edge, tile->area),
                     cover = calo_plane_crop(shade->softened, tile->area);
    CALO_EACH_VECTOR (x, y, edge)
        vf_put(cover, x, y, vf_cover(vf_at(edge, x, y)));
}

static calo_status soften_cover(calo_context *ctx, const calo_shade *shade, float sigma)
{
    const calo_plane cover = shade->softened;
    CALO_TRY(calo_tiles(ctx, &(calo_job){cover.width, cover.height, cover_tile, shade}));
    return calo_blur_plane(ctx, cover, sigma / (float)shade->extent.factor, cover);
}

static calo_status fill_shade(calo_context *ctx, const calo_border *border, const search *state,
                              float soften, calo_shade *shade)
{
    const calo_shade_survey *survey = state->survey;
    const int colours = survey->colours;
    calo_planes planes = {0};
    CALO_TRY(calo_planes_zeroed(ctx, survey->width, survey->height, 2 * colours + 1 + (soften > 0),
                                &planes));
    shade->storage = planes.storage;
    shade->extent = survey->extent;
    for (int c = 0; c < colours; c++) {
        shade->depth[c] = calo_planes_take(&planes);
        shade->rim[c] = calo_planes_take(&planes);
    }
    shade->edge = calo_planes_take(&planes);
    if (soften > 0)
        shade->softened = calo_planes_take(&planes);

    calo_plane_fill(state->weight, 0);
    for (int i = 0; i < border->count; i++)
        calo_pin(&border->stations[i], 0, border->stations[i].depth, colours, shade->depth,
                 state->weight);
    CALO_TRY(calo_stretch_membranes(ctx, state->weight, shade->depth, colours));
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){survey->width, survey->height, edge_tile, &(shaping){state, shade}}));
    CALO_TRY(calo_redraw_corners(ctx, border, shade->edge));
    if (soften > 0)
        CALO_TRY(soften_cover(ctx, shade, soften));
    return calo_measure_rim(ctx, border, shade);
}

static calo_status find_nothing(calo_context *ctx, const char *reason)
{
    calo_report(ctx, CALO_NOTICE, "%s, so nothing is changed; white in the mask is shadow", reason);
    return CALO_OK;
}

static calo_status refine(calo_context *ctx, search *state, float soften, calo_shade *shade)
{
    for (int round = 0;; round++) {
        CALO_SCOPED calo_border border = {0};
        CALO_TRY(calo_trace_border(ctx, state->survey, state->distance, state->log_sigma, &border));
        if (border.count == 0)
            return find_nothing(ctx, "the mask has no border to measure a shadow at");
        CALO_TRY(calo_measure_depths(ctx, &border, shade));
        if (!is_shadow(&border))
            return find_nothing(ctx, "the picture is no darker inside the mask");
        if (round == ROUNDS)
            return fill_shade(ctx, &border, state, soften, shade);
        CALO_TRY(calo_fit_penumbra(ctx, &border));
        CALO_TRY(move_border(ctx, &border, state));
        calo_progress(ctx, (round + 1.0) / (ROUNDS + 1));
    }
}

calo_status calo_find_cast_shade(calo_context *ctx, const calo_image *image, const calo_image *mask,
                                 float soften, calo_shade *shade)
{
    calo_extent extent;
    CALO_TRY(find_extent(ctx, mask, soften, &extent));
    if (extent.area.width == 0)
        return find_nothing(ctx, "the mask is empty");
    CALO_SCOPED calo_shade_survey survey = {0};
    CALO_SCOPED calo_image *region = NULL;
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_shade_survey_new(ctx, image, extent, &survey));
    CALO_TRY(calo_mask_new(ctx, survey.width, survey.height, CALO_U16, &region));
    CALO_TRY(calo_planes_zeroed(ctx, survey.width, survey.height, 4, &planes));
    search state = {&survey, mask, region};
    state.offset = calo_planes_take(&planes);
    state.log_sigma = calo_planes_take(&planes);
    state.weight = calo_planes_take(&planes);
    state.distance = calo_planes_take(&planes);
    CALO_TRY(start_from_mask(ctx, &state));
    return refine(ctx, &state, soften, shade);
}
