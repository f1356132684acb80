#include "support/described.h"

#include <calotype/develop.h>
#include <float.h>
#include <stdio.h>

#include "core/profile.h"
#include "core/random.h"
#include "core/space.h"

const char *const type_words[] = {"u8", "u16", "f32", NULL};
const char *const channel_words[] = {"grey", "grey-alpha", "rgb", "rgba", NULL};
const char *const space_words[] = {"srgb", "wide", "tabled", "linear", "radiance", "data", NULL};
const char *const content_words[] = {"scene", "disc",   "dome",  "board",    "flat",   "black",
                                     "white", "noise",  "clear", "negative", "bright", "faint",
                                     "huge",  "specks", "wild",  NULL};
static const char *const guise_words[] = {"photo", "mosaic", "sensor", NULL};
static const char *const series_words[] = {"bracket", "burst", "mixed", NULL};

static bool read_choice(const char *word, const char *const *words, int *field)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0) {
            *field = i;
            return true;
        }
    return false;
}

static bool read_count(const char *word, const char *label, int *field)
{
    double count;
    if (strncmp(word, label, strlen(label)) != 0 ||
        !calo_parse_number(calo_span_of(word + strlen(label)), &count))
        return false;
    *field = (int)count;
    return true;
}

description describe(description start, calo_span words)
{
    description d = start;
    for (calo_span field; calo_next_field(&words, " ", &field);) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", field.length, field.start);
        if (!read_choice(word, type_words, &d.type) &&
            !read_choice(word, channel_words, &d.channels) &&
            !read_choice(word, space_words, &d.space) &&
            !read_choice(word, content_words, &d.content) &&
            !read_choice(word, guise_words, &d.guise) &&
            !read_choice(word, series_words, &d.series) &&
            !read_count(word, "frames:", &d.frames) && !read_count(word, "seed:", &d.seed) &&
            !calo_parse_size(word, CALO_MAX_SIDE, &d.width, &d.height))
            ck_abort_msg("'%s' describes no picture", word);
    }
    return d;
}

/* What the pictures show. */

/* A pixel of a frame, and where it lies in the scene. */
typedef struct spot {
    const description *of;
    int frame, x, y;
    float sx, sy; /* in pixels of the first frame */
    float u, v;   /* from -1 to 1 */
} spot;

