/* Deconvolution and denoising in turn: the half-quadratic splitting of Zhang, Zuo, Gu and Zhang,
 * "Learning deep CNN denoiser prior for image restoration" (2017), with a sliding DCT in place of
 * their network. The denoiser is told the spectrum of the noise that each fit leaves, which lets a
 * few rounds do the work of many. Ringing that is broader than a patch gets past it, so each fit is
 * tied to the estimate's gradients, shrunk as for a hyper-Laplacian, and not to its samples. */
#include "math/blur.h"
#include "math/sliding_dct.h"
#include "ops/restore/deblur/problem.h"

enum {
    SIDE = CALO_DCT_SIDE,
    SAMPLES = 32,  /* of the noise's spectrum, from zero to the highest frequency */
    FINE_STEP = 2, /* between patches */
    COARSE_STEP = 4,
};

typedef struct settings {
    calo_pull pull;
    float mistrust;  /* the share of the pull that is counted as noise */
    float threshold; /* multiplies the noise for the hard threshold */
} settings;

/* The rounds go from the first to the last in even ratios. */
typedef struct schedule {
    int rounds;
    settings first, last;
} schedule;

/* All of these are tuned. */
static const schedule luma_schedule = {
    5, {{0.167f, 0.84f}, 0.095f, 0.88f}, {{4.9f, 0.165f}, 0.25f, 0.63f}};
static const schedule chroma_schedule = {
    3, {{0.011f, 7}, 0.08f, 1.08f}, {{0.9f, 0.22f}, 0.08f, 0.71f}};
static const float wiener_factor = 0.9f; /* multiplies the noise for luma's Wiener stage */
static const float overshoot = 0.22f;    /* the next estimate lies this far beyond the denoised */
static const float tilt = 0.74f; /* thresholds fall by this for every four steps of frequency */
static const float guide_sigma = 2.8f; /* pixels over which chroma is compared with luma */

static float between(float first, float last, float done)
{
    return first * powf(last / first, done);
}

static settings settings_for(const schedule *plan, int round, int rounds)
{
    const float done = (float)round / (float)calo_maxi(rounds - 1, 1);
    const settings a = plan->first, b = plan->last;
    return (settings){{between(a.pull.strength, b.pull.strength, done),
                       between(a.pull.small, b.pull.small, done)},
                      between(a.mistrust, b.mistrust, done),
                      between(a.threshold, b.threshold, done)};
}

/* The share of a DCT coefficient's variance that comes from each sampled frequency. */
typedef struct responses {
    float share[SAMPLES][SIDE];
} responses;

static responses dct_responses(void)
{
    responses all;
    for (int i = 0; i < SAMPLES; i++)
        for (int k = 0; k < SIDE; k++) {
            const float frequency = (float)M_PI * ((float)i + 0.5f) / SAMPLES;
            float real = 0, imaginary = 0;
            for (int n = 0; n < SIDE; n++) {
                const float basis = cosf((float)M_PI * (float)((2 * n + 1) * k) / (2 * SIDE));
                real += basis * cosf(frequency * (float)n);
                imaginary += basis * sinf(frequency * (float)n);
            }
            all.share[i][k] =
                (real * real + imaginary * imaginary) * (k ? 2.f : 1.f) / (SIDE * SAMPLES);
        }
    return all;
}

/* The denoiser's settings for what calo_fit leaves, relative to the problem's map of the noise. */
static calo_sliding_dct noise_of_fit(const calo_problem *problem, int channel,
                                     const calo_evidence *evidence, const settings *now,
                                     const responses *dct)
{
    const float strength = now->pull.strength * powf(calo_noise_to_contrast(problem, channel), 2);
    float variance[SIDE][SIDE] = {0};
    for (int j = 0; j < 2 * SAMPLES; j++) {
        const int y = (2 * j + 1) * problem->work.height / (4 * SAMPLES);
        const float *down = dct->share[calo_mini(j, 2 * SAMPLES - 1 - j)];
        float across[SIDE] = {0};
        for (int i = 0; i < SAMPLES; i++) {
            const int x = (2 * i + 1) * problem->work.width / (2 * SAMPLES);
            const float weight = calo_row(evidence->weight, y)[x];
            const float pull = strength * calo_row(problem->optics->roughness, y)[x];
            const float power =
                (weight + now->mistrust * pull) / ((weight + pull) * (weight + pull));
            for (int u = 0; u < SIDE; u++)
                across[u] += power * dct->share[i][u];
        }
        for (int v = 0; v < SIDE; v++)
            for (int u = 0; u < SIDE; u++)
                variance[v][u] += across[u] * down[v] / 2;
    }
    calo_sliding_dct noise = {.scale = problem->noise};
    for (int v = 0; v < SIDE; v++)
        for (int u = 0; u < SIDE; u++)
            noise.sigma[v][u] =
                sqrtf(variance[v][u]) * powf(tilt, hypotf((float)v, (float)u) / 4 - 1);
    return noise;
}

static int step_for(int round, int rounds)
{
    return round + 1 < rounds ? COARSE_STEP : FINE_STEP;
}

/* Each `turn` moves the grid of patches, so that the rounds average it away. */
static void denoise(const calo_problem *problem, calo_plane from, calo_sliding_dct noise,
                    float factor, int step, int turn, calo_plane to)
{
    const int dx = (turn + turn / 2) % 2, dy = turn % 2;
    const calo_rect part = {dx, dy, from.width - 2 * dx, from.height - 2 * dy};
    for (int v = 0; v < SIDE; v++)
        for (int u = 0; u < SIDE; u++)
            noise.sigma[v][u] *= factor;
    noise.step = step;
    noise.scale = calo_plane_crop(noise.scale, part);
    if (noise.pilot.data)
        noise.pilot = calo_plane_crop(noise.pilot, part);
    calo_slide_dct(problem->tile, calo_plane_crop(from, part), &noise, calo_plane_crop(to, part));
}

