#include "common.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

#define AT(field) offsetof(common_options, field)

static const calo_choice depths[] = {
    {"8", CALO_U8, ""}, {"16", CALO_U16, ""}, {"32", CALO_F32, ""}, {0}};
static const calo_choice strips[] = {
    {"private", CALO_STRIP_PRIVATE, ""}, {"all", CALO_STRIP_ALL, ""}, {0}};
static const calo_choice assumptions[] = {
    {"srgb", CALO_ASSUME_SRGB, ""}, {"linear", CALO_ASSUME_LINEAR, ""}, {0}};
static const calo_choice spaces[] = {
    {"srgb", CALO_SRGB, ""},
    {"linear", CALO_LINEAR_SRGB, ""},
    {"p3", CALO_DISPLAY_P3, ""},
    {"display-p3", CALO_DISPLAY_P3, ""},
    {"adobe-rgb", CALO_ADOBE_RGB, ""},
    {"rec2020", CALO_REC2020, ""},
    {0},
};

static const calo_param group_table[] = {
    {"group", CALO_PARAM_TEXT, AT(text.group), .unit = "auto|N",
     .help = "split the inputs into brackets, by what they show or N at a time, and run those as "
             "a batch"},
    {0},
};

static const calo_param output_table[] = {
    {"output", CALO_PARAM_TEXT, AT(output), .unit = "FILE",
     .help = "a file, a FOLDER/, or a pattern with {dir}, {name} and {ext}; standard output if "
             "left out"},
    {"force", CALO_PARAM_FLAG, AT(save.replace), .help = "replace existing files"},
    {"format", CALO_PARAM_TEXT, AT(text.format), .unit = "NAME",
     .help = "such as jpeg, png, tiff, exr or ppm"},
    {"bits", CALO_PARAM_CHOICE, AT(save.depth), .choices = depths, .unit = "8|16|32",
     .help = "of each sample; 32 is float"},
    {"quality", CALO_PARAM_INTEGER, AT(save.quality), NULL, 1, 100, .unit = "N",
     .help = "of JPEG and WebP; 92 if left out"},
    {"max-bytes", CALO_PARAM_TEXT, AT(text.max_bytes), .unit = "SIZE",
     .help = "lower the quality to fit, say, 500k"},
    {"colorspace", CALO_PARAM_TEXT, AT(text.colorspace), .choices = spaces, .unit = "SPACE",
     .help = "srgb, linear, p3, adobe-rgb, rec2020 or an ICC file"},
    {"strip", CALO_PARAM_CHOICE, AT(save.strip), .choices = strips, .unit = "private|all",
     .help = "drop location and serial numbers, or all metadata"},
    {0},
};

static const calo_param text_output_table[] = {
    {"output", CALO_PARAM_TEXT, AT(output), .unit = "FILE", .help = "standard output if left out"},
    {"force", CALO_PARAM_FLAG, AT(save.replace), .help = "replace existing files"},
    {0},
};

static const calo_param input_table[] = {
    {"files-from", CALO_PARAM_TEXT, AT(files_from), .unit = "FILE",
     .help = "more inputs, one a line or NUL-separated"},
    {"shard", CALO_PARAM_TEXT, AT(text.shard), .unit = "I/N",
     .help = "do only the Ith of N parts of the work, as one task on a cluster"},
    {"assume", CALO_PARAM_CHOICE, AT(load.assume), .choices = assumptions, .unit = "srgb|linear",
     .help = "what the values mean, whatever the file says"},
    {"read-gain-map", CALO_PARAM_FLAG, AT(load.gain_map),
     .help = "read an Ultra HDR JPEG as radiance"},
    {"accept", CALO_PARAM_TEXT, AT(text.accept), .unit = "FORMATS",
     .help = "decode no others than, say, jpeg,png"},
    {"max-pixels", CALO_PARAM_TEXT, AT(text.max_pixels), .unit = "COUNT",
     .help = "refuse larger pictures; 500M if left out"},
    {"max-memory", CALO_PARAM_TEXT, AT(text.max_memory), .unit = "SIZE",
     .help = "refuse work that needs more than, say, 2G"},
    {0},
};

static const calo_param batch_table[] = {
    {"skip-existing", CALO_PARAM_FLAG, AT(skip_existing),
     .help = "make only the outputs that are missing"},
    {"dry-run", CALO_PARAM_FLAG, AT(dry_run), .help = "list what would be made"},
    {"log", CALO_PARAM_TEXT, AT(log), .unit = "FILE", .help = "append a JSON line for each file"},
    {0},
};

static const calo_param general_table[] = {
    {"threads", CALO_PARAM_INTEGER, AT(settings.threads), NULL, 1, 1024, .unit = "N",
     .help = "every processor if left out"},
    {"verbose", CALO_PARAM_FLAG, AT(verbose), .help = "print timings, and what was estimated"},
    {"quiet", CALO_PARAM_FLAG, AT(quiet), .help = "print only errors"},
    {"help", CALO_PARAM_FLAG, AT(help), .help = "print this help"},
    {"version", CALO_PARAM_FLAG, AT(version), .help = "print the version"},
    {0},
};