static float unit(float x)
{
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

static float chance(const spot *at, int channel)
{
    return calo_random_unit(at->of->seed * 64 + at->frame,
                            ((uint64_t)at->y * at->of->width + at->x) * 4 + channel);
}

/* Squares of random greys, whose edges are a pixel wide. */
static float patches(const spot *at, int side)
{
    const float x = (at->sx + 100) / side, y = (at->sy + 100) / side;
    const int column = (int)x, row = (int)y;
    const float right = unit((x - column) * side), below = unit((y - row) * side);
    float grey = 0;
    for (int k = 0; k < 4; k++)
        grey += (k & 1 ? right : 1 - right) * (k & 2 ? below : 1 - below) *
                calo_random_unit(at->of->seed, (row + k / 2) * 65536 + column + k % 2 + side);
    return grey;
}

static float disc(const spot *at, float rim)
{
    return unit(0.5f + (0.55f - sqrtf(at->u * at->u + at->v * at->v)) / rim);
}

static void scene(const spot *at, float pixel[4])
{
    static const float screen[] = {0.15f, 0.65f, 0.2f}, subject[] = {0.8f, 0.4f, 0.3f},
                       ground[] = {0.6f, 0.6f, 0.75f};
    const float texture = 0.15f + 0.7f * patches(at, 13) + 0.4f * patches(at, 5);
    const float cover = disc(at, 0.1f);
    const float gain = at->of->series == SERIES_BURST ? 1 : exp2f(at->frame / 2.2f);
    for (int c = 0; c < 3; c++) {
        const float back = at->v < 0 ? screen[c] : ground[c] * texture;
        const float clean = back + cover * (subject[c] * texture - back);
        pixel[c] = unit(gain * clean + 0.03f * (chance(at, c) - 0.5f));
    }
    pixel[3] = unit(2.5f - 1.5f * (at->u + at->v)); /* a clear corner */
}

static float board(const spot *at)
{
    const float turn = 1.7f * at->frame, a = 0.55f * cosf(turn), b = 0.55f * sinf(turn);
    const float across[] = {cosf(b), 0, -sinf(b)},
                down[] = {sinf(a) * sinf(b), cosf(a), sinf(a) * cosf(b)},
                normal[] = {cosf(a) * sinf(b), -sinf(a), cosf(a) * cosf(b)};
    const float ray[] = {at->u / 2, at->v / 2 * at->of->height / at->of->width};
    const float t = normal[2] / (normal[0] * ray[0] + normal[1] * ray[1] + normal[2]);
    const float square = 0.085f; /* in focal lengths */
    const float x = (t * ray[0] * across[0] + (t - 1) * across[2]) / square;
    const float y = (t * ray[0] * down[0] + t * ray[1] * down[1] + (t - 1) * down[2]) / square;
    if (!(fabsf(x) < 3 && fabsf(y) < 2.5f))
        return 0.85f;
    return 0.5f + 0.35f * tanhf(4 * sinf((float)M_PI * x)) * tanhf(4 * cosf((float)M_PI * y));
}

/* A sample of a picture that is not the plain scene, where that has the value `seen`. */
static float sample_of(const spot *at, int c, float seen)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_MIN / 4, 0, 1};
    const int content = at->of->content, along = at->x - at->of->width / 4;
    if (content == CONTENT_WILD)
        return wild[(int)(chance(at, c) * CALO_COUNT(wild))];
    if (content == CONTENT_NOISE)
        return chance(at, c);
    if (c == 3)
        return content == CONTENT_CLEAR ? 0 : content < CONTENT_CLEAR && content ? 1 : seen;
    switch (content) {
    case CONTENT_DISC: /* which has a pixel in even the smallest picture */
        return at->x == at->of->width / 2 && at->y == at->of->height / 2
                   ? 1
                   : roundf(2 * disc(at, 0.5f)) / 2;
    case CONTENT_DOME:
        return 0.5f +
               0.5f * (float[]){at->u, -at->v, 1}[c] / sqrtf(1 + at->u * at->u + at->v * at->v);
    case CONTENT_BOARD:
        return board(at);
    case CONTENT_FLAT:
        return 0.6f - 0.1f * c;
    case CONTENT_BLACK:
    case CONTENT_WHITE:
        return content == CONTENT_WHITE;
    case CONTENT_NEGATIVE:
        return seen - 0.6f;
    case CONTENT_BRIGHT:
        return seen * 1e4f;
    case CONTENT_FAINT:
        return seen * 1e-30f;
    case CONTENT_HUGE:
        return seen * 1e30f;
    case CONTENT_SPECKS:
        return at->y == at->of->height / 3 && along >= 0 && along < 9 && along % 3 == 0
                   ? wild[along / 3]
                   : seen;
    default:
        return seen;
    }
}

static void paint(const description *d, int frame, calo_image *image)
{
    const bool linear = d->space == SPACE_LINEAR || d->space == SPACE_RADIANCE;
    const int colours = calo_colours(image);
    for (int y = 0; y < d->height; y++)
        for (int x = 0; x < d->width; x++) {
            const int moves = d->content == CONTENT_BOARD ? 0 : frame;
            spot at = {d, frame, x, y, x + 1.3f * moves, y - 0.6f * moves};
            at.u = (2 * at.sx + 1) / d->width - 1;
            at.v = (2 * at.sy + 1) / d->height - 1;
            float pixel[4];
            scene(&at, pixel);
            for (int channel = 0; channel < image->channels; channel++) {
                const int c = channel == colours ? 3 : d->guise == GUISE_MOSAIC ? 0 : channel;
                const float seen = linear && c < 3 ? pixel[c] * pixel[c] : pixel[c];
                set_sample(image, x, y, channel, sample_of(&at, c, seen));
            }
        }
}

