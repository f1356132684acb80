/* --report: one HTML page that needs nothing else. The page itself is in the folder report. */
#ifndef TOOLS_EVAL_REPORT_H
#define TOOLS_EVAL_REPORT_H

#include "results.h"
#include "views.h"

typedef struct report {
    double bytes_for_scene;
    json_t *scenes;     /* what the page needs to know of each before it is shown */
    text_list pictures; /* for each scene, the JSON of its pictures */
} report;

report report_new(double bytes, int scene_count);
void report_clear(report *page);

/* Keeps as much around `focus` as the scene's share of the bytes allows. */
calo_status report_add(calo_context *ctx, report *page, scene_id scene, const views *shown,
                       area focus);

/* The caller frees it. */
char *report_page(const report *page, json_t *document);

#endif
