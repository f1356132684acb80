/* Porter and Duff's "over", from "Compositing digital images" (1984), on premultiplied light. */
#include "math/blur.h"
#include "math/totals.h"
#include "ops/layer/background/parts.h"
#include "ops/layer/tile.h"

typedef struct composing {
    const calo_composition *layers;
    const calo_blurred *blurred; /* the picture, if it is blurred at the result's size */
    calo_view picture, result;
    /* Where it alone shows, its stored values are the result's. */
    bool copies_subject, copies_picture;
} composing;

/* Lays `front` over the part of `back` whose top left is (left, top). Its last vectors write into
 * what lies to the right, so they must change nothing there. */
static void lay_over(const calo_block *front, const float gain[3], const calo_block *back, int left,
                     int top)
{
    CALO_EACH_VECTOR (x, y, front->area) {
        const vi real = vf_first(front->area.width - x);
        const vf cover = vf_keep(real, front->alpha.data ? vf_clamp(vf_at(front->alpha, x, y), 0, 1)
                                                         : vf_splat(1));
        for (int c = 0; c < back->colours; c++) {
            const vf light = vf_keep(real, gain[c] * vf_at(rgb_plane(front, c), x, y));
            vf_put(back->colour[c], left + x, top + y,
                   light + (1 - cover) * vf_at(back->colour[c], left + x, top + y));
        }
        vf_put(back->alpha, left + x, top + y,
               vf_lerp(vf_at(back->alpha, left + x, top + y), vf_splat(1), cover));
    }
}

static calo_block load_picture(calo_tile *tile, const composing *job)
{
    if (job->blurred)
        return calo_blurred_load(tile, job->blurred, tile->area);
    if (job->layers->factor > 1)
        return load_enlarged(tile, job->picture, job->layers->factor, tile->area);
    return calo_block_load(tile, job->picture, tile->area);
}

/* The subject's share of a tile, in stored values. Its area is counted from the tile's corner, and
 * is empty if nothing of it shows. */
static calo_block load_subject(calo_tile *tile, const calo_composition *layers, bool *hides_all)
{
    const calo_rect area = tile->area;
    const calo_rect wanted = {area.x - layers->x, area.y - layers->y, area.width, area.height};
    const calo_rect part = calo_rect_clip(wanted, layers->subject->width, layers->subject->height);
    *hides_all = false;
    if (part.width == 0 || part.height == 0)
        return (calo_block){0};
    calo_block subject = layers->unmixed
                             ? calo_unmixed_load(tile, layers->unmixed, part)
                             : calo_block_load(tile, (calo_view){layers->subject}, part);
    const calo_range alpha = calo_plane_range(subject.alpha);
    if (alpha.low == 0 && alpha.high == 0)
        return (calo_block){0};
    *hides_all =
        alpha.low == 1 && alpha.high == 1 && part.width == area.width && part.height == area.height;
    subject.area = (calo_rect){part.x - wanted.x, part.y - wanted.y, part.width, part.height};
    return subject;
}

static void turn_to_light(const calo_image *image, const calo_block *stored)
{
    for (int c = 0; c < stored->colours; c++) {
        const calo_plane colour = stored->colour[c];
        if (image->type != CALO_F32) /* unmixing may overshoot what the picture can hold */
            CALO_EACH_VECTOR (x, y, colour)
                vf_put(colour, x, y, vf_clamp(vf_at(colour, x, y), 0, 1));
        if (image->kind != CALO_DATA)
            calo_plane_decode(colour, &image->space.curve);
        CALO_EACH_VECTOR (x, y, colour)
            vf_put(colour, x, y, vf_at(colour, x, y) * vf_at(stored->alpha, x, y));
    }
}

static void blend(calo_tile *tile, const composing *job, const calo_block *subject)
{
    const calo_composition *layers = job->layers;
    const calo_rect area = tile->area;
    /* A vector wider, for a subject that starts part of the way through one. */
    calo_block sum =
        calo_block_new(tile, (calo_rect){area.x, area.y, area.width + VF_LANES, area.height},
                       calo_colours(job->result.image), true);
    for (int c = 0; c < sum.colours; c++)
        calo_plane_fill(sum.colour[c], layers->coloured ? layers->colour[c] : 0);
    calo_plane_fill(sum.alpha, layers->coloured);
    if (layers->picture) {
        const calo_block picture = load_picture(tile, job);
        lay_over(&picture, (float[]){1, 1, 1}, &sum, 0, 0);
    }
    turn_to_light(layers->subject, subject);
    lay_over(subject, layers->gain, &sum, subject->area.x, subject->area.y);
    calo_block_store(tile, job->result, &sum);
}

static void compose_tile(calo_tile *tile, const void *data)
{
    const composing *job = data;
    bool hides_all;
    calo_block front = load_subject(tile, job->layers, &hides_all);
    if (hides_all && job->copies_subject) {
        front.area = tile->area;
    } else if (front.area.width == 0 && job->copies_picture) {
        front = calo_block_load(tile, (calo_view){job->picture.image}, tile->area);
    } else {
        blend(tile, job, &front);
        return;
    }
    calo_block_store(tile, (calo_view){job->result.image}, &front);
}

static bool is_stored_alike(const calo_image *a, const calo_image *b)
{
    return (a->kind == CALO_DATA) == (b->kind == CALO_DATA) &&
           calo_curve_equal(&a->space.curve, &b->space.curve);
}

calo_status calo_compose(calo_context *ctx, const calo_composition *layers,
                         const calo_image *result)
{
    composing job = {
        layers, NULL, {layers->picture, CALO_PREMULTIPLIED}, {result, CALO_PREMULTIPLIED}};
    CALO_SCOPED calo_blurred *blurred = NULL;
    CALO_SCOPED calo_image *small = NULL;
    if (layers->picture && layers->factor > 1) {
        CALO_TRY(calo_image_like(ctx, layers->picture, (calo_layout){0}, &small));
        CALO_TRY(calo_blur_image(ctx, job.picture, layers->blur,
                                 (calo_view){small, CALO_PREMULTIPLIED}));
        job.picture.image = small;
    } else if (layers->picture && layers->blur > 0) {
        CALO_TRY(calo_blurred_new(ctx, job.picture, layers->blur, &blurred));
        job.blurred = blurred;
    }
    job.copies_subject = layers->gain[0] == 1 && layers->gain[1] == 1 && layers->gain[2] == 1;
    job.copies_picture = layers->picture && !small && !blurred &&
                         !calo_has_alpha(layers->picture) &&
                         is_stored_alike(layers->picture, result);
    const int width = layers->unmixed ? CALO_UNMIX_TILE_WIDTH : CALO_BLUR_TILE_WIDTH;
    const int height = layers->unmixed ? CALO_UNMIX_TILE_HEIGHT : CALO_BLUR_TILE_HEIGHT;
    return calo_tiles(ctx, &(calo_job){result->width, result->height, compose_tile, &job, width,
                                       height, .progress = true});
}
