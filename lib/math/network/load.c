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

/* A convolution's weights. */
typedef struct stored_weights {
    const uint8_t *biases, *kernel;
    int channels;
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
        weights[i] = (stored_weights){bytes, kernel, header.channels, header.step};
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

/* Where an entry of a row of squares lands when each square is turned. */
static int turned(int entry, int side, int quarter_turns)
{
    for (int turn = 0; turn < quarter_turns; turn++) {
        const int x = entry % side, y = entry / side % side;
        entry += (x - y) * side + side - 1 - y - x;
    }
    return entry;
}

typedef struct unpacking {
    calo_model model;
    const stored_weights *weights;
    calo_network *network;
    float *room;           /* for the layers' weights, turn after turn */
    const size_t *offsets; /* of each layer within a turn, and of its end */
} unpacking;

/* Turning the kernels does the work of turning the picture and turning the answer back. */
static void unpack_layer(calo_tile *tile, const void *data)
{
    const unpacking *job = data;
    const calo_model model = job->model;
    const int count = job->network->count, turn = tile->index / count, index = tile->index % count;
    network_layer *layer = &job->network->layers[turn][index];
    if (layer->kind != LAYER_CONVOLVE)
        return;
    const stored_weights *stored = &job->weights[index];
    const bool last = index == count - 1;
    const float share = last ? 1 / (float)job->network->turns : 1;
    const int width = padded(layer->channels), rows = 9 * layer->inputs;

    float *bias = job->room + turn * job->offsets[count] + job->offsets[index];
    int *outputs = calo_tile_alloc(tile, layer->channels, sizeof *outputs);
    memset(bias, 0, sizeof(float) * width);
    for (int c = 0; c < layer->channels; c++) {
        outputs[c] = last ? model.first + turned(c, model.side, turn) : c;
        memcpy(bias + c, stored->biases + sizeof(float) * outputs[c], sizeof(float));
        bias[c] *= share;
    }
    float *taps = calo_tile_alloc(tile, rows, sizeof(float) * width);
    memset(taps, 0, sizeof(float) * rows * width);
    for (int row = 0; row < rows; row++) {
        int input = row % layer->inputs;
        if (index == 1 && input < model.square_inputs)
            input = turned(input, model.side, turn);
        const int source = turned(row / layer->inputs, 3, turn) * layer->inputs + input;
        for (int c = 0; c < layer->channels; c++) {
            const uint8_t *pair = stored->kernel + 2 * (source * stored->channels + outputs[c]);
            taps[row * width + c] = share * stored->step * (int16_t)(pair[0] | pair[1] << 8);
        }
    }
    calo_winograd_kernel(taps, (size_t)layer->inputs * width, bias + width);
    layer->bias = bias;
    layer->kernel = bias + width;
}

calo_status calo_network_load(calo_context *ctx, calo_model model, calo_network **network)
{
    network_layer layers[MOST_LAYERS];
    stored_weights stored[MOST_LAYERS];
    const int count = read_layers(model.weights, layers, stored), turns = calo_maxi(model.turns, 1);
    network_layer *last = &layers[count - 1];
    assert(last->kind == LAYER_CONVOLVE && model.first + model.count <= last->channels);
    last->channels = model.count;
    assert(layers[0].channels <= CALO_NETWORK_PLANES && model.count <= CALO_NETWORK_PLANES);
    assert(turns <= MOST_TURNS);

    /* One block: the network, then each layer's weights on a vector's boundary. */
    const size_t head = padded(sizeof(calo_network) / sizeof(float));
    size_t offsets[MOST_LAYERS + 1] = {0};
    for (int i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + footprint(&layers[i]);
    CALO_SCOPED calo_network *made = calo_alloc(ctx, head + turns * offsets[count], sizeof(float));
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = (calo_network){count, turns};
    for (int turn = 0; turn < turns; turn++)
        memcpy(made->layers[turn], layers, sizeof *layers * count);
    const unpacking job = {model, stored, made, (float *)made + head, offsets};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, turns * count, unpack_layer, &job, 1, 1}));
    *network = CALO_TAKE(made);
    return CALO_OK;
}
