/* The command of each of the library's operations: plan the jobs, check them, run them. */
#include "batch.h"
#include "console.h"
#include "names.h"

static bool reads_stream(const request *asked)
{
    return asked->inputs.count == 1 && is_standard(asked->inputs.items[0]);
}

static calo_status add_jobs(plan *jobs)
{
    const request *asked = jobs->asked;
    const text_list *inputs = &asked->inputs;
    if (reads_stream(asked) && asked->common.group_size != GROUP_AUTO) {
        /* Its jobs are planned as they arrive, but a fixed name can be checked at once. */
        if (!has_placeholder(jobs->pattern))
            plan_add(jobs, inputs->items, 1, CALO_FORMAT_UNKNOWN);
    } else if (inputs->count == 0 && asked->common.files_from) {
        print_report(CALO_NOTICE, "the list of files is empty");
    } else if (asked->common.group_size) {
        return plan_brackets(jobs);
    } else if (takes_frames(asked) || inputs->count == 0) {
        plan_add(jobs, inputs->items, inputs->count, CALO_FORMAT_UNKNOWN);
    } else {
        for (int i = 0; i < inputs->count; i++)
            plan_add(jobs, inputs->items + i, 1, CALO_FORMAT_UNKNOWN);
    }
    return CALO_OK;
}

static calo_status plan_and_run(const request *asked, plan *jobs)
{
    TRY(plan_open(asked, jobs));
    TRY(add_jobs(jobs));
    TRY(plan_check(jobs));
    batch opened;
    calo_status status = batch_open(asked, &opened);
    if (status == CALO_OK)
        status = reads_stream(asked) ? run_stream(&opened, jobs) : batch_run(&opened, jobs);
    batch_close(&opened);
    return status;
}

calo_status operate(const request *asked)
{
    plan jobs;
    calo_status status = plan_and_run(asked, &jobs);
    plan_close(&jobs);
    return status;
}
