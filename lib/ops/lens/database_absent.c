/* Stands in for database.c in a build without Lensfun. */
#include "ops/lens/database.h"

calo_status calo_lens_look_up(calo_context *ctx, const calo_image *image,
                              const calo_lens_query *query, calo_lens *lens)
{
    (void)image, (void)query, (void)lens;
    return calo_fail(
        ctx, CALO_BAD_INPUT,
        "this build has no Lensfun to look up lenses; build it with -Dlensfun=enabled");
}
