/* Which picture `calo compare` scores against which reference. */
#ifndef TOOLS_COMPARE_PAIRS_H
#define TOOLS_COMPARE_PAIRS_H

#include "support.h"

/* Two lists of one length. Start with {0}. */
typedef struct pair_list {
    text_list references, pictures;
    bool several; /* the request was for a table, however few rows it comes to */
} pair_list;

/* The first input is the reference or a folder of them, and the others are pictures or folders.
 * With none, the picture is standard input. A file without a partner is printed as an error and
 * makes the call fail, but the others are still paired. */
calo_status find_pairs(const text_list *inputs, pair_list *pairs);
void pair_list_clear(pair_list *pairs);

#endif
