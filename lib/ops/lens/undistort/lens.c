#include "ops/lens/undistort/lens.h"

#include <math.h>
#include <string.h>

#include "core/operation.h"
#include "ops/lens/database.h"
#include "ops/lens/fringes.h"
#include "ops/lens/profile.h"

typedef enum fringe_source {
    FRINGES_IF_SHOWN, /* the default */
    FRINGES_OF_LENS,
    FRINGES_OFF,
    FRINGES_MEASURED,
    FRINGES_GIVEN,
} fringe_source;

typedef struct request {
    const calo_image *image;
    const calo_undistort_params *params;
    fringe_source ca;
    calo_fringes given;
} request;

/* The options. */

static calo_status parse_ca(calo_context *ctx, request *r)
{
    static const char *const words[] = {
        [FRINGES_OF_LENS] = "lens", [FRINGES_OFF] = "off", [FRINGES_MEASURED] = "auto"};
    const char *text = r->params->ca;
    if (!text)
        return CALO_OK;
    for (r->ca = FRINGES_OF_LENS; r->ca < FRINGES_GIVEN; r->ca++)
        if (strcasecmp(text, words[r->ca]) == 0)
            return CALO_OK;

    static const calo_param scales = {"ca", CALO_PARAM_NUMBERS, .min = 0.95, .max = 1.05};
    calo_numbers list = {0};
    if (calo_param_parse(ctx, &scales, text, &list) != CALO_OK ||
        (list.count != 2 && list.count != 4))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--ca takes auto, lens, off, or the scales of red and blue from 0.95 to "
                         "1.05, such as 1.0004,0.9997; not '%s'",
                         text);
    const double *middle = list.values, *corner = list.values + list.count - 2;
    r->given = (calo_fringes){{middle[0] - 1, 0, corner[0] - middle[0]},
                              {middle[1] - 1, 0, corner[1] - middle[1]}};
    return CALO_OK;
}

static bool is_typed(const calo_undistort_params *p)
{
    return p->coeffs.count > 0 || p->camera.count > 0 || p->model > CALO_LENS_BROWN;
}

static bool asks_database(const calo_undistort_params *p)
{
    return p->lens || p->focal_length > 0 || p->f_number > 0 || p->crop_factor > 0;
}

static calo_status check_typed(calo_context *ctx, const calo_undistort_params *p)
{
    const double *camera = p->camera.values;
    if (p->model == CALO_LENS_FISHEYE ? p->camera.count == 0 : p->coeffs.count == 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "the %s model needs --%s", calo_model_name(p->model),
                         p->model == CALO_LENS_FISHEYE ? "camera" : "coeffs");
    if (p->coeffs.count > calo_model_size(p->model))
        return calo_fail(ctx, CALO_BAD_USAGE, "--coeffs: the %s model takes at most %d, not %d",
                         calo_model_name(p->model), calo_model_size(p->model), p->coeffs.count);
    if (p->camera.count > 0 && fmin(camera[0], camera[1]) < 1)
        return calo_fail(ctx, CALO_BAD_USAGE, "--camera: fx and fy are in pixels, and 1 or more");
    return CALO_OK;
}

calo_status calo_check_lens_options(calo_context *ctx, const void *params)
{
    const calo_undistort_params *p = params;
    request r = {.params = p};
    CALO_TRY(parse_ca(ctx, &r));
    if (is_typed(p) + (p->profile != NULL) + asks_database(p) > 1)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "give the lens in one way: --profile; --coeffs, --camera and --model; or "
                         "--lens and its settings");
    if (p->inverse && r.ca == FRINGES_MEASURED)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--inverse cannot measure fringes; give --ca the scales of red and blue");
    if (is_typed(p) && p->model == CALO_LENS_IDEAL)
        return calo_fail(ctx, CALO_BAD_USAGE, "--model none takes neither --coeffs nor --camera");
    return is_typed(p) ? check_typed(ctx, p) : CALO_OK;
}

/* The lens. */

