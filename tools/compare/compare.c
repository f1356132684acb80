/* calo compare: scores pictures against their references, and holds the scores to limits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "attempt.h"
#include "command.h"
#include "compare/pairs.h"
#include "compare/report.h"
#include "console.h"
#include "folders.h"
#include "inputs.h"
#include "names.h"
#include "saving.h"

typedef struct compare_options {
    calo_compare_params params; /* first, so that the library's rows fit */
    const char *metrics, *heat_map;
    table_format format;
    bool json, csv;
    double limit[CALO_METRIC_COUNT]; /* NaN where there is none */
} compare_options;

#define AT(field) offsetof(compare_options, field)

static const calo_param own_rows[] = {
    {"metrics", CALO_PARAM_TEXT, AT(metrics), .unit = "LIST",
     .help = "any of psnr, ssim, ms_ssim, ciede2000 and worst_error, which are the default, and of "
             "shifted_psnr, sad, tmqi, ccpr, ccfr and e_score"},
    {"format", CALO_PARAM_CHOICE, AT(format), .choices = table_formats,
     .unit = "text|json|csv|markdown|latex", .help = "as the output's name says, if left out"},
    {"json", CALO_PARAM_FLAG, AT(json), .help = "print one line of JSON for each pair"},
    {"csv", CALO_PARAM_FLAG, AT(csv), .help = "print a line of headings, and one for each pair"},
    {"heat-map", CALO_PARAM_TEXT, AT(heat_map), .unit = "FILE",
     .help = "draw where they differ; for several pairs, a FOLDER/ or a pattern with {name}"},
    {0},
};

/* The rows above, the library's, and a limit for each metric. */
static calo_param table[32];
static char limit_names[CALO_METRIC_COUNT][32];

__attribute__((constructor)) static void fill_table(void)
{
    calo_param *row = mempcpy(table, own_rows, table_length(own_rows) * sizeof *row);
    row = mempcpy(row, calo_compare_table, table_length(calo_compare_table) * sizeof *row);
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++) {
        const calo_metric_info *info = &calo_metrics[metric];
        char *name = limit_names[metric];
        stpcpy(stpcpy(name, info->higher_is_better ? "min-" : "max-"), info->name);
        for (char *gap; (gap = strchr(name, '_'));)
            *gap = '-';
        *row++ = (calo_param){name,
                              CALO_PARAM_NUMBER,
                              AT(limit) + metric * sizeof(double),
                              .min = -1e12,
                              .max = 1e12,
                              .unit = "LIMIT",
                              .help = info->help};
    }
}

/* What was asked, and what has come of it so far. */
typedef struct comparing {
    const request *asked;
    const compare_options *options;
    calo_compare_params params;
    table_format format;
    pair_list pairs;
    bool *is_in_shard; /* for each pair */
    text_list heat_maps;
    calo_image *reference; /* the last one, since the next pair may share it */
    const char *reference_path;
    score_sheet sheet;
} comparing;

/* Before any work. */

static calo_status choose_metrics(comparing *c)
{
    c->params = c->options->params;
    c->params.heat_map = c->options->heat_map != NULL;
    if (c->options->metrics)
        TRY(reported(c->asked->ctx,
                     calo_metrics_parse(c->asked->ctx, c->options->metrics, &c->params.metrics)));
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
        if (!isnan(c->options->limit[metric]))
            c->params.metrics |= 1u << metric;
    /* Limits on the usual metrics leave all of those in the report. */
    if (!c->options->metrics && !(c->params.metrics & ~CALO_USUAL_METRICS))
        c->params.metrics = CALO_USUAL_METRICS;
    return CALO_OK;
}

