#include "properties/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/space.h"
#include "properties/probes.h"
#include "support/measures.h"

enum {
    MOST_PIXELS = 1000000,   /* beyond this, a result is refused and not waited for */
    MOST_MEMORY = 256 << 20, /* so no case may need more */
    LARGE = 20000, /* pixels; such a case is there for its threads, and too slow for more */
    MOST_OUTPUTS = 16,
};

/* Between instruction sets. A sample may differ by this share of white, or of itself if it is
 * brighter. A hundredth of them may differ more, and so may a few pixels, as ties fall otherwise.
 */
static const double isa_tolerance = 0.004, ties = 4;

static int complaints;

void complain(const char *line, const char *format, ...)
{
    char fault[512] = "";
    va_list arguments;
    va_start(arguments, format);
    calo_vappend(fault, sizeof fault, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: CALO_CASE='%s'\n", fault, line);
    complaints++;
}

void assert_no_complaint(void)
{
    ck_assert_msg(complaints == 0, "%d faults, each with its case on standard error", complaints);
}

/* Running. */

typedef struct conditions {
    const char *name;
    calo_isa isa;
    int threads;
    int poison; /* four bytes of 0xff are a NaN */
} conditions;

static const conditions plain = {"one thread", CALO_ISA_AVX512, 1, 0xff},
                        baseline = {"baseline", CALO_ISA_BASELINE, 1, 0xff},
                        avx2 = {"avx2", CALO_ISA_AVX2, 1, 0xff};

/* One call in a context of its own, and what came of it. */
typedef struct outcome {
    const char *line;
    calo_context *ctx;
    calo_status status;
    calo_result result;
    int lost_samples;
    int count;
    const calo_image *pictures[MOST_OUTPUTS]; /* the result or its first frames, then the extras */
    int extras_from;
} outcome;

static void list_pictures(outcome *got)
{
    const calo_result *result = &got->result;
    if (result->image)
        got->pictures[got->count++] = result->image;
    for (int i = 0; i < result->frame_count && got->count < MOST_OUTPUTS - CALO_MAX_EXTRAS; i++)
        got->pictures[got->count++] = result->frames[i];
    got->extras_from = got->count;
    for (int i = 0; i < CALO_MAX_EXTRAS; i++)
        if (result->extras[i].image)
            got->pictures[got->count++] = result->extras[i].image;
}

/* Each seed asks for another type of result, as the tools do for a file or a pipe. */
static calo_type type_wanted(const op_case *call)
{
    return (calo_type)(call->described.seed % (CALO_F32 + 1));
}

static outcome run(const char *line, const op_case *call, conditions under)
{
    outcome got = {line, calo_context_new(&(calo_settings){under.threads, type_wanted(call),
                                                           MOST_PIXELS, MOST_MEMORY})};
    char place[CASE_LINE_SIZE + 16];
    snprintf(place, sizeof place, "CALO_CASE='%s'", line);
    _mark_point(place, 0); /* Check prints this after a crash or a time-out */
    probes = (library_probes){under.isa, under.poison};
    got.status = calo_run(got.ctx, call->op, call->inputs, call->params, &got.result);
    got.lost_samples = probes.lost_samples;
    list_pictures(&got);
    return got;
}

/* A context that may hold one byte can allocate it only if it holds nothing else. */
static void dismiss(outcome *got)
{
    calo_result_clear(&got->result);
    calo_context_settings(got->ctx)->max_memory = 1;
    CALO_SCOPED void *byte = calo_alloc(got->ctx, 1, 1);
    if (!byte)
        complain(got->line, "memory leaks");
    calo_context_free(got->ctx);
}

#define OUTCOME __attribute__((cleanup(dismiss))) outcome

/* What holds for one call. */

static void check_refusal(const outcome *got)
{
    const char *message = calo_message(got->ctx);
    if (got->count || got->result.text || got->result.estimates[0] || got->result.extras[0].name)
        complain(got->line, "a failure leaves a result");
    if (got->status > CALO_BAD_USAGE || !message[0])
        complain(got->line, "status %d, '%s'", got->status, message);
}

static bool says_nan(const char *text)
{
    for (calo_span rest = calo_span_of(text), word; calo_next_field(&rest, " ,-\n[]", &word);)
        if (calo_span_is(word, "nan") || calo_span_is(word, "inf"))
            return true;
    return false;
}

static void check_finite(const outcome *got)
{
    for (int i = 0; i < got->count; i++)
        if (!is_finite(got->pictures[i]))
            complain(got->line, "picture %d is not finite", i + 1);
    for (int i = 0; i <= CALO_MAX_EXTRAS; i++) {
        const calo_blob *text = i ? got->result.extras[i - 1].text : got->result.text;
        if (text && says_nan((const char *)text->data))
            complain(got->line, "a text is not finite");
    }
}

/* They are for giving back as options. */
static void check_estimates(const outcome *got, const calo_op *op)
{
    CALO_SCOPED void *params = calo_alloc(ctx, 1, op->params_size);
    char copy[sizeof got->result.estimates], *rest;
    memcpy(copy, got->result.estimates, sizeof copy);
    const calo_param *param = NULL;
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (strncmp(word, "--", 2) == 0)
            param = calo_param_find(op->params, word + 2);
        else if (param && calo_param_parse(ctx, param, word, params) != CALO_OK)
            complain(got->line, "an estimate is no option (%s)", calo_message(ctx));
}

static bool has_metadata_of(const calo_image *image, const calo_image *input, const calo_op *op)
{
    const calo_metadata *a = &image->meta, *b = &input->meta;
    return a->xmp == b->xmp && a->iptc == b->iptc && a->dpi[0] > 0 &&
           (needs_of(op).changes_exif || (a->exif == b->exif && a->shot.time == b->shot.time));
}

/* Plain numbers, such as a mask, are no longer the photograph. */
static void check_metadata(const outcome *got, const calo_image *image, const op_case *call)
{
    const calo_frames inputs = call->inputs;
    if (image->kind == CALO_DATA || inputs.count == 0)
        return;
    bool kept = false, same_gamut = false;
    for (int i = 0; i < inputs.count; i++) {
        kept |= has_metadata_of(image, inputs.images[i], call->op);
        same_gamut |= calo_same_primaries(&image->space, &inputs.images[i]->space);
    }
    if (!kept)
        complain(got->line, "metadata is lost");
    if (!same_gamut)
        complain(got->line, "the gamut changes");
    if (image->kind == CALO_RADIANCE &&
        (image->type != CALO_F32 || !calo_curve_is_linear(&image->space.curve)))
        complain(got->line, "radiance is not linear float");
}

static void check_alpha(const outcome *got, const calo_image *image, calo_frames inputs)
{
    const calo_image *input = inputs.images[0];
    if (!calo_has_alpha(input) || image->kind == CALO_DATA)
        return;
    if (!calo_has_alpha(image)) {
        complain(got->line, "alpha is lost");
        return;
    }
    if (inputs.count > 1 || image->width != input->width || image->height != input->height)
        return;
    double worst = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            const double before = sample_at(input, x, y, input->channels - 1);
            if (before >= 0 && before <= 1)
                worst = fmax(worst, fabs(sample_at(image, x, y, image->channels - 1) - before));
        }
    if (worst > (image->type == CALO_U8 ? 0.51 / 255 : 1e-4))
        complain(got->line, "alpha changes by %g", worst);
}

