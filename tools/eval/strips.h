/* --crops: a row of zoomed crops for each scene, for a paper's figure. Rows whose files have one
 * name are stacked. The functions print why they fail. */
#ifndef TOOLS_EVAL_STRIPS_H
#define TOOLS_EVAL_STRIPS_H

#include "eval.h"
#include "results.h"
#include "views.h"

/* Start with {asked}. */
typedef struct strips {
    const request *asked;
    text_list paths;   /* of each row */
    calo_image **rows; /* not yet zoomed */
    char *legend;      /* the order of the panels, as it was last printed */
} strips;

calo_status strips_check(const request *asked);
calo_status strips_add(strips *all, scene_id scene, const views *shown, area crop);
calo_status strips_write(const strips *all);
void strips_clear(strips *all);

#endif
