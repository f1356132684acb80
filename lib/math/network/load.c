/* From stored weights to a network.
 *
 * The weights are little-endian: the number of layers as an int32, then each layer's header. After
 * a convolution's header come its biases as floats, and its kernel by row, column, input and output
 * as int16 multiples of `step`. */
#include <assert.h>

#include "math/network/layer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the weights are little-endian");

typedef struct stored_header {
    int32_t kind, channels, skip;
    float leak, step;
} stored_header;

/* A convolution's weights, and which of its outputs are wanted. */
typedef struct stored_weights {
    const uint8_t *biases, *kernel;
    int channels, first;
    float step;
} stored_weights;

/* Fills in all of each layer but its weights, and finds those. Returns the number of layers. */
static int read_layers(const uint8_t *bytes, network_layer *layers, stored_weights *weights)
{
    int32_t count;
    memcpy(&count, bytes, sizeof count);
    bytes += sizeof count;
    assert(count <= MOST_LAYERS);
    for (int i = 0, inputs = 0; i < count; inputs = layers[i++].channels) {
        stored_header header;
        memcpy(&header, bytes, sizeof header);
        bytes += sizeof header;
        layers[i] = (network_layer){header.kind, inputs, header.channels, header.skip, header.leak};
        if (header.kind != LAYER_CONVOLVE)
            continue;
        const uint8_t *kernel = bytes + sizeof(float) * header.channels;
        weights[i] = (stored_weights){bytes, kernel, header.channels, 0, header.step};
        bytes = kernel + sizeof(int16_t) * 9 * inputs * header.channels;
    }
    return count;
}

/* The floats that a layer's biases and kernel take. */
static size_t footprint(const network_layer *layer)
{
    if (layer->kind != LAYER_CONVOLVE)
        return 0;
    return (size_t)(1 + FREQUENCIES * layer->inputs) * padded(layer->channels);
}

typedef struct unpacking {
    network_layer *layers;
    const stored_weights *weights;
    float *const *places;
    int quarter_turns;
} unpacking;

static void unpack_layer(calo_tile *tile, const void *data)
{
    const unpacking *job = data;
    network_layer *layer = &job->layers[tile->index];
    if (layer->kind != LAYER_CONVOLVE)
        return;
    const stored_weights *stored = &job->weights[tile->index];
    const int width = padded(layer->channels), rows = 9 * layer->inputs;
    float *taps = calo_tile_alloc(tile, rows, sizeof(float) * width);
    for (int row = 0; row < rows; row++) {
        const int tap = calo_turned_entry(row / layer->inputs, 3, job->quarter_turns);
        const int source = tap * layer->inputs + row % layer->inputs;
        const uint8_t *from = stored->kernel + 2 * (source * stored->channels + stored->first);
        for (int c = 0; c < layer->channels; c++)
            taps[row * width + c] = stored->step * (int16_t)(from[2 * c] | from[2 * c + 1] << 8);
        memset(taps + row * width + layer->channels, 0, sizeof(float) * (width - layer->channels));
    }
    float *bias = job->places[tile->index], *kernel = bias + width;
    memset(bias, 0, sizeof(float) * width);
    memcpy(bias, stored->biases + sizeof(float) * stored->first, sizeof(float) * layer->channels);
    calo_winograd_kernel(taps, (size_t)layer->inputs * width, kernel);
    layer->bias = bias;
    layer->kernel = kernel;
}

calo_status calo_network_load(calo_context *ctx, calo_model model, calo_network **network)
{
    const int first = model.first, count = model.count;
    calo_network shape;
    stored_weights stored[MOST_LAYERS];
    shape.count = read_layers(model.weights, shape.layers, stored);
    network_layer *last = &shape.layers[shape.count - 1];
    assert(last->kind == LAYER_CONVOLVE && first + count <= last->channels);
    stored[shape.count - 1].first = first;
    last->channels = count;
    assert(shape.layers[0].channels <= CALO_NETWORK_PLANES && count <= CALO_NETWORK_PLANES);

    /* One block: the network, then each layer's weights on a vector's boundary. */
    size_t offsets[MOST_LAYERS + 1] = {padded(sizeof shape / sizeof(float))};
    for (int i = 0; i < shape.count; i++)
        offsets[i + 1] = offsets[i] + footprint(&shape.layers[i]);
    CALO_SCOPED calo_network *made = calo_alloc(ctx, offsets[shape.count], sizeof(float));
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = shape;
    float *places[MOST_LAYERS];
    for (int i = 0; i < shape.count; i++)
        places[i] = (float *)made + offsets[i];
    const unpacking job = {made->layers, stored, places, model.quarter_turns};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, shape.count, unpack_layer, &job, 1, 1}));
    *network = CALO_TAKE(made);
    return CALO_OK;
}
