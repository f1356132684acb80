/* The flat colours of a chart, a map or a diagram. Each is a tight heap of samples with little
 * around it, whereas a photograph's colours run into one another. */
#include "ops/tone/grey.h"

#include <string.h>

#include "core/random.h"
#include "core/simd.h"

enum {
    CELLS = 2048,
    TRIES = 2 * CALO_GREY_MAX_FLATS,
};

/* In CIELAB units. Tuned on synthetic charts, some saved as JPEG, against photographs from the
 * CID22 and CLIC sets. */
static const float heap_radius = 2.5f, clearing_radius = 7;
static const float least_chroma = 6; /* of a sample that counts as coloured */
static const float fewest_samples = 6;
static const float heap_share = 0.6f;  /* at least, of the samples in its clearing */
static const float full_share = 0.03f; /* of the coloured samples, gives a colour its full say */
static const float paper_share = 0.4f; /* of all samples */
/* This much of the commonest colour is passed over: a plain backdrop makes no chart of a portrait.
 */
static const float backdrop_share = 0.95f;

/* A hash table's slot, held by whichever cube of colour has the majority there. */
typedef struct cell {
    int cube, lead;
    float colour[3];
} cell;

static void vote(const calo_grey_sample *sample, int i, int side, cell *cells)
{
    cell own = {.lead = 1};
    for (int c = 0; c < 3; c++) {
        own.colour[c] = calo_row(sample->colour[c], side)[i];
        own.cube = own.cube * 256 + (int)calo_clampf(own.colour[c] / heap_radius + 128, 0, 255);
    }
    cell *slot = &cells[calo_random_bits(0, own.cube) % CELLS];
    if (slot->lead == 0)
        *slot = own;
    else
        slot->lead += slot->cube == own.cube ? 1 : -1;
}

static float count_within(const calo_grey_sample *sample, const float colour[3], float radius)
{
    vf count = {0};
    CALO_EACH_VECTOR (i, side, sample->colour[0]) {
        vf squared = {0};
        for (int c = 0; c < 3; c++) {
            const vf difference = vf_at(sample->colour[c], i, side) - colour[c];
            squared += difference * difference;
        }
        count += vf_keep(squared < radius * radius, vf_splat(1));
    }
    return vf_sum(count);
}

static float count_coloured(const calo_grey_sample *sample)
{
    vf count = {0};
    CALO_EACH_VECTOR (i, side, sample->colour[0]) {
        const vf a = vf_at(sample->colour[1], i, side), b = vf_at(sample->colour[2], i, side);
        count += vf_keep(a * a + b * b > least_chroma * least_chroma, vf_splat(1));
    }
    return vf_sum(count);
}

/* The fullest cell. It and its neighbours are emptied. */
static cell take_fullest(cell *cells)
{
    cell fullest = {0};
    for (const cell *c = cells; c < cells + CELLS; c++)
        if (c->lead > fullest.lead)
            fullest = *c;
    for (cell *c = cells; c < cells + CELLS; c++) {
        float squared = 0;
        for (int k = 0; k < 3; k++)
            squared += (c->colour[k] - fullest.colour[k]) * (c->colour[k] - fullest.colour[k]);
        if (squared < clearing_radius * clearing_radius)
            c->lead = 0;
    }
    return fullest;
}

calo_status calo_grey_find_palette(calo_context *ctx, const calo_grey_sample *sample,
                                   calo_grey_palette *palette)
{
    CALO_SCOPED cell *cells = calo_alloc_zeroed(ctx, CELLS, sizeof *cells);
    if (!cells)
        return CALO_SYSTEM_FAILURE;
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < CALO_GREY_PAIRS; i++)
            vote(sample, i, side, cells);

    const float coloured = count_coloured(sample) + 1;
    float flat = 0, commonest = 0;
    *palette = (calo_grey_palette){0};
    for (int i = 0; i < TRIES && palette->count < CALO_GREY_MAX_FLATS; i++) {
        const cell found = take_fullest(cells);
        if (found.lead == 0)
            break;
        const float heap = count_within(sample, found.colour, heap_radius);
        if (heap < fewest_samples ||
            heap < heap_share * count_within(sample, found.colour, clearing_radius))
            continue;
        palette->on_paper |= palette->count == 0 && heap > paper_share * 2 * CALO_GREY_PAIRS;
        memcpy(palette->colour[palette->count], found.colour, sizeof found.colour);
        palette->say[palette->count] = calo_minf(heap / (full_share * coloured), 1);
        palette->colours += palette->say[palette->count++];
        if (hypotf(found.colour[1], found.colour[2]) > least_chroma) {
            flat += heap;
            commonest = calo_maxf(commonest, heap);
        }
    }
    const float backdrop = backdrop_share * commonest;
    palette->flatness = (flat - backdrop) / calo_maxf(coloured - backdrop, flat - backdrop + 1);
    return CALO_OK;
}
