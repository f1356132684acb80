#include "properties/probes.h"

#include <math.h>
#include <string.h>

#include "core/image.h"
#include "core/tiles.h"

/* Declares real_NAME, and probed_NAME which the linker's --wrap=NAME calls in its place. */
#define PROBE(type, name, parameters)                       \
    type real_##name parameters __asm__("__real_" #name);   \
    type probed_##name parameters __asm__("__wrap_" #name); \
    type probed_##name parameters

library_probes probes = {CALO_ISA_AVX512};

PROBE(calo_isa, calo_cpu, (void))
{
    const calo_isa best = real_calo_cpu();
    return best < probes.highest ? best : probes.highest;
}

PROBE(int, posix_memalign, (void **memory, size_t alignment, size_t size))
{
    const int error = real_posix_memalign(memory, alignment, size);
    if (!error)
        memset(*memory, probes.poison, size);
    return error;
}

/* Scratch holds what the thread's last tile left there, and which tile that was is chance. */
PROBE(void *, calo_tile_alloc, (calo_tile * tile, size_t count, size_t size))
{
    return memset(real_calo_tile_alloc(tile, count, size), probes.poison, count * size);
}

PROBE(calo_plane, calo_tile_plane, (calo_tile * tile, int width, int height))
{
    const calo_plane plane = real_calo_tile_plane(tile, width, height);
    memset(plane.data - CALO_MAX_LANES, probes.poison,
           calo_plane_footprint(width, height) * sizeof(float));
    return plane;
}

PROBE(void, calo_pack_row_baseline,
      (const calo_image *image, int x, int y, int count, const float *const rows[4]))
{
    int lost = 0;
    for (int c = 0; c < image->channels; c++)
        for (int i = 0; i < count; i++)
            lost += isnan(rows[c][i]) != 0;
    probes.lost_samples += lost;
    real_calo_pack_row_baseline(image, x, y, count, rows);
}
