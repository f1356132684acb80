/* Lightness, moved up or down by an amount that grows with chroma and turns with hue.
 *
 * That form is from Kim, Jang, Demouth and Lee, "Robust color-to-gray via nonlinear global mapping"
 * (2009): L + f(hue) C, where f is a series of four harmonics. Here it is made smooth through the
 * greys, is bent short of black and white, and gains a term that deepens the shading within
 * colours, which the bend would flatten.
 *
 * The fit is not the paper's. Two pixels should differ in grey as much as in colour, with either
 * sign, but only until they are plainly apart; what is clearly the lighter must stay so; and every
 * move from the true lightness has a price. Pairs of pixels count by area, so a chart's thin lines
 * would only be set off from its paper: each pair of its flat colours is kept apart as well. */
#include "ops/tone/grey.h"

#include "core/random.h"
#include "core/simd.h"

enum {
    HARMONICS = 4,
    SHADING = 1 + 2 * HARMONICS, /* the last weight */
    WEIGHTS,
    VECTORS = CALO_GREY_PAIRS / VF_LANES,
    FLAT_PAIRS = CALO_GREY_MAX_FLATS * CALO_GREY_MAX_FLATS / 2,
    STARTS = 16,
    ROUGH_STEPS = 20,
    ROUGH_VECTORS = VECTORS / 8,
    FINE_STEPS = 40,
};

/* Distances are in CIELAB units. All were tuned on photographs from the CID22 and CLIC sets and on
 * synthetic charts, for the most contrast at which faces and landscapes still looked natural. */
static const float plainly_apart = 40; /* more contrast than this earns nothing */
static const float just_apart = 8;     /* contrast up to this, or half the colours', */
static const float merging_price = 2;  /* costs this much more to lose than the usual 1 a unit */
static const float steepest = 1.3f; /* times the colours' contrast: more is a step in a gradient, */
static const float step_price = 10; /* and costs this much more to invent */
static const float clearly_lighter = 10;  /* from here on, a pair must keep its order, */
static const float kept_share = 0.3f;     /* and this much of the rest of its difference, */
static const float reversal_price = 2;    /* or pay this a unit */
static const float move_price = 0.006f;   /* of half the squared move, at an effect of 0.5 */
static const float chart_discount = 0.8f; /* off that, where lightness alone shows nothing */
static const float skin_firmness = 6;     /* how many times more a move of skin costs */
static const float glow = 1;              /* the lightness that a unit of chroma counts as */
static const float slope_price = 0.1f;    /* of half a squared weight */
static const float near_grey = 4;         /* the chroma below which hue fades out */
static const float near_share = 0.2f;     /* of pairs that are close together, */
static const float near_distance = 0.01f; /* at this share of the width plus the height */

/* For flat colours, tuned on synthetic pie, bar and line charts and maps. */
static const float some_chart = 0.15f, sure_chart = 0.35f; /* of a palette's flatness */
static const float flat_weight = 0.6f;    /* of each colour's pairs, against all those of pixels */
static const float widest_spacing = 25;   /* is due between two colours, */
static const float alike_share = 0.6f;    /* or this much of their distance, */
static const float crowding_price = 30;   /* and it costs this much to have none */
static const float flat_firmness = 0.3f;  /* scales the price of their moves */
static const float flat_discount = 0.65f; /* off all moves, in a wholly flat picture */

/* How many times each term turns with hue; the shading is treated like a first harmonic. */
static int order_of(int term)
{
    return term == SHADING ? 1 : (term + 1) / 2;
}

/* Chroma; chroma times the cosine and sine of each multiple of the hue; and the shading. */
VF_INLINE void expand(vf lightness, vf a, vf b, vf terms[WEIGHTS])
{
    vf chroma = vf_sqrt(a * a + b * b + near_grey * near_grey), inverse = 1 / chroma;
    vf cosine = a * inverse, sine = b * inverse;
    terms[0] = chroma - near_grey;
    terms[1] = terms[0] * cosine;
    terms[2] = terms[0] * sine;
    for (int k = 3; k < SHADING; k += 2) {
        terms[k] = terms[k - 2] * cosine - terms[k - 1] * sine;
        terms[k + 1] = terms[k - 2] * sine + terms[k - 1] * cosine;
    }
    terms[SHADING] = terms[0] * (lightness * 0.02f - 1);
}

typedef struct move {
    vf size;
    vf slope; /* of the size, against the weighted sum of the terms */
} move;

