/* Every operation and method while memory runs out. */
#include <calotype/align.h>
#include <calotype/compare.h>
#include <stdio.h>

#include "core/operation.h"
#include "faults/starve.h"
#include "support/cases.h"

static calo_status run(calo_context *own, const void *data, calo_result *made)
{
    const op_case *call = data;
    return calo_run(own, call->op, call->inputs, call->params, made);
}

START_TEST(each_use_of_an_operation)
{
    const calo_op *op = calo_ops()[_i];
    const op_uses uses = uses_of(op);
    for (int i = 0; i < uses.count; i++) {
        char line[CASE_LINE_SIZE];
        snprintf(line, sizeof line, "%s %s", op->name, uses.options[i]);
        CALO_SCOPED op_case *call = case_new(line);
        starve((trial){line, run, call});
    }
}
END_TEST

/* These have no picture for a result, so their figures stand in for the estimates. */

typedef struct comparison {
    const calo_image *reference, *picture;
    calo_metric metric;
} comparison;

static calo_status compare(calo_context *own, const void *data, calo_result *made)
{
    const comparison *pair = data;
    calo_compare_params params = calo_compare_defaults();
    params.metrics = 1u << pair->metric;
    params.heat_map = pair->metric == CALO_PSNR;
    calo_scores scores;
    CALO_TRY(calo_compare(own, pair->reference, pair->picture, &params, &scores));
    made->image = scores.heat_map;
    calo_estimated(made, "%a", scores.value[pair->metric]);
    return CALO_OK;
}

START_TEST(each_metric)
{
    const bool has_scales = _i == CALO_MS_SSIM || _i == CALO_TMQI;
    const int side = has_scales ? 180 : 48, channels = _i >= CALO_CCPR ? 1 : 3;
    const comparison pair = {noise_picture(side, side, 3, _i == CALO_TMQI ? CALO_F32 : CALO_U8, 1),
                             noise_picture(side, side, channels, CALO_U8, 2), _i};
    starve((trial){calo_metrics[_i].name, compare, &pair});
}
END_TEST

static calo_status group(calo_context *own, const void *data, calo_result *made)
{
    int groups[3], count;
    CALO_TRY(calo_group_frames(own, ((const op_case *)data)->inputs, groups, &count));
    calo_estimated(made, "%d: %d %d %d", count, groups[0], groups[1], groups[2]);
    return CALO_OK;
}

START_TEST(finding_brackets)
{
    CALO_SCOPED op_case *call = case_new("align 256x192 frames:3");
    starve((trial){"grouping", group, call});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_use_of_an_operation, 0, op_count());
    tcase_add_loop_test(tests, each_metric, 0, CALO_METRIC_COUNT);
    tcase_add_test(tests, finding_brackets);
}
