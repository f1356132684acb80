/* Who takes part: the operation's own methods, other programs, and results made elsewhere. */
#ifndef TOOLS_EVAL_CONTESTANTS_H
#define TOOLS_EVAL_CONTESTANTS_H

#include "protocol.h"

typedef enum contestant_kind {
    UNTOUCHED, /* the input itself, to show what was gained */
    BUILT_IN,
    EXTERNAL,
    ELSEWHERE,
} contestant_kind;

typedef struct contestant {
    contestant_kind kind;
    char *label;
    char *source;      /* a method's name, a command, or the place of results */
    bindings settings; /* its point in the sweep */
    bool has_failed;
} contestant;

typedef struct lineup {
    contestant *all;
    int count;
} lineup;

/* Prints why it fails. The caller ends with lineup_close in any case. */
calo_status lineup_open(const protocol *rules, lineup *opened);
void lineup_close(lineup *opened);

#endif