/* The weighted sum of the terms, eased off so that it never uses up the room to black or white. */
VF_INLINE move move_of(const float *weights, vf lightness, const vf terms[WEIGHTS])
{
    vf sum = {0};
    for (int k = 0; k < WEIGHTS; k++)
        sum += weights[k] * terms[k];
    vf room = vf_at_least(vf_select(sum > 0, 100 - lightness, lightness), 0.01f);
    vf easing = room / vf_sqrt(room * room + sum * sum);
    return (move){sum * easing, easing * easing * easing};
}

/* Far pairs show whether regions stay apart, and near ones whether edges and lettering do. */
static calo_grey_step partner(int width, int height, uint64_t seed)
{
    if (calo_random_unit(seed, 2) < near_share)
        return calo_grey_nearby(near_distance * (width + height), seed);
    return calo_grey_anywhere(width, height, seed);
}

/* From 1 at the a* and b* that skin of every shade lies near, to 0 far from them. */
VF_INLINE vf skin_likeness(vf a, vf b)
{
    const float centre[2] = {16, 20}, radius = 12;
    vf da = a - centre[0], db = b - centre[1];
    return vf_exp2((da * da + db * db) * (-1 / (radius * radius)));
}

/* A vector of pairs. */
typedef struct pairs {
    vf lightness[2], terms[2][WEIGHTS];
    vf firmness[2]; /* scales the price of moving each */
    vf distance;
    vf say, spacing; /* of flat colours: the pair's weight, and the contrast that is its due */
} pairs;

static pairs describe(const calo_plane lab[3], int i)
{
    pairs p = {0};
    for (int side = 0; side < 2; side++) {
        p.lightness[side] = vf_at(lab[0], i, side);
        expand(p.lightness[side], vf_at(lab[1], i, side), vf_at(lab[2], i, side), p.terms[side]);
        p.firmness[side] =
            1 + skin_firmness * skin_likeness(vf_at(lab[1], i, side), vf_at(lab[2], i, side));
    }
    p.distance = calo_grey_distance(lab, i);
    return p;
}

/* A cost, and its derivative. */
typedef struct penalty {
    vf cost, slope;
} penalty;

/* Adds the price of any `excess` above zero, which changes at `rate`. */
VF_INLINE void charge(penalty *total, vf price, vf excess, vf rate)
{
    vf slope = vf_clamp(excess, 0, 1); /* Huber's rounding of the corner */
    total->cost += price * slope * (excess - 0.5f * slope);
    total->slope += price * slope * rate;
}

VF_INLINE void charge_reversal(penalty *total, const pairs *p, vf difference)
{
    const vf one = vf_splat(1);
    const vf lead = p->lightness[0] - p->lightness[1], order = vf_with_sign(one, lead);
    const vf due = vf_at_least(vf_abs(lead) - clearly_lighter, 0);
    const vf certainty = vf_min(due * (1 / clearly_lighter), one);
    charge(total, certainty * reversal_price, kept_share * due - order * difference, -order);
}

/* For two flat colours whose greys differ by `difference`. The square spaces them evenly. */
VF_INLINE penalty flat_penalty(const pairs *p, vf difference)
{
    const vf lack = vf_at_least(1 - vf_abs(difference) / p->spacing, 0);
    penalty total = {crowding_price * lack * lack,
                     vf_with_sign(2 * crowding_price * lack / p->spacing, -difference)};
    charge_reversal(&total, p, difference);
    return total;
}

/* The same for two pixels. */
VF_INLINE penalty pair_penalty(const pairs *p, vf difference)
{
    const vf one = vf_splat(1), size = vf_abs(difference), sign = vf_with_sign(one, difference);
    const vf wanted = vf_min(p->distance, vf_splat(plainly_apart));
    const vf needed = vf_min(0.5f * p->distance, vf_splat(just_apart));
    penalty total = {0};
    charge(&total, one, wanted - size, -sign);
    charge(&total, one * merging_price, needed - size, -sign);
    charge(&total, one, size - p->distance, sign);
    charge(&total, one * step_price, size - steepest * p->distance, sign);
    charge_reversal(&total, p, difference);
    return total;
}

/* For one pixel. Darkening costs more the lighter it seems, and lightening the darker it is. A
 * vivid colour seems lighter than it is (the Helmholtz-Kohlrausch effect), so a red coat stays off
 * black. */
VF_INLINE penalty move_penalty(vf lightness, vf glowing, vf size, vf price)
{
    vf against = vf_select(size < 0, lightness + glowing, 100 - lightness) * 0.02f;
    vf slope = price * 0.5f * (1 + against * against) * size;
    return (penalty){0.5f * slope * size, slope};
}

