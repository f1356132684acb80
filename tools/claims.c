/* Finds the files that a plan would use twice, under whatever names: each use is a claim, and
 * sorting brings the claims on one file together. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"
#include "inputs.h"
#include "plan.h"

typedef struct claim {
    /* The file, or else its nearest folder that exists and the `rest` of its path. */
    dev_t device;
    ino_t inode;
    const char *rest;

    const char *path;
    const job *owner;   /* NULL for what all the jobs share */
    const char *source; /* what it would be written from; NULL if it is read */
    int order;
} claim;

typedef struct claim_list {
    claim *items;
    int count;
} claim_list;

static void locate(claim *made)
{
    SCOPED char *folder = new_text("%s", made->path);
    struct stat file = {0};
    made->rest = "";
    while (stat(folder[0] ? folder : "/", &file) != 0) {
        char *slash = strrchr(folder, '/');
        made->rest = slash ? made->path + (slash + 1 - folder) : made->path;
        if (!slash) {
            stat(".", &file);
            break;
        }
        *slash = 0;
    }
    made->device = file.st_dev;
    made->inode = file.st_ino;
}

static void add_claim(claim_list *list, const char *path, const job *owner, const char *source)
{
    if (!path || is_device(path))
        return;
    claim *made = &list->items[list->count];
    *made = (claim){.path = path, .owner = owner, .source = source, .order = list->count++};
    locate(made);
}

static int compare_files(const claim *a, const claim *b)
{
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcmp(a->rest, b->rest);
}

/* Within one file, the claims to write it come first. */
static int compare_claims(const void *first, const void *second)
{
    const claim *a = first, *b = second;
    int order = compare_files(a, b);
    return order ? order : !a->source != !b->source ? (a->source ? -1 : 1) : a->order - b->order;
}

static void claim_companions(claim_list *list, const plan *jobs, const option_set *own)
{
    for (const calo_param *param = own->table; param->name; param++)
        add_claim(list, companion_path(own, param), jobs->count == 1 ? jobs->jobs : NULL, NULL);
}

static claim_list gather_claims(const plan *jobs)
{
    const request *asked = jobs->asked;
    size_t most = 1 + table_length(asked->own.table);
    EACH_STEP (each, jobs->steps)
        most += table_length(each->own.table);
    for (int i = 0; i < jobs->count; i++)
        most += jobs->jobs[i].input_count + jobs->jobs[i].output_count;
    claim_list list = {new_array(most, sizeof(claim))};

    add_claim(&list, asked->common.log, NULL, "--log");
    claim_companions(&list, jobs, &asked->own);
    EACH_STEP (each, jobs->steps)
        if (each->op != asked->op)
            claim_companions(&list, jobs, &each->own);
    for (const job *each = jobs->jobs; each < jobs->jobs + jobs->count; each++) {
        for (int i = 0; i < each->input_count && !each->pictures; i++)
            add_claim(&list, each->inputs[i], each, NULL);
        for (int i = 0; i < each->output_count; i++) {
            const output *file = &each->outputs[i];
            const char *source = each->input_count ? each->inputs[file->input] : "--output";
            add_claim(&list, file->path, each, source);
        }
    }
    return list;
}

/* A job may replace its own input, since it has read all of it by then. */
static calo_status check_pair(const claim *writer, const claim *other)
{
    if (other->source && writer->source == other->source)
        return FAIL(CALO_BAD_USAGE, "%s is named for two outputs", writer->path);
    if (other->source)
        return FAIL(
            CALO_BAD_USAGE,
            "%s and %s would both be written to %s; give a FOLDER/, or tell them apart with "
            "{dir}, {name} or {ext}",
            writer->source, other->source, writer->path);
    if (!writer->owner || writer->owner != other->owner)
        return FAIL(CALO_BAD_USAGE,
                    "%s is an input, and would be written from %s; choose another name",
                    other->path, writer->source);
    return CALO_OK;
}

calo_status check_claims(const plan *jobs)
{
    claim_list list = gather_claims(jobs);
    SCOPED claim *claims = list.items;
    qsort(claims, list.count, sizeof *claims, compare_claims);
    for (int first = 0, i = 1; i < list.count; i++) {
        if (compare_files(&claims[first], &claims[i]) != 0)
            first = i;
        else if (claims[first].source)
            TRY(check_pair(&claims[first], &claims[i]));
    }
    return CALO_OK;
}
