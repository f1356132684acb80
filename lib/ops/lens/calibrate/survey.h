/* The survey: which photographs show the board, and can serve one calibration together. */
#ifndef CALO_OPS_LENS_CALIBRATE_SURVEY_H
#define CALO_OPS_LENS_CALIBRATE_SURVEY_H

#include "core/operation.h"
#include "ops/lens/calibrate/board.h"
#include "ops/lens/model.h"

/* All that is kept of a photograph. The size and the corners are as the sensor saw them. */
typedef struct calo_photo_notes {
    const calo_blob *name;
    calo_shot shot;
    int width, height;
    calo_board board;
    calo_origin origin;            /* the way from the picture as it was given, */
    int given_width, given_height; /* at this size */
} calo_photo_notes;

/* A block for CALO_SCOPED. */
typedef struct calo_board_survey {
    calo_board_size size; /* of the whole board */
    int count;
    calo_photo_notes photos[];
} calo_board_survey;

/* Keeps the photographs that can serve, and gives a notice for each of the others. A `wanted` size
 * of zero is found from the photographs. Refuses one that they contradict. */
calo_status calo_survey_photos(calo_context *ctx, calo_frames photos, calo_board_size wanted,
                               calo_board_survey **survey);

/* Takes a photograph out, with a notice that gives the reason. Later ones move up. */
void calo_survey_skip(calo_context *ctx, calo_board_survey *survey, int index, const char *reason,
                      ...) CALO_PRINTF(4, 5);

static inline const char *calo_photo_name(const calo_photo_notes *photo)
{
    return (const char *)photo->name->data;
}

#endif
