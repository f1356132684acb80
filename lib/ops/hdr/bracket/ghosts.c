/* Ghosts: where a frame shows something other than the reference.
 *
 * Frames are taken outwards from the reference. Each is compared with what is known of the scene so
 * far, over the range of light that both can see; where it agrees, it becomes what is known. So a
 * window that the reference shows only as white is still judged, by the next darker frame. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/planes.h"
#include "math/shrink.h"
#include "ops/hdr/bracket/bracket.h"

/* The constants were set on simulated brackets with a walker, and on real ones from a tripod.
 *
 * In stops: a ghost is an area that differs by more than the first, and somewhere by more than the
 * second. Flare, flicker and a camera's own processing make the lesser difference alone. */
static const float suspect_stops = 0.17f, guilty_stops = 0.6f;

/* Differences are taken over a floor. For luma it is this share of white. For each colour it is far
 * more, as JPEG all but drops the colour of shadows, plus a share of the strongest colour. */
static const float luma_floor = 0.008f, colour_floor = 0.08f, crosstalk = 0.15f;

/* In preview pixels, the reach of the evidence and of every ghost's margin. A large ghost gets a
 * wider margin, a share of the picture, which takes in its motion blur and fills its holes. */
static const float evidence_sigma = 1.5f, margin_sigma = 2.5f, wide_margin_share = 0.015f;

/* The scene's light, and the range in which it has been seen. */
enum {
    FLOOR = 3,
    CEILING,
    KNOWN_PLANES
};

typedef struct search {
    const calo_bracket *bracket;
    const calo_exposure *frame, *last; /* the one in hand, and the one before it */
    calo_plane known[KNOWN_PLANES];
    calo_plane suspicion;
} search;

/* An area of the frame's preview in the same terms as `known`. */
static void load_light(calo_tile *tile, const search *s, calo_rect area, calo_plane *light)
{
    const calo_bracket *bracket = s->bracket;
    const float scale = 1 / s->frame->time;
    for (int c = 0; c < KNOWN_PLANES; c++)
        light[c] = calo_tile_plane(tile, area.width, area.height);
    for (int c = 0; c < bracket->colours; c++) {
        calo_plane_extract(s->frame->preview[c], area.x, area.y, CALO_REPEAT, light[c]);
        calo_plane_decode(light[c], &bracket->curve[c]);
        CALO_EACH_VECTOR (x, y, area)
            vf_put(light[c], x, y, vf_at_least(vf_at(light[c], x, y), 0) * scale);
    }
    calo_plane_fill(light[FLOOR], calo_bracket_full(bracket) * scale);
    calo_plane_fill(light[CEILING], calo_bracket_ceiling(bracket) * scale);
}

VF_INLINE vf peak_of(const calo_plane *light, int colours, int x, int y)
{
    vf peak = vf_at(light[0], x, y);
    for (int c = 1; c < colours; c++)
        peak = vf_max(peak, vf_at(light[c], x, y));
    return peak;
}

/* Rewrites two sets of planes as stops, with luma in the place of the floor. A side that is clipped
 * says only that the light is at least so bright: then both are capped there, and lose their
 * colour. */
static void make_comparable(calo_plane *a, calo_plane *b, int colours)
{
    const float luma_weight[3] = {colours == 3 ? 0.3f : 1, 0.59f, 0.11f};
    CALO_EACH_VECTOR (x, y, a[0]) {
        vf floor = vf_max(vf_at(a[FLOOR], x, y), vf_at(b[FLOOR], x, y));
        vf peaks[2] = {peak_of(a, colours, x, y), peak_of(b, colours, x, y)};
        vf cap = vf_splat(CALO_HUGE);
        for (int side = 0; side < 2; side++) {
            vf ceiling = vf_at((side ? b : a)[CEILING], x, y);
            cap = vf_select(peaks[side] >= ceiling, vf_min(cap, ceiling), cap);
        }
        vf unsure = colour_floor * floor + crosstalk * vf_min(peaks[0], peaks[1]);
        for (int side = 0; side < 2; side++) {
            calo_plane *planes = side ? b : a;
            vf luma = luma_floor * floor, capped = vf_min(peaks[side], cap);
            for (int c = 0; c < colours; c++) {
                vf light = vf_select(cap < CALO_HUGE, capped, vf_at(planes[c], x, y));
                luma += luma_weight[c] * light;
                vf_put(planes[c], x, y, vf_log2(light + unsure));
            }
            vf_put(planes[FLOOR], x, y, vf_log2(luma));
        }
    }
}

