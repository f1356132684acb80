/* Looking colours up in a .cube file's tables. */
#include "ops/tone/adjust/pixels.h"

/* Where a colour lies along one axis of a table: an entry, and the way on to the next. */
typedef struct place {
    vi entry;
    vf part;
} place;

VF_INLINE place locate(const calo_cube_table *table, int c, vf v)
{
    const float last = (float)(table->size - 1);
    const vf at =
        vf_clamp((v - table->low[c]) * (last / (table->high[c] - table->low[c])), 0, last);
    const vi entry = vf_truncate(vf_min(at, vf_splat(last - 1)));
    return (place){entry, at - vf_from_int(entry)};
}

VF_INLINE rgb through_curves(const calo_cube_table *table, rgb p)
{
    for (int c = 0; c < 3; c++) {
        const place at = locate(table, c, p.c[c]);
        const float *column = table->entries + c;
        p.c[c] =
            vf_lerp(vf_gather(column, 3 * at.entry), vf_gather(column + 3, 3 * at.entry), at.part);
    }
    return p;
}

VF_INLINE void add_entry(const calo_cube_table *table, vi index, vf weight, rgb *sum)
{
    vf red, green;
    vf_gather_pairs(table->entries, index, &red, &green);
    sum->c[0] += weight * red;
    sum->c[1] += weight * green;
    sum->c[2] += weight * vf_gather(table->entries + 2, index);
}

VF_INLINE vi choose(vi mask, vi yes, vi no)
{
    return (mask & yes) | (~mask & no);
}

/* Tetrahedral interpolation: from the cell's darkest corner to its brightest, along the axes in the
 * order of their parts. Greys then depend on the table's greys alone. */
VF_INLINE rgb through_lattice(const calo_cube_table *table, rgb p)
{
    const place r = locate(table, 0, p.c[0]), g = locate(table, 1, p.c[1]),
                b = locate(table, 2, p.c[2]);
    const vi red = (vi){0} + 3, green = red * table->size, blue = green * table->size;
    const rgb parts = {r.part, g.part, b.part};
    const vf most = rgb_highest(parts), least = rgb_lowest(parts);
    const vf middle = r.part + g.part + b.part - most - least;
    const vi first = choose(r.part == most, red, choose(g.part == most, green, blue));
    const vi last = choose(b.part == least, blue, choose(g.part == least, green, red));
    const vi darkest = r.entry * red + g.entry * green + b.entry * blue;
    const vi brightest = darkest + red + green + blue;
    rgb sum = {0};
    add_entry(table, darkest, 1 - most, &sum);
    add_entry(table, darkest + first, most - middle, &sum);
    add_entry(table, brightest - last, middle - least, &sum);
    add_entry(table, brightest, least, &sum);
    return sum;
}

VF_INLINE rgb look_up(const calo_cube *cube, rgb p)
{
    if (cube->curves.size)
        p = through_curves(&cube->curves, p);
    return cube->lattice.size ? through_lattice(&cube->lattice, p) : p;
}

void calo_adjust_lut(calo_adjusting *work)
{
    const calo_block block = work->block;
    const calo_cube cube = *work->plan->cube;
    const calo_cube_table *domain = cube.curves.size ? &cube.curves : &cube.lattice;
    const bool bounded = work->plan->bounded;
    const vf strength = vf_splat((float)work->plan->params.lut_strength);
    CALO_EACH_VECTOR (x, y, block.area) {
        rgb p = rgb_at(&block, x, y);
        /* Radiance beyond the domain is brought to its edge, and taken out again afterwards. */
        vf excess = vf_splat(1);
        for (int c = 0; c < 3 && !bounded; c++)
            excess = vf_max(excess, p.c[c] / calo_maxf(domain->high[c], 1));
        rgb found = look_up(&cube, bounded ? p : rgb_times(p, 1 / excess));
        for (int c = 0; c < 3 && !bounded; c++)
            found.c[c] =
                found.c[c] * excess + below_zero(p.c[c] - calo_minf(domain->low[c], 0) * excess);
        p = rgb_shown(p, bounded);
        for (int c = 0; c < 3; c++)
            p.c[c] = vf_lerp(p.c[c], found.c[c], strength);
        rgb_put(&block, x, y, p);
    }
}
