/* The shape that a point out of focus takes. */
#include <math.h>

#include "ops/depth/defocus/lens.h"

/* From the centre to a side, for a polygon with the area of the unit disc. */
static float apothem(int blades)
{
    const float half_turn = (float)M_PI / (float)blades;
    return sqrtf(half_turn / tanf(half_turn));
}

int calo_aperture_reach(calo_aperture aperture, float radius)
{
    const int blades = aperture.blades;
    const float corner = blades ? apothem(blades) / cosf((float)M_PI / (float)blades) : 1;
    return (int)(fabsf(radius) * corner + 0.5f);
}

/* Unit vectors through the middles of the sides. Unturned, one points down. */
static void find_sides(calo_aperture aperture, float sides[][2])
{
    for (int i = 0; i < aperture.blades; i++) {
        const float angle = aperture.rotation + 2 * (float)M_PI * (float)i / (float)aperture.blades;
        sides[i][0] = sinf(angle);
        sides[i][1] = cosf(angle);
    }
}

int calo_aperture_taps(calo_aperture aperture, float radius, calo_tap *taps)
{
    const int reach = calo_aperture_reach(aperture, radius), blades = aperture.blades;
    const float rim = fabsf(radius) * (blades ? apothem(blades) : 1);
    /* Gathering turns the shape about, and so does passing through the focus. */
    const int turn = radius < 0 ? 1 : -1;
    float sides[CALO_MAX_BLADES][2], total = 0;
    find_sides(aperture, sides);
    int count = 0;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            float distance = blades ? 0 : sqrtf((float)(x * x + y * y));
            for (int i = 0; i < blades; i++)
                distance = calo_maxf(distance, sides[i][0] * (float)x + sides[i][1] * (float)y);
            const float cover = calo_minf(rim + 0.5f - distance, 1);
            if (cover > 0) {
                taps[count++] = (calo_tap){turn * x, turn * y, cover};
                total += cover;
            }
        }
    for (int i = 0; i < count; i++)
        taps[i].weight /= total;
    return count;
}
