/* The steps of blind deblurring, as they call one another. */
#ifndef CALO_OPS_DEBLUR_BLIND_PARTS_H
#define CALO_OPS_DEBLUR_BLIND_PARTS_H

#include <math.h>

#include "core/block.h"
#include "math/fft.h"

/* A blur's covariance, in square pixels. */
typedef struct calo_spread {
    float xx, xy, yy;
} calo_spread;

/* The variance along the longer axis. */
static inline float calo_spread_major(calo_spread spread)
{
    return (spread.xx + spread.yy + hypotf(spread.xx - spread.yy, 2 * spread.xy)) / 2;
}

static inline float calo_spread_minor(calo_spread spread)
{
    return spread.xx + spread.yy - calo_spread_major(spread);
}

/* survey.c: where the picture's edges are, and how soft. */

enum {
    CALO_CELL = 32,      /* pixels on a side */
    CALO_DIRECTIONS = 4, /* across, down, and the falling and rising diagonals */
};

typedef struct calo_edge_cell {
    float fine[CALO_DIRECTIONS], coarse[CALO_DIRECTIONS]; /* the steepest slopes, at two scales */
    float xx, xy, yy;                                     /* the structure tensor */
} calo_edge_cell;

typedef struct calo_edge_survey {
    calo_edge_cell *cells; /* for CALO_SCOPED; in reading order */
    int across, down;
} calo_edge_survey;

/* Luminance, and how far each pixel obeys the blur: 1, or 0 where it is clipped or transparent. */
typedef struct calo_light {
    calo_plane value, trust;
} calo_light;

/* From a block of linear light that came from `image`. */
calo_light calo_light_of(calo_tile *tile, const calo_image *image, const calo_block *block)
    CALO_PER_ISA(calo_light_of);

calo_status calo_survey_edges(calo_context *ctx, const calo_image *image, calo_edge_survey *survey)
    CALO_PER_ISA(calo_survey_edges);

/* How much an area of the picture can tell about a kernel: its edges, in their weakest direction.
 */
float calo_survey_worth(const calo_edge_survey *survey, calo_rect area)
    CALO_PER_ISA(calo_survey_worth);

/* The Gaussian that would make perfect edges as soft as the picture's steepest. */
calo_spread calo_survey_softness(const calo_edge_survey *survey) CALO_PER_ISA(calo_survey_softness);

/* glare.c: clipped lights. */

/* Takes trust and detail from the surroundings of what has no trust, under a kernel that is `reach`
 * samples long. */
calo_status calo_hide_glare(calo_context *ctx, calo_light light, int reach)
    CALO_PER_ISA(calo_hide_glare);

/* windows.c: the parts of the picture that a kernel is estimated on. */

typedef struct calo_subject {
    calo_image *small; /* for CALO_SCOPED: the light, `factor` times smaller, or NULL */
    int factor;
    const calo_image *image;
    const calo_edge_survey *survey;
} calo_subject;

calo_status calo_subject_new(calo_context *ctx, const calo_image *image,
                             const calo_edge_survey *survey, calo_subject *subject)
    CALO_PER_ISA(calo_subject_new);

/* A window's planes repeat. Beyond what was seen lies a gap, so that no blur spans the join. */
typedef struct calo_window {
    calo_plane seen;       /* luminance, scaled so that its gradient has a mean square of 1 */
    calo_plane trust;      /* 0 in the gap */
    float level, contrast; /* the luminance is level + contrast * seen */

    /* What latent.c believes so far. */
    calo_spectrum filled;    /* of `seen`, with guesses where that is not trusted */
    calo_plane across, down; /* the sharp picture's gradient, to judge by the prior */
    calo_spectrum guide;     /* the spectrum of minus its divergence */
    float doubt;             /* the variance of its error; 0 before the first step */
    float noise;             /* the variance of `seen` */
} calo_window;

enum {
    CALO_MAX_WINDOWS = 4
};

/* A block for CALO_SCOPED. All its windows are of one size. */
typedef struct calo_windows {
    int count;
    calo_fft_plan *plan;
    calo_window window[CALO_MAX_WINDOWS];
} calo_windows;

/* The best windows for a kernel that is `reach` samples long, with a sample every `step` pixels. */
calo_status calo_windows_choose(calo_context *ctx, const calo_subject *subject, double step,
                                int reach, calo_windows **windows)
    CALO_PER_ISA(calo_windows_choose);

/* latent.c: the sharp picture behind a window, and what it says about the kernel. */

/* The normal equations of a kernel. Each plane has its origin in the middle. */
typedef struct calo_kernel_equations {
    calo_plane self;  /* for each offset between two taps */
    calo_plane cross; /* for each tap */
} calo_kernel_equations;

