/* What holds for every operation, on cases that are drawn from its table. See docs/testing.md. */
#include <stdio.h>
#include <stdlib.h>

#include "core/numeric.h"
#include "properties/trial.h"

/* The cases of one operation in one test. */
typedef struct sweep {
    const calo_op *op;
    op_uses uses;
    uint64_t state;
    int tried, done;
} sweep;

typedef struct text {
    char text[CASE_LINE_SIZE];
} text;

static text written(const char *format, ...) CALO_PRINTF(1, 2);
static text written(const char *format, ...)
{
    text all = {""};
    va_list arguments;
    va_start(arguments, format);
    calo_vappend(all.text, sizeof all.text, format, arguments);
    va_end(arguments);
    return all;
}

static int setting(const char *name, int usual)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : usual;
}

/* Each operation has a test for each seed. Its cases do not depend on its place in the list. */
static sweep sweep_for(int index)
{
    const calo_op *op = calo_ops()[index % op_count()];
    sweep s = {op, uses_of(op), (uint64_t)index / op_count()};
    for (const char *letter = op->name; *letter; letter++)
        s.state = s.state * 131 + *letter;
    return s;
}

static int below(sweep *s, int count)
{
    return (int)(random_unit(&s->state) * count);
}

/* `form` describes the inputs. A use that has words of its own has the last say. */
static text line_for(const sweep *s, const char *form, int use, const char *more)
{
    return written("%s %s %s%s", s->op->name, form, s->uses.options[use % s->uses.count], more);
}

static calo_status attempt(sweep *s, const char *form, int use, const char *more)
{
    const calo_status status = try_case(line_for(s, form, use, more).text);
    s->tried++;
    s->done += status == CALO_OK;
    return status;
}

/* The first use asks nothing of the inputs, so it must take any. */
static void attempt_form(sweep *s, const char *form, int use)
{
    if (attempt(s, form, use, "") != CALO_OK && use % s->uses.count == 0 && !needs_of(s->op).choosy)
        complain(line_for(s, form, use, "").text, "it is refused");
}

static void assert_mostly_done(const sweep *s)
{
    assert_no_complaint();
    ck_assert_msg(needs_of(s->op).choosy || 2 * s->done >= s->tried,
                  "%s refuses %d of %d cases, so they test little", s->op->name, s->tried - s->done,
                  s->tried);
}

/* Forms of picture. */

/* Either side of a vector's 16 lanes, a block's 8 or 64 pixels, and a strip's 2048. */
static const char *const sizes[] = {"1x1",  "2x2",   "1x19",  "23x1",  "3x5",   "7x8",
                                    "17x9", "16x33", "65x66", "2x140", "2051x3"};

enum {
    LAYOUTS = 12
};

static text layout(sweep *s, int index)
{
    const char *space = space_words[below(s, SPACE_COUNT)];
    if (index % 3 != 2 && strcmp(space, "radiance") == 0) /* which would make it float */
        space = "srgb";
    return written("%s %s %s seed:%d", type_words[index % 3], channel_words[index % 4], space,
                   below(s, 1000));
}

static text any_layout(sweep *s)
{
    return layout(s, below(s, LAYOUTS));
}

static text any_form(sweep *s)
{
    text form = any_layout(s);
    if (below(s, 2))
        calo_append(form.text, sizeof form, " %s", sizes[below(s, CALO_COUNT(sizes))]);
    if (below(s, 2))
        calo_append(form.text, sizeof form, " %s", content_words[below(s, CONTENT_COUNT)]);
    return form;
}

/* Values of parameters. */

static bool is_number(const calo_param *param)
{
    return param->type >= CALO_PARAM_INTEGER && param->type <= CALO_PARAM_PER_FRAME &&
           param->type != CALO_PARAM_CHOICE;
}

static bool is_companion(const calo_param *param)
{
    return param->type >= CALO_PARAM_PICTURE && param->type != CALO_PARAM_OUTPUT;
}

/* Evenly, or by turns in the logarithm, since most of a wide range is absurd. */
static double any_number(sweep *s, const calo_param *param)
{
    double value = param->min + random_unit(&s->state) * (param->max - param->min);
    if (param->max > 100 || below(s, 2))
        value = copysign(exp(4 * random_normal(&s->state)), value);
    if (value < param->min || value > param->max)
        value = param->min + random_unit(&s->state) * fmin(param->max - param->min, 50);
    return param->type == CALO_PARAM_INTEGER || (value > 1 && below(s, 2) && value < param->max - 1)
               ? ceil(value)
               : value;
}

