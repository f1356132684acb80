#include "ops/edit/shape/terms.h"

#include <calotype/operation.h>
#include <math.h>
#include <string.h>

#include "ops/layer/colour.h"

/* In CIELAB units. The tolerance takes in one painted surface or a clear sky, but not its shade. */
static const double default_tolerance = 20, default_softness = 10;

static const char separators[] = ", \t\r\n";

enum {
    MOST_NUMBERS = 5
};

typedef struct term term;

/* A term that is being read. */
typedef struct reading {
    calo_context *ctx;
    const calo_canvas *canvas;
    const term *term;
    calo_span rest;
    calo_step *step;
    double n[MOST_NUMBERS]; /* NaN where an optional one is left out */
} reading;

struct term {
    const char *word, *form;
    calo_step_kind kind;
    /* A letter for each number, in upper case if it is optional: a position across or down (x, y),
     * a size across, down or either way (w, h, r), a signed distance (d), an amount of zero or more
     * (p), or any number (n). NULL: the term reads its own arguments. */
    const char *numbers;
    calo_status (*build)(reading *r);
};

static calo_status refuse(const reading *r, const char *reason)
{
    return calo_fail(r->ctx, CALO_BAD_USAGE, "%s; write %s%s%s", reason, r->term->word,
                     r->term->form[0] ? ":" : "", r->term->form);
}

static bool has_more(const reading *r)
{
    calo_span rest = r->rest, field;
    return calo_next_field(&rest, separators, &field);
}

/* What "100%" stands for in a role. */
static double whole_of(const calo_canvas *canvas, char role)
{
    return strchr("xw", role)   ? canvas->width
           : strchr("yh", role) ? canvas->height
           : strchr("rd", role) ? calo_mini(canvas->width, canvas->height)
                                : 100;
}

static calo_status read_number(reading *r, char role, double *value)
{
    calo_span field;
    if (!calo_next_field(&r->rest, separators, &field))
        return refuse(r, "too few numbers");
    bool percent = field.start[field.length - 1] == '%';
    if (!calo_parse_number((calo_span){field.start, field.length - percent}, value)) {
        char reason[64] = "";
        calo_append(reason, sizeof reason, "'%.*s' is not a number", calo_mini(field.length, 32),
                    field.start);
        return refuse(r, reason);
    }
    if (percent)
        *value = *value * whole_of(r->canvas, role) / 100;
    if (fabs(*value) > CALO_SHAPE_REACH)
        return refuse(r, "a number is too large");
    return *value < 0 && strchr("whrp", role) ? refuse(r, "a size cannot be negative") : CALO_OK;
}

static calo_status read_numbers(reading *r, const char *roles)
{
    for (int i = 0; roles[i]; i++) {
        bool optional = roles[i] < 'a';
        r->n[i] = NAN;
        if (!optional || has_more(r))
            CALO_TRY(read_number(r, optional ? roles[i] - 'A' + 'a' : roles[i], &r->n[i]));
    }
    return has_more(r) ? refuse(r, "too many numbers") : CALO_OK;
}

static double or_else(double number, double otherwise)
{
    return isnan(number) ? otherwise : number;
}

static calo_status build_rect(reading *r)
{
    const double left = r->n[0], top = r->n[1], right = left + r->n[2], bottom = top + r->n[3];
    calo_outline *outline = &r->step->outline;
    CALO_TRY(calo_outline_move(r->ctx, outline, (calo_point){left, top}));
    CALO_TRY(calo_outline_line(r->ctx, outline, (calo_point){right, top}));
    CALO_TRY(calo_outline_line(r->ctx, outline, (calo_point){right, bottom}));
    return calo_outline_line(r->ctx, outline, (calo_point){left, bottom});
}

static calo_status build_ellipse(reading *r)
{
    const calo_ellipse ellipse = {{r->n[0], r->n[1]}, r->n[2], r->n[3], or_else(r->n[4], 0)};
    CALO_TRY(calo_outline_move(r->ctx, &r->step->outline, calo_ellipse_point(&ellipse, 0)));
    return calo_outline_arc(r->ctx, &r->step->outline, &ellipse, 0, 2 * M_PI);
}

static calo_status build_circle(reading *r)
{
    r->n[3] = r->n[2];
    return build_ellipse(r);
}

static calo_status build_polygon(reading *r)
{
    for (int corners = 0; corners < 3 || has_more(r); corners++) {
        calo_point corner;
        CALO_TRY(read_number(r, 'x', &corner.x));
        CALO_TRY(read_number(r, 'y', &corner.y));
        CALO_TRY(
            (corners ? calo_outline_line : calo_outline_move)(r->ctx, &r->step->outline, corner));
    }
    return CALO_OK;
}

static calo_status build_path(reading *r)
{
    return calo_outline_path(r->ctx, &r->step->outline, r->rest);
}

static void set_tolerance(calo_colour_range *range, double tolerance, double softness)
{
    range->low = -INFINITY;
    range->high = or_else(tolerance, default_tolerance);
    range->softness = or_else(softness, range->high / 2);
    /* So that no tolerance still selects the colour itself, after rounding in another space. */
    range->high += 0.05f;
}

