/* A distribution ray tracer, after Cook, Porter and Carpenter (1984).
 *
 * Rays go in bundles from one point, a ray to a lane. Each pass sends a bundle through the pixel,
 * and shades each face that it meets once, with a bundle to each light. Bounced light is not
 * traced: it is one panel, and an ambient term that nearby solids block. */
#include "render.h"

#include "core/image.h"
#include "core/random.h"
#include "core/tiles.h"
#include "trace.h"

enum {
    BUNDLE = CALO_MAX_LANES, /* rays, whatever the vectors' width */
    MAX_REFLECTIONS = 2,
};

static const float far_away = 100;     /* metres: beyond every solid */
static const float clearance = 0.001f; /* rays start this far off a surface, so as to miss it */

/* One pass over one pixel. */
typedef struct sampler {
    const scene_room *room;
    int pass, passes;
    float shift[2]; /* the pixel's own, which turns banding into fine grain */
    float spread;   /* the angle that the pixel spans */
} sampler;

/* Points in the unit square. */
typedef struct points {
    vf u, v;
} points;

VF_INLINE vf fraction(vf x)
{
    return x - vf_from_int(vf_floor(x));
}

/* A vector of the bundle's points, from ray `first` on. All passes together make one golden-ratio
 * lattice. */
VF_INLINE points scatter(const sampler *s, int first)
{
    vf index = (vf_iota() + (float)first) * (float)s->passes + (float)s->pass;
    return (points){(index + s->shift[0]) / (float)(BUNDLE * s->passes),
                    fraction(index * 0.618034f + s->shift[1])};
}

/* The same points spread evenly over the unit disc. The sine and cosine are parabolas, scaled back
 * onto the circle. */
VF_INLINE points on_disc(points square)
{
    vf a = 2 * square.v - 1, b = 2 * fraction(square.v + 0.25f) - 1;
    vf sine = a * (1 - vf_abs(a)), cosine = b * (1 - vf_abs(b));
    vf scale = vf_sqrt(square.u / (sine * sine + cosine * cosine));
    return (points){sine * scale, cosine * scale};
}

VF_INLINE vf3 in_every_lane(vec3 v)
{
    return (vf3){vf_splat(v[X]), vf_splat(v[Y]), vf_splat(v[Z])};
}

/* base + t step */
VF_INLINE vf3 advance(vf3 base, vec3 step, vf t)
{
    return (vf3){base.x + t * step[X], base.y + t * step[Y], base.z + t * step[Z]};
}

/* Directions that lean from `axis` by the sines in `disc`. */
VF_INLINE vf3 around(vec3 axis, points disc)
{
    vec3 side = vec3_unit(vec3_cross(axis, fabsf(axis[X]) < 0.7f ? (vec3){1} : (vec3){0, 1}));
    vf3 leaning = advance(advance((vf3){0}, side, disc.u), vec3_cross(axis, side), disc.v);
    return advance(leaning, axis, vf_sqrt(vf_at_least(1 - disc.u * disc.u - disc.v * disc.v, 0)));
}

/* A point being shaded. */
typedef struct surface {
    vec3 point, normal, to_eye, colour;
    float gloss, shininess;
} surface;

/* What the surface sends to the eye of white light that comes along some of a bundle's rays, with
 * a strength and from a distance for each. */
VF_INLINE vec3 reflect_light(const sampler *s, const surface *at, vf3 to_light, vf distance,
                             vf strength)
{
    vi lit = (strength > 0) & (vf3_dot(in_every_lane(at->normal), to_light) > 0);
    if (vf_any(lit))
        lit &= scene_trace(s->room, at->point, to_light, vf_keep(lit, distance)).face < 0;
    if (!vf_any(lit))
        return (vec3){0};
    blinn_phong_terms terms =
        blinn_phong(in_every_lane(at->normal), to_light, in_every_lane(at->to_eye), at->shininess);
    strength = vf_keep(lit, strength / BUNDLE);
    return at->colour * vf_sum(strength * terms.diffuse) +
           at->gloss * vf_sum(strength * terms.specular);
}

static vec3 from_sun(const sampler *s, const surface *at, points square)
{
    const float radius = 0.012f; /* radians: wider than the real sun, for softer shadows */
    points disc = on_disc(square);
    vf3 to_sun = around(s->room->to_sun, (points){disc.u * radius, disc.v * radius});
    return s->room->sunlight * reflect_light(s, at, to_sun, vf_splat(far_away), vf_splat(1));
}