/* What a use gives the parameter; `start` is NULL if it is not named. */
static calo_span value_in(const char *use, const calo_param *param)
{
    const text option = written("--%s", param->name);
    for (const char *at = use; (at = strstr(at, option.text));) {
        at += strlen(option.text);
        const char *end = strstr(at, " --");
        if (*at == ' ' || !*at)
            return calo_span_trim(end ? (calo_span){at, (int)(end - at)} : calo_span_of(at));
    }
    return (calo_span){0};
}

static calo_span example_of(const sweep *s, const calo_param *param)
{
    for (int i = 0; i < s->uses.count; i++)
        if (value_in(s->uses.options[i], param).start)
            return value_in(s->uses.options[i], param);
    return calo_span_of(param->initial ? param->initial : "");
}

/* A list is its example, with the value in one place or in all. */
static text with_number(sweep *s, const calo_param *param, double value)
{
    text option = written(" --%s ", param->name);
    calo_span rest = example_of(s, param), field;
    int count = 1;
    for (int i = 0; i < rest.length; i++)
        count += rest.start[i] == ',';
    const int place = below(s, count + 1);
    for (int i = 0; i < count; i++) {
        const bool kept = calo_next_field(&rest, ",", &field) && i != place && place < count;
        calo_append(
            option.text, sizeof option, "%s%s", i ? "," : "",
            (kept ? written("%.*s", field.length, field.start) : written("%.12g", value)).text);
    }
    return option;
}

static text with_example(const sweep *s, const calo_param *param, const char *more)
{
    const calo_span example = example_of(s, param);
    return written(" --%s %.*s%s", param->name, example.length, example.start, more);
}

static int choice_count(const calo_param *param)
{
    int count = 0;
    while (param->choices[count].name)
        count++;
    return count;
}

static text any_option(sweep *s, const calo_param *param)
{
    if (is_number(param)) {
        const int end = below(s, 8);
        return with_number(s, param,
                           end > 1 ? any_number(s, param)
                           : end   ? param->max
                                   : param->min);
    }
    if (param->type == CALO_PARAM_CHOICE)
        return written(" --%s %s", param->name, param->choices[below(s, choice_count(param))].name);
    if (is_companion(param))
        return with_example(s, param, written(" %s", any_form(s).text).text);
    return with_example(s, param, "");
}

/* With a use that names the parameter, or else with the first that has no objection. */
static bool attempt_option(sweep *s, const calo_param *param, const char *option)
{
    const text form = any_layout(s);
    const int first = below(s, s->uses.count);
    for (int named = 1; named >= 0; named--)
        for (int i = first; i < first + s->uses.count; i++) {
            const char *use = s->uses.options[i % s->uses.count];
            if ((value_in(use, param).start != NULL) == named &&
                attempt(s, form.text, i, option) != CALO_BAD_USAGE)
                return true;
        }
    return false;
}

START_TEST(every_use_succeeds_on_a_picture_of_many_tiles)
{
    sweep s = sweep_for(_i);
    for (int use = 0; use < s.uses.count; use++) {
        if (attempt(&s, "", use, "") != CALO_OK)
            complain(line_for(&s, "", use, "").text, "the usual inputs are refused");
        /* Point operations share out only the larger. */
        const char *size = use == 0 ? "532x201" : "276x75";
        attempt_form(&s, written("%s %s", any_layout(&s).text, size).text, use);
    }
    assert_mostly_done(&s);
}
END_TEST

START_TEST(every_layout_is_taken)
{
    sweep s = sweep_for(_i);
    const int first = below(&s, LAYOUTS);
    for (int i = 0; i < calo_maxi(LAYOUTS, s.uses.count); i++)
        attempt_form(&s, layout(&s, first + i).text, i);
    assert_mostly_done(&s);
}
END_TEST

START_TEST(every_size_is_taken)
{
    sweep s = sweep_for(_i);
    const int count = CALO_COUNT(sizes), first = below(&s, count);
    for (int i = 0; i < calo_maxi(count, 3 * s.uses.count); i++) {
        const char *size = i < s.uses.count ? "1x1" : sizes[(first + i) % count];
        attempt_form(&s, written("%s %s", any_layout(&s).text, size).text, i);
    }
    assert_mostly_done(&s);
}
END_TEST

