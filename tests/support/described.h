/* Pictures made from a description in words, such as "33x17 u16 rgba wide noise". */
#ifndef CALO_TESTS_DESCRIBED_H
#define CALO_TESTS_DESCRIBED_H

#include "core/text.h"
#include "support/test.h"

typedef enum picture_space {
    SPACE_SRGB,
    SPACE_WIDE, /* Adobe RGB, from an ICC profile */
    SPACE_TABLED,
    SPACE_LINEAR,
    SPACE_RADIANCE,
    SPACE_DATA,
    SPACE_COUNT,
} picture_space;

typedef enum picture_content {
    CONTENT_SCENE, /* a red disc before a green screen, on a textured ground */
    CONTENT_DISC,  /* that disc in white on black, with a grey rim: a mask, a trimap or strokes */
    CONTENT_DOME,  /* normals */
    CONTENT_BOARD, /* a chessboard of 5x4 corners, tilted another way in each frame */
    CONTENT_FLAT,
    CONTENT_BLACK,
    CONTENT_WHITE,
    CONTENT_NOISE,
    CONTENT_CLEAR, /* the scene with an alpha of 0 */
    /* These are float, whatever type is asked for. */
    CONTENT_NEGATIVE,
    CONTENT_BRIGHT, /* the scene times 10000 */
    CONTENT_FAINT,  /* times 1e-30, so that squares underflow */
    CONTENT_HUGE,   /* times 1e30 */
    CONTENT_SPECKS, /* the scene with a NaN and two infinities on the disc's rim */
    CONTENT_WILD,   /* NaN, infinities and the like all over, in alpha too */
    CONTENT_COUNT,
} picture_content;

typedef enum picture_guise {
    GUISE_PHOTO,
    GUISE_MOSAIC, /* red, green and blue are equal */
    GUISE_SENSOR, /* a raw file's samples: by channels a mosaic, monochrome, 3 colours or 4 */
} picture_guise;

typedef enum picture_series {
    SERIES_BRACKET, /* each frame has moved a little, and is a stop brighter */
    SERIES_BURST,   /* it has only moved */
    SERIES_MIXED,   /* a bracket whose frames differ in type, channels and space */
} picture_series;

/* The words for the values of each field. Each list ends with NULL. */
extern const char *const type_words[];
extern const char *const channel_words[];
extern const char *const space_words[];
extern const char *const content_words[];

typedef struct description {
    int width, height; /* "33x17" */
    int type;          /* from 0, for u8 */
    int channels;      /* from 0, for grey */
    int space, content, guise, series;
    int frames; /* "frames:3" */
    int seed;   /* "seed:7" */
} description;

/* `start` as changed by each of the words in turn. */
description describe(description start, calo_span words);

/* One frame, with a name, EXIF and other metadata. The caller releases it. */
calo_image *described_picture(description wanted, int frame);

#endif
