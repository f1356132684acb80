/* Pictures that follow one another. If the first byte is "d", the next three describe a headerless
 * dump instead: its width, its height, and its bits with 128 added for big-endian. */
#include <calotype/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

static calo_status read_all(calo_context *ctx, int fd, const calo_load_options *options)
{
    CALO_SCOPED calo_reader *reader = NULL;
    CALO_TRY(calo_reader_new(ctx, fd, NULL, &reader));
    for (;;) {
        CALO_SCOPED calo_image *image = NULL;
        CALO_TRY(calo_reader_next(ctx, reader, options, &image));
        if (!image)
            return CALO_OK;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_load_options options = {0};
    const off_t start = size >= 4 && data[0] == 'd' ? 4 : 0;
    if (start > 0)
        options.dump = (calo_dump){data[1], data[2], data[3] % 128, data[3] >= 128};
    const int fd = memfd_create("stream", 0);
    require(write(fd, data, size) == (ssize_t)size && lseek(fd, start, SEEK_SET) == start);
    calo_context *ctx = fuzz_context();
    require(read_all(ctx, fd, &options) == CALO_OK || calo_message(ctx)[0]);
    calo_context_free(ctx);
    close(fd);
    return 0;
}
