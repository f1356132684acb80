#include "job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "folders.h"
#include "inputs.h"
#include "passage.h"
#include "saving.h"

bool job_is_done(const job *task)
{
    for (int i = 0; i < task->output_count; i++)
        if (!task->outputs[i].made)
            return false;
    return true;
}

static bool has_replaced(const job *task, const char *path)
{
    for (int i = 0; i < task->output_count; i++)
        if (task->outputs[i].made && is_same_file(task->outputs[i].path, path))
            return true;
    return false;
}

bool job_can_repeat(const job *task)
{
    for (int i = 0; i < task->input_count; i++)
        if (task->pictures || is_device(task->inputs[i]) || has_replaced(task, task->inputs[i]))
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

static calo_save_options options_for(const step *last, const output *file)
{
    calo_save_options options = last->save;
    options.format = file->format;
    options.replace |= file->is_empty;
    if (!file->extra)
        return options;
    return (calo_save_options){
        .format = is_standard(file->path) ? CALO_FORMAT_PIPE : file->format,
        .strip = MAX(options.strip, file->maker->save.strip),
        .replace = options.replace,
    };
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
    return save_file(work, made->image, file->is_text ? made->text : NULL, file->path, options);
}

static calo_status save(attempt *work, const step *last, const calo_extra *made, output *file)
{
    if (file->made)
        return CALO_OK;
    calo_save_options options = options_for(last, file);
    TRY(is_standard(file->path) ? send(work, made, &options) : store(work, made, file, &options));
    file->made = true;
    return CALO_OK;
}

/* The extras go first, so that whoever waits for a result finds them there. */
static calo_status save_outputs(attempt *work, const step *last, job *task, const calo_extra *made)
{
    double started = seconds_now();
    for (int i = 0; i < task->output_count; i++)
        if (task->outputs[i].extra)
            TRY(save(work, last, &made[i], &task->outputs[i]));
    for (int i = 0; i < task->output_count; i++)
        TRY(save(work, last, &made[i], &task->outputs[i]));
    attempt_report(work, "save: %.1f ms", 1e3 * (seconds_now() - started));
    return CALO_OK;
}

calo_status job_run(attempt *work, const chain *steps, job *task, char **estimates)
{
    SCOPED calo_extra *made = new_array(task->output_count, sizeof *made);
    SCOPED char **of_steps = new_array(steps->count, sizeof *of_steps);
    calo_status status = pass_through(work, steps, task, made, of_steps);
    if (status == CALO_OK)
        status = save_outputs(work, last_step(steps), task, made);
    if (status == CALO_OK)
        *estimates = chain_estimates(steps, of_steps);
    if (*estimates && steps->count > 1)
        attempt_report(work, "estimated: %s", *estimates);
    for (int i = 0; i < task->output_count; i++) {
        calo_image_free(made[i].image);
        calo_blob_free(made[i].text);
    }
    for (int i = 0; i < steps->count; i++)
        free(of_steps[i]);
    return status;
}