static calo_status choose_format(comparing *c)
{
    const compare_options *options = c->options;
    const char *output = c->asked->common.output;
    if (options->json + options->csv + (options->format != TABLE_UNSPECIFIED) > 1)
        return FAIL(CALO_BAD_USAGE, "give only one of --json, --csv and --format");
    c->format = options->json     ? TABLE_JSON
                : options->csv    ? TABLE_CSV
                : options->format ? options->format
                                  : table_format_of_path(output);
    if (output && (names_folder(output) || calo_format_of_path(output)))
        return FAIL(CALO_BAD_USAGE,
                    "-o names a file for the scores, such as scores.csv; for a picture of the "
                    "differences, give --heat-map");
    return output ? check_text_file(c->asked, output, false) : CALO_OK;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static calo_status check_distinct(const text_list *paths)
{
    SCOPED char **sorted = new_array(paths->count, sizeof *sorted);
    memcpy(sorted, paths->items, paths->count * sizeof *sorted);
    qsort(sorted, paths->count, sizeof *sorted, by_text);
    for (int i = 1; i < paths->count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return FAIL(CALO_BAD_USAGE,
                        "--heat-map: two maps would be written to %s; give a FOLDER/, or tell them "
                        "apart with {dir} or {name}",
                        sorted[i]);
    return CALO_OK;
}

static calo_status name_heat_maps(comparing *c)
{
    const char *typed = c->options->heat_map;
    SCOPED char *pattern = new_text(names_folder(typed) ? "%s/{name}.png" : "%s", typed);
    TRY(check_pattern("heat-map", pattern));
    for (int i = 0; i < c->pairs.pictures.count; i++) {
        SCOPED char *path = expand_pattern(pattern, c->pairs.pictures.items[i], CALO_FORMAT_PNG, 0);
        if (is_same_file(path, c->pairs.references.items[i]) ||
            is_same_file(path, c->pairs.pictures.items[i]))
            return FAIL(CALO_BAD_USAGE, "--heat-map: %s is being compared; choose another name",
                        path);
        if (c->is_in_shard[i])
            TRY(check_picture_file(c->asked, path, has_placeholder(pattern)));
        text_list_add(&c->heat_maps, path);
    }
    return check_distinct(&c->heat_maps);
}

/* One pair. */

/* Sets the reference, unless it is that of the pair before. Two files are read side by side. */
static calo_status load_pair(attempt *work, comparing *c, int index, calo_image **picture)
{
    const char *paths[] = {c->pairs.references.items[index], c->pairs.pictures.items[index]};
    const calo_load_options *options = &c->asked->common.load;
    if (c->reference && strcmp(paths[0], c->reference_path) == 0)
        return load_picture(work, paths[1], options, picture);
    calo_image_free(c->reference);
    c->reference = NULL;
    c->reference_path = paths[0];
    if (is_standard(paths[0]) || is_standard(paths[1]) || c->pairs.several) {
        TRY(load_picture(work, paths[0], options, &c->reference));
        return load_picture(work, paths[1], options, picture);
    }
    calo_image *both[2];
    TRY(calo_load_all(work->ctx, paths, 2, options, both));
    c->reference = both[0];
    *picture = both[1];
    return CALO_OK;
}

static calo_status score_pair(attempt *work, comparing *c, int index, calo_scores *scores)
{
    calo_image *picture = NULL;
    calo_status status = load_pair(work, c, index, &picture);
    if (status == CALO_OK)
        status = calo_compare(work->ctx, c->reference, picture, &c->params, scores);
    calo_image_free(picture);
    if (status != CALO_OK || !scores->heat_map)
        return status;
    status = save_picture(work, scores->heat_map, c->heat_maps.items[index],
                          c->asked->common.save.replace);
    calo_image_free(scores->heat_map);
    scores->heat_map = NULL;
    return status;
}

static calo_status check_limits(const compare_options *options, const scored_pair *pair)
{
    calo_status status = CALO_OK;
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++) {
        const calo_metric_info *info = &calo_metrics[metric];
        const double value = pair->scores.value[metric], limit = options->limit[metric];
        if (isnan(limit) || (info->higher_is_better ? value >= limit : value <= limit))
            continue;
        if (isnan(value))
            status = FAIL(CALO_BAD_INPUT, "%s is too small for %s, so it fails --%s",
                          input_name(pair->picture), info->label, limit_names[metric]);
        else
            status =
                FAIL(CALO_BAD_INPUT, "%s: %s is %.7g, which fails --%s %.7g",
                     input_name(pair->picture), info->label, value, limit_names[metric], limit);
    }
    return status;
}

/* All of them. */

/* A pair that fails is reported, and the rest go on. */
static calo_status score_pairs(comparing *c)
{
    const int count = c->pairs.pictures.count;
    c->sheet =
        (score_sheet){new_array(count, sizeof(scored_pair)), 0, c->params.border, c->pairs.several};
    calo_status worst = CALO_OK;
    progress_begin(count);
    for (int i = 0; i < count; i++, progress_advance(1, "comparing")) {
        if (!c->is_in_shard[i])
            continue;
        scored_pair pair = {c->pairs.references.items[i], c->pairs.pictures.items[i]};
        attempt work = {c->asked->ctx};
        worst = worse_of(worst, attempt_told(&work, score_pair(&work, c, i, &pair.scores)));
        if (pair.scores.metrics)
            c->sheet.pairs[c->sheet.count++] = pair;
    }
    progress_end();
    return worst;
}

static calo_status write_output(const comparing *c)
{
    const common_options *common = &c->asked->common;
    const bool is_printed = !common->output || is_standard(common->output);
    if (is_printed && common->quiet && c->format <= TABLE_TEXT)
        return CALO_OK;
    draft sheet;
    FILE *stream = draft_open(&sheet);
    write_scores(&c->sheet, c->format, stream);
    SCOPED char *text = draft_close(&sheet);
    return write_text(c->asked, common->output, text);
}

static calo_status compare_all(comparing *c)
{
    TRY(choose_metrics(c));
    TRY(choose_format(c));
    calo_status worst = find_pairs(&c->asked->inputs, &c->pairs);
    if (c->pairs.pictures.count == 0)
        return worst;
    c->is_in_shard =
        new_shard_members(c->asked->common.part, c->pairs.pictures.items, c->pairs.pictures.count);
    if (c->params.heat_map)
        TRY(name_heat_maps(c));
    worst = worse_of(worst, score_pairs(c));
    if (c->sheet.count > 0)
        worst = worse_of(worst, write_output(c));
    for (int i = 0; i < c->sheet.count; i++)
        worst = worse_of(worst, check_limits(c->options, &c->sheet.pairs[i]));
    return worst;
}

static calo_status run(const request *asked)
{
    comparing c = {asked, asked->own.values};
    const calo_status status = compare_all(&c);
    pair_list_clear(&c.pairs);
    free(c.is_in_shard);
    text_list_clear(&c.heat_maps);
    calo_image_free(c.reference);
    free(c.sheet.pairs);
    return status;
}

static const calo_op compare = {
    .name = "compare",
    .summary = "score pictures against a reference",
    .input_label = "REFERENCE PICTURE",
    .description =
        "Works on stored values. The first input is the reference, or a folder of references that "
        "are matched by name; the others are pictures, or folders of them. With one input, the "
        "picture is standard input. A score that fails a --min or --max limit makes the status 1.",
    .examples = "# how close a restoration came, and where it did not\n"
                "calo compare truth.png restored.png --heat-map errors.png\n"
                "# a folder of enlargements, as papers on super-resolution score them\n"
                "calo compare set5/ results/ --channels y --border 4 --metrics psnr,ssim\n"
                "# in a test\n"
                "calo compare expected.png got.png --min-psnr 45 --quiet\n"
                "# a tone mapping\n"
                "calo tonemap scene.exr | calo compare scene.exr --metrics tmqi\n",
    .params = table,
    .params_size = sizeof(compare_options),
};

const command compare_command = {&compare, TEXT_OUTPUT_OPTIONS | INPUT_OPTIONS | GENERAL_OPTIONS,
                                 run};
