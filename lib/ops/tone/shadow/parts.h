/* A shade is the light that a picture lacks. It is measured on a small copy, the survey, from a
 * cast shadow's border or from a page's bare paper, and then lifted from the picture itself. */
#ifndef CALO_OPS_TONE_SHADOW_PARTS_H
#define CALO_OPS_TONE_SHADOW_PARTS_H

#include "math/planes.h"
#include "math/shrink.h"

enum {
    CALO_SHADE_SURVEY_PIXELS = 800000 /* at most */
};

/* The part of a picture that a small copy shows, and how many times smaller the copy is. */
typedef struct calo_extent {
    calo_rect area;
    int factor;
} calo_extent;

/* The part of the picture that an area of the small copy shows. */
static inline calo_rect calo_extent_source(calo_extent extent, calo_rect small)
{
    const calo_rect part =
        calo_shrink_source(small, extent.factor, extent.area.width, extent.area.height);
    return (calo_rect){extent.area.x + part.x, extent.area.y + part.y, part.width, part.height};
}

typedef struct calo_shade_survey {
    void *storage; /* for CALO_SCOPED */
    calo_extent extent;
    int width, height, colours;
    calo_plane stops[3], level; /* log2 of each colour's light, and of luminance */
    calo_plane alpha;
    float black; /* the least of any of those: darker samples are mostly noise */
    float white; /* where the picture clips; infinite for radiance */
} calo_shade_survey;

/* Less alpha than this may hide any colour. */
#define CALO_SHADE_SURVEY_CLEAR 0.05f

calo_status calo_shade_survey_new(calo_context *ctx, const calo_image *image, calo_extent extent,
                                  calo_shade_survey *survey) CALO_PER_ISA(calo_shade_survey_new);

/* The planes have the survey's size. All zero is no shade. */
typedef struct calo_shade {
    void *storage; /* for CALO_SCOPED */
    calo_extent extent;
    calo_plane depth[3]; /* the stops that each colour lacks in full shadow */

    /* The rest is for a cast shadow: a page has no `edge`, and lacks its depth everywhere. */
    calo_plane edge;     /* the distance into the shadow, in sigmas of its penumbra */
    calo_plane rim[3];   /* further stops, which a Gaussian penumbra does not account for */
    calo_plane softened; /* the cover of the shadow to be left, if not the same as before */
    /* A camera's tone curve makes the depth grow by `slope` for each stop of a surface's own level
     * above `pivot`. */
    float slope, pivot;
} calo_shade;

/* `mask` is grey and of the picture's size. */
calo_status calo_find_cast_shade(calo_context *ctx, const calo_image *image, const calo_image *mask,
                                 float soften, calo_shade *shade)
    CALO_PER_ISA(calo_find_cast_shade);

calo_status calo_find_page_shade(calo_context *ctx, const calo_image *image, bool whiten,
                                 calo_shade *shade) CALO_PER_ISA(calo_find_page_shade);

calo_status calo_lift_shade(calo_context *ctx, const calo_image *image, const calo_shade *shade,
                            float amount, const calo_image *lifted) CALO_PER_ISA(calo_lift_shade);

/* Each of `sums` holds values times `weight`. Leaves the values where there is any weight, and
 * stretches a membrane between them. Some weight must be above zero. */
calo_status calo_stretch_membranes(calo_context *ctx, calo_plane weight, const calo_plane *sums,
                                   int count) CALO_PER_ISA(calo_stretch_membranes);

#endif
