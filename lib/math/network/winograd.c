/* 3x3 convolution by Winograd's F(4x4, 3x3), as in Lavin and Gray, 2016.
 *
 * A 6x6 window is analysed into 36 frequencies, each is mixed across the channels by a matrix of
 * its own, and a 4x4 cell is synthesised from them: a quarter of the direct multiplications. Unlike
 * 16-bit integers, which would save half, it keeps the precision and range of floats. */
#include "math/network/layer.h"

/* Unrolled, so that `i` is a constant in each round and arrays become registers. */
#define EACH_CONSTANT(i, count) _Pragma("GCC unroll 6") for (int(i) = 0; (i) < (count); (i)++)

enum {
    /* Six cells by two vectors of sums, with their operands, fill 16 registers. */
    GROUP = 6,
    /* The cells that are mixed while one frequency's matrix is in the L1 cache. */
    BATCH = 4 * GROUP,
};

/* Cells' values by frequency, cell and padded channel. */
typedef struct spectra {
    float *values;
    ptrdiff_t cell_stride, frequency_stride;
} spectra;

static spectra spectra_new(calo_tile *tile, int channels)
{
    /* The spare line keeps the frequencies from sharing a cache set. */
    const int stride = BATCH * padded(channels) + CALO_MAX_LANES;
    return (spectra){calo_tile_alloc(tile, FREQUENCIES, sizeof(float) * stride), padded(channels),
                     stride};
}

/* The three transforms in one dimension, for the points 0, 1, -1, 2, -2 and infinity. */

VF_INLINE void spread_taps(const vf g[3], vf u[WINDOW])
{
    u[0] = g[0] / 4;
    u[1] = (g[0] + g[1] + g[2]) / -6;
    u[2] = (g[0] - g[1] + g[2]) / -6;
    u[3] = (g[0] + 2 * g[1] + 4 * g[2]) / 24;
    u[4] = (g[0] - 2 * g[1] + 4 * g[2]) / 24;
    u[5] = g[2];
}

VF_INLINE void analyse_line(const vf d[WINDOW], vf v[WINDOW])
{
    const vf even = d[4] - 4 * d[2], odd = d[3] - 4 * d[1];
    const vf far = d[4] - d[2], near = d[3] - d[1];
    v[0] = far + 4 * (d[0] - d[2]);
    v[1] = even + odd;
    v[2] = even - odd;
    v[3] = far + 2 * near;
    v[4] = far - 2 * near;
    v[5] = (d[5] - d[3]) - 4 * near;
}

VF_INLINE void synthesise_line(const vf m[WINDOW], vf y[CELL])
{
    const vf sum = m[1] + m[2], difference = m[1] - m[2];
    const vf far_sum = m[3] + m[4], far_difference = m[3] - m[4];
    y[0] = m[0] + sum + far_sum;
    y[1] = difference + 2 * far_difference;
    y[2] = sum + 4 * far_sum;
    y[3] = difference + 8 * far_difference + m[5];
}

void calo_winograd_kernel(const float *taps, size_t size, float *frequencies)
{
    for (size_t at = 0; at < size; at += VF_LANES) {
        vf rows[3][WINDOW], line[WINDOW];
        for (int y = 0; y < 3; y++) {
            const float *row = taps + 3 * y * size + at;
            spread_taps((vf[]){vf_load(row), vf_load(row + size), vf_load(row + 2 * size)},
                        rows[y]);
        }
        for (int x = 0; x < WINDOW; x++) {
            spread_taps((vf[]){rows[0][x], rows[1][x], rows[2][x]}, line);
            for (int y = 0; y < WINDOW; y++)
                vf_store(frequencies + (x * WINDOW + y) * size + at, line[y]);
        }
    }
}

/* One vector of channels of the window that starts `at` floats into the rows. */
VF_INLINE void analyse(const float *const *from, ptrdiff_t at, spectra to, float *cell)
{
    vf rows[WINDOW][WINDOW], in[WINDOW], out[WINDOW];
    EACH_CONSTANT (y, WINDOW) {
        EACH_CONSTANT (x, WINDOW)
            in[x] = vf_load(from[y] + at + x * to.cell_stride);
        analyse_line(in, rows[y]);
    }
    EACH_CONSTANT (x, WINDOW) {
        EACH_CONSTANT (y, WINDOW)
            in[y] = rows[y][x];
        analyse_line(in, out);
        EACH_CONSTANT (y, WINDOW)
            vf_store(cell + (x * WINDOW + y) * to.frequency_stride, out[y]);
    }
}

