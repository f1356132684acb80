#include "report.h"

#include <calotype/file.h>
#include <math.h>
#include <string.h>

#include "escape.h"
#include "summary.h"

/* The files in the folder report. */
extern const unsigned char report_page_html[], report_style_css[], report_data_js[],
    report_tables_js[], report_plot_js[], report_viewer_js[], report_main_js[];

enum {
    OVERVIEW_SIDE = 200,
    OVERVIEW_QUALITY = 75,
};

/* Of a photograph as PNG in base 64, as measured on demosaiced Kodak pictures. */
static const double bytes_for_pixel = 2.5;

report report_new(double bytes, int scene_count)
{
    return (report){bytes / (scene_count ? scene_count : 1), needed(json_array())};
}

void report_clear(report *page)
{
    json_decref(page->scenes);
    text_list_clear(&page->pictures);
}

/* RFC 2397, with the base 64 of RFC 4648. */
static json_t *data_url(const calo_blob *file, calo_format format)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    SCOPED char *text = new_array(file->size / 3 + 2, 4);
    char *end = text;
    for (size_t at = 0; at < file->size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < file->size ? file->data[i] : 0);
        for (int i = 0; i < 4; i++)
            *end++ = at + i <= file->size ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return needed(json_sprintf("data:image/%s;base64,%s", calo_format_name(format), text));
}

/* A report is made to be passed on, so its pictures carry no metadata. */
static calo_status append_picture(calo_context *ctx, const calo_image *picture, calo_format format,
                                  json_t *urls)
{
    const calo_save_options options = {format, CALO_U8, OVERVIEW_QUALITY, .strip = CALO_STRIP_ALL};
    const calo_blob *file;
    TRY(calo_save_memory(ctx, picture, &options, &file));
    json_array_append_new(urls, data_url(file, format));
    calo_blob_free(file);
    return CALO_OK;
}

static calo_status append_overview(calo_context *ctx, const calo_image *picture, json_t *urls)
{
    double scale = fmin(1, OVERVIEW_SIDE / fmax(picture->width, picture->height));
    SCOPED_PICTURE calo_image *small = NULL;
    TRY(share_picture(ctx, picture, &small));
    TRY(stretch_picture(ctx, &small, (int)ceil(scale * picture->width),
                        (int)ceil(scale * picture->height)));
    return append_picture(ctx, small, CALO_FORMAT_JPEG, urls);
}

static calo_status append_window(calo_context *ctx, const calo_image *picture, area window,
                                 json_t *urls)
{
    SCOPED_PICTURE calo_image *part = NULL;
    TRY(share_picture(ctx, picture, &part));
    TRY(crop_picture(ctx, &part, window));
    return append_picture(ctx, part, CALO_FORMAT_PNG, urls);
}

/* Cropping, unlike shrinking or lossy coding, leaves the methods' artefacts as they are. */
static area choose_window(const report *page, const views *shown, area focus)
{
    const calo_image *whole = shown->pictures[0];
    const double pixels = page->bytes_for_scene / bytes_for_pixel / shown->names.count,
                 aspect = 1.5;
    double width = fmin(whole->width, fmax(sqrt(pixels * aspect), pixels / whole->height));
    double height = fmin(whole->height, pixels / width);
    area window = {0, 0, (int)fmax(ceil(width), focus.width),
                   (int)fmax(ceil(height), focus.height)};
    window.x = focus.x + (focus.width - window.width) / 2;
    window.y = focus.y + (focus.height - window.height) / 2;
    return area_inside(window, whole);
}

static json_t *area_as_json(area part)
{
    return json_pack("{s:i, s:i, s:i, s:i}", "x", part.x, "y", part.y, "width", part.width,
                     "height", part.height);
}

calo_status report_add(calo_context *ctx, report *page, scene_id scene, const views *shown,
                       area focus)
{
    const calo_image *whole = shown->pictures[0];
    const area window = choose_window(page, shown, focus);
    json_auto_t *names = needed(json_array()), *urls = needed(json_array());
    TRY(append_overview(ctx, whole, urls));
    for (int i = 0; i < shown->names.count; i++)
        if (shown->pictures[i]) {
            TRY(append_window(ctx, shown->pictures[i], window, urls));
            json_array_append_new(names, json_text(shown->names.items[i]));
        }
    SCOPED char *text = needed(json_dumps(urls, JSON_COMPACT));
    text_list_add(&page->pictures, text);
    json_array_append_new(page->scenes,
                          json_pack("{s:o, s:o, s:o, s:i, s:i, s:o, s:o, s:O}", "set",
                                    json_text(scene.set), "condition", json_text(scene.condition),
                                    "picture", json_text(scene.picture), "width", whole->width,
                                    "height", whole->height, "window", area_as_json(window),
                                    "focus", area_as_json(focus), "views", names));
    return CALO_OK;
}

/* Only "<" could end the element or start a comment. In JSON it can stand only within a string,
 * where an escape does as well. */
static void put_data(const char *id, const char *json, FILE *stream)
{
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    while (*json) {
        size_t length = strcspn(json, "<");
        fwrite(json, 1, length, stream);
        fputs(json[length] ? "\\u003c" : "", stream);
        json += length + (json[length] != 0);
    }
    fputs("</script>\n", stream);
}

static void put_results(const report *page, json_t *document, FILE *stream)
{
    SCOPED char *caption = new_caption(document);
    json_auto_t *data = json_pack("{s:O, s:s, s:O}", "results", document, "caption", caption,
                                  "scenes", page->scenes);
    SCOPED char *json = needed(json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(7)));
    put_data("data", json, stream);
}

/* Each scene's pictures have an element of their own, which is parsed only when it is shown. */
static void put_pictures(const report *page, FILE *stream)
{
    for (int i = 0; i < page->pictures.count; i++) {
        SCOPED char *id = new_text("scene-%d", i);
        put_data(id, page->pictures.items[i], stream);
    }
}

/* A line of the page that refers to a file gives way to that file. */
static void put_line(const char *line, FILE *stream)
{
    static const struct {
        const char *reference, *tag;
        const unsigned char *text;
    } files[] = {
        {"href=\"style.css\"", "style", report_style_css},
        {"src=\"data.js\"", "script", report_data_js},
        {"src=\"tables.js\"", "script", report_tables_js},
        {"src=\"plot.js\"", "script", report_plot_js},
        {"src=\"viewer.js\"", "script", report_viewer_js},
        {"src=\"main.js\"", "script", report_main_js},
    };
    for (int i = 0; i < COUNT(files); i++)
        if (strstr(line, files[i].reference)) {
            fprintf(stream, "<%s>\n%s</%s>\n", files[i].tag, files[i].text, files[i].tag);
            return;
        }
    fprintf(stream, "%s\n", line);
}

char *report_page(const report *page, json_t *document)
{
    draft html;
    FILE *stream = draft_open(&html);
    SCOPED char *lines = new_text("%s", report_page_html);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        if (starts_with(line, "<!-- data -->"))
            put_results(page, document, stream);
        else if (starts_with(line, "<!-- pictures -->"))
            put_pictures(page, stream);
        else
            put_line(line, stream);
    }
    return draft_close(&html);
}