/* How far the centre of a 3x3 square of `a` lies outside all that `b` holds there. An edge that is
 * a little out of register, or blurred differently, scores nothing. */
VF_INLINE vf excess(calo_plane a, calo_plane b, int x, int y)
{
    vf low = vf_at(b, x, y), high = low;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) {
            low = vf_min(low, vf_at(b, x + i, y + j));
            high = vf_max(high, vf_at(b, x + i, y + j));
        }
    vf centre = vf_at(a, x + 1, y + 1);
    return vf_max(centre - high, low - centre);
}

VF_INLINE vf difference(calo_plane a, calo_plane b, int x, int y)
{
    return vf_max(excess(a, b, x, y), excess(b, a, x, y));
}

/* Where all that is known is clipped, any darker frame would win the merge. One too dark to see the
 * spot at all cannot clear it, and so keeps the verdict of the frame before. Both sets of planes
 * have a halo of 1. */
static calo_plane inherited_suspicion(calo_tile *tile, const search *s, const calo_plane *seen,
                                      const calo_plane *known)
{
    const int colours = s->bracket->colours;
    calo_plane suspicion = calo_tile_plane(tile, tile->area.width, tile->area.height);
    calo_plane_fill(suspicion, 0);
    if (!s->last->trust.data || s->frame > s->last)
        return suspicion;
    calo_plane trust = calo_plane_crop(s->last->trust, tile->area);
    CALO_EACH_VECTOR (x, y, suspicion) {
        vf bound = peak_of(known, colours, x + 1, y + 1);
        vf light = vf_max(peak_of(seen, colours, x + 1, y + 1), bound);
        vi blind = (bound >= vf_at(known[CEILING], x + 1, y + 1)) &
                   (light < 4 * luma_floor * vf_at(seen[FLOOR], x + 1, y + 1));
        vf_put(suspicion, x, y,
               vf_keep(blind & (vf_at(trust, x, y) < -0.9f), vf_splat(2 * guilty_stops)));
    }
    return suspicion;
}

static void compare_tile(calo_tile *tile, const void *data)
{
    const search *s = data;
    const int colours = s->bracket->colours;
    const float most = 2 * guilty_stops;
    const calo_rect around = calo_rect_grow(tile->area, 1);
    calo_plane seen[KNOWN_PLANES], known[KNOWN_PLANES];
    load_light(tile, s, around, seen);
    for (int c = 0; c < KNOWN_PLANES; c++) {
        known[c] = calo_tile_plane(tile, around.width, around.height);
        if (s->known[c].data)
            calo_plane_extract(s->known[c], around.x, around.y, CALO_REPEAT, known[c]);
    }
    calo_plane inherited = inherited_suspicion(tile, s, seen, known);
    make_comparable(seen, known, colours);

    calo_plane cover = calo_plane_crop(s->frame->cover, tile->area);
    calo_plane suspicion = calo_plane_crop(s->suspicion, tile->area);
    CALO_EACH_VECTOR (x, y, suspicion) {
        vf worst = vf_max(vf_at(inherited, x, y), difference(seen[FLOOR], known[FLOOR], x, y));
        for (int c = 0; c < colours; c++)
            worst = vf_max(worst, difference(seen[c], known[c], x, y));
        /* Capped, so that one glint does not outvote its neighbours. */
        vf_put(suspicion, x, y, vf_keep(vf_at(cover, x, y) > 0.99f, vf_clamp(worst, 0, most)));
    }
}

typedef struct pixel {
    int x, y;
} pixel;

