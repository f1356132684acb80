/* Showing pictures, scene by scene, in the report and the strips of crops. Only the parts that
 * those need are kept, so memory does not grow with the pictures' size. */
#ifndef TOOLS_EVAL_GALLERY_H
#define TOOLS_EVAL_GALLERY_H

#include "protocol.h"
#include "report.h"
#include "strips.h"

typedef struct gallery {
    const request *asked;
    const task *task;
    views scene;
    report page;
    strips strips;
} gallery;

gallery gallery_new(const request *asked, const task *job, int scene_count);
void gallery_clear(gallery *shown);

/* Whether the options ask for any pictures. If not, the functions below do nothing. */
bool gallery_is_wanted(const gallery *shown);

/* The frame of the inputs that is shown: the one that sets the result's geometry. */
int shown_frame(const gallery *shown, int frame_count);

/* A scene starts with its truth and its input. A method that failed has NULL for its result. These
 * print why they fail. */
calo_status gallery_begin(gallery *shown, const calo_image *truth, const calo_image *input);
calo_status gallery_add(gallery *shown, const char *method, const calo_image *result);

/* The scene's scores are in the records from `first` up to `end`. */
calo_status gallery_end(gallery *shown, scene_id scene, const results *all, int first, int end);

#endif