static void solve_luma(const calo_problem *problem, const calo_evidence *evidence)
{
    const int rounds = problem->plan->iterations ? problem->plan->iterations : luma_schedule.rounds;
    const calo_plane sharp = problem->seen.colour[0];
    const calo_plane fitted = calo_problem_plane(problem), estimate = calo_problem_plane(problem);
    const responses dct = dct_responses();
    calo_plane_copy(sharp, estimate);
    for (int round = 0; round < rounds; round++) {
        const settings now = settings_for(&luma_schedule, round, rounds);
        calo_fit(problem, 0, evidence, now.pull, estimate, fitted);
        calo_sliding_dct noise = noise_of_fit(problem, 0, evidence, &now, &dct);
        denoise(problem, fitted, noise, now.threshold, step_for(round, rounds), round, sharp);
        noise.pilot = sharp;
        denoise(problem, fitted, noise, wiener_factor, FINE_STEP, round + 1, sharp);
        CALO_EACH_VECTOR (x, y, sharp) {
            const vf light = vf_at_least(vf_at(sharp, x, y), 0);
            vf_put(estimate, x, y, light + overshoot * (light - vf_at(fitted, x, y)));
        }
    }
}

/* Colour mostly changes where brightness does, so luma lends its detail to the chromas. */

static void local_mean(const calo_problem *problem, calo_plane from, calo_plane to)
{
    const calo_gaussian window = calo_gaussian_of(guide_sigma);
    const calo_rect reach = calo_rect_grow((calo_rect){0, 0, to.width, to.height}, window.radius);
    calo_wrap_margins(from, window.radius);
    calo_blur_tile(problem->tile, calo_plane_crop(from, reach), &window, to);
}

/* Luma's detail, and what to multiply a local mean of products with it by, to get a slope. */
typedef struct guide {
    calo_plane detail, per_energy;
} guide;

static guide guide_of(const calo_problem *problem, calo_plane spare)
{
    const guide luma = {calo_problem_plane(problem), calo_problem_plane(problem)};
    calo_plane_copy(problem->seen.colour[0], spare);
    local_mean(problem, spare, luma.detail);
    CALO_EACH_VECTOR (x, y, spare) {
        const vf detail = vf_at(spare, x, y) - vf_at(luma.detail, x, y);
        vf_put(luma.detail, x, y, detail);
        vf_put(spare, x, y, detail * detail);
    }
    local_mean(problem, spare, luma.per_energy);
    CALO_EACH_VECTOR (x, y, spare) {
        const vf noise = vf_at(problem->noise, x, y);
        vf_put(luma.per_energy, x, y, 1 / (vf_at(luma.per_energy, x, y) + noise * noise));
    }
    return luma;
}

/* Moves the detail that luma explains out of `chroma`, into `lent`. */
static void take_lent(const calo_problem *problem, const guide *luma, calo_plane chroma,
                      calo_plane spare, calo_plane lent)
{
    local_mean(problem, chroma, spare);
    CALO_EACH_VECTOR (x, y, spare)
        vf_put(spare, x, y, (vf_at(chroma, x, y) - vf_at(spare, x, y)) * vf_at(luma->detail, x, y));
    local_mean(problem, spare, lent);
    CALO_EACH_VECTOR (x, y, lent) {
        const vf slope = vf_at(lent, x, y) * vf_at(luma->per_energy, x, y);
        vf_put(lent, x, y, slope * vf_at(luma->detail, x, y));
        vf_put(chroma, x, y, vf_at(chroma, x, y) - vf_at(lent, x, y));
    }
}

static void solve_chroma(const calo_problem *problem, int channel, const calo_evidence *evidence)
{
    const calo_plane sharp = problem->seen.colour[channel], estimate = calo_problem_plane(problem);
    const calo_plane fitted = calo_problem_plane(problem), lent = calo_problem_plane(problem);
    const guide luma = guide_of(problem, estimate);
    const responses dct = dct_responses();
    const int rounds = chroma_schedule.rounds;
    calo_plane_copy(sharp, estimate);
    for (int round = 0; round < rounds; round++) {
        const settings now = settings_for(&chroma_schedule, round, rounds);
        calo_fit(problem, channel, evidence, now.pull, estimate, fitted);
        take_lent(problem, &luma, fitted, estimate, lent);
        const calo_sliding_dct noise = noise_of_fit(problem, channel, evidence, &now, &dct);
        denoise(problem, fitted, noise, now.threshold, step_for(round, rounds), round, fitted);
        CALO_EACH_VECTOR (x, y, sharp)
            vf_put(estimate, x, y, vf_at(fitted, x, y) + vf_at(lent, x, y));
    }
    calo_plane_copy(estimate, sharp);
}

void calo_alternate(const calo_problem *problem, int channel, const calo_evidence *evidence)
{
    if (channel == 0)
        solve_luma(problem, evidence);
    else
        solve_chroma(problem, channel, evidence);
}

void calo_deblur_dct(const calo_problem *problem, int channel)
{
    const calo_evidence evidence = calo_problem_evidence(problem, channel);
    calo_alternate(problem, channel, &evidence);
}
