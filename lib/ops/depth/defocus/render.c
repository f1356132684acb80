/* The schedule for defocus/layers.h. A first pass gathers the bands of wide blurs, which are small,
 * for the whole picture. In the second, each tile gathers the narrow ones for itself, and blurs its
 * own part of every band. So the cost of a pixel does not grow with the radius. */
#include <stdlib.h>

#include "math/shrink.h"
#include "math/totals.h"
#include "ops/depth/defocus/layers.h"

enum {
    NARROW = 1, /* the bands up to here, on either side, are gathered by each tile */
    /* Multiples of every band's factor. */
    TILE_WIDTH = 4 << CALO_MAX_BAND,
    TILE_HEIGHT = 2 << CALO_MAX_BAND,
};

/* With less than this share of the aperture, the stand-in for what is hidden fades out. */
static const float least_hidden = 0.01f;

typedef struct rendering {
    const calo_thin_lens *lens;
    const calo_image *from, *to;
    calo_crowding crowding;
    int count;                               /* planes in a set */
    calo_sheets wide[2 * CALO_MAX_BAND + 1]; /* from the front; empty where not in use */
} rendering;

static void free_rendering(void *object)
{
    const rendering *job = object;
    calo_release(job->crowding.plane.storage);
    for (int b = 0; b < CALO_COUNT(job->wide); b++)
        for (int i = 0; i < CALO_COUNT(job->wide[b].plane); i++)
            calo_release(job->wide[b].plane[i].storage);
}

/* The thin lens's law. Negative in front of the focus. */
VF_INLINE vf blur_radius(const calo_thin_lens *lens, vf nearness)
{
    const vf behind = lens->focus - nearness;
    return vf_with_sign(lens->scale * vf_at_least(vf_abs(behind) - lens->slack, 0), behind);
}

/* An area of the picture: its light, and each pixel's layer. */
typedef struct scene {
    calo_block light;
    calo_plane layer;
    calo_range layers;
} scene;

static void radii_of_tilt(const calo_thin_lens *lens, calo_rect area, calo_plane radius)
{
    CALO_EACH_VECTOR (x, y, area) {
        const vf across = (vf_iota() + (float)(area.x + x)) * lens->tilt[0];
        vf_put(radius, x, y, blur_radius(lens, across + (float)(area.y + y) * lens->tilt[1]));
    }
}

/* A map gives each pixel to one surface, which would leave a sharp subject's outline jagged. So
 * the outermost pixels are blurred a little. */
static void radii_of_map(calo_tile *tile, const calo_thin_lens *lens, calo_rect area,
                         calo_plane radius)
{
    const size_t mark = calo_tile_mark(tile);
    calo_plane n;
    calo_map_load(tile, lens->map, calo_rect_grow(area, 1), &n);
    CALO_EACH_VECTOR (x, y, area) {
        const vf farthest = vf_min(vf_min(vf_at(n, x + 1, y), vf_at(n, x + 1, y + 2)),
                                   vf_min(vf_at(n, x, y + 1), vf_at(n, x + 2, y + 1)));
        const vf own = blur_radius(lens, vf_at(n, x + 1, y + 1));
        const vf rim = vf_smoothstep(blur_radius(lens, farthest) - own, 1, 3);
        vf_put(radius, x, y, vf_select(vf_abs(own) < rim, rim, own));
    }
    calo_tile_rewind(tile, mark);
}

static scene load_scene(calo_tile *tile, const rendering *job, calo_rect area)
{
    const calo_thin_lens *lens = job->lens;
    scene s = {calo_block_load(tile, (calo_view){job->from, CALO_PREMULTIPLIED}, area),
               calo_tile_plane(tile, area.width, area.height)};
    if (lens->map)
        radii_of_map(tile, lens, area, s.layer);
    else
        radii_of_tilt(lens, area, s.layer);
    if (lens->glare > 1)
        calo_restore_glare(tile, &job->crowding, lens->glare, s.layer, &s.light);
    CALO_EACH_VECTOR (x, y, area)
        vf_put(s.layer, x, y, calo_layer_of(vf_at(s.layer, x, y)));
    s.layers = calo_plane_range(s.layer);
    return s;
}

