/* From a signed distance to chains of stations, by following the cracks between the pixels inside
 * and those outside. The frame is no part of a border, so a chain that meets it ends there. */
#include "ops/tone/shadow/border.h"

static const float spacing = 1.7f; /* the least; the mean is about 2 */

enum {
    FEWEST_STATIONS = 5, /* a shorter chain is a speck */
    CHORD = 2,           /* the stations each way that give a normal */
};

/* Each is a quarter turn from the last. */
static const int step_x[] = {1, 0, -1, 0}, step_y[] = {0, 1, 0, -1};

/* A pixel inside, and the way to its neighbour outside. It is followed a quarter turn on. */
typedef struct crack {
    int x, y, way;
} crack;

typedef struct tracing {
    calo_plane distance;
    uint8_t *followed; /* for each pixel, a bit for each way */
    calo_border *border;
} tracing;

static crack moved(crack c, int turns)
{
    const int way = (c.way + turns) % 4;
    return (crack){c.x + step_x[way], c.y + step_y[way], c.way};
}

static bool in_frame(calo_plane plane, crack c)
{
    return c.x >= 0 && c.y >= 0 && c.x < plane.width && c.y < plane.height;
}

static float value_at(calo_plane plane, crack c)
{
    return calo_row(plane, c.y)[c.x];
}

static bool is_crack(calo_plane distance, crack c)
{
    return value_at(distance, c) > 0 && in_frame(distance, moved(c, 0)) &&
           value_at(distance, moved(c, 0)) <= 0;
}

static crack next_crack(calo_plane distance, crack c)
{
    const crack ahead = moved(c, 1), corner = moved(ahead, 0);
    if (value_at(distance, ahead) <= 0)
        return (crack){c.x, c.y, (c.way + 1) % 4};
    return value_at(distance, corner) > 0 ? (crack){corner.x, corner.y, (c.way + 3) % 4} : ahead;
}

/* Marks a crack as followed, and tells whether it already was. */
static bool visit(const tracing *job, crack c)
{
    uint8_t *ways = &job->followed[c.y * job->distance.width + c.x];
    const bool before = *ways >> c.way & 1;
    *ways |= 1 << c.way;
    return before;
}

static void follow(const tracing *job, crack c, bool closed)
{
    calo_station *stations = job->border->stations + job->border->count;
    int count = 0;
    for (; !visit(job, c); c = next_crack(job->distance, c)) {
        const float here = value_at(job->distance, c),
                    part = here / (here - value_at(job->distance, moved(c, 0)));
        const float x = (float)c.x + part * (float)step_x[c.way],
                    y = (float)c.y + part * (float)step_y[c.way];
        if (count == 0 || hypotf(x - stations[count - 1].x, y - stations[count - 1].y) >= spacing)
            stations[count++] = (calo_station){.x = x, .y = y};
        if (!in_frame(job->distance, moved(c, 1)))
            break;
    }
    if (count < FEWEST_STATIONS)
        return;
    for (int i = 0; i < count; i++)
        stations[i].chain = (calo_chain){job->border->count, count, closed};
    job->border->count += count;
}

/* Lists the cracks, unless `cracks` is NULL, and counts them. */
static int find_cracks(calo_plane distance, crack *cracks)
{
    int count = 0;
    for (int y = 0; y < distance.height; y++)
        for (int x = 0; x < distance.width; x++) {
            const float here = calo_row(distance, y)[x];
            for (int way = 0; here > 0 && here < 2 && way < 4; way++) {
                if (!is_crack(distance, (crack){x, y, way}))
                    continue;
                if (cracks)
                    cracks[count] = (crack){x, y, way};
                count++;
            }
        }
    return count;
}

typedef struct orienting {
    const calo_border *border;
    calo_plane distance, log_sigma;
} orienting;

/* How far a station's normal runs, inwards for a `sign` of 1, over visible pixels of its own. */
static float room_of(const orienting *job, const calo_station *station, float sign)
{
    const calo_plane alpha = job->border->survey->alpha;
    for (int start = 0; start < CALO_BORDER_REACH; start += VF_LANES) {
        const vf far = vf_iota() + (float)(start + 1), t = sign * far;
        const vf x = station->x + t * station->inward_x, y = station->y + t * station->inward_y;
        const vi ends = (sign * vf_across(job->distance, station, t) < 0.7f * far - 0.5f) |
                        (vf_across(alpha, station, t) < CALO_SHADE_SURVEY_CLEAR) | (x < -1) |
                        (y < -1) | (x > (float)alpha.width) | (y > (float)alpha.height);
        for (int i = 0; i < VF_LANES; i++)
            if (ends[i])
                return (float)(start + i);
    }
    return CALO_BORDER_REACH;
}

static void orient_tile(calo_tile *tile, const void *data)
{
    const orienting *job = data;
    calo_station *all = job->border->stations;
    for (int i = tile->area.y; i < tile->area.y + tile->area.height; i++) {
        calo_station *station = &all[i];
        const calo_chain chain = station->chain;
        const int back = chain.closed ? CHORD : calo_mini(CHORD, i - chain.first);
        const int on = chain.closed ? CHORD : calo_mini(CHORD, chain.first + chain.count - 1 - i);
        const calo_station *from = &all[calo_station_along(job->border, i, -back)],
                           *to = &all[calo_station_along(job->border, i, on)];
        const float length = calo_maxf(hypotf(to->x - from->x, to->y - from->y), 1e-3f);
        station->inward_x = (from->y - to->y) / length;
        station->inward_y = (to->x - from->x) / length;
        station->inside = room_of(job, station, 1);
        station->outside = room_of(job, station, -1);
        station->sigma = exp2f(vf_across(job->log_sigma, station, vf_splat(0))[0]);
    }
}

calo_status calo_trace_border(calo_context *ctx, const calo_shade_survey *survey,
                              calo_plane distance, calo_plane log_sigma, calo_border *border)
{
    const int count = find_cracks(distance, NULL);
    *border = (calo_border){calo_alloc(ctx, count + 1, sizeof(calo_station)), 0, survey};
    CALO_SCOPED crack *cracks = calo_alloc(ctx, count + 1, sizeof *cracks);
    CALO_SCOPED uint8_t *followed = calo_alloc_zeroed(ctx, distance.width, distance.height);
    if (!border->stations || !cracks || !followed)
        return CALO_SYSTEM_FAILURE;
    find_cracks(distance, cracks);

    const tracing job = {distance, followed, border};
    for (int i = 0; i < count; i++)
        if (!in_frame(distance, moved(cracks[i], 3)))
            follow(&job, cracks[i], false);
    for (int i = 0; i < count; i++)
        follow(&job, cracks[i], true);
    if (border->count == 0)
        return CALO_OK;
    return calo_each_station(ctx, border, orient_tile, &(orienting){border, distance, log_sigma});
}