static void check_result(const outcome *got, const op_case *call)
{
    if (got->extras_from == 0 && !got->result.text)
        complain(got->line, "success leaves no result");
    check_finite(got);
    check_estimates(got, call->op);
    for (int i = 0; i < got->extras_from; i++) {
        check_metadata(got, got->pictures[i], call);
        if (call->inputs.count > 0 && call->described.series != SERIES_MIXED &&
            !needs_of(call->op).changes_alpha)
            check_alpha(got, got->pictures[i], call->inputs);
    }
}

/* What holds between calls. */

static bool is_same_shape(const calo_image *a, const calo_image *b)
{
    return a->width == b->width && a->height == b->height && a->channels == b->channels;
}

/* The share of samples that differ by more than `limit`, of white or of themselves. */
static double share_beyond(const calo_image *a, const calo_image *b, double limit)
{
    if (!is_same_shape(a, b))
        return 1;
    int count = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            for (int c = 0; c < a->channels; c++) {
                const double ours = sample_at(a, x, y, c), theirs = sample_at(b, x, y, c);
                count += fabs(ours - theirs) > limit * fmax(fabs(ours), 1);
            }
    return (double)count / a->width / a->height / a->channels;
}

/* Beside a huge sample the others are rounding errors, and frames of nothing align by chance. */
static bool is_ill_conditioned(const op_case *call)
{
    return needs_of(call->op).chaotic || call->has_wild_samples ||
           (call->inputs.count > 1 && call->described.content != CONTENT_SCENE);
}

