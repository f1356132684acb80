#include "ops/hdr/stack.h"

#include <math.h>

#include "core/text.h"
#include "math/register.h"
#include "ops/hdr/padding.h"

const calo_choice calo_alignment_choices[] = {
    {"auto", CALO_ALIGN_HOMOGRAPHY},
    {"off", CALO_ALIGN_OFF, "take the frames as they are"},
    {"shift", CALO_ALIGN_SHIFT, "sideways and up or down"},
    {"similarity", CALO_ALIGN_SIMILARITY, "shift, turn and scale"},
    {"affine", CALO_ALIGN_AFFINE, "shift, turn, scale and shear"},
    {"homography", CALO_ALIGN_HOMOGRAPHY, "perspective too: any turn of the camera"},
    {0},
};

enum {
    SAMPLED_ROWS = 64
};

/* Each row of the job stands for one band of the picture. */
static void sum_sampled_row(calo_tile *tile, const void *data)
{
    const calo_image *image = data;
    const int y = (int)((tile->area.y + 0.5) * image->height / SAMPLED_ROWS);
    const calo_block block = CALO_DISPATCH(calo_block_load)(
        tile, (calo_view){image}, (calo_rect){tile->area.x, y, tile->area.width, 1});
    for (int c = 0; c < block.colours; c++) {
        const float *row = block.colour[c].data;
        float sum = 0;
        for (int x = 0; x < block.area.width; x++)
            sum += row[x];
        tile->sums[0] += sum;
    }
}

/* The mean stored value of a sample of the rows. */
static calo_status measure_brightness(calo_context *ctx, const calo_image *image,
                                      double *brightness)
{
    CALO_TRY(calo_tiles(ctx, &(calo_job){image->width, SAMPLED_ROWS, sum_sampled_row, image,
                                         .tile_height = 1, .sums = brightness, .sum_count = 1}));
    *brightness /= (double)image->width * SAMPLED_ROWS * calo_colours(image);
    return CALO_OK;
}

/* A stack being prepared. */
typedef struct preparation {
    calo_stack *stack;
    calo_motion most;
    double brightness[CALO_MAX_FRAMES];
    int path[CALO_MAX_FRAMES]; /* the frames in the order in which neighbours are most alike */
} preparation;

static bool exposed_alike(const preparation *p, int a, int b)
{
    const double sixth_of_a_stop = 0.05;
    return fabs(p->brightness[a] - p->brightness[b]) <= sixth_of_a_stop * p->brightness[a];
}

