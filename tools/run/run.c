/* calo run: reads a chain, checks that its steps fit together, and serves it as a tool's. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"
#include "folders.h"
#include "inputs.h"
#include "operate.h"
#include "run/clause.h"

/* That one input may become. */
enum {
    MOST_FRAMES = 10000
};

typedef struct run_options {
    const char *recipe;
} run_options;

static const calo_param table[] = {
    {"recipe", CALO_PARAM_TEXT_FILE, offsetof(run_options, recipe), .unit = "FILE",
     .help = "read the chain from this file; every argument is then an input"},
    {0},
};

/* A chain, and what it borrows. */
typedef struct script {
    recipe written;
    clause *clauses;
    chain ready;
} script;

/* NULL if the chain is the first argument. */
static const char *recipe_path(const request *asked)
{
    return companion_path(&asked->own, &table[0]);
}

/* A recipe that is linked into a folder of programs keeps its companions. */
static char *companions_folder(const char *name)
{
    if (!name || is_device(name))
        return new_text("%s", "");
    struct stat file;
    const bool is_link = lstat(name, &file) == 0 && S_ISLNK(file.st_mode);
    SCOPED char *target = is_link ? realpath(name, NULL) : NULL;
    const char *path = target ? target : name;
    return new_text("%.*s", (int)(base_name(path) - path), path);
}

static calo_status read_file(calo_context *ctx, const char *path, recipe *written)
{
    const calo_blob *text;
    TRY(reported(ctx, calo_load_text(ctx, openable(path), &text)));
    calo_status status = recipe_read((const char *)text->data, input_name(path), written);
    calo_blob_free(text);
    return status;
}

static calo_status read_steps(const request *asked, script *all)
{
    const char *path = recipe_path(asked);
    if (!path && asked->inputs.count == 0)
        return FAIL(CALO_BAD_USAGE, "give a chain, as in calo run 'denoise ! resize --width 800', "
                                    "or --recipe FILE");
    TRY(path ? read_file(asked->ctx, path, &all->written)
             : recipe_read(asked->inputs.items[0], NULL, &all->written));
    SCOPED char *folder = companions_folder(path);
    position at = {path ? input_name(path) : NULL, folder, .count = all->written.count};
    all->clauses = new_array(at.count, sizeof *all->clauses);
    all->ready = (chain){new_array(at.count, sizeof(step)), at.count};
    for (; at.index < at.count; at.index++) {
        TRY(clause_read(asked->ctx, &all->written.steps[at.index], at, &all->clauses[at.index]));
        all->ready.steps[at.index] = all->clauses[at.index].made;
    }
    return CALO_OK;
}

static calo_status check_frames(const chain *steps)
{
    const char *uniter = NULL; /* the step since which there is only one picture */
    flow pictures = flow_of_inputs(1);
    EACH_STEP (each, steps) {
        if (uniter && step_takes_frames(each) && !each->op->text_extension)
            return FAIL(CALO_BAD_USAGE, "%s: it takes several frames, but %s leaves one picture",
                        each->label, uniter);
        if (step_arity(each) == CALO_MANY_TO_ONE)
            uniter = each->op->name;
        else if (step_frame_count(each) > 0)
            uniter = NULL;
        pictures = flow_through(each, pictures);
        if (pictures.each > MOST_FRAMES)
            return FAIL(CALO_BAD_USAGE, "%s: one picture would become %d; the most is %d",
                        each->label, pictures.each, MOST_FRAMES);
    }
    return CALO_OK;
}

/* As in a pipe, `align --group 3 ! fuse --group 3` says it twice. */
static calo_status adopt_group(const script *all, common_options *common)
{
    int size = 0;
    for (int i = 0; i < all->ready.count; i++) {
        const clause *each = &all->clauses[i];
        const int own = each->common.group_size;
        if (own && &all->ready.steps[i] != gathering_step(&all->ready) && own != size)
            return FAIL(CALO_BAD_USAGE,
                        "%s: --group belongs to the first step that takes the inputs as frames",
                        each->label);
        size = own ? own : size;
    }
    common->group_size = common->group_size ? common->group_size : size;
    return CALO_OK;
}

