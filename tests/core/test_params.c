#include "core/operation.h"
#include "support/test.h"

typedef struct knobs {
    double sigma, gain;
    int count, method;
    calo_numbers at, times;
    bool flag;
} knobs;

#define AT(field) offsetof(knobs, field)

static const calo_param table[] = {
    {"sigma", CALO_PARAM_NUMBER, AT(sigma), "auto", 0, 100},
    {"gain", CALO_PARAM_NUMBER, AT(gain), "1/4", -1, 1},
    {"count", CALO_PARAM_INTEGER, AT(count), "3", 1, 9},
    {"method", CALO_PARAM_CHOICE, AT(method), "auto",
     .choices = (const calo_choice[]){{"auto", 1}, {"median", 0, ""}, {"gaussian", 1, ""}, {0}}},
    {"at", CALO_PARAM_NUMBERS, AT(at), NULL, -50, 50, 2, .unit = "X,Y"},
    {"times", CALO_PARAM_PER_FRAME, AT(times), NULL, 1e-9, 1e9},
    {"flag", CALO_PARAM_FLAG, AT(flag)},
    {0},
};

static knobs params;

static calo_status parse(const char *name, const char *text)
{
    calo_params_init(table, &params);
    return calo_param_parse(ctx, calo_param_find(table, name), text, &params);
}

START_TEST(defaults_come_from_the_table)
{
    memset(&params, 0xff, sizeof params);
    calo_params_init(table, &params);
    ck_assert(isnan(params.sigma) && params.gain == 0.25 && params.count == 3);
    ck_assert(params.at.count == 0 && !params.flag);
    ck_assert_str_eq(calo_param_choice(calo_param_find(table, "method"), &params), "gaussian");
    OK(calo_params_check(ctx, table, &params));
}
END_TEST

START_TEST(numbers_are_read_as_people_write_them)
{
    const char *const forms[] = {"0.004", "4e-3", "1/250", " .004 ", "+0.004"};
    for (int i = 0; i < CALO_COUNT(forms); i++) {
        OK(parse("sigma", forms[i]));
        ck_assert_double_eq(params.sigma, 0.004);
    }
    OK(parse("at", "40x30"));
    ck_assert(params.at.values[0] == 40 && params.at.values[1] == 30);
    OK(parse("at", "-3, 1/2"));
    ck_assert(params.at.count == 2 && params.at.values[0] == -3 && params.at.values[1] == 0.5);
}
END_TEST

START_TEST(a_wrong_value_is_refused_with_its_cause)
{
    const char *const cases[][3] = {
        {"sigma", "0,5", "a number"},
        {"sigma", "1/0", "a number"},
        {"sigma", "nan", "a number"},
        {"sigma", "", "a number"},
        {"gain", "auto", "a number"},
        {"gain", "2", "give -1 to 1"},
        {"count", "2.5", "whole"},
        {"count", "1e30", "give 1 to 9"},
        {"at", "1,2,3", "takes 2"},
        {"at", "1,,2", "numbers"},
        {"times", "0,05", "with a point"},
        {"times", "1,5 -0,25", "with a point"},
        {"method", "gausian", "did you mean 'gaussian'"},
        {"method", "zzz", "choose from auto, median, gaussian"},
    };
    for (int i = 0; i < CALO_COUNT(cases); i++)
        REFUSED(parse(cases[i][0], cases[i][1]), CALO_BAD_USAGE, cases[i][2]);
}
END_TEST

START_TEST(values_set_in_c_are_checked_too)
{
    calo_params_init(table, &params);
    params.gain = NAN;
    REFUSED(calo_params_check(ctx, table, &params), CALO_BAD_USAGE, "--gain");
    calo_params_init(table, &params);
    params.method = 7;
    REFUSED(calo_params_check(ctx, table, &params), CALO_BAD_USAGE, "--method");
}
END_TEST

static calo_status parse_times(const char *text)
{
    const char *const names[] = {"card/a 1.jpg", "b,1.JPG"};
    const calo_image *frames[2];
    for (int i = 0; i < 2; i++) {
        calo_image *frame = flat_picture(1, 1, 1, CALO_U8, 0);
        OK(calo_blob_new(ctx, names[i], strlen(names[i]), &frame->meta.name));
        frames[i] = frame;
    }
    return calo_param_parse_per_frame(ctx, calo_param_find(table, "times"), text,
                                      (calo_frames){frames, 2}, &params);
}

START_TEST(a_times_file_is_read_however_it_was_saved)
{
    const char *const files[] = {
        "a 1.jpg 1/250\nb,1.JPG 2\n",
        "b,1.jpg\t2\r\n\r\na 1.jpg\t0.004",
        "# times\rfile,seconds\r\"a 1.jpg\",\"0.004\",\r\"b,1.JPG\",2,\r",
        "Bracket\nC:\\photos\\a 1.jpg; 1/250 s\n./x/b,1.JPG = 2s # long\nxa 1.jpg 9\n",
        "a 1 0.004\nb,1 2\na 10 7\n",
    };
    for (int i = 0; i < CALO_COUNT(files); i++) {
        OK(parse_times(files[i]));
        ck_assert(params.times.count == 2 && params.times.values[0] == 0.004 &&
                  params.times.values[1] == 2);
    }
}
END_TEST

START_TEST(a_doubtful_times_file_names_its_line)
{
    REFUSED(parse_times("\na 1.jpg 0,004\nb,1.JPG 2"), CALO_BAD_INPUT, "line 2");
    REFUSED(parse_times("a 1.jpg 1\r\nb,1.JPG 0"), CALO_BAD_INPUT, "line 2: 0 is out of range");
    REFUSED(parse_times("a 1.jpg 1\nb,1.JPG 2\na 1.jpg 3"), CALO_BAD_INPUT, "lines 1 and 3");
    REFUSED(parse_times("a 1.jpg 1"), CALO_BAD_INPUT, "no line for b,1.JPG");
}
END_TEST

START_TEST(every_operation_is_described_and_has_sound_defaults)
{
    for (const calo_op *const *op = calo_ops(); *op; op++) {
        ck_assert((*op)->summary && (*op)->description && (*op)->examples);
        void *own = keep(calo_alloc(ctx, 1, (*op)->params_size));
        calo_params_init((*op)->params, own);
        for (const calo_param *param = (*op)->params; param->name; param++) {
            ck_assert_msg(param->help && (param->unit || param->type == CALO_PARAM_FLAG), "%s",
                          param->name);
            if (param->initial)
                OK(calo_param_parse(ctx, param, param->initial, own));
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, defaults_come_from_the_table);
    tcase_add_test(tests, numbers_are_read_as_people_write_them);
    tcase_add_test(tests, a_wrong_value_is_refused_with_its_cause);
    tcase_add_test(tests, values_set_in_c_are_checked_too);
    tcase_add_test(tests, a_times_file_is_read_however_it_was_saved);
    tcase_add_test(tests, a_doubtful_times_file_names_its_line);
    tcase_add_test(tests, every_operation_is_described_and_has_sound_defaults);
}
