#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/numeric.h"
#include "core/text.h"
#include "core/tiles.h"
#include "io/room.h"

enum {
    BUFFER_SIZE = 32 << 10,
    PIPE_SIZE = 1 << 20, /* the most that Linux grants by default */
    BAND_SIZE = 8 << 20, /* of a picture, for one thread to read: few huge pages are shared */
    MAX_RUNS = 256,      /* of memory, in one system call */
};

static const uint64_t unknown_size = UINT64_MAX;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

calo_status calo_fail_errno(calo_context *ctx, calo_status status, const char *action)
{
    char cause[128];
    snprintf(cause, sizeof cause, "%m");
    cause[0] += cause[0] >= 'A' && cause[0] <= 'Z' ? 'a' - 'A' : 0;
    return calo_fail(ctx, status, "%s: %s", action, cause);
}

static calo_status cut_short(calo_context *ctx)
{
    return calo_fail(ctx, CALO_BAD_INPUT, "the file is cut short; copy or make it again");
}

/* After a read or write has failed: CALO_OK if it is worth repeating, which may involve a wait. */
static calo_status recover(calo_context *ctx, int fd, short event)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){fd, event}, 1, -1);
    else if (errno != EINTR)
        return calo_fail_errno(ctx, CALO_SYSTEM_FAILURE,
                               event == POLLIN ? "cannot read" : "cannot write");
    return calo_check_cancelled(ctx);
}

/* Runs of memory that one transfer fills or drains, in order. */
typedef struct runs {
    struct iovec run[MAX_RUNS];
    int first, end;
} runs;

static void advance(runs *r, size_t size)
{
    while (r->first < r->end && size >= r->run[r->first].iov_len)
        size -= r->run[r->first++].iov_len;
    if (r->first < r->end) {
        struct iovec *run = &r->run[r->first];
        *run = (struct iovec){(uint8_t *)run->iov_base + size, run->iov_len - size};
    }
}

static void one_run(runs *r, const void *data, size_t size)
{
    r->run[0] = (struct iovec){(void *)data, size};
    r->first = 0;
    r->end = size > 0;
}

static size_t row_size(const calo_image *image)
{
    return (size_t)image->width * calo_pixel_size(image);
}

/* Lists the rows from *y up to `end`, counted as in the file, as far as there is room. */
static void list_rows(runs *r, const calo_image *image, calo_row_order order, int *y, int end)
{
    r->first = r->end = 0;
    if (order == CALO_TOP_DOWN && image->stride == row_size(image)) {
        one_run(r, calo_image_row(image, *y), (size_t)(end - *y) * image->stride);
        *y = end;
    }
    for (; *y < end && r->end < MAX_RUNS; ++*y) {
        int row = order == CALO_TOP_DOWN ? *y : image->height - 1 - *y;
        r->run[r->end++] = (struct iovec){calo_image_row(image, row), row_size(image)};
    }
}

/* Sources. */

struct calo_source {
    int fd;           /* -1: memory, all of which is `ahead` */
    uint64_t unread;  /* by the descriptor, of a regular file; else unknown_size */
    calo_bytes ahead; /* read, but not consumed */
    uint8_t *buffer;
    size_t capacity;
};

static void destroy_source(void *object)
{
    calo_release(((calo_source *)object)->buffer);
}

calo_status calo_source_from_memory(calo_context *ctx, calo_bytes bytes, calo_source **source)
{
    *source = calo_alloc_object(ctx, sizeof **source, destroy_source);
    if (!*source)
        return CALO_SYSTEM_FAILURE;
    **source = (calo_source){.fd = -1, .ahead = bytes};
    return CALO_OK;
}

