#include "support/cases.h"

#include <stdio.h>

#include "core/random.h"
#include "ops/hdr/bracket/response.h"
#include "support/options.h"

/* What a parameter that names a text file holds. */

static const char lens_profile[] =
    "{\"format\": \"calotype-lens\", \"version\": 1, \"size\": [640, 480],"
    " \"matrix\": {\"fx\": 500, \"fy\": 510, \"cx\": 322, \"cy\": 236},"
    " \"distortion\": {\"model\": \"brown\", \"coefficients\": [-0.2, 0.05, 0.002, -0.001]},"
    " \"fringes\": {\"red\": [0.004], \"blue\": [-0.003]},"
    " \"vignetting\": {\"coefficients\": [-0.5, 0.125, 0]}}";

static const char cube[] = "LUT_3D_SIZE 2\n0 0 0.1\n1 0 0\n0 0.9 0\n1 1 0\n"
                           "0 0.1 1\n0.8 0 1\n0 1 1\n1 1 0.9\n";

static const char *contents_of(op_case *call, const char *file)
{
    if (strcmp(file, "lens.json") == 0)
        return lens_profile;
    if (strcmp(file, "look.cube") == 0)
        return cube;
    ck_assert_str_eq(file, "response.txt");
    calo_response response = {.levels.white = 1};
    for (int row = 0; row < CALO_RESPONSE_ROWS; row++)
        response.light[row] = powf(row / (CALO_RESPONSE_ROWS - 1.f), 2.2f);
    if (!call->response)
        OK(calo_response_write(ctx, &response, &call->response));
    return (const char *)call->response->data;
}

/* How a companion differs from the inputs unless more is said. NULL for other parameters. */
static const char *companion_words(const calo_param *param)
{
    switch (param->type) {
    case CALO_PARAM_PICTURE:
        return "scene";
    case CALO_PARAM_MASK:
        return "u8 grey data disc";
    case CALO_PARAM_MAP:
        return "u16 grey data scene";
    case CALO_PARAM_KERNEL:
        return "5x5 f32 grey data disc";
    default:
        return NULL;
    }
}

static const calo_image *add_picture(op_case *call, description wanted, int frame)
{
    ck_assert_int_lt(call->picture_count, CASE_MOST_PICTURES);
    call->has_wild_samples |= wanted.content >= CONTENT_HUGE;
    return call->pictures[call->picture_count++] = described_picture(wanted, frame);
}

static void set_option(op_case *call, const calo_param *param, const char *value)
{
    void *field = (char *)call->params + param->offset;
    if (companion_words(param)) {
        description like = describe(call->described, calo_span_of(companion_words(param)));
        like.seed++;
        *(const calo_image **)field = add_picture(call, describe(like, calo_span_of(value)), 0);
        return;
    }
    const bool is_file = param->type == CALO_PARAM_TEXT_FILE;
    OK(calo_param_parse(ctx, param, is_file ? contents_of(call, value) : value, call->params));
}

static void destroy(void *object)
{
    const op_case *call = object;
    for (int i = 0; i < call->picture_count; i++)
        calo_release(call->pictures[i]);
    calo_release(call->response);
    calo_release(call->params);
}

/* After the options, which decide how many there are. */
static void add_inputs(op_case *call)
{
    const calo_arity arity = calo_op_arity(call->op, call->params);
    const bool many = arity == CALO_MANY_TO_ONE || arity == CALO_MANY_TO_MANY;
    const int count = many || call->described.frames == 0 ? call->described.frames : 1;
    description wanted = call->described;
    if (arity != call->op->arity && wanted.series == SERIES_BRACKET)
        wanted.series = SERIES_BURST;
    call->inputs = (calo_frames){call->pictures + call->picture_count, count};
    for (int frame = 0; frame < count; frame++)
        add_picture(call, wanted, frame);
}

op_case *case_new(const char *line)
{
    op_case *call = calo_alloc_object(ctx, sizeof *call, destroy);
    ck_assert_ptr_nonnull(call);
    const int name_length = (int)strcspn(line, " ");
    snprintf(call->options, sizeof call->options, "%.*s", name_length, line);
    call->op = calo_op_find(call->options);
    ck_assert_msg(call->op, "there is no operation '%s'", call->options);
    call->params = calo_alloc_zeroed(ctx, 1, call->op->params_size);
    calo_params_init(call->op->params, call->params);

    const char *words = line + name_length, *options = strstr(line, " --");
    const description usual = describe((description){0}, calo_span_of("52x39 u8 rgb frames:3"));
    call->described =
        describe(describe(usual, calo_span_of(needs_of(call->op).inputs)),
                 options ? (calo_span){words, (int)(options - words)} : calo_span_of(words));
    snprintf(call->options, sizeof call->options, "%s", options ? options : "");
    char *rest = call->options;
    for (typed_option option; next_option(call->op, &rest, &option);)
        set_option(call, option.param, option.value);
    add_inputs(call);
    return call;
}

/* The last row ends with the block, so that a sanitiser sees a read beyond it. */
static void pad(calo_image *image)
{
    const size_t gap = 3 * calo_type_size(image->type), stride = image->stride + gap;
    uint8_t *block = calo_alloc(ctx, image->height, stride);
    for (int y = 0; y < image->height; y++)
        memcpy(block + gap + y * stride, calo_image_row(image, y), image->stride);
    calo_release(image->storage);
    image->storage = block;
    image->pixels = block + gap;
    image->stride = stride;
}

void case_pad(op_case *call)
{
    for (int i = 0; i < call->picture_count; i++)
        pad((calo_image *)call->pictures[i]);
}

static uint64_t digest(uint64_t so_far, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof so_far) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, size - at < sizeof word ? size - at : sizeof word);
        so_far = calo_scramble(so_far + word + 1);
    }
    return so_far;
}

static uint64_t digest_samples(uint64_t so_far, const calo_image *image)
{
    for (int y = 0; image && y < image->height; y++)
        so_far = digest(so_far, calo_image_row(image, y), image->width * calo_pixel_size(image));
    return so_far;
}

static uint64_t digest_text(uint64_t so_far, const calo_blob *text)
{
    return text ? digest(so_far, text->data, text->size) : so_far;
}

uint64_t digest_case(const op_case *call)
{
    uint64_t sum = digest(0, call->params, call->op->params_size);
    for (int i = 0; i < call->picture_count; i++)
        sum = digest_samples(digest(sum, call->pictures[i], sizeof(calo_image)), call->pictures[i]);
    return sum;
}

uint64_t digest_result(const calo_result *result)
{
    uint64_t sum = digest(0, result->estimates, strlen(result->estimates));
    sum = digest_text(digest_samples(sum, result->image), result->text);
    for (int i = 0; i < result->frame_count; i++)
        sum = digest_samples(sum, result->frames[i]);
    for (int i = 0; i < CALO_MAX_EXTRAS; i++)
        sum = digest_text(digest_samples(sum, result->extras[i].image), result->extras[i].text);
    return sum;
}

int op_count(void)
{
    int count = 0;
    while (calo_ops()[count])
        count++;
    return count;
}
