#include "math/network.h"
#include "support/test.h"

enum {
    INPUT,
    CONVOLVE,
    SHRINK,
    ENLARGE,
    SIDE = 168,  /* of the reference's maps */
    BORDER = 24, /* of those, which it gets wrong */
    LAYERS = 13,
    WIDEST = 35,
};

typedef struct header {
    int32_t kind, channels, skip;
    float leak, step;
} header;

/* A U-Net of three levels, with channel counts that fill no vector. */
static const header layers[LAYERS] = {
    {INPUT, 3, 0, 1},
    {CONVOLVE, 5, 0, 0.1f, 0.004f},
    {SHRINK, 5, 0, 1},
    {CONVOLVE, 9, 0, 0, 0.003f},
    {SHRINK, 9, 0, 1},
    {CONVOLVE, WIDEST, 0, 0.1f, 0.002f},
    {CONVOLVE, 9, 0, 1, 0.001f},
    {ENLARGE, 9, 4, 0.1f},
    {CONVOLVE, 5, 0, 1, 0.002f},
    {ENLARGE, 5, 8, 0.5f},
    {CONVOLVE, 2, 0, 0.1f, 0.003f},
    {CONVOLVE, 17, 0, 0.1f, 0.003f},
    {CONVOLVE, 4, 0, 1, 0.002f},
};

static float biases[LAYERS][WIDEST];
static int16_t kernels[LAYERS][9 * WIDEST * WIDEST];
static float maps[LAYERS][SIDE][SIDE][WIDEST];

static uint8_t *append(uint8_t *to, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(to, bytes, size) + size;
}

static const uint8_t *random_weights(void)
{
    static uint8_t bytes[sizeof layers + sizeof biases + sizeof kernels];
    uint64_t seed = 1;
    uint8_t *end = append(bytes, &(int32_t){LAYERS}, sizeof(int32_t));
    for (int i = 0; i < LAYERS; i++) {
        end = append(end, &layers[i], sizeof layers[i]);
        if (layers[i].kind != CONVOLVE)
            continue;
        const int outputs = layers[i].channels, taps = 9 * layers[i - 1].channels * outputs;
        for (int c = 0; c < outputs; c++)
            biases[i][c] = (float)random_normal(&seed) / 4;
        for (int tap = 0; tap < taps; tap++)
            kernels[i][tap] = (int16_t)(60 * random_normal(&seed));
        end = append(end, biases[i], sizeof(float) * outputs);
        end = append(end, kernels[i], sizeof(int16_t) * taps);
    }
    return bytes;
}

/* The definitions, a value at a time. */
static double defined(int i, int x, int y, int c, int side)
{
    const header *layer = &layers[i];
    const int inputs = layers[i - 1].channels;
    double sum = 0;
    if (layer->kind == ENLARGE)
        return maps[i - 1][y / 2][x / 2][c] + maps[i - layer->skip][y][x][c];
    if (layer->kind == SHRINK) {
        for (int k = 0; k < 4; k++)
            sum += maps[i - 1][2 * y + k / 2][2 * x + k % 2][c] / 4;
        return sum;
    }
    for (int k = 0; k < 9; k++) {
        const float *pixel =
            maps[i - 1][(y + k / 3 - 1 + side) % side][(x + k % 3 - 1 + side) % side];
        for (int input = 0; input < inputs; input++)
            sum += kernels[i][(k * inputs + input) * layer->channels + c] * (double)pixel[input];
    }
    return layer->step * sum + biases[i][c];
}

static void compute_reference(void)
{
    uint64_t seed = 2;
    for (int i = 0, side = SIDE; i < LAYERS; i++) {
        side = layers[i].kind == SHRINK ? side / 2 : layers[i].kind == ENLARGE ? side * 2 : side;
        for (int at = 0; at < side * side; at++)
            for (int c = 0; c < layers[i].channels; c++) {
                const int x = at % side, y = at / side;
                const double value = i ? defined(i, x, y, c, side) : random_normal(&seed);
                maps[i][y][x][c] = (float)(value < 0 ? layers[i].leak * value : value);
            }
    }
}

