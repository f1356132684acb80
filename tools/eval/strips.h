/* --crops: a row of zoomed crops for each scene, for a paper's figure. Rows whose files have one
 * name are stacked. The functions print why they fail. */
#ifndef TOOLS_EVAL_STRIPS_H
#define TOOLS_EVAL_STRIPS_H

#include "eval.h"
#include "results.h"
#include "views.h"

enum {
    CAPTION_LINES = 2,
};

typedef struct strip {
    calo_image *panels; /* not yet zoomed, with room for the captions below */
    int panel_width, panel_height;
    text_list captions; /* CAPTION_LINES for each panel, or none */
} strip;

/* Start with {asked}. */
typedef struct strips {
    const request *asked;
    text_list paths; /* of each row */
    strip *rows;
    char *legend; /* the order of the panels, as it was last printed */
} strips;

calo_status strips_check(const request *asked);

/* Takes the captions. */
calo_status strips_add(strips *all, scene_id scene, const views *shown, area crop,
                       text_list captions);

calo_status strips_write(const strips *all);
void strips_clear(strips *all);

#endif