/* What their samples mean. */

static float light_at(const void *data, float stored)
{
    (void)data;
    return stored * stored * (1.5f - 0.5f * stored);
}

static void give_space(calo_image *image, picture_space name)
{
    calo_space space = calo_space_named(name < SPACE_LINEAR ? CALO_SRGB : CALO_LINEAR_SRGB);
    if (name == SPACE_WIDE) {
        const calo_space wide = calo_space_named(CALO_ADOBE_RGB);
        CALO_SCOPED const calo_blob *profile = NULL;
        OK(calo_space_to_profile(ctx, &wide, 3, &profile));
        OK(calo_space_from_profile(ctx, profile, &space));
    }
    if (name == SPACE_TABLED)
        OK(calo_curve_tabulate(ctx, light_at, NULL, &space.curve));
    calo_image_set_space(image, &space);
    calo_space_release(&space);
    image->kind = name == SPACE_RADIANCE ? CALO_RADIANCE
                  : name == SPACE_DATA   ? CALO_DATA
                                         : CALO_DISPLAY;
}

static void give_metadata(calo_image *image, const description *d, int frame)
{
    static const char exif[] = "II*\0\x08\0\0\0\0\0\0\0\0", xmp[] = "<x:xmpmeta/>",
                      iptc[] = "\x1c\x02\x05\0\x01!";
    calo_metadata *meta = &image->meta;
    char name[32];
    OK(calo_blob_new(ctx, name, snprintf(name, sizeof name, "%d.tif", frame + 1), &meta->name));
    OK(calo_blob_new(ctx, exif, sizeof exif, &meta->exif));
    OK(calo_blob_new(ctx, xmp, sizeof xmp - 1, &meta->xmp));
    OK(calo_blob_new(ctx, iptc, sizeof iptc - 1, &meta->iptc));
    meta->shot = (calo_shot){ldexp(0.01, d->series == SERIES_BURST ? 0 : frame), 4, 100,
                             .time = 1e9 + frame};
    meta->dpi[0] = meta->dpi[1] = 300;
}

static void give_sensor(calo_image *image, bool mosaic)
{
    const calo_sensor sensor = {
        .colours = mosaic ? 3 : image->channels,
        .pattern = mosaic ? CALO_BAYER_GRBG : CALO_BAYER_UNKNOWN,
        .black = 1000,
        .range = {60000, 60000, 60000, 60000},
        .clip = {1, 0.95f, 1, 1},
        .as_shot = {2, 1, 1.5f, 1},
        .daylight = {2.2f, 1, 1.3f, 1},
        .to_srgb = {{1.6f, -0.5f, -0.1f}, {-0.2f, 1.5f, -0.3f}, {0, -0.5f, 1.5f}},
    };
    OK(calo_blob_new(ctx, &sensor, sizeof sensor, &image->meta.sensor));
}

calo_image *described_picture(description wanted, int frame)
{
    description d = wanted;
    if (d.series == SERIES_MIXED) {
        d.type = (d.type + frame) % 3;
        d.channels = (d.channels + frame) % 4;
        d.space = (d.space + frame) % SPACE_DATA;
    }
    const bool sensor = d.guise == GUISE_SENSOR;
    if (sensor && d.space >= SPACE_RADIANCE)
        d.space = SPACE_LINEAR;
    const bool is_float = d.space == SPACE_RADIANCE || d.content >= CONTENT_NEGATIVE;
    const calo_type type = sensor ? CALO_U16 : is_float ? CALO_F32 : (calo_type)(CALO_U8 + d.type);
    calo_image *image;
    OK(calo_image_new(ctx, d.width, d.height, sensor && d.channels == 1 ? 1 : d.channels + 1, type,
                      &image));
    paint(&d, frame, image);
    give_space(image, d.space);
    give_metadata(image, &d, frame);
    if (sensor)
        give_sensor(image, d.channels == 0);
    return image;
}