typedef struct trial {
    const calo_network *network;
    calo_rect area; /* the maps' middle is the origin */
    int first, count;
} trial;

/* NaN beyond the strip, as a plane's padding may be. */
static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *planes)
{
    (void)tile, (void)data;
    for (int c = 0; c < layers[0].channels; c++)
        for (int y = 0; y < strip.height; y++)
            for (int x = 0; x < strip.width || x % CALO_MAX_LANES; x++)
                calo_row(planes[c], y)[x] =
                    x < strip.width ? maps[0][SIDE / 2 + strip.y + y][SIDE / 2 + strip.x + x][c]
                                    : NAN;
}

/* Counts the values that are right. */
static void deliver(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *planes)
{
    const trial *job = data;
    for (int c = 0; c < job->count; c++)
        for (int y = 0; y < strip.height; y++)
            for (int x = 0; x < strip.width; x++) {
                const float *wanted =
                    maps[LAYERS - 1][SIDE / 2 + strip.y + y][SIDE / 2 + strip.x + x];
                tile->sums[0] += fabsf(calo_row(planes[c], y)[x] - wanted[job->first + c]) < 2e-4f;
            }
}

static void run_trial(calo_tile *tile, const void *data)
{
    const trial *job = data;
    CALO_DISPATCH(calo_network_run)
    (tile, &(calo_inference){job->network, fetch, deliver, job}, job->area);
}

START_TEST(any_area_has_the_values_of_the_definitions)
{
    const uint8_t *weights = random_weights();
    compute_reference();
    uint64_t seed = 3;
    for (int round = 0; round < 24; round++) {
        const int room = SIDE - 2 * BORDER, first = round % 4;
        const int width = round ? 1 + (int)(random_unit(&seed) * (room - 1)) : room;
        const int height = round > 1 ? 1 + (int)(random_unit(&seed) * 30) : round ? 1 : room;
        const calo_rect area = {(int)(random_unit(&seed) * (room - width)) - room / 2,
                                (int)(random_unit(&seed) * (room - height)) - room / 2, width,
                                height};
        calo_network *network;
        OK(CALO_DISPATCH(calo_network_load)(ctx, (calo_model){weights, first, 4 - first},
                                            &network));
        const trial job = {keep(network), area, first, 4 - first};
        double right = 0;
        OK(calo_tiles(ctx, &(calo_job){1, 1, run_trial, &job, .sums = &right, .sum_count = 1}));
        ck_assert_double_eq(right, width * height * job.count);
    }
}
END_TEST

static void fetch_zeros(calo_tile *tile, const void *data, calo_rect strip,
                        const calo_plane *planes)
{
    (void)tile, (void)data, (void)strip;
    for (int c = 0; c < layers[0].channels; c++)
        calo_plane_fill(planes[c], 0);
}

static void note_memory(calo_tile *tile, const void *data, calo_rect strip,
                        const calo_plane *planes)
{
    (void)data, (void)strip, (void)planes;
    tile->sums[0] = (double)calo_tile_mark(tile);
}

static void run_whole_tile(calo_tile *tile, const void *network)
{
    CALO_DISPATCH(calo_network_run)
    (tile, &(calo_inference){network, fetch_zeros, note_memory}, tile->area);
}

START_TEST(memory_follows_the_width_alone)
{
    calo_network *network;
    OK(CALO_DISPATCH(calo_network_load)(ctx, (calo_model){random_weights(), 0, 4}, &network));
    keep(network);
    double bytes[2] = {0};
    for (int i = 0, height = 100; i < 2; i++, height *= 10)
        OK(calo_tiles(
            ctx, &(calo_job){128, height, run_whole_tile, network, 128, height, &bytes[i], 1}));
    ck_assert_double_le(bytes[1], 1.2 * bytes[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_area_has_the_values_of_the_definitions);
    tcase_add_test(tests, memory_follows_the_width_alone);
}
