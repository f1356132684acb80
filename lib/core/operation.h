/* For writing an operation: its table's rows and its result. See docs/architecture.md. */
#ifndef CALO_CORE_OPERATION_H
#define CALO_CORE_OPERATION_H

#include <calotype/operation.h>

#include "core/image.h"

/* calo_run for an operation on one picture. */
calo_status calo_run_one(calo_context *ctx, const calo_op *op, const calo_image *image,
                         const void *params, calo_result *result);

/* Refuses parameters that calo_param_parse would not have produced. */
calo_status calo_params_check(calo_context *ctx, const calo_param *table, const void *params);

/* The nearest number that parameter `name` takes, as an estimate must serve as an option. */
double calo_param_clamp(const calo_param *table, const char *name, double value);

/* Records an estimate as an option: calo_estimated(result, "--sigma %.3g", sigma). */
void calo_estimated(calo_result *result, const char *format, ...) CALO_PRINTF(2, 3);

/* The slot for the extra that parameter `name` asked for. The result owns what is put in it. */
calo_extra *calo_result_add(calo_result *result, const char *name);

/* Makes room for `count` frames in the result, all NULL. */
calo_status calo_result_reserve_frames(calo_context *ctx, calo_result *result, int count);

/* One input of an operation that `fetches`, however it was given. The caller releases it. */
calo_status calo_frames_fetch(calo_context *ctx, calo_frames frames, int index, calo_image **image);

/* Refuses frames that differ in size, naming the first that does. */
calo_status calo_check_same_size(calo_context *ctx, calo_frames frames);

#endif
