/* The three fixed formulas, which lose any contrast that is only of hue. */
#include "ops/tone/grey.h"

#include "core/simd.h"
#include "math/luma.h"

static void apply_luma(const calo_grey_map *map, const calo_block *block)
{
    (void)map;
    calo_block_luminance(block, calo_luma, block->colour[0]);
}

calo_grey_method calo_grey_luma(void)
{
    return (calo_grey_method){CALO_GREY_IN_DISPLAY, CALO_GREY_IN_DISPLAY, .apply = apply_luma};
}

static void apply_luminance(const calo_grey_map *map, const calo_block *block)
{
    calo_block_luminance(block, map->luminance, block->colour[0]);
}

calo_grey_method calo_grey_luminance(void)
{
    return (calo_grey_method){CALO_GREY_IN_LIGHT, CALO_GREY_IN_LIGHT, .apply = apply_luminance};
}

static void apply_lightness(const calo_grey_map *map, const calo_block *block)
{
    (void)map;
    CALO_EACH_VECTOR (x, y, block->area)
        vf_put(block->colour[0], x, y, vf_at(block->colour[0], x, y) * 0.01f);
}

calo_grey_method calo_grey_lightness(void)
{
    return (calo_grey_method){CALO_GREY_IN_LAB, CALO_GREY_IN_DISPLAY, .apply = apply_lightness};
}
