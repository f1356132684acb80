/* The job over a whole picture: gather each tile's samples, level them, and interpolate. */
#include "ops/camera/demosaic/mosaic.h"

#include "core/simd.h"

typedef struct interpolating {
    const calo_mosaic *mosaic;
    const calo_image *colour;
} interpolating;

/* The lanes of a block's vectors that lie in the picture's odd columns. */
VF_INLINE vi odd_columns(calo_rect area)
{
    return ((vf_truncate(vf_iota()) + area.x) & 1) != 0;
}

void calo_keep_sites(calo_bayer_pattern pattern, calo_block *block)
{
    const calo_rect area = block->area;
    for (int y = 0; y < area.height && block->colours == 3; y++) {
        const int site = 2 * ((area.y + y) & 1);
        const calo_plane even = block->colour[calo_bayer_channel(pattern, site)];
        const calo_plane odd = block->colour[calo_bayer_channel(pattern, site + 1)];
        for (int x = 0; x < area.width; x += VF_LANES)
            vf_put(block->colour[0], x, y,
                   vf_select(odd_columns(area), vf_at(odd, x, y), vf_at(even, x, y)));
    }
    block->colours = 1;
}

static void apply_levels(const calo_mosaic *mosaic, calo_rect area, calo_plane samples)
{
    const vi odd = odd_columns(area);
    for (int y = 0; y < area.height; y++) {
        const int i = 2 * ((area.y + y) & 1);
        const vf black = vf_select(odd, vf_splat(mosaic->black[i + 1]), vf_splat(mosaic->black[i]));
        const vf gain = vf_select(odd, vf_splat(mosaic->gain[i + 1]), vf_splat(mosaic->gain[i]));
        for (int x = 0; x < area.width; x += VF_LANES)
            vf_put(samples, x, y,
                   vf_clamp((vf_at(samples, x, y) - black) * gain, -CALO_HUGE, CALO_HUGE));
    }
}

/* A single row or column mirrors onto itself, where the other two sites should be. So every second
 * copy slides along by a site, which puts green where green belongs. Each line is `count` samples
 * that lie `along` apart; the lines lie `across` apart, and the first is one to slide: a halo is
 * odd. */
static void stagger(float *first, int lines, ptrdiff_t across, int count, ptrdiff_t along)
{
    for (int line = 0; line < lines; line += 2) {
        float *samples = first + line * across;
        for (int i = 0; i + 1 < count; i++)
            samples[i * along] = samples[(i + 1) * along];
    }
}

static void interpolate_tile(calo_tile *tile, const void *data)
{
    const interpolating *job = data;
    const calo_mosaic *mosaic = job->mosaic;
    const int halo = calo_demosaic_halo(mosaic->bayer.method);
    const calo_rect area = tile->area;
    calo_block stored =
        calo_block_load(tile, (calo_view){mosaic->image}, calo_rect_grow(area, halo));
    calo_keep_sites(mosaic->bayer.pattern, &stored);
    const calo_plane samples = stored.colour[0];
    apply_levels(mosaic, stored.area, samples);
    if (mosaic->image->height == 1)
        stagger(samples.data, samples.height, samples.stride, samples.width, 1);
    else if (mosaic->image->width == 1)
        stagger(samples.data, samples.width, 1, samples.height, samples.stride);

    calo_block colour = calo_demosaic_tile(tile, samples, mosaic->bayer, area);
    if (stored.alpha.data)
        colour.alpha = calo_plane_inset(stored.alpha, halo);
    calo_block_store(tile, (calo_view){job->colour}, &colour);
}

calo_status calo_interpolate_mosaic(calo_context *ctx, const calo_mosaic *mosaic,
                                    const calo_image *colour)
{
    return calo_tiles(ctx, &(calo_job){colour->width, colour->height, interpolate_tile,
                                       &(interpolating){mosaic, colour}, CALO_DEMOSAIC_TILE_WIDTH,
                                       calo_demosaic_tile_height(mosaic->bayer.method),
                                       .progress = true});
}
