/* Points on a map of nearness. */
#include <math.h>

#include "math/quantile.h"
#include "ops/depth/map.h"

enum {
    GRID = 48,  /* points tried along each side */
    DEPTHS = 64 /* slices of nearness, from 0 to 1 */
};

/* The sigma of the preference for the frame's middle, as a share of each side. */
static const float centring = 0.2f;

/* A median, so that a stray sample or an edge does not decide. */
float calo_nearness_at(const calo_map *map, double x, double y)
{
    const calo_plane plane = map->plane[0];
    const int column = (int)((x + 0.5) * plane.width / map->photograph->width);
    const int row = (int)((y + 0.5) * plane.height / map->photograph->height);
    float values[9];
    for (int i = 0; i < 9; i++)
        values[i] = calo_row(
            plane,
            calo_clampi(row + i / 3 - 1, 0,
                        plane.height - 1))[calo_clampi(column + i % 3 - 1, 0, plane.width - 1)];
    return calo_select_quantile(values, 9, 0.5f);
}

typedef struct point {
    int x, y, slice;
    float centrality;
} point;

static point point_at(const calo_map *map, int index)
{
    const int column = index % GRID, row = index / GRID;
    const float u = ((float)column + 0.5f) / GRID, v = ((float)row + 0.5f) / GRID;
    const float squared = (u - 0.5f) * (u - 0.5f) + (v - 0.5f) * (v - 0.5f);
    point p = {(int)(u * (float)map->photograph->width), (int)(v * (float)map->photograph->height),
               .centrality = expf(-squared / (2 * centring * centring))};
    p.slice = (int)calo_clampf(calo_nearness_at(map, p.x, p.y) * DEPTHS, 0, DEPTHS - 1);
    return p;
}

/* The subject is the depth that takes up most of the middle, counted by how much lies behind it. */
static int subject_slice(const calo_map *map)
{
    float area[DEPTHS + 2] = {0}, behind = 0, best_score = 0; /* with an empty slice at each end */
    for (int i = 0; i < GRID * GRID; i++) {
        const point p = point_at(map, i);
        area[p.slice + 1] += p.centrality;
    }
    int best = 0;
    for (int slice = 0; slice < DEPTHS; slice++) {
        const float *here = area + slice + 1, rank = behind + *here / 8;
        const float score = (here[-1] + 2 * here[0] + here[1]) * rank;
        if (*here > 0 && score > best_score) {
            best_score = score;
            best = slice;
        }
        behind += *here;
    }
    return best;
}

void calo_find_subject(const calo_map *map, double *x, double *y)
{
    const int slice = subject_slice(map);
    point best = {0};
    for (int i = 0; i < GRID * GRID; i++) {
        const point p = point_at(map, i);
        if (p.slice == slice && p.centrality > best.centrality)
            best = p;
    }
    *x = best.x;
    *y = best.y;
}
