/* Writing PNG on all cores. Bands of rows are filtered and deflated apart; each ends on a byte
 * boundary, so that joined they make one zlib stream. */
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "core/numeric.h"
#include "io/bytes.h"
#include "io/pieces.h"
#include "io/png.h"
#include "io/png/chunks.h"
#include "io/png/filter.h"
#include "io/png/metadata.h"

enum {
    BAND_BYTES = 384 << 10, /* stays in the L2 cache from filtering to deflating */
    /* On photographs ISA-L comes within 4% of zlib's default level in a twentieth of the time. On
     * screenshots and charts zlib is 15% smaller, and is quick on them too. */
    ISAL_LEVEL = 2,
    ISAL_MEMORY = ISAL_DEF_LVL2_DEFAULT,
    ZLIB_LEVEL = 4,
    /* A band counts as drawn if it shrinks this many times over, with prediction and without. */
    DRAWING_RATIO = 6,
};

typedef struct band_job {
    const calo_image *image;
    int band_height, band_count;
    uint32_t *sums; /* the Adler-32 of each band's filtered rows */
} band_job;

typedef struct band {
    uint8_t *rows; /* filtered; followed by ISA-L's memory */
    size_t size;
    bool last;
    uint8_t *packed;
    size_t room;
} band;

static int rows_in_band(const band_job *job, int index)
{
    return calo_mini(job->band_height, job->image->height - index * job->band_height);
}

/* Both give the size, or SIZE_MAX if they failed.
 *
 * Started with no history, ISA-L 2.30 hashes its own address in place of the third byte, and its
 * output varies from run to run. So the first byte is stored as it is, and serves as history. */
static size_t deflate_quickly(const band *b, uint8_t *memory)
{
    const uint8_t stored_block[] = {0, 1, 0, 0xfe, 0xff, b->rows[0]}; /* RFC 1951, 3.2.4 */
    memcpy(b->packed, stored_block, sizeof stored_block);

    struct isal_zstream stream;
    isal_deflate_init(&stream);
    stream.level = ISAL_LEVEL;
    stream.level_buf = memory;
    stream.level_buf_size = ISAL_MEMORY;
    stream.flush = SYNC_FLUSH;
    stream.end_of_stream = b->last;
    stream.next_in = b->rows + 1;
    stream.avail_in = b->size - 1;
    stream.next_out = b->packed + sizeof stored_block;
    stream.avail_out = b->room - sizeof stored_block;
    if (isal_deflate_set_dict(&stream, b->rows, 1) != COMP_OK || isal_deflate(&stream) != COMP_OK)
        return SIZE_MAX;
    return stream.avail_out > 0 ? b->room - stream.avail_out : SIZE_MAX;
}

static size_t deflate_closely(const band *b)
{
    const int without_wrapper = -MAX_WBITS, usual_memory = 8;
    z_stream stream = {
        .next_in = b->rows, .avail_in = b->size, .next_out = b->packed, .avail_out = b->room};
    if (deflateInit2(&stream, ZLIB_LEVEL, Z_DEFLATED, without_wrapper, usual_memory,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return SIZE_MAX;
    deflate(&stream, b->last ? Z_FINISH : Z_SYNC_FLUSH);
    deflateEnd(&stream);
    return stream.avail_out > 0 ? stream.total_out : SIZE_MAX;
}

static void filter_band(const band_job *job, int index, bool predict, uint8_t *rows)
{
    CALO_DISPATCH(calo_png_filter_rows)
    (job->image, index * job->band_height, rows_in_band(job, index), predict, rows);
}

/* Prediction suits photographs. In drawings it can hide the repeats that deflate lives on. */
static size_t pack_band(const band_job *job, int index, const band *b, uint8_t *memory)
{
    filter_band(job, index, true, b->rows);
    size_t predicted = deflate_quickly(b, memory);
    if (predicted > b->size / DRAWING_RATIO)
        return predicted;
    filter_band(job, index, false, b->rows);
    size_t plain = deflate_quickly(b, memory);
    if (plain > predicted)
        filter_band(job, index, true, b->rows);
    return plain > b->size / DRAWING_RATIO ? deflate_quickly(b, memory) : deflate_closely(b);
}

static calo_status make_chunk(calo_context *ctx, int index, const void *data,
                              const calo_blob **piece)
{
    static const uint8_t zlib_header[] = {0x78, 0x5e};
    const band_job *job = data;
    size_t size = rows_in_band(job, index) * calo_png_row_size(job->image);
    size_t room = size + size / 128 + 1024; /* enough for bytes that do not compress */
    size_t head = CALO_PNG_CHUNK_HEAD + (index == 0 ? sizeof zlib_header : 0);
    CALO_SCOPED uint8_t *memory = calo_alloc(ctx, 1, ISAL_MEMORY + size);
    if (!memory)
        return CALO_SYSTEM_FAILURE;
    CALO_SCOPED calo_blob *chunk = NULL;
    uint8_t *bytes;
    CALO_TRY(calo_blob_reserve(ctx, head + room + CALO_PNG_CHUNK_TAIL, &chunk, &bytes));
    memcpy(bytes + CALO_PNG_CHUNK_HEAD, zlib_header, sizeof zlib_header);

    band b = {memory + ISAL_MEMORY, size, index == job->band_count - 1, bytes + head, room};
    size_t packed = pack_band(job, index, &b, memory);
    if (packed == SIZE_MAX)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory while compressing");
    job->sums[index] = isal_adler32(1, b.rows, size);
    calo_png_seal_chunk(bytes, "IDAT", head + packed - CALO_PNG_CHUNK_HEAD);
    chunk->size = head + packed + CALO_PNG_CHUNK_TAIL;
    *piece = CALO_TAKE(chunk);
    return CALO_OK;
}

static calo_status write_pixels(calo_context *ctx, const calo_image *image, calo_sink *sink)
{
    size_t row_size = calo_png_row_size(image);
    band_job job = {image, calo_pieces(BAND_BYTES, (int)row_size)};
    job.band_count = calo_pieces(image->height, job.band_height);
    CALO_SCOPED uint32_t *sums = job.sums = calo_alloc(ctx, job.band_count, sizeof *sums);
    if (!sums)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_write_pieces(ctx, sink, job.band_count, make_chunk, &job));

    uLong sum = 1;
    for (int i = 0; i < job.band_count; i++)
        sum = adler32_combine(sum, sums[i], (z_off_t)(rows_in_band(&job, i) * row_size));
    uint8_t trailer[4];
    calo_put_be32(trailer, sum);
    return calo_png_write_chunk(ctx, sink, "IDAT", (calo_bytes){0}, CALO_BYTES(trailer));
}

calo_status calo_png_encode(calo_context *ctx, const calo_image *image,
                            const calo_encoding_options *options, calo_sink *sink)
{
    const uint8_t colour_type[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
    uint8_t header[13] = {[8] = 8 * calo_type_size(image->type), colour_type[image->channels]};
    calo_put_be32(header, image->width);
    calo_put_be32(header + 4, image->height);
    CALO_TRY(calo_sink_write(ctx, sink, CALO_PNG_SIGNATURE, CALO_PNG_SIGNATURE_SIZE));
    CALO_TRY(calo_png_write_chunk(ctx, sink, "IHDR", (calo_bytes){0}, CALO_BYTES(header)));
    CALO_TRY(calo_png_write_metadata(ctx, image, options->profile, sink));
    CALO_TRY(write_pixels(ctx, image, sink));
    return calo_png_write_chunk(ctx, sink, "IEND", (calo_bytes){0}, (calo_bytes){0});
}