static bool reaches(calo_band band, calo_range layers)
{
    return layers.high > (float)(band.first - 1) && layers.low < (float)(band.last + 1);
}

/* The samples of a band that cover a tile. */
static calo_rect within_band(calo_rect area, calo_band band)
{
    return (calo_rect){area.x / band.factor, area.y / band.factor,
                       calo_pieces(area.width, band.factor), calo_pieces(area.height, band.factor)};
}

static void gather_tile(calo_tile *tile, const void *data)
{
    const rendering *job = data;
    const scene s = load_scene(tile, job, tile->area);
    for (int index = -CALO_MAX_BAND; index <= CALO_MAX_BAND; index++) {
        calo_sheets part = job->wide[index + CALO_MAX_BAND];
        if (!part.count)
            continue;
        const calo_band band = calo_band_at(index, job->lens->aperture);
        for (int i = 0; i < calo_sheet_count(&part); i++)
            part.plane[i] = calo_plane_crop(part.plane[i], within_band(tile->area, band));
        calo_band_gather(tile, band, &s.light, s.layer, &part);
    }
}

/* Enlarging reads one sample beyond a tile. */
static int margin_of(calo_band band)
{
    return band.factor > 1;
}

static calo_sheets gather_narrow(calo_tile *tile, const rendering *job, const scene *s,
                                 calo_band band, calo_rect area)
{
    const calo_rect part = {area.x * band.factor - s->light.area.x,
                            area.y * band.factor - s->light.area.y, area.width * band.factor,
                            area.height * band.factor};
    calo_block light = s->light;
    for (int c = 0; c < job->from->channels; c++)
        *calo_block_channel(&light, c) = calo_plane_crop(*calo_block_channel(&light, c), part);
    const calo_sheets sheets = calo_tile_sheets(tile, job->count, area.width, area.height);
    calo_band_gather(tile, band, &light, calo_plane_crop(s->layer, part), &sheets);
    return sheets;
}

static calo_sheets window_of(calo_tile *tile, calo_sheets sheets, calo_rect area)
{
    for (int i = 0; i < calo_sheet_count(&sheets); i++)
        sheets.plane[i] = calo_tile_window(tile, sheets.plane[i], area, CALO_MIRROR);
    return sheets;
}

static calo_sheets empty_view(calo_tile *tile, int count, calo_rect area)
{
    const calo_sheets view = calo_tile_sheets(tile, count, area.width, area.height);
    for (int i = 0; i < calo_sheet_count(&view); i++)
        CALO_EACH_VECTOR (x, y, area)
            vf_put(view.plane[i], x, y, (vf){0});
    return view;
}

static void add_band(calo_tile *tile, const rendering *job, const scene *s, int index,
                     const calo_sheets *view)
{
    const calo_aperture aperture = job->lens->aperture;
    const calo_band band = calo_band_at(index, aperture);
    const calo_sheets *whole = &job->wide[index + CALO_MAX_BAND];
    if (abs(index) <= NARROW ? !reaches(band, s->layers) : !whole->count)
        return;
    const calo_rect area = calo_rect_grow(within_band(tile->area, band), margin_of(band));
    const calo_rect around = calo_rect_grow(area, band.reach);
    const calo_sheets sheets =
        whole->count ? window_of(tile, *whole, around) : gather_narrow(tile, job, s, band, around);
    const calo_sheets small = band.factor == 1 ? *view : empty_view(tile, job->count, area);
    if (!calo_band_blur(tile, band, aperture, &sheets, &small) || band.factor == 1)
        return;
    const calo_rect inside = {band.factor, band.factor, tile->area.width, tile->area.height};
    calo_sheets large = {job->count};
    for (int i = 0; i < (index < 0 ? calo_sheet_count(&small) : small.count); i++)
        large.plane[i] = calo_enlarged(tile, small.plane[i], band.factor, inside);
    calo_view_add(view, &large);
}