typedef struct problem {
    const pairs *pairs, *flats;
    int count, flat_count; /* of vectors */
    float price;           /* of moves */
    float glow;            /* of a unit of chroma */
    float coloured;        /* the share of the picture that is not grey */
} problem;

/* A cost and its gradient, summed in each lane. */
typedef struct bill {
    vf cost, slopes[WEIGHTS];
} bill;

VF_INLINE void add_pairs(bill *sum, const problem *task, const float *weights, const pairs *p,
                         bool flat, vf say)
{
    move moves[2];
    for (int side = 0; side < 2; side++)
        moves[side] = move_of(weights, p->lightness[side], p->terms[side]);
    const vf difference = p->lightness[0] + moves[0].size - p->lightness[1] - moves[1].size;
    const penalty both = flat ? flat_penalty(p, difference) : pair_penalty(p, difference);
    sum->cost += say * both.cost;
    for (int side = 0; side < 2; side++) {
        penalty own =
            move_penalty(p->lightness[side], task->glow * p->terms[side][0], moves[side].size,
                         task->price * p->firmness[side] * (flat ? flat_firmness : 1));
        vf slope = say * (own.slope + (side ? -both.slope : both.slope)) * moves[side].slope;
        sum->cost += say * own.cost;
        for (int k = 0; k < WEIGHTS; k++)
            sum->slopes[k] += slope * p->terms[side][k];
    }
}

/* The mean cost of a pair under the weights, with that of the flat colours, and its gradient. */
static float evaluate(problem task, const float *weights, float *gradient)
{
    bill sum = {0};
    for (const pairs *p = task.pairs; p < task.pairs + task.count; p++)
        add_pairs(&sum, &task, weights, p, false, vf_splat(1.0f / (task.count * VF_LANES)));
    for (const pairs *p = task.flats; p < task.flats + task.flat_count; p++)
        add_pairs(&sum, &task, weights, p, true, p->say);
    /* Steep turns with hue would bring out noise, and the blocks of a JPEG's colour. */
    float total = vf_sum(sum.cost);
    for (int k = 0; k < WEIGHTS; k++) {
        const float stiffness = slope_price * task.coloured * (1 + order_of(k) * order_of(k));
        total += 0.5f * stiffness * weights[k] * weights[k];
        gradient[k] = vf_sum(sum.slopes[k]) + stiffness * weights[k];
    }
    return total;
}

/* Riedmiller and Braun's Rprop, which suits a cost with corners: each weight has a stride that
 * grows while its slope keeps one sign, and halves when it turns. */
static void descend(problem task, int steps, float first_stride, float *weights)
{
    float strides[WEIGHTS], gradient[WEIGHTS], previous[WEIGHTS] = {0};
    for (int k = 0; k < WEIGHTS; k++)
        strides[k] = first_stride;
    for (int step = 0; step < steps; step++) {
        evaluate(task, weights, gradient);
        for (int k = 0; k < WEIGHTS; k++) {
            const bool turned = gradient[k] * previous[k] < 0;
            strides[k] *= turned ? 0.5f : previous[k] != 0 ? 1.2f : 1;
            previous[k] = turned ? 0 : gradient[k];
            weights[k] -= strides[k] * ((previous[k] > 0) - (previous[k] < 0));
        }
        weights[SHADING] = calo_maxf(weights[SHADING], 0); /* or shading could turn inside out */
    }
}

typedef struct candidate {
    float weights[WEIGHTS];
    float cost;
} candidate;

typedef struct search_job {
    problem task;
    candidate *candidates;
} search_job;

/* Each choice of signs is a valley of its own, so the search starts from many places: plain
 * lightness, and random ones in opposite pairs. */
static void search_tile(calo_tile *tile, const void *data)
{
    const search_job *job = data;
    const int start = tile->index;
    candidate *c = &job->candidates[start];
    for (int k = 0; k < WEIGHTS; k++) {
        float size = start == 0 ? 0 : 0.3f / calo_maxi(order_of(k), 1);
        c->weights[k] = (start % 2 ? size : -size) * calo_random_normal((start + 1) / 2, k);
    }
    problem rough = job->task;
    rough.count = ROUGH_VECTORS;
    descend(rough, ROUGH_STEPS, 0.04f, c->weights);
    float gradient[WEIGHTS];
    c->cost = evaluate(job->task, c->weights, gradient);
}

/* Moves are dearer the more of the contrast that lightness already shows: a photograph keeps its
 * tones, and a chart in colours of one lightness is redrawn boldly. */
