/* Estimating a lens's falloff from the photographs that it took. */
#ifndef CALO_OPS_LENS_DEVIGNETTE_EVIDENCE_H
#define CALO_OPS_LENS_DEVIGNETTE_EVIDENCE_H

#include <calotype/operation.h>

#include "core/cpu.h"
#include "ops/lens/model.h"

/* The falloffs that are considered: each shape at each depth. */
enum {
    CALO_FALLOFF_SHAPES = 7,
    CALO_FALLOFF_DEPTHS = 40,
};

/* The stops lost in the corners. */
static inline float calo_falloff_depth(float index)
{
    return 0.1f * index;
}

/* The share of those stops that is lost where the squared radius is a half. Nine in ten of
 * Lensfun's measurements lie between 0.14 and 0.58, and the cosine-fourth law reaches 0.65. */
static inline float calo_falloff_shape(float index)
{
    return 0.1f + 0.1f * index;
}

/* The share that is lost at any squared radius from 0 to 1, as a float or a vector. It rises
 * steadily, so no estimate can draw a ring. */
#define CALO_FALLOFF_SHARE(r2, shape) \
    ((r2) * (shape) / ((r2) * (shape) + (1 - (r2)) * (1 - (shape))))

/* How well each falloff explains some photographs, as a natural logarithm. Start with {0}. */
typedef struct calo_falloff_evidence {
    double support[CALO_FALLOFF_SHAPES][CALO_FALLOFF_DEPTHS];
} calo_falloff_evidence;

/* Adds what one photograph shows. */
calo_status calo_evidence_add(calo_context *ctx, const calo_image *photo,
                              calo_falloff_evidence *evidence) CALO_PER_ISA(calo_evidence_add);

/* The falloff to believe. Its coefficients are all zero where the evidence is weak. */
calo_falloff calo_evidence_verdict(const calo_falloff_evidence *evidence);

/* Whether the evidence is clearly more for no vignetting at all than for so much. */
bool calo_evidence_refutes(const calo_falloff_evidence *evidence, const calo_falloff *falloff);

/* How much darker a falloff makes the picture at a radius, which is 1 in the corners. */
double calo_stops_lost(const calo_falloff *falloff, double radius);

/* Records a falloff as the option that gives it. */
void calo_falloff_estimated(const calo_falloff *falloff, calo_result *result);

#endif