VF_INLINE void synthesise(spectra from, const float *cell, vf bias, float leak, float *const *to,
                          ptrdiff_t at)
{
    vf columns[WINDOW][CELL], in[WINDOW], out[CELL];
    EACH_CONSTANT (x, WINDOW) {
        EACH_CONSTANT (y, WINDOW)
            in[y] = vf_load(cell + (x * WINDOW + y) * from.frequency_stride);
        if (x == 1)
            in[1] += bias; /* this frequency is the constant */
        synthesise_line(in, columns[x]);
    }
    EACH_CONSTANT (y, CELL) {
        EACH_CONSTANT (x, WINDOW)
            in[x] = columns[x][y];
        synthesise_line(in, out);
        EACH_CONSTANT (x, CELL)
            vf_store(to[y] + at + x * from.cell_stride, rectified(out[x], leak));
    }
}

/* One frequency's product, from some cell on. */
typedef struct product {
    const float *from, *matrix;
    float *to;
    int inputs;
    ptrdiff_t from_stride, to_stride; /* the second is the matrix's too */
} product;

/* `cells` and `vectors` are constants, so that the sums stay in registers. */
VF_INLINE void multiply_block(product p, int output, int cells, int vectors)
{
    vf sums[GROUP][2] = {0};
#pragma GCC unroll 4
    for (int input = 0; input < p.inputs; input++)
        EACH_CONSTANT (cell, cells)
            EACH_CONSTANT (v, vectors)
                sums[cell][v] += p.from[cell * p.from_stride + input] *
                                 vf_load(p.matrix + input * p.to_stride + output + v * VF_LANES);
    EACH_CONSTANT (cell, cells)
        EACH_CONSTANT (v, vectors)
            vf_store(p.to + cell * p.to_stride + output + v * VF_LANES, sums[cell][v]);
}

VF_INLINE void multiply_cells(product p, int cells)
{
    int output = 0;
    for (; output + 2 * VF_LANES <= p.to_stride; output += 2 * VF_LANES)
        multiply_block(p, output, cells, 2);
    if (output < p.to_stride)
        multiply_block(p, output, cells, 1);
}

static void mix(const network_layer *layer, spectra from, int cells, spectra to)
{
    for (int f = 0; f < FREQUENCIES; f++)
        for (int cell = 0, count; cell < cells; cell += count) {
            const product p = {from.values + f * from.frequency_stride + cell * from.cell_stride,
                               layer->kernel + f * layer->inputs * to.cell_stride,
                               to.values + f * to.frequency_stride + cell * to.cell_stride,
                               layer->inputs,
                               from.cell_stride,
                               to.cell_stride};
            count = cells - cell >= GROUP ? GROUP : cells - cell >= 3 ? 3 : 1;
            if (count == GROUP)
                multiply_cells(p, GROUP);
            else if (count == 3)
                multiply_cells(p, 3);
            else
                multiply_cells(p, 1);
        }
}

void calo_winograd_convolve(calo_tile *tile, const network_layer *layer, const float *const *from,
                            int cells, float *const *to)
{
    const size_t mark = calo_tile_mark(tile);
    const spectra in = spectra_new(tile, layer->inputs), out = spectra_new(tile, layer->channels);
    for (int first = 0; first < cells; first += BATCH) {
        const int count = calo_mini(BATCH, cells - first);
        for (int cell = 0; cell < count; cell++)
            for (int c = 0; c < layer->inputs; c += VF_LANES)
                analyse(from, (first + cell) * CELL * in.cell_stride + c, in,
                        in.values + cell * in.cell_stride + c);
        mix(layer, in, count, out);
        for (int cell = 0; cell < count; cell++)
            for (int c = 0; c < layer->channels; c += VF_LANES)
                synthesise(out, out.values + cell * out.cell_stride + c, vf_load(layer->bias + c),
                           layer->leak, to, (first + cell) * CELL * out.cell_stride + c);
    }
    calo_tile_rewind(tile, mark);
}