static calo_status build_colour(reading *r)
{
    calo_span field;
    if (!calo_next_field(&r->rest, separators, &field) ||
        !calo_parse_hex_colour(field, r->step->range.srgb))
        return refuse(r, "a colour is six hexadecimal digits");
    /* Three decimal numbers would otherwise pass for a short colour, a tolerance and a softness. */
    if (field.length == 3 && strspn(field.start, "0123456789") >= 3)
        return refuse(r, "a colour is six hexadecimal digits, not three decimal numbers");
    CALO_TRY(read_numbers(r, "PP"));
    set_tolerance(&r->step->range, r->n[0], r->n[1]);
    return CALO_OK;
}

static calo_status build_like(reading *r)
{
    /* A point on the right or bottom edge, such as 100%, stands for the last pixel. */
    r->step->range.x = (int)floor(r->n[0]) - (r->n[0] == r->canvas->width);
    r->step->range.y = (int)floor(r->n[1]) - (r->n[1] == r->canvas->height);
    set_tolerance(&r->step->range, r->n[2], r->n[3]);
    return CALO_OK;
}

static calo_status build_brightness(reading *r)
{
    if (r->n[0] > r->n[1] || r->n[1] > 100)
        return refuse(r, "brightness rises from 0 for black to 100 for white");
    r->step->range.low = r->n[0] > 0 ? r->n[0] : -INFINITY;
    r->step->range.high = r->n[1] < 100 ? r->n[1] : INFINITY;
    r->step->range.softness = or_else(r->n[2], fmin(default_softness, r->n[1] - r->n[0]));
    return CALO_OK;
}

static calo_status build_distance(reading *r)
{
    r->step->pixels = r->n[0];
    return CALO_OK;
}

static calo_status build_shrink(reading *r)
{
    r->step->pixels = -r->n[0];
    return CALO_OK;
}

static const term terms[] = {
    {"rect", "X,Y,WIDTH,HEIGHT", CALO_STEP_OUTLINE, "xywh", build_rect},
    {"circle", "X,Y,RADIUS", CALO_STEP_OUTLINE, "xyr", build_circle},
    {"ellipse", "X,Y,RX,RY[,DEGREES]", CALO_STEP_OUTLINE, "xywhN", build_ellipse},
    {"polygon", "X,Y,X,Y,X,Y...", CALO_STEP_OUTLINE, NULL, build_polygon},
    {"path", "M X,Y L X,Y ... Z", CALO_STEP_OUTLINE, NULL, build_path},
    {"colour", "RRGGBB[,TOLERANCE[,SOFTNESS]]", CALO_STEP_COLOUR, NULL, build_colour},
    {"like", "X,Y[,TOLERANCE[,SOFTNESS]]", CALO_STEP_LIKE, "xyPP", build_like},
    {"brightness", "LOW,HIGH[,SOFTNESS]", CALO_STEP_BRIGHTNESS, "ppP", build_brightness},
    {"input", "", CALO_STEP_INPUT, ""},
    {"invert", "", CALO_STEP_INVERT, ""},
    {"grow", "PIXELS", CALO_STEP_GROW, "d", build_distance},
    {"shrink", "PIXELS", CALO_STEP_GROW, "d", build_shrink},
    {"feather", "PIXELS", CALO_STEP_FEATHER, "r", build_distance},
};

static const term *find_term(calo_span word)
{
    if (calo_span_is(word, "color"))
        word = calo_span_of("colour");
    if (calo_span_is(word, "rectangle"))
        word = calo_span_of("rect");
    for (int i = 0; i < CALO_COUNT(terms); i++)
        if (calo_span_is(word, terms[i].word))
            return &terms[i];
    return NULL;
}

bool calo_is_shape_word(calo_span word)
{
    return find_term(word) != NULL;
}

static calo_status refuse_word(reading *r, calo_span word)
{
    char typed[48] = "", reason[128] = "", words[256] = "";
    calo_append(typed, sizeof typed, "%.*s", word.length, word.start);
    calo_suggestion suggestion = {typed};
    for (int i = 0; i < CALO_COUNT(terms); i++) {
        calo_suggest(&suggestion, terms[i].word);
        calo_append(words, sizeof words, "%s%s", i ? ", " : "", terms[i].word);
    }
    calo_append(reason, sizeof reason, "there is no shape '%s'", typed);
    if (!suggestion.nearest)
        return calo_fail(r->ctx, CALO_BAD_USAGE, "%s; choose from %s", reason, words);
    r->term = find_term(calo_span_of(suggestion.nearest));
    return refuse(r, reason);
}

calo_status calo_read_term(calo_context *ctx, calo_span word, calo_span arguments,
                           const calo_canvas *canvas, calo_step *step)
{
    reading r = {ctx, canvas, find_term(word), arguments, step};
    if (!r.term)
        return refuse_word(&r, word);
    step->kind = r.term->kind;
    if (r.term->form[0] && word.start[word.length] != ':')
        return refuse(&r, "the colon is missing");
    if (memmem(arguments.start, arguments.length, ",,", 2))
        return refuse(&r, "a number is missing between two commas");
    if (r.term->numbers)
        CALO_TRY(read_numbers(&r, r.term->numbers));
    if (r.term->build)
        CALO_TRY(r.term->build(&r));
    return step->kind == CALO_STEP_OUTLINE ? calo_outline_close(ctx, &step->outline) : CALO_OK;
}