/* A typed camera matrix is in the pixels of the picture as it is now, turned and cropped. */
static void take_typed(const request *r, calo_correction *c)
{
    const calo_undistort_params *p = r->params;
    calo_lens *lens = &c->lens;
    lens->known = CALO_DISTORTION;
    lens->distortion.model = p->model;
    memcpy(lens->distortion.k, p->coeffs.values, p->coeffs.count * sizeof(double));
    if (p->model == CALO_LENS_PTLENS)
        lens->camera.fx = lens->camera.fy = fmin(lens->width, lens->height) / 2;
    c->camera = calo_camera_matrix(&lens->camera);
    if (p->camera.count == 0)
        return;
    const double *v = p->camera.values;
    const calo_origin origin = calo_origin_of(r->image);
    c->camera = calo_camera_matrix(&(calo_camera){v[0], v[1], v[2], v[3]});
    c->camera = calo_homography_compose(&c->camera, &origin.map);
    c->camera = calo_homography_compose(&c->camera, &origin.camera);
    const calo_point axis = calo_homography_apply(&c->camera, (calo_point){0});
    lens->camera.cx = axis.x;
    lens->camera.cy = axis.y;
}

/* Fringes that come from elsewhere are reason enough to go on without a lens. */
static calo_status look_up(calo_context *ctx, const request *r, calo_lens *lens,
                           calo_result *result)
{
    const calo_undistort_params *p = r->params;
    const char *name = calo_image_name(r->image);
    const calo_lens_query query = {p->lens, p->focal_length, p->f_number, p->crop_factor,
                                   CALO_DISTORTION};
    const calo_status status = calo_lens_look_up(ctx, r->image, &query, lens);
    if (status == CALO_OK && !p->lens && !strchr(lens->name, '\''))
        calo_estimated(result, "--lens '%s'", lens->name);
    if (status != CALO_BAD_INPUT)
        return status;
    if (r->ca < FRINGES_MEASURED || asks_database(p) || p->vignetting)
        return calo_fail(ctx, status, "%s: %s, or give --profile, --coeffs or --ca auto", name,
                         calo_message(ctx));
    calo_report(ctx, r->image->meta.shot.model[0] ? CALO_NOTICE : CALO_DETAIL,
                "%s: correcting fringes only: %s", name, calo_message(ctx));
    return CALO_OK;
}

static calo_status find_lens(calo_context *ctx, const request *r, unsigned wanted,
                             calo_correction *c, calo_result *result)
{
    const calo_history taken = calo_history_of(r->image);
    c->lens = calo_lens_ideal(taken.width, taken.height);
    if (is_typed(r->params)) {
        take_typed(r, c);
        return CALO_OK;
    }
    if (r->params->profile) {
        CALO_TRY(calo_lens_from_json(ctx, r->params->profile, &c->lens));
        CALO_TRY(calo_lens_adapt(ctx, r->image, &c->lens));
    } else if (wanted) {
        CALO_TRY(look_up(ctx, r, &c->lens, result));
    }
    c->camera = calo_camera_matrix(&c->lens.camera);
    return CALO_OK;
}

/* Fringes. */

static calo_status measure(calo_context *ctx, const request *r, const calo_lens *lens,
                           calo_fringes *fringes, bool *found)
{
    calo_stage(ctx, "fringes", 0.2);
    return CALO_DISPATCH(calo_measure_fringes)(ctx, r->image, lens, fringes, found);
}

static calo_status take_measured(calo_context *ctx, const request *r, calo_lens *lens,
                                 calo_result *result)
{
    bool found;
    CALO_TRY(measure(ctx, r, lens, &lens->fringes, &found));
    if (!found) {
        calo_report(ctx, CALO_NOTICE, "%s has too few edges to measure colour fringes by",
                    calo_image_name(r->image));
        lens->known &= ~CALO_FRINGES;
        return CALO_OK;
    }
    const double *red = lens->fringes.red, *blue = lens->fringes.blue;
    calo_estimated(result, "--ca %.6f,%.6f,%.6f,%.6f", 1 + red[0], 1 + blue[0],
                   1 + calo_fringe_at(red, 1), 1 + calo_fringe_at(blue, 1));
    lens->known |= CALO_FRINGES;
    return CALO_OK;
}

/* Many cameras remove fringes from their own JPEGs, and correcting those would put new ones in. A
 * JPEG with halved chroma shows about half of what is there, so less than that must be enough. */
