/* Pictures that follow one another on standard input: video frames, or a bracket from align. */
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "console.h"
#include "folders.h"
#include "inputs.h"

typedef struct stream {
    const request *asked;
    const chain *steps;
    input source;
    calo_format format; /* of the next job's first picture */
    int taken;          /* so far */
    void *stems;        /* a search tree of the names given so far, without their extensions */
    calo_image *ahead;  /* read, but not yet taken */
    bool ended;
    /* The next job's inputs. */
    text_list names;
    calo_image **pictures;
} stream;

/* Waits for the next picture, or the end. */
static calo_status look_ahead(stream *in)
{
    if (in->ahead || in->ended)
        return CALO_OK;
    calo_context *ctx = in->asked->ctx;
    TRY(reported(ctx,
                 calo_reader_next(ctx, in->source.reader, &in->steps->steps->load, &in->ahead)));
    in->ended = !in->ahead;
    return CALO_OK;
}

static void drop_taken(stream *in)
{
    for (int i = 0; i < in->names.count; i++)
        calo_image_free(in->pictures[i]);
    text_list_clear(&in->names);
}

static int compare_stems(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

/* False if another picture has it, under any extension. */
static bool reserve_name(stream *in, const char *name)
{
    char *stem = without_extension(name);
    if (*(char **)needed(tsearch(stem, &in->stems, compare_stems)) == stem)
        return true;
    free(stem);
    return false;
}

/* The name of the file that the picture came from, without its folder. Its number stands in for a
 * name that it lacks, and goes before one that is taken. */
static char *name_next(stream *in)
{
    const calo_blob *carried = in->ahead->meta.name;
    const char *base = carried ? base_name((const char *)carried->data) : "";
    in->taken++;
    if (!base[0] || base[0] == '.' || strcmp(base, input_name("-")) == 0)
        return new_text("%06d", in->taken);
    char *name = new_text("%s", base);
    while (!reserve_name(in, name)) {
        SCOPED char *in_use = name;
        name = new_text("%06d-%s", in->taken, in_use);
    }
    return name;
}

/* Takes the pictures of one job; none at the end. */
static calo_status take_pictures(stream *in)
{
    int size = in->asked->common.group_size;
    int wanted = !gathering_step(in->steps) ? 1 : size ? size : INT_MAX;
    drop_taken(in);
    while (in->names.count < wanted) {
        TRY(look_ahead(in));
        if (!in->ahead)
            break;
        if (in->names.count == 0)
            in->format = calo_reader_format(in->source.reader);
        in->pictures =
            needed(reallocarray(in->pictures, in->names.count + 1, sizeof(calo_image *)));
        in->pictures[in->names.count] = in->ahead;
        SCOPED char *name = name_next(in);
        in->ahead = NULL;
        text_list_add(&in->names, name);
    }
    if (in->names.count > 0 && in->names.count < size)
        return FAIL(CALO_BAD_INPUT, "standard input ends in a bracket of %d, not %d",
                    in->names.count, size);
    return CALO_OK;
}

/* In which frames go on to a program such as ffmpeg; unknown if they cannot be a video's. A JPEG
 * with EXIF is a photograph, and would lose that and its colour space as a PNM. */
static calo_format video_format(const stream *in)
{
    if (in->format == CALO_FORMAT_PNG || in->format == CALO_FORMAT_PAM)
        return in->format;
    const bool is_pnm = in->format >= CALO_FORMAT_PNM && in->format <= CALO_FORMAT_PPM;
    const bool is_bare_jpeg = in->format == CALO_FORMAT_JPEG && !in->pictures[0]->meta.exif;
    return is_pnm || is_bare_jpeg ? CALO_FORMAT_PNM : CALO_FORMAT_UNKNOWN;
}

/* Two things depend on whether more follows the first job, and only then is that awaited: one file
 * cannot take several results, and video frames go on in a format that the program after this one
 * can read. A lone picture goes on in the pipe format like any other, and so loses nothing. */
static calo_status suit_output(stream *in, plan *jobs)
{
    bool may_be_video = jobs->format_is_default && video_format(in);
    if (plan_holds_several(jobs) && !may_be_video)
        return CALO_OK;
    TRY(look_ahead(in));
    if (in->ahead && !plan_holds_several(jobs))
        return FAIL(CALO_BAD_USAGE, "standard input holds several pictures, and a file takes one; "
                                    "give a FOLDER/ or a pattern with {name}, or pipe them on");
    if (in->ahead)
        jobs->format = video_format(in);
    return CALO_OK;
}

static calo_status run_jobs(stream *in, batch *opened, plan *jobs)
{
    TRY(take_pictures(in));
    TRY(suit_output(in, jobs));
    while (in->names.count > 0) {
        plan_drop_jobs(jobs);
        calo_format original = calo_format_of_path(in->names.items[0]);
        plan_add(jobs, in->names.items, in->names.count, original ? original : in->format)
            ->pictures = in->pictures;
        TRY(plan_check(jobs));
        TRY(batch_run(opened, jobs));
        TRY(take_pictures(in));
    }
    return CALO_OK;
}

calo_status run_stream(batch *opened, plan *jobs)
{
    stream in = {jobs->asked, jobs->steps};
    attempt work = {in.asked->ctx};
    TRY(attempt_told(&work, input_open(&work, "-", &in.source)));
    calo_status status = run_jobs(&in, opened, jobs);
    drop_taken(&in);
    free(in.pictures);
    tdestroy(in.stems, free);
    calo_image_free(in.ahead);
    input_close(&in.source);
    return status;
}