START_TEST(every_content_is_taken)
{
    sweep s = sweep_for(_i);
    const int count = CONTENT_COUNT - CONTENT_FLAT, first = below(&s, count);
    for (int i = 0; i < calo_maxi(count, 4 * s.uses.count); i++) {
        const char *content = content_words[CONTENT_FLAT + (first + i) % count];
        attempt(&s, written("%s %s", any_layout(&s).text, content).text, i, "");
    }
    assert_mostly_done(&s);
}
END_TEST

START_TEST(a_few_wild_samples_leave_the_rest_alone)
{
    sweep s = sweep_for(_i);
    for (int use = 0; use < s.uses.count && !needs_of(s.op).spreads; use++) {
        const text form = written("128x96 f32 %s %s seed:%d", channel_words[below(&s, 4)],
                                  below(&s, 2) ? "srgb" : "radiance", 4 * below(&s, 250));
        compare_cases(line_for(&s, written("%s specks", form.text).text, use, "").text,
                      line_for(&s, written("%s scene", form.text).text, use, "").text);
    }
    assert_no_complaint();
}
END_TEST

START_TEST(every_parameter_is_taken_to_its_limits)
{
    sweep s = sweep_for(_i);
    for (const calo_param *param = s.op->params; param->name; param++) {
        bool reached = false;
        if (is_number(param)) {
            reached |= attempt_option(&s, param, with_number(&s, param, param->min).text);
            reached |= attempt_option(&s, param, with_number(&s, param, param->max).text);
            reached = reached || example_of(&s, param).length > 0;
        } else if (param->type == CALO_PARAM_CHOICE) {
            for (const calo_choice *choice = param->choices; choice->name; choice++)
                if (choice->help)
                    reached |= attempt_option(&s, param,
                                              written(" --%s %s", param->name, choice->name).text);
        } else if (is_companion(param)) {
            for (int i = 0; i < 4; i++)
                reached |= attempt_option(&s, param, any_option(&s, param).text);
        } else {
            reached = attempt_option(&s, param, any_option(&s, param).text);
        }
        if (!reached)
            complain(s.op->name, "--%s is always refused; give it a use in needs.c", param->name);
    }
    assert_no_complaint();
}
END_TEST

START_TEST(anything_goes_together)
{
    sweep s = sweep_for(_i);
    int params = 0;
    while (s.op->params[params].name)
        params++;
    for (int i = 0; i < 8 + params; i++) {
        text form = any_form(&s), options = {""};
        if (below(&s, 2))
            calo_append(form.text, sizeof form, " frames:%d %s", 1 + below(&s, 5),
                        below(&s, 2) ? "mixed" : "bracket");
        for (int k = below(&s, 4); k >= 0 && params > 0; k--)
            calo_append(options.text, sizeof options, "%s",
                        any_option(&s, &s.op->params[below(&s, params)]).text);
        attempt(&s, form.text, below(&s, s.uses.count), options.text);
    }
    assert_no_complaint();
}
END_TEST

/* Cases that the first seed does not draw. */
static const char *const hard_cases[] = {
    /* 8-bit colours at equal distances, which any lane or rounding could put in order. */
    "matte u8 rgb seed:294 2051x3 --mask --band 3",
    "matte u8 rgb seed:295 2051x3 --mask --band 3",
};

START_TEST(the_hard_cases_hold)
{
    ck_assert_int_eq(try_case(hard_cases[_i]), CALO_OK);
    assert_no_complaint();
}
END_TEST

START_TEST(the_given_case_holds)
{
    try_case(getenv("CALO_CASE"));
    assert_no_complaint();
}
END_TEST

void add_tests(TCase *tests)
{
    if (getenv("CALO_CASE")) {
        tcase_add_test(tests, the_given_case_holds);
        return;
    }
    const TTest *const all[] = {
        every_use_succeeds_on_a_picture_of_many_tiles,
        every_layout_is_taken,
        every_size_is_taken,
        every_content_is_taken,
        a_few_wild_samples_leave_the_rest_alone,
        every_parameter_is_taken_to_its_limits,
        anything_goes_together,
    };
    const char *only = getenv("CALO_OP");
    if (!only)
        tcase_add_loop_test(tests, the_hard_cases_hold, 0, CALO_COUNT(hard_cases));
    const int first = setting("CALO_SEED", 0), end = first + setting("CALO_SEEDS", 1);
    for (int index = first * op_count(); index < end * op_count(); index++)
        for (int i = 0; i < CALO_COUNT(all); i++)
            if (!only || strcmp(only, calo_ops()[index % op_count()]->name) == 0)
                tcase_add_loop_test(tests, all[i], index, index + 1);
}
