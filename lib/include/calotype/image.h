/* Pictures in memory. */
#ifndef CALOTYPE_IMAGE_H
#define CALOTYPE_IMAGE_H

#include <calotype/colour.h>
#include <calotype/history.h>

typedef enum calo_kind {
    CALO_DISPLAY,  /* made to be looked at: 1 is white */
    CALO_RADIANCE, /* scene light: linear, float and unbounded */
    CALO_DATA,     /* plain numbers, such as a mask or a depth map: no curve, no profile */
} calo_kind;

/* How a photograph was taken, read from its EXIF. Zero or empty where that does not say. */
typedef struct calo_shot {
    double seconds; /* exposure time */
    double f_number;
    double iso;
    double bias;         /* exposure compensation, in stops */
    double focal_length; /* millimetres */
    double time;         /* seconds since 1970 on the camera's clock */
    char make[64], model[64], lens[128];
    double crop_factor; /* the focal length's 35 mm equivalent, divided by it */
} calo_shot;

/* How a camera's raw file is loaded. The last three keep the differences between exposures, and
 * give the frames that are loaded together one white balance. */
typedef enum calo_raw_form {
    CALO_RAW_DEVELOPED, /* at 16 bits, with the default look */
    CALO_RAW_SENSOR,    /* the sensor's own samples, for calo_develop */
    CALO_RAW_STEADY,    /* that look at one fixed gain */
    CALO_RAW_PLAIN,     /* no look and no recovery: a clipped pixel has a channel at white */
    CALO_RAW_LINEAR,    /* the same without the sRGB curve */
} calo_raw_form;

struct calo_image;

/* What lifts a display picture back to high dynamic range, as Ultra HDR defines it. In linear
 * light, with g the map's sample: high + offset = (low + offset) 2^(min + g (max - min)). */
typedef struct calo_gain_map {
    const struct calo_image *map; /* 8-bit; NULL when the picture has none */
    float min_stops, max_stops, offset;
} calo_gain_map;

/* Everything but the gain map travels from an operation's first input to its result. */
typedef struct calo_metadata {
    const calo_blob *name; /* of the file, for messages */
    const calo_blob *exif; /* from the TIFF header on: upright, and without a thumbnail */
    const calo_blob *xmp;
    const calo_blob *iptc;   /* IIM records */
    const calo_blob *sensor; /* a calo_sensor, while the picture is still to be developed */
    calo_shot shot;
    calo_history history;
    double dpi[2];   /* across and down; zero when unknown */
    calo_type depth; /* what a file gets by default; CALO_TYPE_AUTO: the picture's own type */
    bool assumed;    /* the caller said what the values mean, so they are written as they are */
    bool deep;       /* made from several frames, so a TIFF gets at least 16 bits by default */
    bool merged;     /* radiance at an arbitrary scale: it needs tone mapping even below 1 */
    calo_gain_map gain_map;
    /* Comments, a title and the like: a PNG keyword, then its text in UTF-8, each ended by a zero.
     */
    const calo_blob *notes;
} calo_metadata;

/* Interleaved samples, top row first. Alpha comes last, and colour is not multiplied by it. */
typedef struct calo_image {
    int width, height;
    int channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha */
    calo_type type;
    void *pixels;
    size_t stride; /* bytes from one row to the next */
    calo_kind kind;
    calo_space space;
    calo_metadata meta;  /* the picture owns a reference to each blob here and in `space` */
    const void *storage; /* private: keeps `pixels` alive */
} calo_image;

/* A picture with undefined samples and no gaps between rows: an sRGB display picture if `type` is
 * an integer, linear sRGB radiance if it is float. */
CALO_API calo_status calo_image_new(calo_context *ctx, int width, int height, int channels,
                                    calo_type type, calo_image **image);

/* The same around the caller's samples, which are neither copied nor written to. They must outlive
 * the picture and any result made from it, since an operation with nothing to change may share
 * them. A `stride` of 0 means no gaps between rows. */
CALO_API calo_status calo_image_wrap(calo_context *ctx, int width, int height, int channels,
                                     calo_type type, const void *pixels, size_t stride,
                                     calo_image **image);

CALO_API void calo_image_free(const calo_image *image);

/* Changes what the samples are taken to mean, not the samples. */
CALO_API void calo_image_set_space(calo_image *image, const calo_space *space);

/* What calo_image_convert should change. Zero keeps a property as it is. */
typedef struct calo_conversion {
    calo_type type; /* integers clip to 0..1, and make radiance a display picture */
    /* Grey is made from luminance; alpha is added as opaque, and removed by laying the picture
     * over white. */
    int channels;
    const calo_space *space; /* a curve other than linear makes radiance a display picture */
} calo_conversion;

/* The same picture in another form. Where no sample changes, the two share their pixels. */
CALO_API calo_status calo_image_convert(calo_context *ctx, const calo_image *image,
                                        const calo_conversion *conversion, calo_image **converted);

#endif
