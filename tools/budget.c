#include "budget.h"

#include <math.h>

/* Estimates are rough, and other programs need memory too. */
static const double share_of_free_memory = 0.5;

/* Beside the input, for each of its pixels: four float copies in colour for an operation, or one
 * for a conversion. */
static const double working_bytes = 48, converting_bytes = 12;

/* For each pixel of a step's result: 16-bit colour with alpha. */
static const double waiting_bytes = 8;

size_t memory_budget(const request *asked)
{
    if (asked->common.settings.max_memory)
        return asked->common.settings.max_memory;
    return (size_t)((double)calo_available_memory() * share_of_free_memory);
}

/* At the chain's hungriest step, beside the inputs, if they all are like this one. */
static double working_memory(const chain *steps, const calo_image *input, int inputs)
{
    double most = 0, width = input->width, height = input->height;
    flow in = flow_of_inputs(inputs);
    EACH_STEP (each, steps) {
        const calo_op *op = each->op;
        const flow out = flow_through(each, in);
        const double scale =
            op->magnification ? op->magnification(each->own.values, (int)width, (int)height) : 1;
        const double before = width * height, after = before * scale * scale;
        const double working = (op->keeps_samples ? converting_bytes : working_bytes) * before *
                               flow_size(in) / flow_size(turns_of(each, in));
        const double waiting =
            (each == steps->steps ? 0 : before * flow_size(in)) + after * flow_size(out);
        most = fmax(most, working + waiting * waiting_bytes);
        width = fmin(ceil(width * scale), INT32_MAX);
        height = fmin(ceil(height * scale), INT32_MAX);
        in = out;
    }
    return most;
}

size_t memory_needed(const plan *jobs, const job *task)
{
    /* A context of its own, so that the real load is the one that reports. */
    calo_context *ctx = needed(
        calo_context_new(&(calo_settings){.max_pixels = jobs->asked->common.settings.max_pixels}));
    calo_load_options options = jobs->steps->steps->load;
    options.header_only = true;
    double total = 0;
    for (int i = 0; i < task->input_count; i++) {
        calo_image *header = NULL;
        if (!is_device(task->inputs[i]) && !calo_load(ctx, task->inputs[i], &options, &header))
            total += (double)header->stride * header->height +
                     working_memory(jobs->steps, header, task->input_count) / task->input_count;
        calo_image_free(header);
    }
    calo_context_free(ctx);
    return (size_t)fmin(total, (double)(SIZE_MAX / 4));
}
