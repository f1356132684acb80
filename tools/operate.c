#include "operate.h"

#include "batch.h"
#include "console.h"
#include "names.h"

static bool reads_stream(const request *asked)
{
    return asked->inputs.count == 1 && is_standard(asked->inputs.items[0]);
}

static calo_status check_group(const request *asked, const chain *steps)
{
    const step *gatherer = gathering_step(steps);
    const calo_param *flag = gathering_flag((gatherer ? gatherer : steps->steps)->op);
    if (!asked->common.group_size)
        return CALO_OK;
    if (!gatherer && flag)
        return FAIL(CALO_BAD_USAGE, "--group needs --%s", flag->name);
    if (!gatherer)
        return FAIL(CALO_BAD_USAGE,
                    "--group needs a step that takes the inputs as frames, such as fuse");
    if (flag && asked->common.group_size == GROUP_AUTO)
        return FAIL(CALO_BAD_USAGE,
                    "--group auto finds only exposure brackets; give the number of frames in a %s",
                    flag->name);
    return CALO_OK;
}

static calo_status add_jobs(plan *jobs)
{
    const request *asked = jobs->asked;
    const text_list *inputs = &asked->inputs;
    if (reads_stream(asked) && asked->common.part.count > 1)
        return FAIL(CALO_BAD_USAGE, "--shard divides files, not a stream; name them");
    if (reads_stream(asked) && asked->common.group_size != GROUP_AUTO) {
        /* Its jobs are planned as they arrive, but a fixed name can be checked at once. */
        if (!has_placeholder(jobs->pattern))
            plan_add(jobs, inputs->items, 1, CALO_FORMAT_UNKNOWN);
    } else if (inputs->count == 0 && asked->common.files_from) {
        print_report(CALO_NOTICE, "the list of files is empty");
    } else if (asked->common.group_size) {
        return plan_brackets(jobs);
    } else if (gathering_step(jobs->steps) || inputs->count == 0) {
        plan_add(jobs, inputs->items, inputs->count, CALO_FORMAT_UNKNOWN);
    } else {
        for (int i = 0; i < inputs->count; i++)
            plan_add(jobs, inputs->items + i, 1, CALO_FORMAT_UNKNOWN);
    }
    return CALO_OK;
}

static calo_status plan_and_run(const request *asked, const chain *steps, plan *jobs)
{
    TRY(check_group(asked, steps));
    TRY(plan_open(asked, steps, jobs));
    TRY(chain_open(asked->ctx, steps));
    TRY(add_jobs(jobs));
    TRY(plan_check(jobs));
    batch opened;
    calo_status status = batch_open(asked, &opened);
    if (status == CALO_OK)
        status = reads_stream(asked) ? run_stream(&opened, jobs) : batch_run(&opened, jobs);
    batch_close(&opened);
    return status;
}

calo_status operate_chain(const request *asked, const chain *steps)
{
    plan jobs = {0};
    calo_status status = plan_and_run(asked, steps, &jobs);
    plan_close(&jobs);
    chain_close(steps);
    return status;
}

calo_status operate(const request *asked)
{
    step only = {asked->op, asked->own, asked->common.load, asked->common.save};
    return operate_chain(asked, &(chain){&only, 1});
}