static void check_isa(const outcome *first, const op_case *call, conditions under)
{
    OUTCOME other = run(first->line, call, under);
    if (other.status == CALO_OK)
        check_finite(&other);
    if (other.lost_samples > 0)
        complain(first->line, "%d samples are NaN, and stored as 0", other.lost_samples);
    if (is_ill_conditioned(call))
        return;
    if (other.status != first->status || other.count != first->count) {
        complain(first->line, "%s ends otherwise", under.name);
        return;
    }
    for (int i = 0; i < first->extras_from; i++) {
        const double share = share_beyond(first->pictures[i], other.pictures[i], isa_tolerance);
        const double pixels = (double)other.pictures[i]->width * other.pictures[i]->height;
        if (share > 0.01 + ties / pixels)
            complain(first->line, "%s differs in %.0f%% of the samples", under.name, 100 * share);
    }
}

/* Rubbish that is large, zero, grey or negative as a float, to fall either side of a comparison. */
static int poison_for(const op_case *call)
{
    static const int poisons[] = {0x4b, 0x00, 0x3e, 0x4b, 0xcb};
    return poisons[call->described.seed % CALO_COUNT(poisons)];
}

static void check_repeat(const outcome *first, op_case *call)
{
    const conditions crowded = {"three threads, padded rows and other rubbish in new memory",
                                CALO_ISA_AVX512, 3, poison_for(call)};
    const uint64_t expected = digest_result(&first->result); /* which may share their samples */
    probes.poison = crowded.poison;
    case_pad(call);
    OUTCOME other = run(first->line, call, crowded);
    if (other.status != first->status || digest_result(&other.result) != expected)
        complain(first->line, "the bytes change with %s", crowded.name);
}

calo_status try_case(const char *line)
{
    CALO_SCOPED op_case *call = case_new(line);
    const uint64_t before = digest_case(call);
    const clock_t start = clock();
    OUTCOME first = run(line, call, plain);
    if (getenv("CALO_VERBOSE"))
        fprintf(stderr, "%7.1f ms  %s  # %s\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC,
                line, first.status == CALO_OK ? "done" : calo_message(first.ctx));
    if (first.status == CALO_OK)
        check_result(&first, call);
    else
        check_refusal(&first);
    if (first.status == CALO_BAD_USAGE || first.result.frame_count > MOST_OUTPUTS)
        return first.status; /* nothing was computed, or a great deal */
    if (call->described.width * call->described.height < LARGE)
        check_isa(&first, call, call->described.seed % 3 ? baseline : avx2);
    if (digest_case(call) != before)
        complain(line, "an input has changed");
    check_repeat(&first, call);
    return first.status;
}

void compare_cases(const char *line, const char *other)
{
    CALO_SCOPED op_case *ours = case_new(line), *theirs = case_new(other);
    OUTCOME a = run(line, ours, plain), b = run(other, theirs, plain);
    if (a.status != b.status)
        complain(line, "it ends otherwise than %s (%s)", other, calo_message(a.ctx));
    else if (a.extras_from > 0) {
        const double share = share_beyond(b.pictures[0], a.pictures[0], 0.03);
        if (share > 0.2)
            complain(line, "%.0f%% of the picture is affected", 100 * share);
    }
}
