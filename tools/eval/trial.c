#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pictures.h"
#include "template.h"

/* A program to run, and the files that it works on. */
typedef struct invocation {
    const exercise *posed;
    const char *scratch;
    bool is_tool;
    text_list words;
    int frames; /* how many of the inputs it gets */
    const char *input_extension;
    char *output;
    bool names_input, names_output; /* or else those are its standard streams */
} invocation;

static char *new_input_path(const invocation *call, int frame)
{
    return new_text("%s/in%d.%s", call->scratch, frame + 1, call->input_extension);
}

static void add_input_words(invocation *call, const char *word, const char *placeholder,
                            bindings *values)
{
    for (int i = 0; i < call->frames; i++) {
        SCOPED char *path = new_input_path(call, i);
        bind_value(values, placeholder, path);
        SCOPED char *filled = fill_placeholders(word, values);
        text_list_add(&call->words, filled);
    }
    call->names_input = true;
}

static void add_option(invocation *call, const char *name, const char *value)
{
    SCOPED char *word = new_text("--%s%s%s", name, value ? "=" : "", value ? value : "");
    text_list_add(&call->words, word);
}

/* Those that the operation has an option for. */
static void add_known_options(invocation *call, const bindings *values)
{
    for (int i = 0; i < values->names.count; i++) {
        const char *value = values->values.items[i];
        const calo_param *param =
            calo_param_find(call->posed->rules->op->params, values->names.items[i]);
        if (param && (param->type != CALO_PARAM_FLAG || strcmp(value, "off") != 0))
            add_option(call, param->name, param->type == CALO_PARAM_FLAG ? NULL : value);
    }
}

/* A method that cannot use several frames gets the first, which sets the geometry. */
static void choose_method(invocation *call, const char *method)
{
    const protocol *rules = call->posed->rules;
    const calo_param *flag = gathering_flag(rules->op);
    const bool is_for_bursts = is_burst_method(rules->task, method);
    if (!is_for_bursts)
        add_option(call, "method", method);
    if (flag && (rules->task->burst_method ? is_for_bursts : call->frames > 1))
        add_option(call, flag->name, NULL);
    else if (rules->op->arity == CALO_ONE_TO_ONE)
        call->frames = 1;
}

static void invoke_method(invocation *call, const contestant *who)
{
    static const char *const bits[] = {[CALO_U8] = "8", [CALO_U16] = "16", [CALO_F32] = "32"};
    const exercise *posed = call->posed;
    const common_options *common = &posed->rules->asked->common;
    call->is_tool = true;
    call->input_extension = "tif";
    call->output = new_text("%s/out.tif", call->scratch);
    text_list_add(&call->words, posed->rules->op->name);
    choose_method(call, who->source);
    add_option(call, "format", "pipe");
    add_option(call, "bits", bits[result_type(posed)]);
    add_option(call, "quiet", NULL);
    if (must_assume_linear(posed))
        add_option(call, "assume", "linear");
    if (common->text.max_memory)
        add_option(call, "max-memory", common->text.max_memory);

    bindings values = {0};
    add_told_facts(&posed->facts, &values);
    bind_all(&values, &who->settings);
    add_known_options(call, &values);
    add_option(call, "threads", bound_value(&posed->facts, "threads"));
    text_list_add(&call->words, "--");
    add_input_words(call, "{in}", "in", &values);
    bindings_clear(&values);
}

/* The extension that a placeholder such as {in.pfm} asks for, "" for a bare {in}, or NULL if it is
 * not that file's. */
static const char *extension_asked(const char *placeholder, const char *file)
{
    if (!starts_with(placeholder, file))
        return NULL;
    const char *rest = placeholder + strlen(file);
    if (*rest == '.' && calo_format_writable(calo_format_named(rest + 1)))
        return rest + 1;
    return *rest ? NULL : rest;
}

const char *placeholder_for(const text_list *placeholders, const char *file)
{
    for (int i = 0; i < placeholders->count; i++)
        if (extension_asked(placeholders->items[i], file))
            return placeholders->items[i];
    return NULL;
}

static const char *extension_for(const char *placeholder, const char *file, calo_type type)
{
    const char *asked = placeholder ? extension_asked(placeholder, file) : "";
    return asked[0] ? asked : type == CALO_F32 ? "pfm" : "png";
}

/* A word that names the input is repeated for each frame. */
static void invoke_external(invocation *call, const contestant *who, const text_list *placeholders)
{
    const exercise *posed = call->posed;
    const char *in = placeholder_for(placeholders, "in"),
               *out = placeholder_for(placeholders, "out");
    call->input_extension = extension_for(in, "in", posed->inputs[0]->type);
    call->output =
        new_text("%s/out.%s", call->scratch, extension_for(out, "out", result_type(posed)));
    call->names_output = out != NULL;

    bindings values = {0};
    bind_all(&values, &posed->facts);
    bind_all(&values, &who->settings);
    bind_value(&values, out ? out : "out", call->output);
    SCOPED char *input_mark = new_text("{%s}", in ? in : "in");
    text_list words = {0};
    split_command(who->source, &words); /* which the rehearsal has seen succeed */
    for (int i = 0; i < words.count; i++) {
        SCOPED char *filled = fill_placeholders(words.items[i], &values);
        if (in && strstr(words.items[i], input_mark))
            add_input_words(call, words.items[i], in, &values);
        else
            text_list_add(&call->words, filled);
    }
    text_list_clear(&words);
    bindings_clear(&values);
}

