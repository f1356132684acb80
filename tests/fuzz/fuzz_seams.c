/* The search for the end of a stream's first file, without decoding. Unlike a reader's buffer, the
 * input has no room behind it, so a read past the end is seen. */
#include "fuzz.h"
#include "io/formats.h"
#include "io/seams.h"

static void check_seam(calo_format format, calo_bytes bytes, bool are_all)
{
    const size_t at = calo_find_seam(format, bytes, are_all).at;
    require(at < bytes.size);
    require(at == 0 || calo_format_of_start((calo_bytes){bytes.data + at, bytes.size - at}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const calo_bytes bytes = {data, size};
    const calo_format format = calo_format_of_start(bytes);
    if (format != CALO_FORMAT_UNKNOWN && !calo_format_info_of(format)->chains) {
        check_seam(format, bytes, false);
        check_seam(format, bytes, true);
    }
    return 0;
}
