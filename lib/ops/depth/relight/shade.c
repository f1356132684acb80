/* Shading: the photograph is taken for the surfaces' colour. */
#include "math/blinn_phong.h"
#include "math/blur.h"
#include "math/rgb.h"
#include "ops/depth/relight/set.h"

/* A lamp has a size, so nothing gets more than this many times its strength. */
static const float most_closeness = 16;

typedef struct shading {
    const calo_set *set;
    const calo_image *result;
} shading;

/* A tile's maps. Those that the set lacks have no data. */
typedef struct shape {
    calo_plane depth[3], normals[3];
} shape;

typedef struct surface {
    vf nearness;
    vf3 point, normal, to_eye;
} surface;

VF_INLINE vf3 vf3_splat(const float v[3])
{
    return (vf3){vf_splat(v[0]), vf_splat(v[1]), vf_splat(v[2])};
}

/* On a plane, nearness is a u + b v + c, with u = x / z and v = y / z; so a x + b y + c z = 1. */
VF_INLINE vf3 normal_at(const shape *maps, int x, int y, vf3 ray, vf nearness)
{
    if (maps->normals[0].data)
        return (vf3){vf_at(maps->normals[0], x, y), vf_at(maps->normals[1], x, y),
                     vf_at(maps->normals[2], x, y)};
    const vf a = vf_at(maps->depth[1], x, y), b = vf_at(maps->depth[2], x, y);
    return (vf3){-a, -b, a * ray.x + b * ray.y - nearness};
}

VF_INLINE surface surface_at(const calo_set *set, const shape *maps, calo_rect area, int x, int y)
{
    const float per_pixel = 1 / set->focal_length;
    const float left = (float)area.x - (float)(set->photograph->width - 1) / 2;
    const float top = (float)area.y - (float)(set->photograph->height - 1) / 2;
    const vf3 ray = {(vf_iota() + (left + (float)x)) * per_pixel,
                     vf_splat((top + (float)y) * per_pixel), vf_splat(1)};
    surface s = {set->depth ? vf_at_least(vf_at(maps->depth[0], x, y), CALO_HORIZON) : vf_splat(1)};
    const vf z = 1 / s.nearness;
    s.point = (vf3){ray.x * z, ray.y * z, z};
    if (set->light_count) {
        const vf3 normal = normal_at(maps, x, y, ray, s.nearness);
        s.normal = vf3_unit((vf3){normal.x * set->relief, normal.y * set->relief, normal.z});
        s.to_eye = vf3_unit((vf3){-ray.x, -ray.y, -ray.z});
    }
    return s;
}

VF_INLINE blinn_phong_terms lit_by(const calo_light_source *light, const surface *s,
                                   float shininess)
{
    vf3 to_light = vf3_splat(light->direction);
    vf strength = vf_splat(1);
    if (light->kind != CALO_DIRECTIONAL) {
        const vf3 offset = {light->position[0] - s->point.x, light->position[1] - s->point.y,
                            light->position[2] - s->point.z};
        to_light = vf3_unit(offset);
        strength = vf_min(light->distance * light->distance / vf3_dot(offset, offset),
                          vf_splat(most_closeness));
    }
    if (light->kind == CALO_SPOT)
        strength *= vf_smoothstep(vf3_dot(to_light, vf3_splat(light->direction)), light->outer,
                                  light->inner);
    const blinn_phong_terms terms = blinn_phong(s->normal, to_light, s->to_eye, shininess);
    return (blinn_phong_terms){strength * terms.diffuse, strength * terms.specular};
}

/* A display picture has no room above white, so what light adds is eased in towards it. */
VF_INLINE rgb ease_in(rgb old, rgb lit)
{
    const vf before = vf_clamp(rgb_highest(old), 0, 1),
             added = vf_at_least(rgb_highest(lit) - rgb_highest(old), 0);
    const vf room = 1 - before,
             eased = added * room / vf_sqrt(room * room + added * added + 1e-12f);
    const vf scale = 1 - (added - eased) / vf_at_least(rgb_highest(lit), 1e-12f);
    return (rgb){{lit.c[0] * scale, lit.c[1] * scale, lit.c[2] * scale}};
}

VF_INLINE rgb relit(const calo_set *set, const surface *s, rgb colour)
{
    rgb matt = rgb_splat(set->ambient), gloss = {0}, lit;
    for (const calo_light_source *light = set->lights; light < set->lights + set->light_count;
         light++) {
        const blinn_phong_terms terms = lit_by(light, s, set->shininess);
        for (int c = 0; c < 3; c++) {
            matt.c[c] += terms.diffuse * (set->diffuse * light->colour[c]);
            gloss.c[c] += terms.specular * (set->specular * light->colour[c]);
        }
    }
    const vf solid =
        vf_smoothstep(s->nearness, CALO_HORIZON, 2 * CALO_HORIZON); /* the sky is no surface */
    for (int c = 0; c < 3; c++)
        lit.c[c] = vf_lerp(colour.c[c], colour.c[c] * matt.c[c] + gloss.c[c], solid);
    return set->photograph->kind == CALO_DISPLAY ? ease_in(colour, lit) : lit;
}

static void shade_tile(calo_tile *tile, const void *data)
{
    const shading *job = data;
    const calo_set *set = job->set;
    const int halo = set->fog != CALO_FOG_NONE;
    const calo_rect area = calo_rect_grow(tile->area, halo);
    shape maps = {0};
    if (set->depth)
        calo_map_load(tile, set->depth, area, maps.depth);
    if (set->normals)
        calo_map_load(tile, set->normals, area, maps.normals);
    const calo_block from = calo_block_load(tile, (calo_view){set->photograph, CALO_LINEAR}, area);
    calo_block to = calo_block_new(tile, area, calo_colours(job->result), false);
    to.alpha = from.alpha;
    CALO_EACH_VECTOR (x, y, area) {
        const surface s = surface_at(set, &maps, area, x, y);
        rgb_put(&to, x, y, relit(set, &s, rgb_at(&from, x, y)));
    }
    if (set->fog)
        to = calo_add_fog(tile, set, &to, maps.depth[0]);
    calo_block_store(tile, (calo_view){job->result, CALO_LINEAR}, &to);
}

calo_status calo_shade_set(calo_context *ctx, const calo_set *set, const calo_image *result)
{
    return calo_tiles(ctx, &(calo_job){result->width, result->height, shade_tile,
                                       &(shading){set, result}, CALO_BLUR_TILE_WIDTH,
                                       CALO_BLUR_TILE_HEIGHT, .progress = true});
}