static vec3 from_panel(const sampler *s, const surface *at, const scene_panel *panel, points square)
{
    const vec3 facing = vec3_cross(panel->across, panel->along); /* as long as the panel's area */
    if (vec3_dot(facing, at->point - panel->corner) <= 0)
        return (vec3){0};
    vf3 offset = advance(in_every_lane(panel->corner - at->point), panel->across, square.u);
    offset = advance(offset, panel->along, square.v);
    vf3 to_light = vf3_unit(offset);
    vf squared = vf3_dot(offset, offset);
    /* Each ray stands for a disc of the panel, not a point, which would be blinding from nearby. */
    float disc_area = sqrtf(vec3_dot(facing, facing)) / BUNDLE;
    vf strength = -vf3_dot(in_every_lane(facing), to_light) / ((float)M_PI * squared + disc_area);
    return panel->radiance * reflect_light(s, at, to_light, vf_sqrt(squared), strength);
}

/* Zhukov, Iones and Kronin's obscurances (1998): the nearer a solid, the less light it passes on.
 */
static vec3 from_ambient(const sampler *s, const surface *at, points square)
{
    const float reach = 0.9f, least = 0.02f;
    vf3 direction = around(at->normal, on_disc(square));
    vf open = scene_trace(s->room, at->point, direction, vf_splat(reach)).distance / reach;
    return s->room->ambient * at->colour * (vf_sum(least + (1 - least) * open) / BUNDLE);
}

static vec3 illuminate(const sampler *s, surface at, bool mirrors)
{
    /* A mirror shows the panels themselves, so they make no highlight on it. */
    surface under_panels = at;
    under_panels.gloss = mirrors ? 0 : at.gloss;
    vec3 light = {0};
    for (int first = 0; first < BUNDLE; first += VF_LANES) {
        points square = scatter(s, first);
        light += from_sun(s, &at, square) + from_ambient(s, &at, square);
        for (int i = 0; i < s->room->panel_count; i++)
            light += from_panel(s, &under_panels, &s->room->panels[i], square);
    }
    return light;
}

/* A ray, and what it met. */
typedef struct ray {
    vec3 origin, direction;
    float distance;
    int face;        /* as in scene_hits */
    int reflections; /* since it left the eye */
} ray;

static vec3 shade(const sampler *s, ray r)
{
    /* The mirrors are all small and convex, so a pixel takes in far more through one. */
    const float spread = r.reflections ? 20 * s->spread : s->spread;
    if (r.face < 0)
        return texture_outdoors(r.direction, spread);
    const scene_solid *solid = &s->room->solids[r.face / FACES];
    const scene_material *material = &solid->material;
    const vec3 point = r.origin + r.distance * r.direction;
    const vec3 normal = scene_normal(solid, r.face % FACES, point);
    const scene_spot spot = {point, scene_local(solid, point), solid->high - solid->low,
                             spread * (r.distance + clearance)};
    const surface at = {
        .point = point + clearance * normal,
        .normal = normal,
        .to_eye = -r.direction,
        .colour = material->texture ? material->texture(material->colour, &spot) : material->colour,
        .gloss = material->gloss,
        .shininess = material->shininess,
    };
    vec3 light = illuminate(s, at, material->mirror > 0) + material->glow * at.colour;
    if (material->mirror == 0 || r.reflections == MAX_REFLECTIONS)
        return light;

    float cosine = calo_clampf(vec3_dot(normal, at.to_eye), 0, 1);
    float fresnel = calo_lerpf(material->mirror, 1, powf(1 - cosine, 5)); /* Schlick's form */
    vec3 onward = r.direction + 2 * cosine * normal;
    scene_hits hit = scene_trace(s->room, at.point, in_every_lane(onward), vf_splat(far_away));
    return light + fresnel * shade(s, (ray){at.point, onward, hit.distance[0], hit.face[0],
                                            r.reflections + 1});
}

typedef struct render_job {
    const scene_room *room;
    const calo_image *radiance;
    int passes;
    vec3 top_left, right, down; /* the direction of the picture's corner, and a pixel's steps */
} render_job;

/* Spreads 0..1 over a tent two pixels wide, about a pixel's centre. Like a lens, it softens the
 * edges of the window, which a box one pixel wide would leave jagged. */
VF_INLINE vf tent(vf even)
{
    vf centred = 2 * even - 1;
    return 0.5f + vf_with_sign(1 - vf_sqrt(vf_at_least(1 - vf_abs(centred), 0)), centred);
}

static void trace_pixel(const render_job *job, const sampler *s, int x, int y, ray rays[BUNDLE])
{
    const vec3 eye = job->room->eye;
    for (int first = 0; first < BUNDLE; first += VF_LANES) {
        points within = scatter(s, first);
        vf3 through = advance(in_every_lane(job->top_left), job->right, tent(within.u) + (float)x);
        vf3 d = vf3_unit(advance(through, job->down, tent(within.v) + (float)y));
        scene_hits hits = scene_trace(job->room, eye, d, vf_splat(far_away));
        for (int i = 0; i < VF_LANES; i++)
            rays[first + i] = (ray){eye, {d.x[i], d.y[i], d.z[i]}, hits.distance[i], hits.face[i]};
    }
}

