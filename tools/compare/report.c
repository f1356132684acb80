#include "compare/report.h"

#include <math.h>
#include <string.h>

#include "inputs.h"

static bool has(const score_sheet *sheet, int metric)
{
    return sheet->pairs->scores.metrics & 1u << metric;
}

/* Such as "SSIM (RGB)". `channels` may be NULL. The caller frees it. */
static char *label_of(int metric, const char *channels)
{
    const calo_metric_info *info = &calo_metrics[metric];
    if (info->by_channel && channels)
        return new_text("%s (%s)", info->label, channels);
    return new_text("%s", info->label);
}

/* One pair, a metric to a line. */
static void write_list(const score_sheet *sheet, FILE *stream)
{
    const calo_scores *scores = &sheet->pairs->scores;
    const int label_width = (int)(strlen("shifted PSNR ()") + strlen(scores->channels));
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++) {
        if (!has(sheet, metric))
            continue;
        const calo_metric_info *info = &calo_metrics[metric];
        SCOPED char *label = label_of(metric, scores->channels);
        fprintf(stream, "%-*s ", label_width, label);
        if (isnan(scores->value[metric])) {
            fprintf(stream, "none: the pictures are too small\n");
            continue;
        }
        fprintf(stream, "%.*f%s%s", info->decimals, scores->value[metric], info->unit[0] ? " " : "",
                info->unit);
        if (metric == CALO_SHIFTED_PSNR)
            fprintf(stream, " at %g,%g", scores->shift[0], scores->shift[1]);
        fputc('\n', stream);
    }
}

static void add_metric_columns(const score_sheet *sheet, const char *channels, data_table *table)
{
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++) {
        SCOPED char *label = label_of(metric, channels);
        if (has(sheet, metric))
            table_add_column(table, calo_metrics[metric].name, label,
                             calo_metrics[metric].decimals);
    }
}

static void add_values(const score_sheet *sheet, const double *values, data_table *table)
{
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
        if (has(sheet, metric))
            table_add_number(table, values[metric]);
}

/* For programs: each row says all about itself. */
static void fill_records(const score_sheet *sheet, data_table *table)
{
    table_add_column(table, "reference", "", TABLE_NAMES);
    table_add_column(table, "picture", "", TABLE_NAMES);
    table_add_column(table, "channels", "", TABLE_NAMES);
    table_add_column(table, "border", "", 0);
    add_metric_columns(sheet, NULL, table);
    const int shifts = has(sheet, CALO_SHIFTED_PSNR) ? 2 : 0;
    for (int i = 0; i < shifts; i++)
        table_add_column(table, i ? "shift_y" : "shift_x", "", 2);

    for (const scored_pair *pair = sheet->pairs; pair < sheet->pairs + sheet->count; pair++) {
        table_add_text(table, pair->reference);
        table_add_text(table, pair->picture);
        table_add_text(table, pair->scores.channels);
        table_add_number(table, sheet->border);
        add_values(sheet, pair->scores.value, table);
        const bool searched = !isnan(pair->scores.value[CALO_SHIFTED_PSNR]);
        for (int i = 0; i < shifts; i++)
            table_add_number(table, searched ? pair->scores.shift[i] : NAN);
    }
}

/* NULL if the pairs differ in theirs. */
static const char *common_channels(const score_sheet *sheet)
{
    for (int i = 1; i < sheet->count; i++)
        if (strcmp(sheet->pairs[i].scores.channels, sheet->pairs->scores.channels) != 0)
            return NULL;
    return sheet->pairs->scores.channels;
}

/* For people: a row for each picture, then the means. */
static void fill_summary(const score_sheet *sheet, data_table *table)
{
    const char *channels = common_channels(sheet);
    table_add_column(table, "picture", "picture", TABLE_NAMES);
    if (!channels)
        table_add_column(table, "channels", "channels", TABLE_NAMES);
    add_metric_columns(sheet, channels, table);

    double means[CALO_METRIC_COUNT] = {0};
    for (const scored_pair *pair = sheet->pairs; pair < sheet->pairs + sheet->count; pair++) {
        table_add_text(table, input_name(pair->picture));
        if (!channels)
            table_add_text(table, pair->scores.channels);
        add_values(sheet, pair->scores.value, table);
        for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
            means[metric] += pair->scores.value[metric] / sheet->count;
    }
    if (sheet->count == 1)
        return;
    table_add_text(table, "mean");
    if (!channels)
        table_add_text(table, NULL);
    add_values(sheet, means, table);
}

void write_scores(const score_sheet *sheet, table_format format, FILE *stream)
{
    if (format <= TABLE_TEXT && !sheet->several) {
        write_list(sheet, stream);
        return;
    }
    data_table table = {0};
    (format == TABLE_JSON || format == TABLE_CSV ? fill_records : fill_summary)(sheet, &table);
    table_write(&table, format, stream);
    table_clear(&table);
}
