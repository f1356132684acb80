#include "plan.h"

#include <calotype/degrade.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"
#include "names.h"

/* The name that an option of the command's own gives for an extra, or NULL. */
static const char *extra_pattern(const request *asked, const calo_param *param)
{
    return param->type == CALO_PARAM_OUTPUT ? asked->own.typed[param - asked->own.table] : NULL;
}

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
    if (jobs->asked->op->text_extension)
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

static calo_status check_extra_patterns(const plan *jobs)
{
    const request *asked = jobs->asked;
    int writers = is_standard(jobs->pattern) + is_standard(asked->common.log);
    for (const calo_param *param = asked->own.table; param->name; param++) {
        const char *pattern = extra_pattern(asked, param);
        if (!pattern)
            continue;
        if (is_standard(pattern))
            writers++;
        else if (names_folder(pattern))
            return FAIL(CALO_BAD_USAGE, "--%s takes a file, or a pattern with {name}, not a folder",
                        param->name);
        TRY(check_pattern(param->name, pattern));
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

/* What degrade leaves unclipped must not be clipped by its file, so {ext} is TIFF's. */
static calo_status keep_unclipped(plan *jobs)
{
    const request *asked = jobs->asked;
    if (asked->op != &calo_degrade_op || ((const calo_degrade_params *)asked->own.values)->clip)
        return CALO_OK;
    jobs->format_is_default = false;
    if (!jobs->format && strstr(jobs->pattern, "{ext}") && !calo_format_of_path(jobs->pattern))
        jobs->format = CALO_FORMAT_TIFF;
    const calo_format format = jobs->format ? jobs->format : calo_format_of_path(jobs->pattern);
    if (format && !holds_signed_floats(format))
        return FAIL(CALO_BAD_USAGE, "--clip off: a %s file would clip the values; write a .tif",
                    calo_format_name(format));
    if (asked->common.save.depth && asked->common.save.depth != CALO_F32)
        return FAIL(CALO_BAD_USAGE, "--clip off: integers would clip the values; leave out --bits");
    return CALO_OK;
}

calo_status plan_open(const request *asked, plan *jobs)
{
    *jobs = (plan){asked, .format = asked->common.save.format};
    const char *typed = asked->common.output, *extension = asked->op->text_extension;
    if (!typed || is_standard(typed) || strcmp(typed, "/dev/stdout") == 0)
        TRY(open_standard_output(jobs));
    else if (!names_folder(typed))
        jobs->pattern = new_text("%s", typed);
    else
        jobs->pattern = new_text("%s/{name}.%s", typed, extension ? extension : "{ext}");
    if (jobs->format && !calo_format_writable(jobs->format))
        return FAIL(CALO_BAD_USAGE, "%s cannot be written; choose jpeg, png or tiff, say",
                    calo_format_name(jobs->format));
    TRY(check_pattern("output", jobs->pattern));
    TRY(keep_unclipped(jobs));
    return check_extra_patterns(jobs);
}

void plan_drop_jobs(plan *jobs)
{
    for (job *dropped = jobs->jobs; dropped < jobs->jobs + jobs->count; dropped++) {
        for (int i = 0; i < dropped->output_count; i++)
            free(dropped->outputs[i].path);
        free(dropped->outputs);
    }
    jobs->count = 0;
}

void plan_close(plan *jobs)
{
    plan_drop_jobs(jobs);
    free(jobs->jobs);
    free(jobs->ordered);
    free(jobs->pattern);
}

static output *add_output(const request *asked, job *to, const char *pattern, int input,
                          calo_format format)
{
    to->outputs = needed(reallocarray(to->outputs, to->output_count + 1, sizeof(output)));
    output *added = &to->outputs[to->output_count++];
    /* What is made from nothing has no format to keep, and should not suffer JPEG's. */
    bool has_input = to->input_count > 0;
    *added = (output){
        expand_pattern(pattern, has_input ? to->inputs[input] : "picture",
                       has_input || format ? format : CALO_FORMAT_PNG, asked->common.load.accept),
        .input = input,
        .creates_folders = has_placeholder(pattern),
    };
    return added;
}

/* Of a job with so many inputs. */
static int result_count(const request *asked, int inputs)
{
    int frames = asked->op->frame_count ? asked->op->frame_count(asked->own.values) : 0;
    return frames > 0 ? frames : asked->op->arity == CALO_MANY_TO_MANY ? inputs : 1;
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

job *plan_add(plan *jobs, char *const *inputs, int count, calo_format format)
{
    if (jobs->count == jobs->capacity) {
        jobs->capacity = 2 * jobs->capacity + 1;
        jobs->jobs = needed(reallocarray(jobs->jobs, jobs->capacity, sizeof(job)));
    }
    job *added = &jobs->jobs[jobs->count++];
    *added = (job){inputs, count};

    const request *asked = jobs->asked;
    const int results = result_count(asked, count);
    for (int i = 0; i < results; i++) {
        output *result = add_output(asked, added, jobs->pattern, count > 1 ? i : 0,
                                    jobs->format ? jobs->format : format);
        if (results > 1 && count == 1)
            number_output(result, i, results);
        result->format = jobs->format ? jobs->format : calo_format_of_path(result->path);
        result->is_text = asked->op->text_extension != NULL;
    }
    for (const calo_param *param = asked->own.table; param->name; param++) {
        if (!extra_pattern(asked, param))
            continue;
        output *extra = add_output(asked, added, extra_pattern(asked, param), 0, format);
        extra->extra = param;
        extra->format = calo_format_of_path(extra->path);
        extra->is_text = param->is_text && !(param->or_picture && extra->format);
    }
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
    for (const calo_param *param = jobs->asked->own.table; param->name; param++) {
        const char *pattern = extra_pattern(jobs->asked, param);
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
    file->made = exists && common->skip_existing;
    return file->made ? CALO_OK : check_folder(file);
}

static calo_status check_standard_output(const plan *jobs)
{
    bool several_results =
        jobs->count > 1 ||
        (jobs->count == 1 && result_count(jobs->asked, jobs->jobs->input_count) > 1);
    if (several_results && is_standard(jobs->pattern) && !stream_holds_several(jobs))
        return FAIL(CALO_BAD_USAGE, "a %s file holds only one picture; give -o FOLDER/",
                    calo_format_name(jobs->format));
    for (int i = 0; jobs->count > 1 && i < jobs->jobs->output_count; i++) {
        const output *file = &jobs->jobs->outputs[i];
        if (file->extra && is_standard(file->path))
            return FAIL(CALO_BAD_USAGE, "--%s: a batch needs a pattern with {name}",
                        file->extra->name);
    }
    return CALO_OK;
}

calo_status plan_check(plan *jobs)
{
    TRY(check_standard_output(jobs));
    TRY(check_claims(jobs));
    for (job *each = jobs->jobs; each < jobs->jobs + jobs->count; each++)
        for (int i = 0; i < each->output_count; i++)
            TRY(check_output(&jobs->asked->common, &each->outputs[i]));
    return CALO_OK;
}
