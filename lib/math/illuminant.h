/* The colour of the light on a scene: from its temperature, or from a picture. */
#ifndef CALO_MATH_ILLUMINANT_H
#define CALO_MATH_ILLUMINANT_H

/* Lamps below 4000 K and daylight above 5000 K, with a blend between. The result is linear sRGB at
 * any scale; the warmest lamps have a negative blue. */
void calo_colour_of_light(double kelvins, float rgb[3]);

/* A small picture in linear light, with up to four colours. */
typedef struct calo_lit_picture {
    int width, height, colours;
    /* Reads a pixel, counted in reading order. Gives its weight: 0 for one that is clipped. */
    float (*read)(const void *data, int pixel, float colour[4]);
    const void *data;
} calo_lit_picture;

/* Van de Weijer, Gevers and Gijsenij, "Edge-based color constancy", 2007: the differences between
 * neighbours average to grey, so a lawn or a sky counts only for its outline. Their norm is the
 * second power. The light is at any scale, and zero for a picture without edges. */
void calo_grey_edge(const calo_lit_picture *picture, float light[4]);

#endif