calo_status calo_source_from_fd(calo_context *ctx, int fd, calo_source **source)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return calo_fail_errno(ctx, CALO_BAD_INPUT, "cannot read");
    if (S_ISDIR(file.st_mode))
        return calo_fail(ctx, CALO_BAD_INPUT, "is a folder; name the files in it");
    if (S_ISFIFO(file.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    CALO_TRY(calo_source_from_memory(ctx, (calo_bytes){(const uint8_t *)""}, source));
    off_t position = S_ISREG(file.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    (*source)->fd = fd;
    (*source)->unread = position >= 0 && position < file.st_size
                            ? (uint64_t)(file.st_size - position)
                            : unknown_size;
    return CALO_OK;
}

/* One read, at `offset` unless that is -1. It moves nothing only at the end of the file. */
static calo_status read_some(calo_context *ctx, int fd, off_t offset, runs *r, size_t *moved)
{
    for (;;) {
        int count = r->end - r->first;
        ssize_t got = offset < 0 ? readv(fd, r->run + r->first, count)
                                 : preadv(fd, r->run + r->first, count, offset);
        if (got >= 0) {
            advance(r, *moved = (size_t)got);
            return CALO_OK;
        }
        CALO_TRY(recover(ctx, fd, POLLIN));
    }
}

static calo_status read_on(calo_context *ctx, calo_source *source, runs *r, size_t *moved)
{
    *moved = 0;
    if (source->fd < 0 || source->unread == 0)
        return CALO_OK;
    CALO_TRY(read_some(ctx, source->fd, -1, r, moved));
    if (source->unread != unknown_size)
        source->unread -= smaller(*moved, source->unread);
    return CALO_OK;
}

/* Moves what is ahead to the start of a buffer that has room for more of `wanted` bytes. Where the
 * length is unknown the buffer grows only as bytes arrive. */
static calo_status make_room(calo_context *ctx, calo_source *source, size_t wanted)
{
    size_t held = source->ahead.size;
    size_t most = source->unread == unknown_size ? 2 * held : held + source->unread;
    size_t capacity = smaller(wanted, most) < BUFFER_SIZE ? BUFFER_SIZE : smaller(wanted, most);
    bool grows =
        capacity > source->capacity && (held == source->capacity || source->unread != unknown_size);
    uint8_t *buffer = grows ? calo_alloc(ctx, 1, capacity) : source->buffer;
    if (!buffer)
        return CALO_SYSTEM_FAILURE;
    if (buffer != source->ahead.data)
        source->ahead.data = memmove(buffer, source->ahead.data, held);
    if (grows) {
        calo_release(source->buffer);
        source->buffer = buffer;
        source->capacity = capacity;
    }
    return CALO_OK;
}

calo_status calo_source_peek(calo_context *ctx, calo_source *source, size_t size, calo_bytes *bytes)
{
    for (size_t moved = 1; source->ahead.size < size && source->unread > 0 && moved > 0;) {
        CALO_TRY(make_room(ctx, source, size));
        runs r;
        one_run(&r, source->buffer + source->ahead.size, source->capacity - source->ahead.size);
        CALO_TRY(read_on(ctx, source, &r, &moved));
        source->ahead.size += moved;
        if (moved == 0)
            source->unread = 0;
    }
    *bytes = (calo_bytes){source->ahead.data, smaller(size, source->ahead.size)};
    return CALO_OK;
}

static void consume(calo_source *source, size_t size)
{
    source->ahead = (calo_bytes){source->ahead.data + size, source->ahead.size - size};
}

/* Fills all of the runs: from what is ahead, and then straight from the descriptor. */
static calo_status fill(calo_context *ctx, calo_source *source, runs *r)
{
    while (r->first < r->end) {
        size_t moved = smaller(r->run[r->first].iov_len, source->ahead.size);
        if (moved > 0) {
            memcpy(r->run[r->first].iov_base, source->ahead.data, moved);
            consume(source, moved);
            advance(r, moved);
        } else {
            CALO_TRY(read_on(ctx, source, r, &moved));
        }
        if (moved == 0)
            return cut_short(ctx);
    }
    return CALO_OK;
}

/* Consumes more than is ahead of a regular file, without reading it. */
static void leap(calo_source *source, size_t size)
{
    lseek(source->fd, (off_t)(size - source->ahead.size), SEEK_CUR);
    source->unread -= size - source->ahead.size;
    source->ahead.size = 0;
}

calo_status calo_source_read(calo_context *ctx, calo_source *source, void *to, size_t size)
{
    if (to && size >= BUFFER_SIZE) {
        runs r;
        one_run(&r, to, size);
        return fill(ctx, source, &r);
    }
    if (!to && size > source->ahead.size && source->unread != unknown_size) {
        CALO_TRY(calo_source_expect(ctx, source, size));
        leap(source, size);
        return CALO_OK;
    }
    while (size > 0) {
        calo_bytes bytes;
        CALO_TRY(calo_source_peek(ctx, source, smaller(size, BUFFER_SIZE), &bytes));
        if (bytes.size == 0)
            return cut_short(ctx);
        if (to)
            to = mempcpy(to, bytes.data, bytes.size);
        consume(source, bytes.size);
        size -= bytes.size;
    }
    return CALO_OK;
}

calo_status calo_source_byte(calo_context *ctx, calo_source *source, int *byte)
{
    calo_bytes next = source->ahead;
    if (next.size == 0)
        CALO_TRY(calo_source_peek(ctx, source, 1, &next));
    *byte = next.size > 0 ? next.data[0] : -1;
    consume(source, next.size > 0);
    return CALO_OK;
}

calo_status calo_source_line(calo_context *ctx, calo_source *source, char *line, size_t size)
{
    size_t length = 0;
    for (;;) {
        int byte;
        CALO_TRY(calo_source_byte(ctx, source, &byte));
        if (byte < 0)
            return cut_short(ctx);
        if (byte == '\n')
            break;
        if (length + 1 < size)
            line[length++] = (char)byte;
    }
    line[length - (length > 0 && line[length - 1] == '\r')] = 0;
    return CALO_OK;
}

calo_status calo_source_rest(calo_context *ctx, calo_source *source, calo_bytes *bytes)
{
    CALO_TRY(calo_source_peek(ctx, source, SIZE_MAX, bytes));
    consume(source, bytes->size);
    return CALO_OK;
}

calo_status calo_source_expect(calo_context *ctx, const calo_source *source, uint64_t size)
{
    bool enough = source->unread == unknown_size || size <= source->unread + source->ahead.size;
    return enough ? CALO_OK : cut_short(ctx);
}

calo_status calo_source_length(calo_context *ctx, calo_source *source, size_t most,
                               uint64_t *length)
{
    if (source->unread == unknown_size)
        CALO_TRY(calo_source_peek(ctx, source, most + 1, &(calo_bytes){0}));
    *length = source->unread == unknown_size ? unknown_size : source->unread + source->ahead.size;
    return CALO_OK;
}

/* A regular file is read in bands on all threads, which share the copying and the page faults. */
typedef struct bands {
    int fd;
    off_t start;
    const calo_image *image;
    calo_row_order order;
    int rows;
} bands;

static calo_status read_band(calo_context *ctx, int index, void *data)
{
    const bands *b = data;
    int y = index * b->rows, end = calo_mini(y + b->rows, b->image->height);
    off_t offset = b->start + (off_t)(y * row_size(b->image));
    for (runs r = {0}; r.first < r.end || y < end;) {
        if (r.first == r.end)
            list_rows(&r, b->image, b->order, &y, end);
        size_t moved;
        CALO_TRY(read_some(ctx, b->fd, offset, &r, &moved));
        if (moved == 0)
            return cut_short(ctx);
        offset += (off_t)moved;
    }
    return CALO_OK;
}

static calo_status read_in_bands(calo_context *ctx, calo_source *source, const calo_image *image,
                                 calo_row_order order)
{
    size_t size = image->height * row_size(image);
    CALO_TRY(calo_source_expect(ctx, source, size));
    off_t start = lseek(source->fd, 0, SEEK_CUR) - (off_t)source->ahead.size;
    bands b = {source->fd, start, image, order, (int)(BAND_SIZE / row_size(image)) + 1};
    CALO_TRY(calo_tasks(ctx, calo_pieces(image->height, b.rows), read_band, &b));
    return calo_source_read(ctx, source, NULL, size);
}

calo_status calo_source_read_rows(calo_context *ctx, calo_source *source, const calo_image *image,
                                  calo_row_order order)
{
    bool regular = source->unread != unknown_size && source->unread > 0;
    if (regular && image->height * row_size(image) > BAND_SIZE)
        return read_in_bands(ctx, source, image, order);
    for (int y = 0; y < image->height;) {
        runs r;
        list_rows(&r, image, order, &y, image->height);
        CALO_TRY(fill(ctx, source, &r));
    }
    return CALO_OK;
}

/* Sinks. */

struct calo_sink {
    int fd; /* -1: memory, where the buffer grows to hold everything */
    uint8_t *buffer;
    size_t size, capacity;
};

static void destroy_sink(void *object)
{
    calo_release(((calo_sink *)object)->buffer);
}

static calo_status grow_sink(calo_context *ctx, calo_sink *sink, size_t capacity)
{
    uint8_t *larger = calo_alloc(ctx, 1, capacity);
    if (!larger)
        return CALO_SYSTEM_FAILURE;
    if (sink->buffer)
        memcpy(larger, sink->buffer, sink->size);
    calo_release(sink->buffer);
    sink->buffer = larger;
    sink->capacity = capacity;
    return CALO_OK;
}

calo_status calo_sink_to_memory(calo_context *ctx, calo_sink **sink)
{
    CALO_SCOPED calo_sink *made = calo_alloc_object(ctx, sizeof *made, destroy_sink);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->fd = -1;
    CALO_TRY(grow_sink(ctx, made, BUFFER_SIZE));
    *sink = CALO_TAKE(made);
    return CALO_OK;
}

calo_status calo_sink_to_fd(calo_context *ctx, int fd, calo_sink **sink)
{
    if (fd < 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "%d is not a descriptor", fd);
    CALO_TRY(calo_sink_to_memory(ctx, sink));
    (*sink)->fd = fd;
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE); /* which only a pipe heeds */
    return CALO_OK;
}

static calo_status drain(calo_context *ctx, int fd, runs *r)
{
    while (r->first < r->end) {
        ssize_t moved = writev(fd, r->run + r->first, r->end - r->first);
        CALO_TRY(moved < 0 ? recover(ctx, fd, POLLOUT) : calo_check_cancelled(ctx));
        advance(r, moved < 0 ? 0 : (size_t)moved);
    }
    return CALO_OK;
}

calo_status calo_sink_flush(calo_context *ctx, calo_sink *sink)
{
    if (sink->fd < 0)
        return CALO_OK;
    runs r;
    one_run(&r, sink->buffer, sink->size);
    sink->size = 0;
    return drain(ctx, sink->fd, &r);
}

static calo_status write_runs(calo_context *ctx, calo_sink *sink, runs *r)
{
    size_t needed = sink->size;
    for (int i = 0; i < r->end; i++)
        needed += r->run[i].iov_len;
    if (needed > sink->capacity && sink->fd >= 0) {
        CALO_TRY(calo_sink_flush(ctx, sink));
        return drain(ctx, sink->fd, r);
    }
    if (needed > sink->capacity)
        CALO_TRY(grow_sink(ctx, sink, needed + sink->capacity));
    for (int i = 0; i < r->end; i++) {
        memcpy(sink->buffer + sink->size, r->run[i].iov_base, r->run[i].iov_len);
        sink->size += r->run[i].iov_len;
    }
    return CALO_OK;
}

calo_status calo_sink_write(calo_context *ctx, calo_sink *sink, const void *data, size_t size)
{
    runs r;
    one_run(&r, data, size);
    return write_runs(ctx, sink, &r);
}

void calo_sink_announce(const calo_sink *sink, size_t size)
{
    const off_t written = sink->fd >= 0 ? lseek(sink->fd, 0, SEEK_CUR) : -1;
    if (written >= 0)
        calo_prepare_room(sink->fd, written + (off_t)sink->size, size);
}

calo_status calo_sink_write_rows(calo_context *ctx, calo_sink *sink, const calo_image *image,
                                 calo_row_order order)
{
    calo_sink_announce(sink, image->height * row_size(image));
    for (int y = 0; y < image->height;) {
        runs r;
        list_rows(&r, image, order, &y, image->height);
        CALO_TRY(write_runs(ctx, sink, &r));
    }
    return CALO_OK;
}

calo_status calo_sink_print(calo_context *ctx, calo_sink *sink, const char *format, ...)
{
    char text[256] = "";
    va_list arguments;
    va_start(arguments, format);
    calo_vappend(text, sizeof text, format, arguments);
    va_end(arguments);
    return calo_sink_write(ctx, sink, text, strlen(text));
}

calo_bytes calo_sink_bytes(const calo_sink *sink)
{
    return (calo_bytes){sink->buffer, sink->size};
}
