#include "shard.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "folders.h"

typedef struct piece {
    char *stem;
    const char *path;
    int place;
} piece;

calo_status read_shard(const char *text, shard *part)
{
    char *rest;
    long number = strtol(text ? text : "1/1", &rest, 10);
    long count = *rest == '/' ? strtol(rest + 1, &rest, 10) : 0;
    if (*rest || number < 1 || number > count || count > INT_MAX)
        return FAIL(CALO_BAD_USAGE, "--shard takes I/N with I from 1 to N, such as 3/8, not '%s'",
                    text);
    *part = (shard){(int)number, (int)count};
    return CALO_OK;
}

static int by_name(const void *first, const void *second)
{
    const piece *a = first, *b = second;
    int order = strverscmp(a->stem, b->stem);
    order = order ? order : strcmp(a->path, b->path);
    return order ? order : a->place - b->place;
}

bool *new_shard_members(shard part, char *const *paths, int count)
{
    SCOPED piece *pieces = new_array(count, sizeof *pieces);
    for (int i = 0; i < count; i++)
        pieces[i] = (piece){without_extension(paths[i]), paths[i], i};
    qsort(pieces, count, sizeof *pieces, by_name);

    bool *members = new_array(count, sizeof *members);
    int taken = 0;
    for (int rank = 0; rank < count; rank++) {
        taken += members[pieces[rank].place] = rank % part.count == part.number - 1;
        free(pieces[rank].stem);
    }
    if (taken == 0 && count > 0)
        print_report(CALO_NOTICE, "nothing falls to shard %d/%d", part.number, part.count);
    return members;
}