void common_declare(common_options *options, unsigned families, option_set sets[FAMILY_COUNT])
{
    static const option_set all[FAMILY_COUNT] = {
        {"Brackets", group_table}, {"Output", output_table}, {"Output", text_output_table},
        {"Input", input_table},    {"Batches", batch_table}, {"General", general_table},
    };
    for (int i = 0; i < FAMILY_COUNT; i++)
        if (families & 1u << i) {
            calo_params_init(all[i].table, options);
            *sets++ = (option_set){all[i].title, all[i].table, options};
        }
}

/* Such as 500k, 1.5MB or 2GiB. The prefixes count in thousands, or with "i" in 1024s. Leaves
 * *amount alone if there is no text. */
static calo_status read_amount(const char *option, const char *text, uint64_t *amount)
{
    if (!text)
        return CALO_OK;
    static const char prefixes[] = "kmgt";
    char *rest;
    double value = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *prefix = *rest ? strchr(prefixes, tolower((unsigned char)*rest)) : NULL;
    if (prefix) {
        bool binary = rest[1] == 'i';
        value *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        rest += 1 + binary;
    }
    if (!(value >= 1 && value < 1e18) || (*rest && strcasecmp(rest, "B") != 0))
        return FAIL(CALO_BAD_USAGE, "--%s takes an amount such as 500k, 20M or 1.5G, not '%s'",
                    option, text);
    *amount = (uint64_t)llround(value);
    return CALO_OK;
}

static calo_status read_limits(common_options *options)
{
    uint64_t bytes = 0, memory = 0;
    TRY(read_amount("max-pixels", options->text.max_pixels, &options->settings.max_pixels));
    TRY(read_amount("max-bytes", options->text.max_bytes, &bytes));
    TRY(read_amount("max-memory", options->text.max_memory, &memory));
    options->save.max_bytes = bytes < SIZE_MAX ? bytes : SIZE_MAX;
    options->settings.max_memory = memory < SIZE_MAX ? memory : SIZE_MAX;
    return CALO_OK;
}

static calo_status read_format(const char *option, const char *name, calo_format *format)
{
    *format = calo_format_named(name + (name[0] == '.'));
    if (*format)
        return CALO_OK;
    calo_suggestion suggestion = {name};
    for (calo_format known = CALO_FORMAT_UNKNOWN + 1; known < CALO_FORMAT_COUNT; known++)
        calo_suggest(&suggestion, calo_format_name(known));
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "--%s: there is no '%s'; did you mean '%s'?", option, name,
                    suggestion.nearest);
    return FAIL(CALO_BAD_USAGE, "--%s: there is no '%s'; give a format such as jpeg, png or tiff",
                option, name);
}

calo_status check_writable(calo_format format)
{
    if (format && !calo_format_writable(format))
        return FAIL(CALO_BAD_USAGE, "%s cannot be written; choose jpeg, png or tiff, say",
                    calo_format_name(format));
    return CALO_OK;
}

static calo_status read_accepted(const char *list, uint32_t *accepted)
{
    SCOPED char *names = new_text("%s", list);
    char *rest = names;
    for (char *name; (name = strsep(&rest, ","));) {
        calo_format format;
        TRY(read_format("accept", name + strspn(name, " "), &format));
        *accepted |= 1u << format;
    }
    return CALO_OK;
}

static calo_status read_space(calo_context *ctx, const char *name, calo_space *space)
{
    calo_suggestion suggestion = {name};
    for (int i = 0; spaces[i].name; i++) {
        if (strcasecmp(spaces[i].name, name) == 0) {
            *space = calo_space_named(spaces[i].value);
            return CALO_OK;
        }
        calo_suggest(&suggestion, spaces[i].name);
    }
    if (strpbrk(name, "./") || access(name, F_OK) == 0)
        return reported(ctx, calo_load_space(ctx, name, space));
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "--colorspace: there is no '%s'; did you mean '%s'?", name,
                    suggestion.nearest);
    return FAIL(CALO_BAD_USAGE, "--colorspace: there is no '%s'; give %s", name,
                calo_param_find(output_table, "colorspace")->help);
}

static calo_status read_group(const char *text, int *size)
{
    char *rest;
    long number = strtol(text, &rest, 10);
    if (strcasecmp(text, "auto") == 0)
        *size = GROUP_AUTO;
    else if (!*rest && number >= 1 && number <= INT32_MAX)
        *size = (int)number;
    else
        return FAIL(CALO_BAD_USAGE, "--group takes auto or a number of frames, not '%s'", text);
    return CALO_OK;
}

calo_status common_interpret(calo_context *ctx, common_options *options)
{
    if (options->skip_existing && options->save.replace)
        return FAIL(CALO_BAD_USAGE, "give --force or --skip-existing, not both");
    TRY(read_limits(options));
    TRY(read_shard(options->text.shard, &options->part));
    if (options->text.format)
        TRY(read_format("format", options->text.format, &options->save.format));
    if (options->text.accept)
        TRY(read_accepted(options->text.accept, &options->load.accept));
    if (options->text.group)
        TRY(read_group(options->text.group, &options->group_size));
    if (options->text.colorspace) {
        TRY(read_space(ctx, options->text.colorspace, &options->space));
        options->save.space = options->load.raw_space = &options->space;
    }
    return CALO_OK;
}

void common_clear(common_options *options)
{
    calo_space_release(&options->space);
}