#define OVERRIDE(to, from, field) ((to)->field = (from)->field ? (from)->field : (to)->field)

/* The command line's options for inputs are the first step's, and those for outputs the last's. */
static calo_status adopt_options(script *all, common_options *common)
{
    step *first = all->ready.steps, *last = first + all->ready.count - 1;
    const calo_save_options *save = &common->save;
    if (last->op->text_extension && (save->format || save->depth || save->quality ||
                                     save->max_bytes || save->space || save->strip))
        return FAIL(CALO_BAD_USAGE, "%s: it makes a text, so leave out the options for pictures",
                    last->label);
    OVERRIDE(&first->load, &common->load, assume);
    OVERRIDE(&first->load, &common->load, gain_map);
    OVERRIDE(&last->load, &common->load, raw_space);
    OVERRIDE(&last->save, save, format);
    OVERRIDE(&last->save, save, depth);
    OVERRIDE(&last->save, save, quality);
    OVERRIDE(&last->save, save, max_bytes);
    OVERRIDE(&last->save, save, space);
    OVERRIDE(&last->save, save, strip);
    OVERRIDE(&last->save, save, replace);
    EACH_STEP (each, &all->ready)
        each->load.accept = common->load.accept;
    if (!common->output)
        common->output = all->clauses[all->ready.count - 1].common.output;
    return adopt_group(all, common);
}

static calo_status check_and_run(request *asked, script *all)
{
    for (int i = 0; i < asked->inputs.count; i++)
        if (strcmp(asked->inputs.items[i], "!") == 0)
            return FAIL(CALO_BAD_USAGE, "put the whole chain in one pair of quotes");
    TRY(check_frames(&all->ready));
    TRY(adopt_options(all, &asked->common));
    int readers = 0;
    EACH_STEP (each, &all->ready)
        readers += standard_companions(&each->own);
    TRY(settle_standard_input(asked, all->ready.steps->op, readers));
    return operate_chain(asked, &all->ready);
}

static calo_status run(const request *typed)
{
    request asked = *typed;
    asked.inputs = (text_list){0};
    for (int i = recipe_path(typed) ? 0 : 1; i < typed->inputs.count; i++)
        text_list_add(&asked.inputs, typed->inputs.items[i]);
    script all = {0};
    calo_status status = read_steps(typed, &all);
    if (status == CALO_OK)
        status = check_and_run(&asked, &all);
    for (int i = 0; i < all.ready.count; i++)
        clause_clear(&all.clauses[i]);
    free(all.clauses);
    free(all.ready.steps);
    recipe_clear(&all.written);
    text_list_clear(&asked.inputs);
    return status;
}

static const calo_op run_op = {
    .name = "run",
    .summary = "run a chain of operations in one process",
    .input_label = "CHAIN INPUT",
    .description =
        "The chain is one argument, with ! between its steps. Each step is an operation with its "
        "options. The result is that of a pipe of those tools, but comes sooner, and the whole "
        "chain is checked before any work. Several inputs are a batch, unless a step takes them "
        "as frames.\n"
        "A recipe is a chain in a file, with a step on each line and comments after #. The files "
        "that it names for reading are found from its own folder.",
    .examples = "# pictures for the web\n"
                "calo run 'denoise ! resize --width 1600' shoot/*.jpg -o web/\n"
                "# every bracket on a card, finished\n"
                "calo run 'fuse ! warp --upright ! resize --width 2048' --group auto card/*.jpg "
                "-o out/\n"
                "# a chain that is kept\n"
                "printf '%s\\n' denoise 'resize --width 800' > small.calo\n"
                "calo run --recipe small.calo shoot/*.jpg -o small/\n",
    .arity = CALO_NONE_TO_ONE,
    .params = table,
    .params_size = sizeof(run_options),
};

const command run_command = {
    &run_op, GROUP_OPTIONS | OUTPUT_OPTIONS | INPUT_OPTIONS | BATCH_OPTIONS | GENERAL_OPTIONS, run,
    "a step's options go in the chain, as in calo run 'denoise ! resize --width 800'"};
