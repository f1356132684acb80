#include "plan.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"
#include "names.h"

/* The file behind standard output, or a text that is no path. */
static const char *redirected_path(char path[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/fd/1", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = 0;
    return path;
}

/* The format that `> out.jpg` asks for. */
static calo_format redirected_format(void)
{
    return calo_format_of_path(redirected_path((char[PATH_MAX]){0}));
}

/* Any other name, such as out.tmp, may well hold the pipe format. */
static calo_status refuse_foreign_redirect(void)
{
    static const char *const foreign[] = {".dng", ".gif", ".ico", ".jp2", ".jxl", ".pbm",
                                          ".pdf", ".psd", ".qoi", ".svg", ".tga"};
    const char *dot = strrchr(redirected_path((char[PATH_MAX]){0}), '.');
    for (int i = 0; dot && i < COUNT(foreign); i++)
        if (strcasecmp(dot, foreign[i]) == 0)
            return FAIL(CALO_BAD_USAGE, "%s cannot be written; choose .jpg, .png or .tif, say",
                        dot);
    return CALO_OK;
}

static calo_status open_standard_output(plan *jobs)
{
    jobs->pattern = new_text("-");
    if (last_step(jobs->steps)->op->text_extension)
        return CALO_OK;
    if (isatty(STDOUT_FILENO) && !jobs->asked->common.dry_run)
        return FAIL(CALO_BAD_USAGE,
                    "a picture cannot go to the terminal; give -o FILE, or pipe it on");
    if (!jobs->format)
        jobs->format = redirected_format();
    jobs->format_is_default = !jobs->format;
    if (!jobs->format_is_default)
        return CALO_OK;
    jobs->format = CALO_FORMAT_PIPE;
    return refuse_foreign_redirect();
}

/* Adds those that go to standard output to *writers. */
static calo_status check_extra_patterns(const step *maker, int *writers)
{
    for (const calo_param *param = maker->own.table; param->name; param++) {
        const char *pattern = extra_pattern(maker, param);
        if (!pattern)
            continue;
        if (is_standard(pattern))
            ++*writers;
        else if (names_folder(pattern))
            return FAIL(CALO_BAD_USAGE, "--%s takes a file, or a pattern with {name}, not a folder",
                        param->name);
        TRY(check_pattern(param->name, pattern));
    }
    return CALO_OK;
}

static calo_status check_extras(const plan *jobs)
{
    int writers = is_standard(jobs->pattern) + is_standard(jobs->asked->common.log);
    EACH_STEP (each, jobs->steps) {
        console_set_place(each->label);
        calo_status status = check_extra_patterns(each, &writers);
        console_set_place(NULL);
        TRY(status);
    }
    if (writers > 1)
        return FAIL(CALO_BAD_USAGE, "only one output can go to standard output; name the others");
    return CALO_OK;
}

static bool holds_signed_floats(calo_format format)
{
    return format == CALO_FORMAT_TIFF || format == CALO_FORMAT_PIPE || format == CALO_FORMAT_PFM ||
           format == CALO_FORMAT_EXR || format == CALO_FORMAT_PFS;
}

/* What an operation leaves unclipped must not be clipped by its file, so {ext} is TIFF's. */
static calo_status keep_unclipped(plan *jobs)
{
    const step *last = last_step(jobs->steps);
    const char *option = last->op->unclipped ? last->op->unclipped(last->own.values) : NULL;
    if (!option)
        return CALO_OK;
    jobs->format_is_default = false;
    if (!jobs->format && strstr(jobs->pattern, "{ext}") && !calo_format_of_path(jobs->pattern))
        jobs->format = CALO_FORMAT_TIFF;
    const calo_format format = jobs->format ? jobs->format : calo_format_of_path(jobs->pattern);
    if (format && !holds_signed_floats(format))
        return FAIL(CALO_BAD_USAGE, "%s: a %s file would clip the values; write a .tif", option,
                    calo_format_name(format));
    if (last->save.depth && last->save.depth != CALO_F32)
        return FAIL(CALO_BAD_USAGE, "%s: integers would clip the values; leave out --bits", option);
    return CALO_OK;
}

calo_status plan_open(const request *asked, const chain *steps, plan *jobs)
{
    const step *last = last_step(steps);
    *jobs = (plan){asked, steps, .format = last->save.format};
    const char *typed = asked->common.output, *extension = last->op->text_extension;
    if (!typed || is_standard(typed) || strcmp(typed, "/dev/stdout") == 0)
        TRY(open_standard_output(jobs));
    else if (!names_folder(typed))
        jobs->pattern = new_text("%s", typed);
    else
        jobs->pattern = new_text("%s/{name}.%s", typed, extension ? extension : "{ext}");
    TRY(check_writable(jobs->format));
    TRY(check_pattern("output", jobs->pattern));
    TRY(keep_unclipped(jobs));
    return check_extras(jobs);
}

static void drop_job(const job *dropped)
{
    for (int i = 0; i < dropped->output_count; i++)
        free(dropped->outputs[i].path);
    free(dropped->outputs);
}

void plan_drop_jobs(plan *jobs)
{
    for (int i = 0; i < jobs->count; i++)
        drop_job(&jobs->jobs[i]);
    jobs->count = 0;
}

void plan_close(plan *jobs)
{
    plan_drop_jobs(jobs);
    free(jobs->jobs);
    free(jobs->ordered);
    free(jobs->pattern);
}

/* Tells the frames of one input apart, by a number from 1 before the extension. */
static void number_output(output *file, int index, int count)
{
    if (is_device(file->path))
        return;
    SCOPED char *path = file->path;
    SCOPED char *stem = without_extension(path);
    SCOPED char *last = new_text("%d", count);
    file->path = new_text("%s-%0*d%s", stem, (int)strlen(last), index + 1, path + strlen(stem));
}

/* Adds an output like `model` for each of the pictures. `format` is for {ext}, if it is known. */
static void add_outputs(const plan *jobs, job *to, output model, flow pictures, calo_format format)
{
    const char *pattern = model.extra ? extra_pattern(model.maker, model.extra) : jobs->pattern;
    /* What is made from nothing has no format to keep, and should not suffer JPEG's. */
    const bool has_input = to->input_count > 0;
    to->outputs = needed(
        reallocarray(to->outputs, (size_t)to->output_count + flow_size(pictures), sizeof(output)));
    for (int i = 0; i < flow_size(pictures); i++) {
        output *added = &to->outputs[to->output_count++];
        *added = model;
        added->turn = i;
        added->input = i / pictures.each;
        added->creates_folders = has_placeholder(pattern);
        added->path = expand_pattern(pattern, has_input ? to->inputs[added->input] : "picture",
                                     has_input || format ? format : CALO_FORMAT_PNG,
                                     jobs->asked->common.load.accept);
        if (pictures.each > 1)
            number_output(added, i % pictures.each, pictures.each);
        added->format = model.format ? model.format : calo_format_of_path(added->path);
        if (model.extra)
            added->is_text = model.extra->is_text && !(model.extra->or_picture && added->format);
    }
}

static void add_extras(const plan *jobs, job *to, calo_format format)
{
    flow pictures = flow_of_inputs(to->input_count);
    EACH_STEP (each, jobs->steps) {
        for (const calo_param *param = each->own.table; param->name; param++)
            if (extra_pattern(each, param))
                add_outputs(jobs, to, (output){.extra = param, .maker = each},
                            turns_of(each, pictures), format);
        pictures = flow_through(each, pictures);
    }
}

job *plan_add(plan *jobs, char *const *inputs, int count, calo_format format)
{
    if (jobs->count == jobs->capacity) {
        jobs->capacity = 2 * jobs->capacity + 1;
        jobs->jobs = needed(reallocarray(jobs->jobs, jobs->capacity, sizeof(job)));
    }
    job *added = &jobs->jobs[jobs->count++];
    *added = (job){inputs, count};

    const step *last = last_step(jobs->steps);
    const output result = {
        .maker = last, .format = jobs->format, .is_text = last->op->text_extension != NULL};
    add_outputs(jobs, added, result, flow_of_results(jobs->steps, count),
                jobs->format ? jobs->format : format);
    add_extras(jobs, added, format);
    return added;
}

/* Pictures may follow one another in any format that was asked for by name, as ffmpeg takes them.
 * But `> out.jpg` would show only the first. */
static bool stream_holds_several(const plan *jobs)
{
    switch (jobs->format) {
    case CALO_FORMAT_PIPE:
    case CALO_FORMAT_PNM:
    case CALO_FORMAT_PGM:
    case CALO_FORMAT_PPM:
    case CALO_FORMAT_PAM:
    case CALO_FORMAT_PFM:
    case CALO_FORMAT_PFS:
        return true;
    default:
        return redirected_format() != jobs->format;
    }
}

bool plan_holds_several(const plan *jobs)
{
    EACH_STEP (each, jobs->steps)
        for (const calo_param *param = each->own.table; param->name; param++) {
            const char *pattern = extra_pattern(each, param);
            if (pattern && !is_per_input(pattern))
                return false;
        }
    return is_standard(jobs->pattern) ? stream_holds_several(jobs) : is_per_input(jobs->pattern);
}

static calo_status check_format(const output *file)
{
    if (file->is_text && file->format)
        return FAIL(CALO_BAD_USAGE,
                    "%s is a name for a picture, and this is a text; choose another", file->path);
    if (file->is_text)
        return CALO_OK;
    if (!file->format)
        return FAIL(CALO_BAD_USAGE,
                    "%s: the name shows no format; end it in .jpg, .png or .tif, say%s", file->path,
                    file->extra ? "" : ", or in / for a folder, or give --format");
    if (!calo_format_writable(file->format))
        return FAIL(CALO_BAD_USAGE, "%s: %s cannot be written; choose .jpg, .png or .tif, say",
                    file->path, calo_format_name(file->format));
    return CALO_OK;
}

static calo_status check_folder(const output *file)
{
    SCOPED char *folder = folder_of(file->path);
    while (file->creates_folders && access(folder, F_OK) != 0 && errno == ENOENT &&
           strcmp(folder, ".") != 0) {
        SCOPED char *missing = folder;
        folder = folder_of(missing);
    }
    if (access(folder, W_OK | X_OK) == 0)
        return CALO_OK;
    if (errno == ENOENT)
        return FAIL(CALO_BAD_USAGE, "%s: there is no folder %s; create it first", file->path,
                    folder);
    return FAIL(CALO_SYSTEM_FAILURE, "%s: cannot write in %s: %s", file->path, folder,
                strerror(errno));
}

calo_status check_output(const common_options *common, output *file)
{
    if (is_standard(file->path) && file->extra && !file->is_text && isatty(STDOUT_FILENO))
        return FAIL(CALO_BAD_USAGE, "--%s: a picture cannot go to the terminal", file->extra->name);
    if (is_standard(file->path))
        return CALO_OK;
    if (is_device(file->path)) {
        file->format = file->format ? file->format : CALO_FORMAT_PIPE;
        return CALO_OK;
    }
    TRY(check_format(file));
    struct stat existing;
    bool exists = lstat(file->path, &existing) == 0;
    if (!exists && errno != ENOENT)
        return FAIL(CALO_BAD_USAGE, "%s: %s", file->path, strerror(errno));
    if (exists && S_ISDIR(existing.st_mode))
        return FAIL(CALO_BAD_USAGE, "%s is a folder; choose another name", file->path);
    if (exists && !common->skip_existing && !common->save.replace)
        return FAIL(CALO_BAD_USAGE, "%s exists; give --force to replace it%s", file->path,
                    file->creates_folders ? ", or --skip-existing to resume" : "");
    file->is_empty = exists && S_ISREG(existing.st_mode) && existing.st_size == 0;
    file->made = exists && common->skip_existing && !file->is_empty;
    return file->made ? CALO_OK : check_folder(file);
}

static calo_status check_standard_output(const plan *jobs)
{
    bool several_results =
        jobs->count > 1 ||
        (jobs->count == 1 && flow_size(flow_of_results(jobs->steps, jobs->jobs->input_count)) > 1);
    if (several_results && is_standard(jobs->pattern) && !stream_holds_several(jobs))
        return FAIL(CALO_BAD_USAGE, "a %s file holds only one picture; give -o FOLDER/",
                    calo_format_name(jobs->format));
    for (int i = 0; jobs->count > 0 && i < jobs->jobs->output_count; i++) {
        const output *file = &jobs->jobs->outputs[i];
        if (file->extra && is_standard(file->path) && (jobs->count > 1 || file->turn > 0))
            return FAIL(CALO_BAD_USAGE, "--%s: a batch needs a pattern with {name}",
                        file->extra->name);
    }
    return CALO_OK;
}

/* Of a bracket's frames, the one that comes first in any locale. */
static char *least_input(const job *task)
{
    char *least = task->input_count > 0 ? task->inputs[0] : (char *)"";
    for (int i = 1; i < task->input_count; i++)
        least = strverscmp(task->inputs[i], least) < 0 ? task->inputs[i] : least;
    return least;
}

static void keep_shard(plan *jobs)
{
    SCOPED char **paths = new_array(jobs->count, sizeof *paths);
    for (int i = 0; i < jobs->count; i++)
        paths[i] = least_input(&jobs->jobs[i]);
    SCOPED bool *members = new_shard_members(jobs->asked->common.part, paths, jobs->count);
    int kept = 0;
    for (int i = 0; i < jobs->count; i++)
        if (members[i])
            jobs->jobs[kept++] = jobs->jobs[i];
        else
            drop_job(&jobs->jobs[i]);
    jobs->count = kept;
}

/* Names may clash across shards, but the files that other shards have made are in nobody's way. */
calo_status plan_check(plan *jobs)
{
    TRY(check_standard_output(jobs));
    TRY(check_claims(jobs));
    keep_shard(jobs);
    for (job *each = jobs->jobs; each < jobs->jobs + jobs->count; each++)
        for (int i = 0; i < each->output_count; i++)
            TRY(check_output(&jobs->asked->common, &each->outputs[i]));
    return CALO_OK;
}
