#include "core/headroom.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    HEADROOM = 32 << 20, /* several times what Lensfun's database or the largest FFT plan takes */
    /* The columns of /proc/self/statm that count the pages under each limit. */
    ALL_PAGES = 0,
    DATA_PAGES = 5,
};

/* Zero if the system does not say. Mapping memory to see whether it is there would take it from
 * another thread meanwhile. */
static uint64_t bytes_in_use(int column)
{
    char text[160] = "", *rest = text;
    const int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    (void)!read(fd, text, sizeof text - 1);
    close(fd);
    uint64_t pages = 0;
    for (int i = 0; i <= column; i++)
        pages = strtoull(rest, &rest, 10);
    return pages * (uint64_t)getpagesize();
}

static bool fits_under(int resource, int column, size_t bytes)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           bytes_in_use(column) + bytes + HEADROOM <= limit.rlim_cur;
}

bool calo_has_headroom(size_t bytes)
{
    return fits_under(RLIMIT_AS, ALL_PAGES, bytes) && fits_under(RLIMIT_DATA, DATA_PAGES, bytes);
}