/* Improves the window's beliefs, and fills in the equations of a better kernel. `slack` is the
 * variance that is allowed, beyond the noise, for errors in `kernel`. */
void calo_latent_step(calo_tile *tile, const calo_fft_plan *plan, calo_window *window,
                      calo_plane kernel, float slack, const calo_kernel_equations *equations)
    CALO_PER_ISA(calo_latent_step);

/* A new tile plane with the sharp picture that a kernel gives, on the scale of `seen`. */
calo_plane calo_latent_picture(calo_tile *tile, const calo_fft_plan *plan, calo_window *window,
                               calo_plane kernel, float slack) CALO_PER_ISA(calo_latent_picture);

/* trail.c: kernels that are thin trails of light. */

/* How a kernel is kept thin. Raising any gives a cleaner trail, but loses its faint parts. */
typedef struct calo_pruning {
    float price;  /* of a tap that is not yet in use */
    float smooth; /* the weight of the kernel's squared gradient */
    float faint;  /* taps below this share of the peak go */
    float speck;  /* islands below this share of the whole go */
} calo_pruning;

/* The kernel that blurs nothing. */
calo_status calo_trail_point(calo_context *ctx, calo_plane *kernel) CALO_PER_ISA(calo_trail_point);

/* The plan that calo_trail_fit needs for these equations. */
calo_status calo_trail_plan(calo_context *ctx, const calo_kernel_equations *equations,
                            calo_fft_plan **plan) CALO_PER_ISA(calo_trail_plan);

/* Moves `kernel` to the trail that best fits the equations. */
void calo_trail_fit(calo_tile *tile, const calo_fft_plan *plan,
                    const calo_kernel_equations *equations, const calo_pruning *pruning,
                    calo_plane kernel) CALO_PER_ISA(calo_trail_fit);

/* Replaces a kernel by one `zoom` times as large, with room to grow and sides up to `longest`. */
calo_status calo_trail_enlarge(calo_context *ctx, calo_plane *kernel, float zoom, int longest)
    CALO_PER_ISA(calo_trail_enlarge);

/* A tidy copy with the centroid on its middle tap, so that deblurring moves nothing. */
calo_status calo_trail_centre(calo_context *ctx, calo_plane kernel, calo_plane *centred)
    CALO_PER_ISA(calo_trail_centre);

calo_spread calo_trail_spread(calo_plane kernel) CALO_PER_ISA(calo_trail_spread);

/* A kernel's area over that of a round one of its length: 1 for a disc or a Gaussian. */
float calo_trail_fill(calo_plane kernel) CALO_PER_ISA(calo_trail_fill);

/* The most weight that a kernel shares with any round Gaussian: near 1 for a soft lens, 0.7 for a
 * disc, and less the longer a trail is beside its width. Stray taps count only by their weight. */
float calo_trail_roundness(calo_plane kernel) CALO_PER_ISA(calo_trail_roundness);

/* shake.c: the search from coarse to fine. */

/* A tidy kernel with sides up to about `longest`. Unless a shake is `certain`, the search
 * gives up with a point if it has seen no sign of one by half size. */
calo_status calo_find_shake(calo_context *ctx, const calo_subject *subject, int longest,
                            bool certain, calo_plane *kernel) CALO_PER_ISA(calo_find_shake);

/* verdict.c: whether a kernel helps. */

typedef struct calo_verdict {
    float clutter;    /* blur, ghosts and ringing that are left, where 1 is the picture as it is */
    float local;      /* the same, as a mean over cells that are each judged alone */
    float ringing;    /* the share of the result's contrast that is in cells made no cleaner */
    float undershoot; /* how much of the result is below black, against the sum of its gradients */
} calo_verdict;

/* For a kernel with a tap every `step` pixels. */
calo_status calo_judge_kernel(calo_context *ctx, const calo_subject *subject, double step,
                              calo_plane kernel, calo_verdict *verdict)
    CALO_PER_ISA(calo_judge_kernel);

/* imprint.c: whether the picture bears a kernel's mark. */

/* Logarithms of how much better the spectra of patches fit with the kernel than with softness
 * alone. */
typedef struct calo_imprint {
    float weakest; /* in the patches where that is least; zero if there are none to go by */
    float troughs; /* on average, when stripes are allowed for */
} calo_imprint;

calo_status calo_measure_imprint(calo_context *ctx, const calo_image *image,
                                 const calo_edge_survey *survey, calo_plane kernel,
                                 calo_imprint *imprint) CALO_PER_ISA(calo_measure_imprint);

#endif
