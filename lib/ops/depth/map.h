/* Maps of a photograph's shape, kept at their own size and enlarged a tile at a time.
 *
 * Depth is held as nearness: the inverse of distance, 1 at the nearest thing and 0 at infinity.
 * Both a lens's blur and a flat surface are linear in it. */
#ifndef CALO_OPS_DEPTH_MAP_H
#define CALO_OPS_DEPTH_MAP_H

#include <calotype/depth.h>

#include "core/block.h"

extern const calo_choice calo_polarities[], calo_zeros[];

/* The rows of a parameter table for a calo_depth_params at `base`. */
/* clang-format off */
#define CALO_DEPTH_ROWS(base)                                                                     \
    {"depth", CALO_PARAM_MAP, (base) + offsetof(calo_depth_params, map), .unit = "MAP",           \
     .help = "the picture's depth, at any size"},                                                 \
    {"disparity", CALO_PARAM_MAP, (base) + offsetof(calo_depth_params, disparity),                \
     .unit = "MAP", .help = "the same as --depth MAP --near bright"},                             \
    {"near", CALO_PARAM_CHOICE, (base) + offsetof(calo_depth_params, polarity), "auto",           \
     .choices = calo_polarities, .unit = "SHADE", .help = "how near things look in the map"},     \
    {"zero", CALO_PARAM_CHOICE, (base) + offsetof(calo_depth_params, zero), "auto",               \
     .choices = calo_zeros, .unit = "MEANING", .help = "what 0 means in the map"},                \
    {"focal-length", CALO_PARAM_NUMBER, (base) + offsetof(calo_depth_params, focal_length),       \
     "auto", 4, 2000, .unit = "MM", .help = "on 35 mm film; by default from EXIF, or else 50"}
/* clang-format on */

/* Neighbours whose nearness differs by more are on different surfaces. Chosen on rendered rooms. */
#define CALO_DEPTH_JUMP 0.03f

/* From here up a sample stands for infinity: renderers write 1e10 where a ray meets nothing. */
#define CALO_ENDLESS 1e9f

/* What a map's numbers mean. */
typedef struct calo_depth_reading {
    bool near_is_bright;
    calo_depth_zero zero;
    bool zero_was_nan; /* NaN is loaded as 0, and in this map most zeros come about so */
    bool inverts;      /* nearness is gain / sample; otherwise gain * sample + offset */
    float gain, offset;
    float farthest; /* the nearness of the farthest surface, strays and sky apart */
    bool has_sky;
    float quantum; /* the step between terraces, at a nearness of 1; 0 if the map is smooth */
    float metres;  /* to the nearest thing; NaN if the map does not say */
} calo_depth_reading;

/* A block for CALO_SCOPED. It borrows the photograph. */
typedef struct calo_map {
    int count;
    int keys;        /* how many of the planes tell one surface from another */
    float tolerance; /* the difference in them that does so */
    calo_plane plane[3];
    const calo_image *photograph;
    calo_image *guide; /* the photograph at the planes' size; NULL if that is its own */
} calo_map;

/* A map with one undefined plane, of the file's size but no larger than the photograph or
 * `most_pixels`. `*samples` is the file at that size. */
calo_status calo_map_new(calo_context *ctx, const calo_image *file, const calo_image *photograph,
                         double most_pixels, calo_map **map, calo_image **samples);

/* Adds undefined planes until there are `count`. */
calo_status calo_map_add_planes(calo_context *ctx, calo_map *map, int count);

/* Finds which of the two maps was given, if any, and what its numbers mean. */
calo_status calo_depth_survey(calo_context *ctx, const calo_depth_params *params,
                              const calo_image **file, calo_depth_reading *reading,
                              calo_result *result);

/* A map of nearness with no holes. */
calo_status calo_depth_read(calo_context *ctx, const calo_image *file,
                            const calo_depth_reading *reading, const calo_image *photograph,
                            double most_pixels, calo_map **map) CALO_PER_ISA(calo_depth_read);

/* The map's planes over an area of the photograph, which may overhang it. They are for reading. */
void calo_map_load(calo_tile *tile, const calo_map *map, calo_rect area, calo_plane planes[])
    CALO_PER_ISA(calo_map_load);

/* The nearness around a point of the photograph. */
float calo_nearness_at(const calo_map *map, double x, double y);

/* A point on what a photographer would most likely focus on. */
void calo_find_subject(const calo_map *map, double *x, double *y);

/* Fails unless the point is in the picture. `option` is for the message. */
calo_status calo_check_point(calo_context *ctx, const char *option, const calo_image *picture,
                             double x, double y);

/* In millimetres on 35 mm film, and how many of a picture's pixels one of those spans. */
double calo_focal_length(const calo_depth_params *params, const calo_image *photograph);
double calo_pixels_per_millimetre(const calo_image *photograph);

#endif
