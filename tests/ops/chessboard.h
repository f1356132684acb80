/* Photographs of a chessboard through a known camera, by code that shares nothing with the
 * library's. */
#ifndef CALO_TESTS_OPS_CHESSBOARD_H
#define CALO_TESTS_OPS_CHESSBOARD_H

#include "math/homography.h"
#include "support/degraded.h"

typedef struct camera {
    int width, height;
    double f, cx, cy;
    double k1, p1, p2;
    bool fisheye;
} camera;

/* Zero is a sharp, clean, upright board of 9 by 6 corners in the middle. */
typedef struct staging {
    double square;       /* its width in pixels, were it in the middle and facing the camera */
    double tilt, toward; /* degrees: how far it leans, and about which line in the picture */
    double spin;         /* degrees, in its own plane */
    double x, y;         /* of its centre, in focal lengths from the axis */
    double blur;         /* pixels */
    double noise, shade; /* shade is the share of the light lost from left to right */
    double bend;         /* squares by which its print is bowed */
    int columns, rows;
} staging;

/* A board's axes, its normal and its centre, from the camera. */
typedef struct placement {
    double axes[3][3], centre[3];
} placement;

static inline void turn_about(double v[3], const double axis[3], double degrees)
{
    const double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    const double along = v[0] * axis[0] + v[1] * axis[1] + v[2] * axis[2],
                 old[] = {v[0], v[1], v[2]};
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        v[i] = old[i] * c + (axis[j] * old[k] - axis[k] * old[j]) * s + axis[i] * along * (1 - c);
    }
}

static inline placement place(const camera *c, const staging *s)
{
    const double depth = c->f / s->square, toward = s->toward * M_PI / 180;
    placement p = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {s->x * depth, s->y * depth, depth}};
    for (int i = 0; i < 3; i++) {
        turn_about(p.axes[i], (double[]){0, 0, 1}, s->spin);
        turn_about(p.axes[i], (double[]){cos(toward), sin(toward), 0}, s->tilt);
    }
    return p;
}

static inline calo_point decentred(const camera *c, double x, double y)
{
    const double r2 = x * x + y * y;
    return (calo_point){2 * c->p1 * x * y + c->p2 * (r2 + 2 * x * x),
                        2 * c->p2 * x * y + c->p1 * (r2 + 2 * y * y)};
}

/* Where a pixel's ray meets the board's plane, in squares from its centre. */
static inline calo_point on_board(const camera *c, const placement *p, calo_point pixel)
{
    const double u = (pixel.x - c->cx) / c->f, v = (pixel.y - c->cy) / c->f;
    double ray[3] = {u, v, 1};
    for (int round = 0; round < 7; round++) {
        const double factor = 1 / (1 + c->k1 * (ray[0] * ray[0] + ray[1] * ray[1]));
        const calo_point shift = decentred(c, ray[0], ray[1]);
        ray[0] = (u - shift.x) * factor;
        ray[1] = (v - shift.y) * factor;
    }
    if (c->fisheye) {
        const double angle = sqrt(ray[0] * ray[0] + ray[1] * ray[1]) + 1e-9;
        ray[2] = angle / tan(angle);
    }
    double along[3] = {0}, centre[3] = {0};
    for (int i = 0; i < 9; i++) {
        along[i / 3] += p->axes[i / 3][i % 3] * ray[i % 3];
        centre[i / 3] += p->axes[i / 3][i % 3] * p->centre[i % 3];
    }
    const double t = centre[2] / along[2];
    return t > 0 ? (calo_point){t * along[0] - centre[0], t * along[1] - centre[1]}
                 : (calo_point){1e9, 1e9};
}

/* Alternately 1 and -1 between the whole numbers, with edges about `soft` wide. */
static inline double square_wave(double x, double soft)
{
    const double nearest = floor(x + 0.5), t = fmax(-1, fmin((x - nearest) / (1.5 * soft), 1));
    return ((long)nearest % 2 ? -1 : 1) * t * (1.5 - 0.5 * t * t);
}

/* The board has a white margin, and lies on stripes and spots. */
static inline calo_image *photograph(const camera *c, staging s)
{
    const double half_x = ((s.columns ? s.columns : 9) - 1) / 2.0,
                 half_y = ((s.rows ? s.rows : 6) - 1) / 2.0;
    const placement p = place(c, &s);
    calo_image *photo;
    OK(calo_image_new(ctx, c->width, c->height, 1, CALO_U8, &photo));
    calo_point *above = keep(calo_alloc_zeroed(ctx, c->width + 1, sizeof *above));
    for (int y = -1; y < c->height; y++)
        for (int x = -1; x < c->width; x++) {
            const calo_point at = on_board(c, &p, (calo_point){x, y}), up = above[x + 1];
            above[x + 1] = at;
            if (x < 0 || y < 0)
                continue;
            const calo_point left = above[x];
            const double out = fmax(fabs(at.x) - half_x, fabs(at.y) - half_y), soft = 1 + s.blur;
            double value =
                out < 1.6 ? 0.85 : 0.3 + 0.2 * (x / 7 % 3 == 0 || (x / 5 + y / 9) % 4 == 0);
            if (out < 1)
                value =
                    0.5 + 0.35 *
                              square_wave(at.x + half_x + s.bend * cos(at.y),
                                          soft * hypot(at.x - left.x, at.x - up.x)) *
                              square_wave(at.y + half_y, soft * hypot(at.y - left.y, at.y - up.y));
            value *= 1 - s.shade * x / c->width;
            set_sample(photo, x, y, 0, fmax(0, fmin(value, 1)));
        }
    return with_noise(keep(photo), 255 * s.noise);
}

#endif
