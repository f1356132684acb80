/* Camera shake, from coarse to fine. On a small enough copy any shake is a few samples long. Each
 * finer scale starts from the last one's kernel with some room around it, so the kernel finds its
 * own size. */
#include "core/simd.h"
#include "math/planes.h"
#include "ops/restore/deblur/blind/parts.h"

/* Scales are counted from full size, and two of them make an octave. */
enum {
    HALF_SIZE = 2,
    COARSEST_SIDE = 30, /* in samples, at least */
    COARSEST_REACH = 5, /* the same for the longest kernel */
    DISTINCT = 27,      /* the side from which a kernel's two ends can be told apart */
    /* Small windows get more rounds: they are cheap, and need them more. */
    SAMPLES_IN_SCALE = 1 << 20,
    LEAST_ROUNDS = 7,
};

/* The work at one scale. Tuned on photographs that were blurred by random trails. */
typedef struct effort {
    int most_rounds;
    float first_slack, last_slack; /* with much slack, only strong edges count */
    calo_pruning pruning;
} effort;

static const effort searching = {24, 0.25f, 0.05f, {0.055f, 0.035f, 0.03f, 0.05f}};
/* Once the trail is in place, its faint parts can be let in. */
static const effort polishing = {LEAST_ROUNDS, 0.04f, 0.02f, {0.025f, 0.015f, 0.015f, 0.02f}};

/* The variance, in square samples, of a kernel that is little more than a point. */
static const float still_variance = 0.6f;

/* How much less clutter a kernel must leave when turned, to be worth turning. */
static const float turn_handicap = 0.005f;

typedef struct round_job {
    calo_windows *windows;
    const calo_fft_plan *trail_plan;
    calo_plane kernel;
    const calo_pruning *pruning;
    float slack;
    calo_kernel_equations equations[CALO_MAX_WINDOWS];
} round_job;

static void window_tile(calo_tile *tile, const void *data)
{
    const round_job *job = data;
    calo_latent_step(tile, job->windows->plan, &job->windows->window[tile->index], job->kernel,
                     job->slack, &job->equations[tile->index]);
}

static void mix(calo_plane into, calo_plane other, float share)
{
    CALO_EACH_VECTOR (x, y, into)
        vf_put(into, x, y, vf_lerp(vf_at(into, x, y), vf_at(other, x, y), vf_splat(share)));
}

/* Windows count by their contrast. */
static void kernel_tile(calo_tile *tile, const void *data)
{
    const round_job *job = data;
    float total = job->windows->window[0].contrast;
    for (int i = 1; i < job->windows->count; i++) {
        const float contrast = job->windows->window[i].contrast;
        total += contrast;
        const float share = total > 0 ? contrast / total : 0;
        mix(job->equations[0].self, job->equations[i].self, share);
        mix(job->equations[0].cross, job->equations[i].cross, share);
    }
    calo_trail_fit(tile, job->trail_plan, &job->equations[0], job->pruning, job->kernel);
}

/* Improves the picture and the kernel in turn, with a sample every `step` pixels. */
static calo_status refine(calo_context *ctx, const calo_subject *subject, double step,
                          const effort *work, calo_plane kernel)
{
    CALO_SCOPED calo_windows *windows = NULL;
    CALO_TRY(
        calo_windows_choose(ctx, subject, step, calo_maxi(kernel.width, kernel.height), &windows));
    round_job job = {windows, .kernel = kernel, .pruning = &work->pruning};

    const int width = 2 * kernel.width - 1, height = 2 * kernel.height - 1;
    const calo_rect taps = {0, 0, kernel.width, kernel.height};
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, width, height, 2 * windows->count, &planes));
    for (int i = 0; i < windows->count; i++) {
        job.equations[i].self = calo_planes_take(&planes);
        job.equations[i].cross = calo_plane_crop(calo_planes_take(&planes), taps);
    }
    CALO_SCOPED calo_fft_plan *trail_plan = NULL;
    CALO_TRY(calo_trail_plan(ctx, &job.equations[0], &trail_plan));
    job.trail_plan = trail_plan;

    const calo_plane seen = windows->window[0].seen;
    const int samples = windows->count * seen.width * seen.height;
    const int rounds = calo_clampi(SAMPLES_IN_SCALE / samples, LEAST_ROUNDS, work->most_rounds);
    for (int round = 0; round < rounds; round++) {
        const float done = (float)round / (float)(rounds - 1);
        job.slack = work->first_slack * powf(work->last_slack / work->first_slack, done);
        CALO_TRY(calo_tiles(ctx, &(calo_job){1, windows->count, window_tile, &job, 1, 1}));
        CALO_TRY(calo_tiles(ctx, &(calo_job){1, 1, kernel_tile, &job}));
    }
    return CALO_OK;
}

/* A trail and the same turned half round dim every frequency alike, and the search cannot slide
 * from one to the other. So both are refined, and the better is kept. */
static calo_status refine_both_ways(calo_context *ctx, const calo_subject *subject, double step,
                                    calo_plane kernel)
{
    CALO_SCOPED calo_plane turned = {0};
    CALO_TRY(calo_plane_new(ctx, kernel.width, kernel.height, &turned));
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            calo_row(turned, y)[x] = calo_row(kernel, kernel.height - 1 - y)[kernel.width - 1 - x];
    const calo_plane ways[2] = {kernel, turned};
    calo_verdict verdict[2];
    for (int i = 0; i < 2; i++) {
        CALO_TRY(refine(ctx, subject, step, &searching, ways[i]));
        CALO_TRY(calo_judge_kernel(ctx, subject, step, ways[i], &verdict[i]));
    }
    if (verdict[1].clutter + turn_handicap < verdict[0].clutter)
        calo_plane_copy(turned, kernel);
    return CALO_OK;
}

calo_status calo_find_shake(calo_context *ctx, const calo_subject *subject, int longest,
                            bool certain, calo_plane *kernel)
{
    const int side = calo_mini(subject->image->width, subject->image->height);
    const double most_step = fmin((double)side / COARSEST_SIDE, (double)longest / COARSEST_REACH);
    CALO_SCOPED calo_plane trail = {0};
    CALO_TRY(calo_trail_point(ctx, &trail));
    bool turned = false;
    for (int scale = calo_maxi((int)(2 * log2(most_step)), 0); scale >= 0; scale--) {
        const double step = exp2(scale / 2.0);
        CALO_TRY(calo_trail_enlarge(ctx, &trail, (float)M_SQRT2, (int)ceil(longest / step)));
        if (!turned && (scale <= HALF_SIZE || calo_maxi(trail.width, trail.height) >= DISTINCT)) {
            CALO_TRY(refine_both_ways(ctx, subject, step, trail));
            turned = true;
        } else {
            CALO_TRY(refine(ctx, subject, step, &searching, trail));
        }
        if (scale == HALF_SIZE && !certain &&
            calo_spread_major(calo_trail_spread(trail)) < still_variance)
            return calo_trail_point(ctx, kernel);
    }
    CALO_TRY(calo_trail_enlarge(ctx, &trail, 1, longest));
    CALO_TRY(refine(ctx, subject, 1, &polishing, trail));
    return calo_trail_centre(ctx, trail, kernel);
}
