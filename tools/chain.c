#include "chain.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "console.h"

const step *last_step(const chain *all)
{
    return &all->steps[all->count - 1];
}

static calo_status open_in_chain(calo_context *ctx, const chain *all, step *opened)
{
    TRY(step_open(ctx, opened));
    if (opened > all->steps && (opened->load.raw == CALO_RAW_SENSOR || opened->load.dump.width))
        return FAIL(CALO_BAD_USAGE, "it reads a sensor's file, so it must be the first step");
    return CALO_OK;
}

calo_status chain_open(calo_context *ctx, const chain *all)
{
    EACH_STEP (each, all) {
        console_set_place(each->label);
        calo_status status = open_in_chain(ctx, all, each);
        console_set_place(NULL);
        TRY(status);
    }
    return CALO_OK;
}

void chain_close(const chain *all)
{
    EACH_STEP (each, all)
        step_close(each);
}

const step *gathering_step(const chain *all)
{
    EACH_STEP (each, all) {
        if (step_takes_frames(each))
            return each;
        if (step_frame_count(each) > 0)
            break;
    }
    return NULL;
}

flow flow_of_inputs(int count)
{
    return (flow){MAX(count, 1), 1}; /* what needs no input still runs once */
}

flow flow_through(const step *one, flow in)
{
    if (step_arity(one) == CALO_MANY_TO_ONE)
        return (flow){1, 1};
    return (flow){in.inputs, in.each * MAX(step_frame_count(one), 1)};
}

flow flow_of_results(const chain *all, int inputs)
{
    flow pictures = flow_of_inputs(inputs);
    EACH_STEP (each, all)
        pictures = flow_through(each, pictures);
    return pictures;
}

flow turns_of(const step *one, flow in)
{
    return step_takes_frames(one) ? (flow){1, 1} : in;
}

int flow_size(flow pictures)
{
    return pictures.inputs * pictures.each;
}

/* Whether the estimates give the option that `setting` starts with. */
static bool is_estimated(const char *setting, const char *estimates)
{
    const size_t length = strcspn(setting, " =");
    for (const char *at = estimates; (at = strstr(at, "--")); at += 2)
        if (strcspn(at, " =") == length && strncmp(at, setting, length) == 0)
            return true;
    return false;
}

/* Such as "--white-balance auto", which cannot stand beside the multipliers that it led to. */
static bool asks_for_estimate(const step *one, const char *setting)
{
    const char *value = strchrnul(setting, ' ');
    SCOPED char *name =
        new_text("%.*s", (int)(value - setting - strlen("--")), setting + strlen("--"));
    const calo_param *param = calo_param_find(one->own.table, name);
    return param && param->type == CALO_PARAM_CHOICE &&
           (strcasecmp(value, " auto") == 0 || strcasecmp(value, " estimate") == 0);
}

static void write_step(FILE *text, const step *one, const char *estimates)
{
    fputs(one->op->name, text);
    for (int i = 0; i < one->given->count; i++) {
        const char *setting = one->given->items[i];
        if (!estimates || !(is_estimated(setting, estimates) || asks_for_estimate(one, setting)))
            fprintf(text, " %s", setting);
    }
    if (estimates)
        fprintf(text, " %s", estimates);
}

char *chain_estimates(const chain *all, char *const *of_steps)
{
    bool any = false;
    for (int i = 0; i < all->count; i++)
        any |= of_steps[i] != NULL;
    if (!any)
        return NULL;
    if (!all->steps->given)
        return new_text("%s", of_steps[0]);
    draft written;
    FILE *text = draft_open(&written);
    for (int i = 0; i < all->count; i++) {
        fputs(i > 0 ? " ! " : "", text);
        write_step(text, &all->steps[i], of_steps[i]);
    }
    return draft_close(&written);
}
