/* Finding a file its pages takes longer than filling them, unless they are asked for in bulk. */
#ifndef CALO_IO_ROOM_H
#define CALO_IO_ROOM_H

#include <sys/types.h>

/* A hint that exactly `size` bytes are about to be written from `start` on. A file that has no name
 * yet may grow towards that length at once. */
void calo_prepare_room(int fd, off_t start, size_t size);

#endif