/* Afresh for each run, since a program may change its input. Only given pairs keep their metadata,
 * which would otherwise tell of the degradation. Another program gets the stored values, untagged.
 */
static calo_status write_inputs(attempt *work, const invocation *call)
{
    for (int i = 0; i < call->frames; i++) {
        calo_image bare = *call->posed->inputs[i];
        if (!call->posed->rules->options->pairs)
            bare.meta = (calo_metadata){.assumed = bare.meta.assumed};
        if (!call->is_tool) {
            bare.space =
                calo_space_named(bare.kind == CALO_RADIANCE ? CALO_LINEAR_SRGB : CALO_SRGB);
            bare.meta.assumed = true;
            bare.meta.depth = CALO_TYPE_AUTO;
        }
        SCOPED char *path = new_input_path(call, i);
        calo_save_options options = {call->is_tool ? CALO_FORMAT_PIPE : 0, .replace = true};
        unlink(path);
        TRY(calo_save(work->ctx, &bare, path, &options));
    }
    return CALO_OK;
}

static calo_status run_program(attempt *work, const launcher *starter, const invocation *call,
                               launch_cost *cost)
{
    const eval_options *options = call->posed->rules->options;
    if (!call->names_input && call->frames > 1)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT,
                            "the command needs {in}, as there are several frames");
    SCOPED char *input = call->names_input ? NULL : new_input_path(call, 0);
    const launch program = {&call->words, call->is_tool, input,
                            call->names_output ? NULL : call->output, options->timeout};
    for (int i = 0; i < options->repeat; i++) {
        TRY(write_inputs(work, call));
        unlink(call->output);
        launch_cost once;
        TRY(launcher_run(work, starter, &program, &once));
        *cost =
            (launch_cost){fmin(cost->seconds, once.seconds), fmax(cost->megabytes, once.megabytes)};
    }
    struct stat file;
    if (stat(call->output, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "it wrote nothing to %s",
                            call->names_output ? "{out}" : "standard output; is {out} missing?");
    return CALO_OK;
}

/* Whatever is wrong with the file is the program's failure. Its path would tell nobody anything. */
static calo_status load_output(attempt *work, const invocation *call, calo_image **result)
{
    if (calo_load(work->ctx, call->output, NULL, result) == CALO_OK)
        return CALO_OK;
    const char *why = attempt_message(work);
    const bool is_named = starts_with(why, call->output);
    return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "its result%s",
                        is_named ? why + strlen(call->output) : " cannot be read");
}

/* A program that was given stored values gives back stored values, whatever its file says. Nor can
 * one of the operation's methods know the primaries of a mosaic, which is grey. */
static calo_status read_output(attempt *work, const invocation *call, calo_image **result)
{
    const exercise *posed = call->posed;
    TRY(load_output(work, call, result));
    /* Integers that were made from radiance keep only its primaries. */
    const calo_space encoded = {calo_space_named(CALO_SRGB).curve, posed->truth->space.to_xyz};
    bool keeps_kind = posed->truth->kind == CALO_DISPLAY || (*result)->type == CALO_F32;
    bool is_uninformed = must_assume_linear(posed) || is_mosaic(posed);
    if (call->is_tool ? is_uninformed : keeps_kind)
        adopt_encoding(posed, *result);
    else if (!call->is_tool)
        calo_image_set_space(*result, &encoded);
    return CALO_OK;
}

static calo_status run_contestant(attempt *work, const launcher *starter, const contestant *who,
                                  const exercise *posed, calo_image **result, launch_cost *cost)
{
    invocation call = {posed, starter->scratch, .frames = posed->input_count};
    text_list placeholders = {0};
    add_placeholders(&placeholders, who->source);
    if (who->kind == BUILT_IN)
        invoke_method(&call, who);
    else
        invoke_external(&call, who, &placeholders);
    calo_status status = run_program(work, starter, &call, cost);
    if (status == CALO_OK)
        status = read_output(work, &call, result);
    text_list_clear(&placeholders);
    text_list_clear(&call.words);
    free(call.output);
    return status;
}

static calo_status fetch_result(attempt *work, const contestant *who, const exercise *posed,
                                calo_image **result)
{
    bindings values = {0};
    bind_all(&values, &posed->places);
    bind_all(&values, &who->settings);
    text_list paths = {0};
    calo_status status = find_counterparts(work, posed->picture, who->source, &values, &paths);
    if (status == CALO_OK && paths.count > 1)
        status = ATTEMPT_FAIL(work, CALO_BAD_INPUT, "%s is one of several results", paths.items[0]);
    if (status == CALO_OK)
        status = load_counterpart(work, posed, paths.items[0], result);
    text_list_clear(&paths);
    bindings_clear(&values);
    return status;
}

calo_status trial_run(attempt *work, const launcher *starter, const contestant *who,
                      const exercise *posed, calo_image **result, launch_cost *cost)
{
    *cost = (launch_cost){NAN, NAN};
    switch (who->kind) {
    case UNTOUCHED:
        return share_picture(work->ctx, posed->inputs[0], result);
    case ELSEWHERE:
        return fetch_result(work, who, posed, result);
    default:
        return run_contestant(work, starter, who, posed, result, cost);
    }
}
