/* Options that were given, but have no say in the result. */
#ifndef CALO_OPS_IDLE_H
#define CALO_OPS_IDLE_H

#include "core/context.h"

/* `when` ends the sentence, as in "without --lut". */
static inline void calo_note_idle(calo_context *ctx, bool idle, const char *option,
                                  const char *when)
{
    if (idle)
        calo_report(ctx, CALO_NOTICE, "--%s does nothing %s", option, when);
}

#endif