/* What no layer covers shows the stand-in. The result takes the place of the view's channels. */
static calo_block develop(calo_tile *tile, const rendering *job, const calo_sheets *view)
{
    const calo_plane *seen = view->plane, *hidden = view->plane + view->count;
    calo_block block = {tile->area, calo_colours(job->from)};
    for (int c = 0; c < job->from->channels; c++)
        *calo_block_channel(&block, c) = seen[c + 1];
    const bool clips = job->lens->glare > 1 && job->from->kind != CALO_RADIANCE;
    CALO_EACH_VECTOR (x, y, tile->area) {
        const vf covered = vf_at(seen[0], x, y), known = vf_at(hidden[0], x, y);
        const vf filling = vf_at_least(1 - covered, 0) / vf_at_least(known, least_hidden);
        const vf scale = 1 / vf_at_least(covered + filling * known, 1e-12f);
        for (int i = 1; i < view->count; i++) {
            const vf light = (vf_at(seen[i], x, y) + filling * vf_at(hidden[i], x, y)) * scale;
            vf_put(seen[i], x, y, clips ? vf_min(light, vf_splat(1)) : light);
        }
    }
    return block;
}

static void render_tile(calo_tile *tile, const void *data)
{
    const rendering *job = data;
    const calo_band widest = calo_band_at(NARROW, job->lens->aperture);
    /* One sample more, for a tile of odd size. */
    const int halo = (widest.reach + margin_of(widest) + 1) * widest.factor;
    const scene s = load_scene(tile, job, calo_rect_grow(tile->area, halo));
    const calo_sheets view = empty_view(tile, job->count, tile->area);
    for (int index = -CALO_MAX_BAND; index <= CALO_MAX_BAND; index++) {
        const size_t mark = calo_tile_mark(tile);
        add_band(tile, job, &s, index, &view);
        calo_tile_rewind(tile, mark);
    }
    const calo_block block = develop(tile, job, &view);
    calo_block_store(tile, (calo_view){job->to, CALO_PREMULTIPLIED}, &block);
}

static calo_range layers_in_use(const calo_thin_lens *lens, const calo_image *image)
{
    const float across = lens->tilt[0] * (float)image->width,
                down = lens->tilt[1] * (float)image->height;
    const calo_range nearness = lens->map ? calo_plane_range(lens->map->plane[0])
                                          : (calo_range){calo_minf(across, 0) + calo_minf(down, 0),
                                                         calo_maxf(across, 0) + calo_maxf(down, 0)};
    return (calo_range){calo_layer_of(blur_radius(lens, vf_splat(nearness.high)))[0],
                        calo_layer_of(blur_radius(lens, vf_splat(nearness.low)))[0]};
}

static calo_status gather_wide_bands(calo_context *ctx, rendering *job)
{
    const int width = job->from->width, height = job->from->height;
    const calo_range layers = layers_in_use(job->lens, job->from);
    bool any = false;
    for (int index = -CALO_MAX_BAND; index <= CALO_MAX_BAND; index++) {
        const calo_band band = calo_band_at(index, job->lens->aperture);
        if (abs(index) <= NARROW || !reaches(band, layers))
            continue;
        calo_sheets *sheets = &job->wide[index + CALO_MAX_BAND];
        sheets->count = job->count;
        for (int i = 0; i < calo_sheet_count(sheets); i++)
            CALO_TRY(calo_plane_new(ctx, calo_pieces(width, band.factor),
                                    calo_pieces(height, band.factor), &sheets->plane[i]));
        any = true;
    }
    return any ? calo_tiles(ctx, &(calo_job){width, height, gather_tile, job, TILE_WIDTH,
                                             TILE_HEIGHT, .progress = true})
               : CALO_OK;
}

calo_status calo_look_through(calo_context *ctx, const calo_thin_lens *lens, const calo_image *from,
                              const calo_image *to)
{
    CALO_SCOPED rendering *job = calo_alloc_object(ctx, sizeof *job, free_rendering);
    if (!job)
        return CALO_SYSTEM_FAILURE;
    *job = (rendering){lens, from, to, .count = from->channels + 1};
    calo_stage(ctx, "layers", 0.3);
    if (lens->glare > 1)
        CALO_TRY(calo_find_crowding(ctx, from, &job->crowding));
    CALO_TRY(gather_wide_bands(ctx, job));
    calo_stage(ctx, "blur", 1);
    return calo_tiles(ctx, &(calo_job){from->width, from->height, render_tile, job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}
