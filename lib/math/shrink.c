#include "math/shrink.h"

#include "core/simd.h"

int calo_shrink_factor(int width, int height, int pixels)
{
    int factor = calo_maxi(1, (int)sqrt((double)width * height / pixels));
    while ((int64_t)calo_pieces(width, factor) * calo_pieces(height, factor) > pixels)
        factor++;
    return factor;
}

calo_job calo_shrink_job(int width, int height, int factor)
{
    const int source_width = 2048, source_height = 4;
    return (calo_job){
        .width = calo_pieces(width, factor),
        .height = calo_pieces(height, factor),
        .tile_width = calo_pieces(source_width, factor * CALO_MAX_LANES) * CALO_MAX_LANES,
        .tile_height = calo_pieces(source_height, factor),
    };
}

/* Sums runs of `factor` in place, by halving while that is even: shuffles beat gathers. */
static void sum_runs(float *row, int count, int factor, float *out)
{
    for (; factor % 2 == 0; factor /= 2)
        for (int x = 0; x < count * factor / 2; x += VF_LANES) {
            vf a = vf_load(row + 2 * x), b = vf_load(row + 2 * x + VF_LANES);
            vf_store(row + x, vf_even(a, b) + vf_odd(a, b));
        }
    if (factor == 1) {
        memcpy(out, row, count * sizeof *out);
        return;
    }
    for (int x = 0; x < count * factor; x += VF_LANES) {
        vf sum = vf_load(row + x);
        for (int i = 1; i < factor; i++)
            sum += vf_load(row + x + i);
        vf_store(row + x, sum);
    }
    for (int x = 0; x < count; x++)
        out[x] = row[x * factor];
}

void calo_shrink_plane(calo_tile *tile, calo_plane large, int factor, calo_plane small)
{
    const int whole = small.width * factor, last = factor - (whole - large.width);
    size_t mark = calo_tile_mark(tile);
    float *sums = calo_tile_plane(tile, whole + factor, 1).data;
    for (int y = 0; y < small.height; y++) {
        int rows = calo_mini(factor, large.height - y * factor);
        float share = 1 / ((float)rows * (float)factor);
        for (int x = 0; x < large.width; x += VF_LANES) {
            vf sum = vf_at(large, x, y * factor);
            for (int j = 1; j < rows; j++)
                sum += vf_at(large, x, y * factor + j);
            vf_store(sums + x, sum * share);
        }
        memset(sums + large.width, 0, (whole - large.width) * sizeof *sums);
        sum_runs(sums, small.width, factor, calo_row(small, y));
        if (last < factor)
            calo_row(small, y)[small.width - 1] *= (float)factor / (float)last;
    }
    calo_tile_rewind(tile, mark);
}

/* Where a pixel of the picture lies in the small copy: a sample, and the way on to the next. */
typedef struct position {
    int index;
    float part;
} position;

static position locate(int x, int factor)
{
    int halves = 2 * x + 1 + factor; /* from the centre of sample -1, in half pixels */
    return (position){halves / (2 * factor) - 1, (float)(halves % (2 * factor)) / (2.f * factor)};
}

calo_plane calo_enlarged(calo_tile *tile, calo_plane small, int factor, calo_rect area)
{
    calo_plane large = calo_tile_plane(tile, area.width, area.height);
    size_t mark = calo_tile_mark(tile);
    int left = locate(area.x, factor).index, top = locate(area.y, factor).index;
    calo_rect source = {left, top, locate(area.x + area.width - 1, factor).index + 2 - left,
                        locate(area.y + area.height - 1, factor).index + 2 - top};
    calo_plane window = calo_tile_window(tile, small, source, CALO_REPEAT);
    calo_plane wide = calo_tile_plane(tile, area.width, source.height);
    for (int x = 0; x < area.width; x += VF_LANES) {
        position start = locate(area.x + x, factor);
        vf at = start.part + vf_iota() / (float)factor;
        vi lane = vf_truncate(at);
        vf part = at - vf_from_int(lane);
        for (int y = 0; y < source.height; y++) {
            const float *from = calo_row(window, y) + start.index - left;
            vf here = vf_permute(vf_load(from), lane), next = vf_permute(vf_load(from + 1), lane);
            vf_put(wide, x, y, vf_lerp(here, next, part));
        }
    }
    for (int y = 0; y < area.height; y++) {
        position row = locate(area.y + y, factor);
        for (int x = 0, above = row.index - top; x < area.width; x += VF_LANES)
            vf_put(large, x, y,
                   vf_lerp(vf_at(wide, x, above), vf_at(wide, x, above + 1), vf_splat(row.part)));
    }
    calo_tile_rewind(tile, mark);
    return large;
}

typedef struct shrink_job {
    calo_view from, to;
    int factor;
} shrink_job;

static void shrink_tile(calo_tile *tile, const void *data)
{
    const shrink_job *job = data;
    const calo_image *image = job->from.image;
    calo_rect source = calo_shrink_source(tile->area, job->factor, image->width, image->height);
    calo_block large = calo_block_load(tile, job->from, source);
    calo_block small = calo_block_new(tile, tile->area, large.colours, large.alpha.data);
    for (int c = 0; c < image->channels; c++)
        calo_shrink_plane(tile, *calo_block_channel(&large, c), job->factor,
                          *calo_block_channel(&small, c));
    calo_block_store(tile, job->to, &small);
}

calo_status calo_shrink(calo_context *ctx, calo_view view, int factor, calo_image **small)
{
    calo_job job = calo_shrink_job(view.image->width, view.image->height, factor);
    CALO_SCOPED calo_image *made = NULL;
    CALO_TRY(calo_image_like(ctx, view.image,
                             (calo_layout){job.width, job.height, .type = CALO_F32}, &made));
    made->kind = CALO_DATA;
    job.run = shrink_tile;
    job.data = &(shrink_job){view, {made}, factor};
    CALO_TRY(calo_tiles(ctx, &job));
    *small = CALO_TAKE(made);
    return CALO_OK;
}