/* The mean over a bundle, in which one ray speaks for all that met the same face. */
static vec3 shade_pixel(const sampler *s, const ray rays[BUNDLE])
{
    const int start = (2 * s->pass + 1) * BUNDLE / (2 * s->passes); /* each pass has its speaker */
    bool counted[BUNDLE] = {0};
    vec3 sum = {0};
    for (int turn = 0; turn < BUNDLE; turn++) {
        const int speaker = (start + turn) % BUNDLE;
        if (counted[speaker])
            continue;
        float alike = 0;
        for (int i = 0; i < BUNDLE; i++)
            if (rays[i].face == rays[speaker].face) {
                counted[i] = true;
                alike++;
            }
        sum += alike * shade(s, rays[speaker]);
    }
    return sum / BUNDLE;
}

/* Passes that disagree have found a hard edge within one face, such as a highlight or a reflected
 * window. That pixel starts again, with a pass for every ray of the bundle. */
static vec3 render_pixel(const render_job *job, int x, int y, int passes)
{
    const float tolerated_ratio = 1.6f;
    const uint64_t pixel = (uint64_t)y * job->radiance->width + x;
    sampler s = {
        .room = job->room,
        .passes = passes,
        .shift = {calo_random_unit(0, pixel), calo_random_unit(1, pixel)},
        .spread = 2 * job->room->half_view / job->radiance->width,
    };
    vec3 sum = {0};
    float dimmest = INFINITY, brightest = 0;
    for (; s.pass < passes; s.pass++) {
        ray rays[BUNDLE];
        trace_pixel(job, &s, x, y, rays);
        vec3 light = shade_pixel(&s, rays);
        sum += light;
        dimmest = calo_minf(dimmest, light[0] + light[1] + light[2]);
        brightest = calo_maxf(brightest, light[0] + light[1] + light[2]);
    }
    if (passes < BUNDLE && brightest > tolerated_ratio * dimmest)
        return render_pixel(job, x, y, BUNDLE);
    return sum / (float)passes;
}

static void render_tile(calo_tile *tile, const void *data)
{
    const render_job *job = data;
    const calo_rect area = tile->area;
    for (int y = area.y; y < area.y + area.height; y++) {
        float *row = calo_image_row(job->radiance, y);
        for (int x = area.x; x < area.x + area.width; x++) {
            vec3 radiance = render_pixel(job, x, y, job->passes);
            memcpy(row + 3 * x, &radiance, 3 * sizeof(float));
        }
    }
}

/* The film stays upright and is shifted, as in a view camera, to keep verticals parallel. */
static render_job aim_at(const scene_room *room, const calo_image *film)
{
    const int width = film->width, height = film->height;
    const vec3 aim = room->target - room->eye, centre = aim / hypotf(aim[X], aim[Z]);
    const vec3 down = {0, -2 * room->half_view / width, 0}, right = vec3_cross(centre, down);
    const vec3 top_left = centre - right * (width / 2.0f) - down * (height / 2.0f);
    return (render_job){room, film, 1, top_left, right, down};
}

calo_status scene_render(calo_context *ctx, const scene_room *room, int passes,
                         const calo_image *radiance)
{
    render_job job = aim_at(room, radiance);
    job.passes = passes;
    return calo_tiles(ctx, &(calo_job){radiance->width, radiance->height, render_tile, &job,
                                       .tile_width = 32, .tile_height = 32, .progress = true});
}

void scene_measure(const scene_room *room, const calo_image *depth, const calo_image *normals)
{
    const render_job job = aim_at(room, depth);
    const vec3 right = vec3_unit(job.right), up = -vec3_unit(job.down);
    const vec3 back = vec3_cross(up, right);
    for (int y = 0; y < depth->height; y++)
        for (int x = 0; x < depth->width; x++) {
            const vec3 d = vec3_unit(job.top_left + job.right * ((float)x + 0.5f) +
                                     job.down * ((float)y + 0.5f));
            const scene_hits hit =
                scene_trace(room, room->eye, in_every_lane(d), vf_splat(far_away));
            const int face = hit.face[0];
            const vec3 n = face < 0 ? (vec3){0}
                                    : scene_normal(&room->solids[face / FACES], face % FACES,
                                                   room->eye + hit.distance[0] * d);
            const vec3 seen = {vec3_dot(n, right), vec3_dot(n, up), vec3_dot(n, back)};
            ((float *)calo_image_row(depth, y))[x] =
                face < 0 ? INFINITY : -hit.distance[0] * vec3_dot(d, back);
            memcpy((float *)calo_image_row(normals, y) + 3 * x, &seen, 3 * sizeof(float));
        }
}
