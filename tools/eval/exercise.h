/* One picture under one condition: what the methods are given, and how their results are scored. */
#ifndef TOOLS_EVAL_EXERCISE_H
#define TOOLS_EVAL_EXERCISE_H

#include "dataset.h"
#include "protocol.h"
#include "results.h"

typedef struct exercise {
    const protocol *rules;
    const subject *picture;
    const char *condition;
    calo_degrade_params degradation;
    bindings facts;  /* what the methods may know */
    bindings places; /* what the paths of pairs and results may use */
    calo_image *truth;
    calo_image **inputs;
    int input_count;
} exercise;

/* Names it and binds its facts, without touching any picture. */
exercise exercise_new(const protocol *rules, const subject *picture, const bindings *condition,
                      const char *scratch);
void exercise_clear(exercise *posed);

scene_id exercise_scene(const exercise *posed);
calo_frames exercise_inputs(const exercise *posed);

/* A picture of the data set, in the form that is the truth for the operation. */
calo_status load_original(attempt *work, const protocol *rules, const dataset *pictures,
                          const subject *picture, calo_image **original);

/* Makes the truth, and the inputs by degrading it or by reading its pair. */
calo_status exercise_prepare(attempt *work, exercise *posed, const calo_image *original);

bool is_mosaic(const exercise *posed);

/* Whether the input, untouched, could be scored as a result. */
bool input_is_comparable(const exercise *posed);

/* Whether the operation must be told that the stored values were blurred as if they were light. */
bool must_assume_linear(const exercise *posed);

/* Takes a picture's values to mean what the truth's do, whatever its file said. */
void adopt_encoding(const exercise *posed, calo_image *picture);

/* Loads a pair or a result. Most programs write no profile, so an integer file without one is taken
 * to be in the truth's space. */
calo_status load_counterpart(attempt *work, const exercise *posed, const char *path,
                             calo_image **picture);

/* The sample type that the protocol gives a result. */
calo_type result_type(const exercise *posed);

/* Replaces *result by the form that was scored. */
calo_status exercise_score(attempt *work, const exercise *posed, calo_image **result,
                           calo_scores *scores);

#endif