static problem pose(const pairs *all, float effect)
{
    const vf most = vf_splat(plainly_apart);
    vf shown = {0}, wanted = {0}, coloured = {0};
    for (const pairs *p = all; p < all + VECTORS; p++) {
        shown += vf_min(vf_abs(p->lightness[0] - p->lightness[1]), most);
        wanted += vf_min(p->distance, most);
        coloured += vf_clamp(p->terms[0][0] / near_grey, 0, 1);
    }
    const float hidden = 1 - (vf_sum(shown) + 1) / (vf_sum(wanted) + 1);
    const float price = move_price * (1 - chart_discount * hidden) * (1 - effect) / effect;
    return (problem){
        all, NULL, VECTORS, 0, price, glow * (1 - hidden), vf_sum(coloured) / CALO_GREY_PAIRS};
}

/* Lists each pair of flat colours in `flats`, and gives the number of vectors. The colours share
 * the range of greys equally, but stay further from the paper, and nearer if they are alike. */
static int pair_flats(const calo_grey_palette *palette, float weight, pairs *flats)
{
    const float even = calo_minf(100 / palette->colours, widest_spacing);
    float lab[3][2][FLAT_PAIRS] = {0}, say[FLAT_PAIRS] = {0}, spacing[FLAT_PAIRS] = {0};
    int count = 0;
    for (int i = 0; i < palette->count; i++)
        for (int j = 0; j < i; j++, count++) {
            say[count] = weight * palette->say[i] * palette->say[j] / palette->colours;
            spacing[count] = j == 0 && palette->on_paper ? plainly_apart : even;
            for (int c = 0; c < 3; c++) {
                lab[c][0][count] = palette->colour[i][c];
                lab[c][1][count] = palette->colour[j][c];
            }
        }
    calo_plane planes[3];
    for (int c = 0; c < 3; c++)
        planes[c] = (calo_plane){NULL, (float *)lab[c], FLAT_PAIRS, FLAT_PAIRS, 2};
    for (int i = 0; i < count; i += VF_LANES, flats++) {
        *flats = describe(planes, i);
        flats->say = vf_load(say + i);
        flats->spacing =
            vf_at_least(vf_min(vf_load(spacing + i), alike_share * flats->distance), 1);
    }
    return calo_pieces(count, VF_LANES);
}

/* A chart's tones are not worth keeping for their own sake, so its moves are cheaper too, if it has
 * enough colours to need the room. */
static void add_chart(problem *task, const calo_grey_palette *palette, pairs *flats)
{
    const float chart =
        calo_clampf((palette->flatness - some_chart) / (sure_chart - some_chart), 0, 1);
    if (chart == 0)
        return;
    task->flats = flats;
    task->flat_count = pair_flats(palette, flat_weight * chart, flats);
    const float crowded = calo_clampf(palette->colours - 2, 0, 1);
    task->price *= 1 - flat_discount * chart * crowded * palette->flatness;
    task->coloured = calo_maxf(task->coloured, flat_weight * chart / 2);
}

static calo_status fit(calo_context *ctx, const calo_grey_sample *sample, calo_grey_map *map)
{
    const float effect = map->params->effect;
    if (effect < 1e-3f)
        return CALO_OK;
    CALO_SCOPED pairs *all = calo_alloc(ctx, VECTORS + FLAT_PAIRS / VF_LANES, sizeof *all);
    if (!all)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < VECTORS; i++)
        all[i] = describe(sample->colour, i * VF_LANES);

    calo_grey_palette palette;
    CALO_TRY(calo_grey_find_palette(ctx, sample, &palette));

    candidate candidates[STARTS], *best = candidates;
    search_job job = {pose(all, effect), candidates};
    add_chart(&job.task, &palette, all + VECTORS);
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, STARTS, search_tile, &job, .tile_height = 1}));
    for (int start = 1; start < STARTS; start++)
        if (candidates[start].cost < best->cost)
            best = &candidates[start];
    descend(job.task, FINE_STEPS, 0.01f, best->weights);
    memcpy(map->weights, best->weights, sizeof best->weights);
    return CALO_OK;
}

static void apply(const calo_grey_map *map, const calo_block *block)
{
    CALO_EACH_VECTOR (x, y, block->area) {
        vf lightness = vf_at(block->colour[0], x, y), terms[WEIGHTS];
        expand(lightness, vf_at(block->colour[1], x, y), vf_at(block->colour[2], x, y), terms);
        vf_put(block->colour[0], x, y, lightness + move_of(map->weights, lightness, terms).size);
    }
}

calo_grey_method calo_grey_hue(void)
{
    return (calo_grey_method){CALO_GREY_IN_LAB, CALO_GREY_IN_LAB, WEIGHTS, partner, fit, apply};
}