/* Frames of one exposure are a burst or a focus stack, whose neighbours are those of the input. */
static calo_status order_frames(calo_context *ctx, preparation *p)
{
    const calo_frames frames = p->stack->frames;
    int *order = p->stack->order;
    for (int i = 0; i < frames.count; i++) {
        CALO_TRY(measure_brightness(ctx, frames.images[i], &p->brightness[i]));
        int place = i;
        for (; place > 0 && p->brightness[order[place - 1]] > p->brightness[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
    const bool one_exposure = exposed_alike(p, order[0], order[frames.count - 1]);
    for (int i = 0; i < frames.count; i++)
        p->path[i] = one_exposure ? i : order[i];
    return CALO_OK;
}

/* A frame on the way out from the reference. */
typedef struct waypoint {
    calo_survey *survey; /* for CALO_SCOPED */
    int frame;
} waypoint;

static void move_to(waypoint *to, waypoint from)
{
    calo_retain(from.survey);
    calo_release(to->survey);
    *to = from;
}

/* The file's name, or the frame's number. */
typedef struct label {
    char text[512];
} label;

static label label_of(const calo_stack *stack, int frame)
{
    const calo_image *image = stack->frames.images[frame];
    label name = {""};
    if (image->meta.name)
        calo_append(name.text, sizeof name.text, "%s", calo_image_name(image));
    else
        calo_append(name.text, sizeof name.text, "frame %d", frame + 1);
    return name;
}

/* Registers a frame to one whose map is known, and gives it a map of its own. */
static calo_status attach(calo_context *ctx, const preparation *p, waypoint known, waypoint next,
                          calo_registration *found)
{
    calo_stack *stack = p->stack;
    CALO_TRY(CALO_DISPATCH(calo_register)(ctx, known.survey, next.survey, p->most, found));
    if (found->kinship == CALO_OTHER_SCENE)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s does not show the same scene as %s; "
                         "use --group auto to split shots into brackets",
                         label_of(stack, next.frame).text, label_of(stack, known.frame).text);
    const calo_image *image = stack->frames.images[next.frame];
    const calo_homography map = calo_homography_compose(&stack->maps[known.frame], &found->map);
    stack->maps[next.frame] = calo_settle(&map, image->width, image->height);
    return CALO_OK;
}

static void report_motion(calo_context *ctx, const calo_stack *stack, int frame,
                          const calo_registration *found)
{
    const calo_image *image = stack->frames.images[frame];
    const calo_homography *map = &stack->maps[frame];
    const calo_point middle = {(image->width - 1) / 2.0, (image->height - 1) / 2.0};
    const calo_point at = calo_homography_apply(map, middle);
    const calo_point beside = calo_homography_apply(map, (calo_point){middle.x + 1, middle.y});
    const label name = label_of(stack, frame);
    if (found->kinship != CALO_SAME_SCENE)
        calo_report(ctx, CALO_DETAIL, "%s: too little detail to align by", name.text);
    else if (calo_homography_is_identity(map))
        calo_report(ctx, CALO_DETAIL, "%s: did not move", name.text);
    else
        calo_report(ctx, CALO_DETAIL,
                    "%s: moved %.2f,%.2f pixels, turned %.3f degrees, scaled %.4f", name.text,
                    at.x - middle.x, at.y - middle.y,
                    atan2(beside.y - at.y, beside.x - at.x) * 180 / M_PI,
                    hypot(beside.x - at.x, beside.y - at.y));
}

/* Walks the path from the reference to one end. Each frame is registered to the anchor, the last
 * frame that was placed by its detail, and failing that to its neighbour. The anchor stays while
 * frames are much like it, so that errors do not add up along a burst. */
static calo_status walk(calo_context *ctx, const preparation *p, waypoint reference, int start,
                        int step)
{
    const double much_alike = 0.9;
    const calo_frames frames = p->stack->frames;
    CALO_SCOPED waypoint anchor = {0}, neighbour = {0};
    move_to(&anchor, reference);
    move_to(&neighbour, reference);
    for (int i = start + step; i >= 0 && i < frames.count; i += step) {
        CALO_SCOPED waypoint next = {NULL, p->path[i]};
        CALO_TRY(CALO_DISPATCH(calo_survey_new)(ctx, frames.images[next.frame], &next.survey));
        calo_registration found;
        CALO_TRY(attach(ctx, p, anchor, next, &found));
        const bool stays =
            found.likeness > much_alike && exposed_alike(p, anchor.frame, next.frame);
        if (found.kinship == CALO_NO_EVIDENCE && neighbour.frame != anchor.frame)
            CALO_TRY(attach(ctx, p, neighbour, next, &found));
        if (found.kinship == CALO_SAME_SCENE && !stays)
            move_to(&anchor, next);
        move_to(&neighbour, next);
        report_motion(ctx, p->stack, next.frame, &found);
        calo_progress(ctx, (step < 0 ? start - i : i) / (frames.count - 1.0));
    }
    return CALO_OK;
}

static calo_status register_frames(calo_context *ctx, const preparation *p)
{
    CALO_SCOPED waypoint reference = {NULL, p->stack->reference};
    CALO_TRY(CALO_DISPATCH(calo_survey_new)(ctx, p->stack->frames.images[reference.frame],
                                            &reference.survey));
    int start = 0;
    while (p->path[start] != reference.frame)
        start++;
    CALO_TRY(walk(ctx, p, reference, start, -1));
    return walk(ctx, p, reference, start, 1);
}

typedef struct calo_stack_storage {
    calo_image *images[CALO_MAX_FRAMES];
    calo_homography maps[];
} storage;

static void release_images(void *object)
{
    storage *own = object;
    for (int i = 0; i < CALO_MAX_FRAMES; i++)
        calo_release(own->images[i]);
}

static calo_status take_frames(calo_context *ctx, calo_frames frames, calo_stack *stack)
{
    storage *own = stack->storage =
        calo_alloc_object(ctx, sizeof *own + frames.count * sizeof *own->maps, release_images);
    if (!own)
        return CALO_SYSTEM_FAILURE;
    stack->frames = (calo_frames){(const calo_image *const *)own->images, frames.count};
    stack->maps = own->maps;
    for (int i = 0; i < frames.count; i++)
        stack->maps[i] = calo_homography_identity();
    return calo_clear_padding(ctx, frames, own->images);
}

calo_status calo_stack_prepare(calo_context *ctx, calo_frames frames, int reference,
                               calo_alignment align, calo_stack *stack)
{
    static const calo_motion most[] = {
        [CALO_ALIGN_SHIFT] = CALO_SHIFT,
        [CALO_ALIGN_SIMILARITY] = CALO_SIMILARITY,
        [CALO_ALIGN_AFFINE] = CALO_AFFINE,
        [CALO_ALIGN_HOMOGRAPHY] = CALO_PERSPECTIVE,
    };
    if (frames.count > CALO_MAX_FRAMES)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "%d frames are more than the %d that one stack may have; "
                         "split them with --group",
                         frames.count, CALO_MAX_FRAMES);
    if (reference > frames.count)
        return calo_fail(ctx, CALO_BAD_USAGE, "--reference is %d, but the last frame is number %d",
                         reference, frames.count);
    CALO_TRY(calo_check_same_size(ctx, frames));

    calo_stage(ctx, "aligning", 0.2);
    CALO_TRY(take_frames(ctx, frames, stack));
    preparation p = {stack, most[align]};
    CALO_TRY(order_frames(ctx, &p));
    stack->reference = reference ? reference - 1 : p.path[(frames.count - 1) / 2];
    return align == CALO_ALIGN_OFF || frames.count == 1 ? CALO_OK : register_frames(ctx, &p);
}