/* Sets `ghost` to 1 on each suspect area that holds a guilty pixel, and to 0 elsewhere. `queue` has
 * room for every pixel. False if there is no ghost. */
static bool outline_ghosts(calo_plane suspicion, calo_plane ghost, pixel *queue)
{
    int count = 0;
    calo_plane_fill(ghost, 0);
    for (int y = 0; y < ghost.height; y++)
        for (int x = 0; x < ghost.width; x++)
            if (calo_row(suspicion, y)[x] > guilty_stops) {
                calo_row(ghost, y)[x] = 1;
                queue[count++] = (pixel){x, y};
            }
    for (int next = 0; next < count; next++)
        for (int side = 0; side < 4; side++) {
            int x = calo_clampi(queue[next].x + (side == 0) - (side == 1), 0, ghost.width - 1);
            int y = calo_clampi(queue[next].y + (side == 2) - (side == 3), 0, ghost.height - 1);
            if (calo_row(ghost, y)[x] == 0 && calo_row(suspicion, y)[x] > suspect_stops) {
                calo_row(ghost, y)[x] = 1;
                queue[count++] = (pixel){x, y};
            }
        }
    return count > 0;
}

/* Low thresholds on the blurred ghosts widen them and soften their edges. The narrow blur is in the
 * frame's trust, and the wide one in `suspicion`. */
static void trust_tile(calo_tile *tile, const void *data)
{
    const search *s = data;
    calo_plane trust = calo_plane_crop(s->frame->trust, tile->area);
    calo_plane wide = calo_plane_crop(s->suspicion, tile->area);
    CALO_EACH_VECTOR (x, y, trust) {
        vf narrow = vf_at(trust, x, y);
        vf outside =
            vf_smoothstep(narrow, 0.2f, 0.02f) * vf_smoothstep(vf_at(wide, x, y), 0.3f, 0.1f);
        vf_put(trust, x, y, outside - vf_smoothstep(narrow, 0.2f, 0.4f));
    }
}

static void learn_tile(calo_tile *tile, const void *data)
{
    const search *s = data;
    const calo_exposure *frame = s->frame;
    const bool first = frame == &s->bracket->frame[s->bracket->reference];
    calo_plane seen[KNOWN_PLANES];
    load_light(tile, s, tile->area, seen);
    calo_plane cover = calo_plane_crop(frame->cover, tile->area);
    calo_plane trust = frame->trust.data ? calo_plane_crop(frame->trust, tile->area) : cover;
    for (int c = 0; c < KNOWN_PLANES; c++) {
        if (!s->known[c].data)
            continue;
        calo_plane known = calo_plane_crop(s->known[c], tile->area);
        /* Where the reference is transparent, its range is empty: it sees nothing. */
        vf nothing = vf_splat(c == FLOOR ? CALO_HUGE : 0);
        CALO_EACH_VECTOR (x, y, known) {
            vi sure = (vf_at(cover, x, y) > 0.99f) & (vf_at(trust, x, y) > 0.5f);
            vf_put(known, x, y,
                   vf_select(sure, vf_at(seen[c], x, y), first ? nothing : vf_at(known, x, y)));
        }
    }
}

static calo_status run(calo_context *ctx, search *s, void (*step)(calo_tile *, const void *))
{
    return calo_tiles(ctx, &(calo_job){s->suspicion.width, s->suspicion.height, step, s, 256, 32});
}

static calo_status judge(calo_context *ctx, search *s, calo_exposure *frame)
{
    const int width = s->suspicion.width, height = s->suspicion.height;
    s->last = s->frame;
    s->frame = frame;
    CALO_TRY(run(ctx, s, compare_tile));
    CALO_TRY(calo_blur_plane(ctx, s->suspicion, evidence_sigma, s->suspicion));
    CALO_SCOPED calo_plane ghost = {0};
    CALO_SCOPED pixel *queue = calo_alloc(ctx, (size_t)width * height, sizeof *queue);
    if (!queue)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_plane_new(ctx, width, height, &ghost));
    if (!outline_ghosts(s->suspicion, ghost, queue))
        return CALO_OK;
    CALO_TRY(calo_plane_new(ctx, width, height, &frame->trust));
    CALO_TRY(calo_blur_plane(ctx, ghost, margin_sigma, frame->trust));
    CALO_TRY(calo_blur_plane(ctx, ghost, wide_margin_share * (float)calo_maxi(width, height),
                             s->suspicion));
    return run(ctx, s, trust_tile);
}

