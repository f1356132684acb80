/* The benchmark's way into the library, through the public headers alone.
 *
 * Without arguments it prints each operation's name and, for each choice that it offers, a line of
 * "operation option default name...". Given "OPERATION INPUT... --OPTION VALUE...", it loads the
 * files and prints the seconds that calo_run then takes: on one thread, after --serial. */
#include <calotype/deblur.h>
#include <calotype/file.h>
#include <calotype/mask.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_RUNS = 5,
    MOST_FILES = 16,
};
static const double enough_seconds = 0.3;

typedef struct call {
    calo_context *ctx;
    const calo_op *op;
    void *params;
    calo_image *pictures[MOST_FILES]; /* the inputs, and then the companions */
    const calo_blob *texts[MOST_FILES];
    int input_count, file_count;
} call;

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "driver: %s\n", complaint);
    exit(EXIT_FAILURE);
}

static void check(const call *c, calo_status status)
{
    require(status == CALO_OK, calo_message(c->ctx));
}

static void *default_params(const calo_op *op)
{
    void *params = calloc(1, op->params_size + 1); /* which may be 0 */
    require(params, "out of memory");
    calo_params_init(op->params, params);
    return params;
}

static void list_operation(const calo_op *op)
{
    puts(op->name);
    void *params = default_params(op);
    for (const calo_param *param = op->params; param->name; param++) {
        if (param->type != CALO_PARAM_CHOICE)
            continue;
        const char *usual = calo_param_choice(param, params);
        printf("%s %s %s", op->name, param->name, usual ? usual : "-");
        for (const calo_choice *choice = param->choices; choice->name; choice++)
            if (choice->help)
                printf(" %s", choice->name);
        putchar('\n');
    }
    free(params);
}

static calo_status load_companion(call *c, calo_param_type type, const char *path,
                                  calo_image **picture)
{
    if (type == CALO_PARAM_MASK)
        return calo_load_mask_for(c->ctx, path, c->pictures[0], NULL, picture);
    if (type == CALO_PARAM_KERNEL)
        return calo_load_kernel(c->ctx, path, NULL, picture);
    const calo_load_options as_data = {CALO_ASSUME_DATA};
    return calo_load(c->ctx, path, type == CALO_PARAM_MAP ? &as_data : NULL, picture);
}

static void set_parameter(call *c, const calo_param *param, const char *value)
{
    require(c->file_count < MOST_FILES, "too many files");
    switch (param->type) {
    case CALO_PARAM_PICTURE:
    case CALO_PARAM_MASK:
    case CALO_PARAM_KERNEL:
    case CALO_PARAM_MAP:
        check(c, load_companion(c, param->type, value, &c->pictures[c->file_count]));
        *(calo_image **)((char *)c->params + param->offset) = c->pictures[c->file_count++];
        break;
    case CALO_PARAM_TEXT_FILE:
        check(c, calo_load_text(c->ctx, value, &c->texts[c->file_count]));
        value = (const char *)c->texts[c->file_count++]->data;
        /* fall through */
    default:
        check(c, calo_param_parse(c->ctx, param, value, c->params));
    }
}

static void read_words(call *c, char *const *words)
{
    while (words[c->input_count] && strncmp(words[c->input_count], "--", 2) != 0)
        c->input_count++;
    require(c->input_count > 0 && c->input_count < MOST_FILES, "wrong number of inputs");
    const calo_load_options load = {.raw = c->op->raw};
    check(c, calo_load_all(c->ctx, (const char *const *)words, c->input_count, &load, c->pictures));
    c->file_count = c->input_count;

    for (words += c->input_count; *words;) {
        require(strncmp(*words, "--", 2) == 0, "an input follows an option");
        const char *name = *words++ + 2;
        const calo_param *param = calo_param_find(c->op->params, name);
        if (strcmp(name, "serial") == 0) {
            calo_context_settings(c->ctx)->threads = 1;
            continue;
        }
        require(param && (param->type == CALO_PARAM_FLAG || *words), "unknown or empty option");
        set_parameter(c, param, param->type == CALO_PARAM_FLAG ? NULL : *words++);
    }
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double best_time(const call *c)
{
    const calo_frames inputs = {(const calo_image *const *)c->pictures, c->input_count};
    double best = INFINITY, total = 0;
    for (int run = 0; run < MOST_RUNS && total < enough_seconds; run++) {
        calo_result result = {0};
        const double started = seconds_now();
        check(c, calo_run(c->ctx, c->op, inputs, c->params, &result));
        const double seconds = seconds_now() - started;
        calo_result_clear(&result);
        best = fmin(best, seconds);
        total += seconds;
    }
    return best;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        for (const calo_op *const *op = calo_ops(); *op; op++)
            list_operation(*op);
        return 0;
    }
    call c = {calo_context_new(NULL), calo_op_find(argv[1])};
    require(c.ctx, "out of memory");
    require(c.op, "no such operation");
    c.params = default_params(c.op);
    read_words(&c, argv + 2);
    printf("%.9f\n", best_time(&c));

    for (int i = 0; i < c.file_count; i++) {
        calo_image_free(c.pictures[i]);
        calo_blob_free(c.texts[i]);
    }
    free(c.params);
    calo_context_free(c.ctx);
    return 0;
}
