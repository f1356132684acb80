#include "io/room.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "core/headroom.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux has it from 6.1, and glibc from 2.37 */
#endif

enum {
    LARGE_WRITE = 1 << 20,
    HUGE_PAGE = 2 << 20,
    PAGES_AT_ONCE = 4, /* while they are mapped, they count as the process's own memory */
};

static uint64_t next_huge_page(uint64_t at)
{
    return (at + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* The kernel makes a huge page only of a stretch that has a small one already, and that is mapped
 * at an address as round as its offset. Nothing is read or written through the mapping. */
static bool make_huge_pages(int fd, off_t start, size_t size)
{
    const size_t span = size + HUGE_PAGE;
    char *space = calo_has_headroom(span)
                      ? mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;
    if (space == MAP_FAILED)
        return false;
    bool made = false;
    char *round = space + (next_huge_page((uintptr_t)space) - (uintptr_t)space);
    if (mmap(round, size, PROT_READ, MAP_SHARED | MAP_FIXED, fd, start) != MAP_FAILED) {
        size_t seeded = 0;
        while (seeded < size && fallocate(fd, 0, start + (off_t)seeded + HUGE_PAGE - 1, 1) == 0)
            seeded += HUGE_PAGE;
        made = seeded == size && madvise(round, size, MADV_COLLAPSE) == 0;
    }
    munmap(space, span);
    return made;
}

/* Nobody mistakes a file without a name for a finished one, but an appended write would land after
 * the room that was made for it. */
static bool may_grow_early(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && file.st_nlink == 0 && !(fcntl(fd, F_GETFL) & O_APPEND);
}

/* On ext4, blocks claimed at once make a write a third quicker. On tmpfs, huge pages make it three
 * times as quick, and so too the next program's read. */
void calo_prepare_room(int fd, off_t start, size_t size)
{
    struct statfs system;
    if (size <= LARGE_WRITE || fstatfs(fd, &system) != 0)
        return;
    if (system.f_type == EXT4_SUPER_MAGIC)
        fallocate(fd, FALLOC_FL_KEEP_SIZE, start, (off_t)size);
    if (system.f_type != TMPFS_MAGIC || !may_grow_early(fd))
        return;
    const off_t end = (start + (off_t)size) / HUGE_PAGE;
    for (off_t page = start / HUGE_PAGE; page < end; page += PAGES_AT_ONCE)
        if (!make_huge_pages(fd, page * HUGE_PAGE, MIN(end - page, PAGES_AT_ONCE) * HUGE_PAGE))
            return;
}
