/* Porter and Duff's "over", from "Compositing digital images" (1984), on premultiplied light. */
#include "math/blur.h"
#include "ops/layer/background/parts.h"
#include "ops/layer/rgb.h"

typedef struct composing {
    const calo_composition *layers;
    const calo_blurred *blurred; /* the picture, if it is blurred at the result's size */
    calo_view picture, result;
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

static void compose_tile(calo_tile *tile, const void *data)
{
    const composing *job = data;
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
    const calo_rect wanted = {area.x - layers->x, area.y - layers->y, area.width, area.height};
    const calo_rect part = calo_rect_clip(wanted, layers->subject->width, layers->subject->height);
    if (part.width > 0 && part.height > 0) {
        const calo_block subject =
            calo_block_load(tile, (calo_view){layers->subject, CALO_PREMULTIPLIED}, part);
        lay_over(&subject, layers->gain, &sum, part.x - wanted.x, part.y - wanted.y);
    }
    calo_block_store(tile, job->result, &sum);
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
    return calo_tiles(ctx,
                      &(calo_job){result->width, result->height, compose_tile, &job,
                                  CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT, .progress = true});
}
