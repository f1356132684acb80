/* One scene's pictures as they are shown: all 8-bit sRGB, and of one size. */
#ifndef TOOLS_EVAL_VIEWS_H
#define TOOLS_EVAL_VIEWS_H

#include "pictures.h"

/* Start with {0}. The first is the truth or, where there is none, the input. */
typedef struct views {
    text_list names;
    calo_image **pictures; /* NULL for a method that failed; the first never is */
} views;

/* Radiance is tone mapped if `tone_maps`, and otherwise only exposed for its middle tones. */
calo_status views_add(calo_context *ctx, views *all, const char *name, const calo_image *picture,
                      bool tone_maps);
void views_clear(views *all);

/* The area of about that size in which the results differ most. */
area most_telling_area(const views *all, int width, int height);

#endif