/* Judges the frames on one side of the reference. */
static calo_status judge_outwards(calo_context *ctx, search *s, calo_bracket *bracket, int step)
{
    s->frame = &bracket->frame[bracket->reference];
    for (int i = bracket->reference + step; i >= 0 && i < bracket->count; i += step) {
        CALO_TRY(run(ctx, s, learn_tile));
        CALO_TRY(judge(ctx, s, &bracket->frame[i]));
    }
    return CALO_OK;
}

calo_status calo_bracket_find_ghosts(calo_context *ctx, calo_bracket *bracket)
{
    const int width = bracket->frame->cover.width, height = bracket->frame->cover.height;
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, width, height, KNOWN_PLANES + 1, &planes));
    search s = {bracket, .suspicion = calo_planes_take(&planes)};
    for (int c = 0; c < KNOWN_PLANES; c++)
        if (c < bracket->colours || c >= FLOOR)
            s.known[c] = calo_planes_take(&planes);

    CALO_TRY(judge_outwards(ctx, &s, bracket, -1));
    if (bracket->reference > 0) {
        CALO_TRY(run(ctx, &s, learn_tile));
        CALO_TRY(calo_bracket_fill_highlights(ctx, bracket, s.known, s.known[CEILING]));
    }
    return judge_outwards(ctx, &s, bracket, 1);
}

bool calo_has_ghosts(const calo_bracket *bracket, const calo_exposure *frame, calo_rect area)
{
    if (!frame->trust.data)
        return false;
    const int factor = bracket->factor;
    calo_rect small = {area.x / factor, area.y / factor, area.width / factor + 1,
                       area.height / factor + 1};
    small = calo_rect_clip(calo_rect_grow(small, 1), frame->trust.width, frame->trust.height);
    calo_plane trust = calo_plane_crop(frame->trust, small);
    vi doubt = {0};
    CALO_EACH_VECTOR (x, y, trust)
        doubt |= vf_first(trust.width - x) & (vf_at(trust, x, y) < 1);
    return vf_any(doubt);
}

typedef struct map_job {
    const calo_bracket *bracket;
    calo_view map;
} map_job;

static void map_tile(calo_tile *tile, const void *data)
{
    const map_job *job = data;
    const calo_bracket *bracket = job->bracket;
    calo_block block = calo_block_new(tile, tile->area, 1, false);
    calo_plane share = block.colour[0];
    calo_plane_fill(share, 0);
    for (int i = 0; i < bracket->count; i++) {
        if (!calo_has_ghosts(bracket, &bracket->frame[i], tile->area))
            continue;
        calo_plane trust =
            calo_enlarged(tile, bracket->frame[i].trust, bracket->factor, tile->area);
        CALO_EACH_VECTOR (x, y, share)
            vf_put(share, x, y,
                   vf_at(share, x, y) +
                       (1 - vf_at_least(vf_at(trust, x, y), 0)) / (float)(bracket->count - 1));
    }
    calo_block_store(tile, job->map, &block);
}

calo_status calo_bracket_ghost_map(calo_context *ctx, const calo_bracket *bracket,
                                   calo_result *result)
{
    calo_image **map = &calo_result_add(result, "ghost-map")->image;
    const calo_image *image = bracket->frame->image;
    CALO_TRY(calo_image_new(ctx, image->width, image->height, 1, CALO_U8, map));
    (*map)->kind = CALO_DATA;
    return calo_tiles(ctx, &(calo_job){image->width, image->height, map_tile,
                                       &(map_job){bracket, {*map}}, 256, 32});
}
