/* Rudin, Osher and Fatemi, "Nonlinear total variation based noise removal algorithms" (1992), with
 * one gradient norm for all channels, each in units of its noise. It is solved on the dual, by the
 * fast gradient projection of Beck and Teboulle, "Fast gradient-based algorithms for constrained
 * total variation image denoising and deblurring problems" (2009).
 *
 * For a given sigma the weight is the paper's: the one that removes exactly the noise's variance.
 * That also removes texture, so for measured noise it is a fixed multiple. An iteration reaches one
 * pixel further, so with a fixed number of them a tile is exact. */
#include "core/simd.h"
#include "ops/restore/denoise/local.h"

enum {
    ITERATIONS = 20,       /* three times as many gained 0.004 dB */
    PAPER_ITERATIONS = 40, /* a greater weight settles later */
    BISECTIONS = 7,
};

static int halo_for(const calo_noisy *noisy)
{
    return (noisy->noise.white ? PAPER_ITERATIONS : ITERATIONS) + 1;
}

/* The flow of each channel, across and down. */
typedef struct flow {
    calo_plane of[3][2];
} flow;

static flow still_flow(calo_tile *tile, const calo_surroundings *around)
{
    flow still = {0};
    for (int c = 0; c < around->colours; c++)
        for (int axis = 0; axis < 2; axis++) {
            still.of[c][axis] = calo_tile_plane(tile, around->scale.width, around->scale.height);
            calo_plane_fill(still.of[c][axis], 0);
        }
    return still;
}

/* The picture that a flow leaves: the noisy one plus the flow's divergence. */
static void apply_flow(const calo_surroundings *around, const flow *by, calo_rect area,
                       const calo_plane picture[3])
{
    for (int c = 0; c < around->colours; c++) {
        const calo_plane across = calo_plane_crop(by->of[c][0], area);
        const calo_plane down = calo_plane_crop(by->of[c][1], area);
        const calo_plane noisy = calo_plane_crop(around->channel[c], area);
        const calo_plane to = calo_plane_crop(picture[c], area);
        CALO_EACH_VECTOR (x, y, area) {
            const vf divergence = vf_at(across, x, y) - vf_at(across, x - 1, y) +
                                  vf_at(down, x, y) - vf_at(down, x, y - 1);
            vf_put(to, x, y, vf_at(noisy, x, y) + around->sigma[c] * divergence);
        }
    }
}

/* Steps from `ahead` along the picture's gradient, projects on to the flows that the weight allows,
 * and looks ahead again. */
VF_INLINE void advance(const calo_surroundings *around, int colours, const calo_plane picture[3],
                       calo_rect area, float momentum, const flow *present, const flow *ahead)
{
    /* In sigmas, for grey and for colour; tuned on photographs with white noise. */
    const float weight[2] = {0.6f, 0.95f}, steepest = 1e9f;
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x += VF_LANES) {
            vf next[3][2], squares = {0};
            for (int c = 0; c < colours; c++)
                for (int axis = 0; axis < 2; axis++) {
                    const vf slope =
                        vf_at(picture[c], x + !axis, y + axis) - vf_at(picture[c], x, y);
                    next[c][axis] =
                        vf_at(ahead->of[c][axis], x, y) +
                        vf_clamp(slope * (0.125f / around->sigma[c]), -steepest, steepest);
                    squares += next[c][axis] * next[c][axis];
                }
            const vf most = weight[colours == 3] * vf_at(around->scale, x, y);
            const vf allowed = most / vf_max(vf_sqrt(squares), most);
            for (int c = 0; c < colours; c++)
                for (int axis = 0; axis < 2; axis++) {
                    const vf now = allowed * next[c][axis],
                             before = vf_at(present->of[c][axis], x, y);
                    vf_put(present->of[c][axis], x, y, now);
                    vf_put(ahead->of[c][axis], x, y, now + momentum * (now - before));
                }
        }
}

static void filter(calo_tile *tile, const calo_surroundings *around, calo_plane clean[3])
{
    const flow present = still_flow(tile, around), ahead = still_flow(tile, around);
    calo_rect area = {0, 0, around->scale.width, around->scale.height};
    for (int c = 0; c < around->colours; c++)
        clean[c] = calo_tile_plane(tile, area.width, area.height);
    const int halo = halo_for(around->noisy);
    float pace = 1;
    for (int i = 1; i < halo; i++) {
        const float next_pace = (1 + sqrtf(1 + 4 * pace * pace)) / 2;
        area = calo_rect_grow(area, -1);
        apply_flow(around, &ahead, (calo_rect){area.x, area.y, area.width + 1, area.height + 1},
                   clean);
        if (around->colours == 3)
            advance(around, 3, clean, area, (pace - 1) / next_pace, &present, &ahead);
        else
            advance(around, 1, clean, area, (pace - 1) / next_pace, &present, &ahead);
        pace = next_pace;
    }
    apply_flow(around, &present, calo_rect_grow(area, -1), clean);
    for (int c = 0; c < around->colours; c++)
        clean[c] = calo_plane_inset(clean[c], halo);
}

/* The weight follows the model, so that is scaled until the filter removes the given sigma. */
static calo_status meet_constraint(calo_context *ctx, calo_noisy *noisy)
{
    const float sigma = noisy->noise.sigma[0][0][0];
    float stops = 1.5f; /* the search spans half a stop down to two and a half up */
    calo_noise_scale(&noisy->noise, 2);
    for (int i = 0; i < BISECTIONS; i++) {
        float removed;
        CALO_TRY(calo_try_locally(ctx, noisy, filter, halo_for(noisy), &removed));
        stops /= 2;
        calo_noise_scale(&noisy->noise, exp2f(removed < sigma ? stops : -stops));
    }
    return CALO_OK;
}

calo_status calo_denoise_tv(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    calo_noisy weighted = *noisy;
    if (noisy->noise.white)
        CALO_TRY(meet_constraint(ctx, &weighted));
    return calo_denoise_locally(ctx, &weighted, filter, halo_for(noisy), to);
}
