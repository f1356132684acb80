/* Threads that work at once, each with a context of its own, on pictures that they share. They go
 * first, so that they also race for whatever the library sets up once. */
#include <pthread.h>

#include "api/digest.h"

enum {
    THREADS = 4,
    MOST_TASKS = 32,
};

typedef struct task_list {
    digest (*run)(calo_context *own, const void *data, int index);
    const void *data;
    int count;
} task_list;

typedef struct worker {
    const task_list *tasks;
    pthread_barrier_t *start;
    int number;
    digest results[MOST_TASKS];
} worker;

/* Two go forwards and two backwards, so that both equal and different tasks overlap. */
static void *work(void *untyped)
{
    worker *self = untyped;
    const task_list *tasks = self->tasks;
    calo_context *own = calo_context_new(&(calo_settings){.threads = 1 + self->number});
    pthread_barrier_wait(self->start);
    for (int i = 0; i < tasks->count; i++) {
        const int index = self->number % 2 ? i : tasks->count - 1 - i;
        self->results[index] = tasks->run(own, tasks->data, index);
    }
    calo_context_free(own);
    return NULL;
}

static void assert_same_as_alone(const char *name, task_list tasks)
{
    ck_assert_int_le(tasks.count, MOST_TASKS);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){&tasks, &start, i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);

    calo_context_settings(ctx)->threads = 1;
    for (int index = 0; index < tasks.count; index++) {
        const digest alone = tasks.run(ctx, tasks.data, index);
        ck_assert_msg(alone, "%s, task %d: %s", name, index, calo_message(ctx));
        for (int i = 0; i < THREADS; i++)
            ck_assert_msg(workers[i].results[index] == alone, "%s, task %d differs", name, index);
    }
}

static digest run_case(calo_context *own, const void *data, int index)
{
    const op_case *const *cases = data;
    return digest_of_run(own, cases[index]);
}

START_TEST(every_use_of_an_operation_gives_what_it_gives_alone)
{
    const calo_op *op = calo_ops()[_i];
    const op_uses uses = uses_of(op);
    const op_case *cases[CASE_MOST_USES];
    for (int i = 0; i < uses.count; i++)
        cases[i] = case_of_use(op, "wide", uses.options[i]);
    assert_same_as_alone(op->name, (task_list){run_case, cases, uses.count});
}
END_TEST

START_TEST(different_operations_work_side_by_side)
{
    const op_case *cases[MOST_TASKS];
    ck_assert_int_le(op_count(), MOST_TASKS);
    for (int i = 0; i < op_count(); i++) {
        const op_uses uses = uses_of(calo_ops()[i]);
        cases[i] = case_of_use(calo_ops()[i], "u16", uses.options[0]);
    }
    assert_same_as_alone("all", (task_list){run_case, cases, op_count()});
}
END_TEST

static digest save_and_load(calo_context *own, const void *image, int format)
{
    return calo_format_writable(format) ? digest_of_file(own, image, format) : 1;
}

START_TEST(every_format_is_written_and_read_as_it_is_alone)
{
    const description wanted = describe((description){0}, calo_span_of("300x200 u16 rgb tabled"));
    const calo_image *image = keep(described_picture(wanted, 0));
    assert_same_as_alone("formats", (task_list){save_and_load, image, CALO_FORMAT_COUNT});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_use_of_an_operation_gives_what_it_gives_alone, 0, op_count());
    tcase_add_test(tests, different_operations_work_side_by_side);
    tcase_add_test(tests, every_format_is_written_and_read_as_it_is_alone);
}
