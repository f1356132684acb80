/* calo info: what a picture is, as a summary or as JSON. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "command.h"
#include "console.h"
#include "escape.h"
#include "inputs.h"

typedef struct info_params {
    bool json;
} info_params;

/* Of the luminance of radiance. */
typedef struct light_range {
    double darkest, brightest; /* above zero; both 0 for a black picture */
    long invalid;              /* pixels that are infinite or not a number */
} light_range;

typedef struct facts {
    const char *path;
    calo_format format;
    const calo_image *image;
    light_range range;
    char space[128];
    char time[32]; /* ISO 8601 on the camera's clock, or empty */
    const char *metadata[4];
    int metadata_count;
} facts;

static const char *const kinds[] = {"display", "radiance", "data"};

static int bits_of(const calo_image *image)
{
    return image->type == CALO_U8 ? 8 : image->type == CALO_U16 ? 16 : 32;
}

static bool has_range(const calo_image *image)
{
    return image->kind == CALO_RADIANCE && image->type == CALO_F32;
}

static light_range measure_range(const calo_image *image)
{
    const float *weight = image->space.to_xyz.m[1];
    float darkest = INFINITY, brightest = 0;
    long invalid = 0;
    for (int y = 0; y < image->height; y++) {
        const float *pixel = (const float *)((const char *)image->pixels + y * image->stride);
        for (int x = 0; x < image->width; x++, pixel += image->channels) {
            float light = image->channels < 3
                              ? pixel[0]
                              : weight[0] * pixel[0] + weight[1] * pixel[1] + weight[2] * pixel[2];
            if (!isfinite(light)) {
                invalid++;
            } else if (light > 0) {
                darkest = light < darkest ? light : darkest;
                brightest = light > brightest ? light : brightest;
            }
        }
    }
    return (light_range){brightest > 0 ? darkest : 0, brightest, invalid};
}

static double stops_of(light_range range)
{
    return range.brightest > 0 ? log2(range.brightest / range.darkest) : 0;
}

static facts gather_facts(const char *path, calo_format format, const calo_image *image)
{
    facts about = {path, format, image};
    if (has_range(image))
        about.range = measure_range(image);
    if (image->kind != CALO_DATA)
        calo_space_describe(&image->space, about.space, sizeof about.space);

    time_t seconds = (time_t)image->meta.shot.time;
    struct tm calendar;
    if (seconds && gmtime_r(&seconds, &calendar))
        strftime(about.time, sizeof about.time, "%Y-%m-%dT%H:%M:%S", &calendar);

    const char *const names[] = {"EXIF", "XMP", "IPTC", "ICC"};
    const calo_blob *blobs[] = {image->meta.exif, image->meta.xmp, image->meta.iptc,
                                image->space.profile};
    for (int i = 0; i < COUNT(blobs); i++)
        if (blobs[i])
            about.metadata[about.metadata_count++] = names[i];
    return about;
}

/* A field that the file does not give is null. */
static json_t *known_number(double value)
{
    return value != 0 && isfinite(value) ? json_real(value) : json_null();
}

static json_t *known_text(const char *text)
{
    return json_text(text[0] ? text : NULL);
}

static void print_json(const facts *about)
{
    const calo_image *image = about->image;
    const calo_shot *shot = &image->meta.shot;
    json_t *metadata = json_array(), *range = NULL;
    for (int i = 0; i < about->metadata_count; i++)
        json_array_append_new(metadata, json_string(about->metadata[i]));
    if (has_range(image))
        range = json_pack("{s:f, s:f, s:f, s:I}", "min", about->range.darkest, "max",
                          about->range.brightest, "stops", stops_of(about->range), "invalid",
                          (json_int_t)about->range.invalid);
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"file", json_text(about->path)},
        {"format", json_string(calo_format_name(about->format))},
        {"width", json_integer(image->width)},
        {"height", json_integer(image->height)},
        {"channels", json_integer(image->channels)},
        {"bits", json_integer(bits_of(image))},
        {"kind", json_string(kinds[image->kind])},
        {"colorspace", known_text(about->space)},
        {"range", range ? range : json_null()},
        {"make", known_text(shot->make)},
        {"model", known_text(shot->model)},
        {"lens", known_text(shot->lens)},
        {"seconds", known_number(shot->seconds)},
        {"f_number", known_number(shot->f_number)},
        {"iso", known_number(shot->iso)},
        {"bias", known_number(shot->bias)},
        {"focal_length", known_number(shot->focal_length)},
        {"time", known_text(about->time)},
        {"metadata", metadata},
    };
    json_auto_t *object = json_object();
    for (int i = 0; i < COUNT(fields); i++)
        json_object_set_new(object, fields[i].key, fields[i].value);
    SCOPED char *line = json_line(object);
    fputs(line, stdout);
}

/* Prints the items that are not empty, with commas between, and empties the list. */
static void print_row(const char *label, text_list *items)
{
    int printed = 0;
    for (int i = 0; i < items->count; i++) {
        SCOPED char *text = escape_for_terminal(items->items[i]);
        if (text[0] && printed++)
            printf(", %s", text);
        else if (text[0])
            printf("  %-10s%s", label, text);
    }
    if (printed)
        putchar('\n');
    text_list_clear(items);
}

