#include "job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "inputs.h"
#include "signals.h"

bool job_is_done(const job *task)
{
    for (int i = 0; i < task->output_count; i++)
        if (!task->outputs[i].made)
            return false;
    return true;
}

bool job_can_repeat(const job *task)
{
    for (int i = 0; i < task->input_count; i++)
        if (task->pictures || is_device(task->inputs[i]))
            return false;
    return true;
}

bool job_is_named_in(const job *task, const char *message)
{
    for (int i = 0; i < task->input_count; i++)
        if (strstr(message, task->pictures ? input_name("-") : input_name(task->inputs[i])))
            return true;
    for (int i = 0; i < task->output_count; i++)
        if (!is_standard(task->outputs[i].path) && strstr(message, task->outputs[i].path))
            return true;
    return strstr(message, "standard output") != NULL;
}

PRINTF(2, 3) static void report_detail(calo_context *ctx, const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const calo_settings *settings = calo_context_settings(ctx);
    settings->report(settings->user, CALO_DETAIL, line);
}

static calo_status load_inputs(attempt *work, const job *task, const calo_load_options *options,
                               calo_image **pictures)
{
    bool only_files = true;
    for (int i = 0; i < task->input_count; i++)
        only_files &= !is_standard(task->inputs[i]);
    if (only_files && task->input_count > 1)
        return calo_load_all(work->ctx, (const char *const *)task->inputs, task->input_count,
                             options, pictures);
    for (int i = 0; i < task->input_count; i++)
        TRY(load_picture(work, task->inputs[i], options, &pictures[i]));
    return CALO_OK;
}

static calo_save_options options_for(const request *asked, const output *file)
{
    calo_save_options options = asked->common.save;
    options.format = file->format;
    if (!file->extra)
        return options;
    return (calo_save_options){
        .format = is_standard(file->path) ? CALO_FORMAT_PIPE : file->format,
        .strip = options.strip,
        .replace = options.replace,
    };
}

static calo_type type_to_ask_for(const request *asked, const job *task, calo_frames inputs)
{
    calo_save_options options = options_for(asked, &task->outputs[0]);
    if (asked->op->keeps_samples || !inputs.images)
        return CALO_TYPE_AUTO;
    if (inputs.count == 0)
        return options.depth;
    /* The types rise with their depth, and the deepest that any result needs serves all. */
    calo_type type = CALO_TYPE_AUTO;
    for (int i = 0; i < task->output_count && !task->outputs[i].extra; i++) {
        calo_image like_result = *inputs.images[task->outputs[i].input];
        like_result.meta.deep |= calo_op_arity(asked->op, asked->own.values) == CALO_MANY_TO_ONE;
        options.format = task->outputs[i].format;
        calo_type needs = calo_type_for_saving(&like_result, &options);
        type = needs > type ? needs : type;
    }
    return type;
}

typedef struct file_list {
    char *const *paths;
    const calo_load_options *options;
} file_list;

static calo_status fetch_file(calo_context *ctx, const void *source, int index, calo_image **image)
{
    const file_list *files = source;
    return calo_load(ctx, files->paths[index], files->options, image);
}

static calo_status compute(attempt *work, const step *operation, const job *task,
                           calo_image **pictures, calo_result *result)
{
    const request *asked = operation->asked;
    calo_frames inputs = {(const calo_image *const *)pictures, task->input_count};
    const file_list files = {task->inputs, &asked->common.load};
    if (asked->op->fetches && job_can_repeat(task)) {
        inputs = (calo_frames){NULL, task->input_count, fetch_file, &files};
    } else if (!task->pictures) {
        double started = seconds_now();
        TRY(load_inputs(work, task, &asked->common.load, pictures));
        report_detail(work->ctx, "load: %.1f ms", 1e3 * (seconds_now() - started));
    }
    calo_settings *settings = calo_context_settings(work->ctx);
    settings->type = type_to_ask_for(asked, task, inputs);
    calo_status status = step_run(work, operation, inputs, result);
    settings->type = CALO_TYPE_AUTO;
    if (result->estimates[0])
        report_detail(work->ctx, "estimated: %s", result->estimates);
    return status;
}

static calo_status send(attempt *work, const calo_extra *made, const calo_save_options *options)
{
    if (made->text) {
        const calo_blob *text = made->text;
        if (fwrite(text->data, 1, text->size, stdout) == text->size && fflush(stdout) == 0)
            return CALO_OK;
        return ATTEMPT_FAIL(work, CALO_SYSTEM_FAILURE, "standard output: %s", strerror(errno));
    }
    calo_status status = calo_save_fd(work->ctx, made->image, STDOUT_FILENO, options);
    return attempt_blame(work, status, "standard output");
}

static calo_status store(attempt *work, const calo_extra *made, const output *file,
                         const calo_save_options *options)
{
    if (file->creates_folders)
        TRY(create_folders(work, file->path));
    /* A pipe has no temporary file, and its reader could keep a signal waiting for ever. */
    bool guarded = !is_device(file->path);
    if (guarded)
        writing_begin();
    calo_status status = file->is_text
                             ? calo_save_text(work->ctx, made->text, file->path, options->replace)
                             : calo_save(work->ctx, made->image, file->path, options);
    if (guarded)
        writing_end();
    return status;
}

static calo_status save(attempt *work, const request *asked, const calo_extra *made, output *file)
{
    if (file->made)
        return CALO_OK;
    calo_save_options options = options_for(asked, file);
    TRY(is_standard(file->path) ? send(work, made, &options) : store(work, made, file, &options));
    file->made = true;
    return CALO_OK;
}

/* The extras go first, since only now can one prove to be missing. */
static calo_status save_outputs(attempt *work, const request *asked, job *task,
                                const calo_result *result)
{
    double started = seconds_now();
    for (output *file = task->outputs; file < task->outputs + task->output_count; file++) {
        const calo_extra *made = file->extra ? calo_result_extra(result, file->extra->name) : NULL;
        if (file->extra && !made)
            return ATTEMPT_FAIL(work, CALO_BAD_USAGE,
                                "--%s has nothing to write with these options", file->extra->name);
        if (made)
            TRY(save(work, asked, made, file));
    }
    for (int i = 0; i < task->output_count && !task->outputs[i].extra; i++) {
        const calo_extra made = {"output", result->frames ? result->frames[i] : result->image,
                                 result->text};
        TRY(save(work, asked, &made, &task->outputs[i]));
    }
    report_detail(work->ctx, "save: %.1f ms", 1e3 * (seconds_now() - started));
    return CALO_OK;
}

calo_status job_run(attempt *work, const step *operation, job *task, calo_result *result)
{
    SCOPED calo_image **loaded = new_array(task->input_count, sizeof *loaded);
    calo_image **pictures = task->pictures ? task->pictures : loaded;
    calo_status status = compute(work, operation, task, pictures, result);
    for (int i = 0; i < task->input_count; i++) { /* saving may need their memory */
        calo_image_free(pictures[i]);
        pictures[i] = NULL;
    }
    return status == CALO_OK ? save_outputs(work, operation->asked, task, result) : status;
}