static calo_status drop_unless_shown(calo_context *ctx, const request *r, calo_lens *lens,
                                     calo_result *result)
{
    calo_fringes seen;
    bool found;
    CALO_TRY(measure(ctx, r, lens, &seen, &found));
    const double radius = 0.7, least_share = 0.3;
    const double red = calo_fringe_at(lens->fringes.red, radius);
    const double blue = calo_fringe_at(lens->fringes.blue, radius);
    const double shown =
        red * calo_fringe_at(seen.red, radius) + blue * calo_fringe_at(seen.blue, radius);
    const bool helps = !found || shown > least_share * (red * red + blue * blue);
    calo_estimated(result, "--ca %s", helps ? "lens" : "off");
    if (!helps)
        lens->known &= ~CALO_FRINGES;
    return CALO_OK;
}

static calo_status settle_fringes(calo_context *ctx, const request *r, calo_lens *lens,
                                  calo_result *result)
{
    if (r->ca == FRINGES_GIVEN) {
        lens->fringes = r->given;
        lens->known |= CALO_FRINGES;
    }
    if (r->ca == FRINGES_MEASURED)
        return take_measured(ctx, r, lens, result);
    if (r->ca == FRINGES_IF_SHOWN && (lens->known & CALO_FRINGES) && !r->params->profile &&
        !r->params->inverse)
        return drop_unless_shown(ctx, r, lens, result);
    return CALO_OK;
}

/* What to work on. */

static unsigned wanted_faults(calo_context *ctx, const request *r)
{
    const calo_undistort_params *p = r->params;
    unsigned wanted = (p->model != CALO_LENS_IDEAL ? CALO_DISTORTION : 0) |
                      (r->ca != FRINGES_OFF && calo_colours(r->image) == 3 ? CALO_FRINGES : 0) |
                      (p->vignetting ? CALO_VIGNETTING : 0);
    for (unsigned fault = CALO_DISTORTION; fault <= CALO_VIGNETTING && !p->inverse; fault <<= 1)
        if ((wanted & fault) && calo_already_corrected(ctx, r->image, fault))
            wanted &= ~fault;
    /* Fringes that nobody named were weighed along with the distortion. */
    if (r->ca == FRINGES_IF_SHOWN && p->model != CALO_LENS_IDEAL && !(wanted & CALO_DISTORTION))
        wanted &= ~CALO_FRINGES;
    return wanted;
}

/* A fault that the lens's source lacks is an error if it leaves nothing to do, else a notice. */
static calo_status check_known(calo_context *ctx, const request *r, unsigned wanted,
                               const calo_lens *lens)
{
    const bool own_fringes = r->ca >= FRINGES_MEASURED;
    const unsigned optional = (r->ca == FRINGES_OF_LENS ? 0 : CALO_FRINGES) |
                              (own_fringes && !lens->name[0] ? CALO_DISTORTION : 0);
    const unsigned missing = wanted & ~lens->known & ~optional;
    const char *source = r->params->profile    ? "the profile"
                         : is_typed(r->params) ? "a lens given by --coeffs"
                                               : lens->name;
    for (unsigned fault = CALO_DISTORTION; fault <= CALO_VIGNETTING; fault <<= 1) {
        if (!(missing & fault))
            continue;
        const char *remedy = fault == CALO_DISTORTION ? "distortion; calo calibrate measures it"
                             : fault == CALO_FRINGES  ? "colour fringes; --ca auto measures them"
                                                      : "vignetting; calo devignette estimates it";
        if (!(wanted & lens->known) && !own_fringes)
            return calo_fail(ctx, CALO_BAD_INPUT, "%s: %s has no data on %s",
                             calo_image_name(r->image), source, remedy);
        calo_report(ctx, CALO_NOTICE, "%s: %s has no data on %s", calo_image_name(r->image), source,
                    remedy);
    }
    return CALO_OK;
}

calo_status calo_choose_lens(calo_context *ctx, const calo_image *image,
                             const calo_undistort_params *params, calo_correction *correction,
                             calo_result *result)
{
    request r = {image, params};
    CALO_TRY(parse_ca(ctx, &r));
    const unsigned wanted = wanted_faults(ctx, &r);
    const unsigned of_lens = wanted & ~(r.ca >= FRINGES_MEASURED ? CALO_FRINGES : 0);

    *correction = (calo_correction){.inverse = params->inverse};
    CALO_TRY(find_lens(ctx, &r, of_lens, correction, result));
    CALO_TRY(check_known(ctx, &r, wanted, &correction->lens));
    correction->lens.known &= of_lens;
    return wanted & CALO_FRINGES ? settle_fringes(ctx, &r, &correction->lens, result) : CALO_OK;
}
