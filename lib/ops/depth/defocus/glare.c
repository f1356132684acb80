/* A lamp out of focus is a bright disc because it is far brighter than white, which a clipped
 * photograph no longer shows. So small clipped spots get their light back. Large ones, such as
 * paper or an overcast sky, are left alone: they would eat into all that stands before them. */
#include "math/blur.h"
#include "math/rgb.h"
#include "math/shrink.h"
#include "ops/depth/defocus/lens.h"

/* Light from here up to 1 is taken to be more and more surely clipped. */
static const float nearly_white = 0.85f;

/* From here up it is bright: a clipped speck amid such light is no lamp. */
static const float dim = 0.35f;

/* A spot is small if, under a Gaussian with this share of the diagonal for a sigma, less than
 * `lonely` is bright. The corner of a large area has a quarter. */
static const float surroundings = 0.02f, lonely = 0.08f, crowded = 0.22f;

/* The gain sets in between these radii, so that nothing in focus changes. */
static const float sharp = 1, blurred = 6;

/* One channel alone may be a coloured lamp, but as well bright paint. */
VF_INLINE vf clipped_at(const calo_block *block, int x, int y)
{
    return vf_smoothstep(rgb_highest(rgb_at(block, x, y)), nearly_white, 1) *
           vf_clamp(rgb_mean(rgb_at(block, x, y)), 0, 1);
}

typedef struct census {
    const calo_image *image;
    const calo_crowding *crowding;
} census;

static void census_tile(calo_tile *tile, const void *data)
{
    const census *job = data;
    const int factor = job->crowding->factor;
    const calo_rect source =
        calo_shrink_source(tile->area, factor, job->image->width, job->image->height);
    const calo_block block =
        calo_block_load(tile, (calo_view){job->image, CALO_PREMULTIPLIED}, source);
    CALO_EACH_VECTOR (x, y, source)
        vf_put(block.colour[0], x, y,
               vf_smoothstep(rgb_highest(rgb_at(&block, x, y)), dim, nearly_white));
    calo_shrink_plane(tile, block.colour[0], factor,
                      calo_plane_crop(job->crowding->plane, tile->area));
}

calo_status calo_find_crowding(calo_context *ctx, const calo_image *image, calo_crowding *crowding)
{
    crowding->factor = calo_shrink_factor(image->width, image->height, 1 << 16);
    calo_job job = calo_shrink_job(image->width, image->height, crowding->factor);
    CALO_TRY(calo_plane_new(ctx, job.width, job.height, &crowding->plane));
    job.run = census_tile;
    job.data = &(census){image, crowding};
    CALO_TRY(calo_tiles(ctx, &job));
    const float sigma = surroundings * hypotf((float)job.width, (float)job.height);
    return calo_blur_plane(ctx, crowding->plane, sigma, crowding->plane);
}

void calo_restore_glare(calo_tile *tile, const calo_crowding *crowding, float gain,
                        calo_plane radius, const calo_block *block)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_plane crowd = calo_enlarged(tile, crowding->plane, crowding->factor, block->area);
    CALO_EACH_VECTOR (x, y, block->area) {
        const vf share = clipped_at(block, x, y) *
                         vf_smoothstep(vf_at(crowd, x, y), crowded, lonely) *
                         vf_smoothstep(vf_abs(vf_at(radius, x, y)), sharp, blurred);
        for (int c = 0; c < block->colours; c++)
            vf_put(block->colour[c], x, y,
                   vf_at(block->colour[c], x, y) * (1 + (gain - 1) * share));
    }
    calo_tile_rewind(tile, mark);
}