/* Adds a number in words, unless it is unknown. */
static void add_number(text_list *row, const char *format, double value)
{
    SCOPED char *text = new_text(format, value);
    text_list_add(row, value != 0 ? text : "");
}

static void print_shot(const facts *about)
{
    const calo_shot *shot = &about->image->meta.shot;
    text_list row = {0};
    /* Many models repeat the maker's first word. */
    bool repeats = strncasecmp(shot->model, shot->make, strcspn(shot->make, " ")) == 0;
    SCOPED char *camera =
        new_text("%s%s%s", repeats ? "" : shot->make, repeats ? "" : " ", shot->model);
    text_list_add(&row, camera);
    text_list_add(&row, shot->lens);
    add_number(&row, "%.4g mm", shot->focal_length);
    print_row("camera", &row);

    bool brief = shot->seconds > 0 && shot->seconds < 0.3;
    add_number(&row, brief ? "1/%.0f s" : "%.3g s", brief ? 1 / shot->seconds : shot->seconds);
    add_number(&row, "f/%.3g", shot->f_number);
    add_number(&row, "ISO %.0f", shot->iso);
    add_number(&row, "%+.2g EV", shot->bias);
    text_list_add(&row, about->time);
    print_row("exposure", &row);
}

static void print_summary(const facts *about)
{
    static const char *const layouts[] = {"grey", "grey and alpha", "RGB", "RGB and alpha"};
    const calo_image *image = about->image;
    SCOPED char *name = escape_for_terminal(input_name(about->path));
    printf("%s: %s, %dx%d, %s, %d-bit%s\n", name, calo_format_name(about->format), image->width,
           image->height, layouts[image->channels - 1], bits_of(image),
           image->type == CALO_F32 ? " float" : "");

    text_list row = {0};
    text_list_add(&row, kinds[image->kind]);
    text_list_add(&row, about->space);
    print_row("values", &row);
    if (has_range(image)) {
        SCOPED char *range = new_text("%.4g to %.4g", about->range.darkest, about->range.brightest);
        text_list_add(&row, range);
        add_number(&row, "%.1f stops", stops_of(about->range));
        add_number(&row, "%.0f pixels not finite", (double)about->range.invalid);
        print_row("range", &row);
    }
    print_shot(about);
    for (int i = 0; i < about->metadata_count; i++)
        text_list_add(&row, about->metadata[i]);
    print_row("metadata", &row);
}

static void print_picture(const request *asked, const char *path, const input *file,
                          calo_image *image)
{
    facts about = gather_facts(path, calo_reader_format(file->reader), image);
    const info_params *params = asked->own.values;
    (params->json ? print_json : print_summary)(&about);
    calo_image_free(image);
}

/* A file's header says all but the range of radiance. */
static calo_status describe_file(const request *asked, const char *path, const input *file)
{
    calo_load_options options = asked->common.load;
    options.header_only = true;
    calo_image *image;
    TRY(calo_reader_next(asked->ctx, file->reader, &options, &image));
    if (has_range(image)) {
        calo_image_free(image);
        TRY(calo_load(asked->ctx, path, &asked->common.load, &image));
    }
    print_picture(asked, path, file, image);
    return CALO_OK;
}

static calo_status describe_stream(const request *asked, const char *path, const input *file)
{
    for (calo_image *image;; fflush(stdout)) {
        TRY(calo_reader_next(asked->ctx, file->reader, &asked->common.load, &image));
        if (!image)
            return CALO_OK;
        print_picture(asked, path, file, image);
    }
}

static calo_status describe(const request *asked, const char *path)
{
    input file;
    attempt work = {asked->ctx};
    TRY(attempt_told(&work, input_open(&work, path, &file)));
    calo_status status = (is_device(path) ? describe_stream : describe_file)(asked, path, &file);
    input_close(&file);
    return reported(asked->ctx, status);
}

static calo_status run(const request *asked)
{
    calo_status worst = CALO_OK;
    SCOPED bool *members =
        new_shard_members(asked->common.part, asked->inputs.items, asked->inputs.count);
    for (int i = 0; i < asked->inputs.count; i++) {
        if (!members[i])
            continue;
        worst = worse_of(worst, describe(asked, asked->inputs.items[i]));
        TRY(flush_output());
    }
    return worst;
}

static const calo_param table[] = {
    {"json", CALO_PARAM_FLAG, offsetof(info_params, json),
     .help = "print one line of JSON for each picture"},
    {0},
};

static const calo_op info = {
    .name = "info",
    .summary = "describe pictures",
    .input_label = "PICTURE",
    .description =
        "Prints the format, upright size, depth, colour space, camera, exposure and kinds "
        "of metadata, and for radiance its range of luminance. Of other files only the "
        "header is read, so damage further in goes unseen.",
    .examples = "# the exposures of a bracket\n"
                "calo info IMG_42*.jpg\n"
                "# how many stops a scene spans\n"
                "calo merge IMG_42*.jpg | calo info --json | jq .range.stops\n",
    .params = table,
    .params_size = sizeof(info_params),
};

const command info_command = {&info, INPUT_OPTIONS | GENERAL_OPTIONS, run};
