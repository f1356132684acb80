/* Merges an exposure bracket, tone maps it, and saves the picture at a size for the web:
 *
 *     cc bracket.c $(pkg-config --cflags --libs calotype) -o bracket
 *     ./bracket church.jpg IMG_42*.jpg */
#include <calotype/calotype.h>
#include <stdio.h>

static calo_status merge_files(calo_context *ctx, const char *const *paths, int count,
                               calo_result *merged)
{
    calo_image *frames[CALO_MAX_NUMBERS];
    const calo_load_options load = {.raw = calo_merge_op.raw}; /* raw files stay linear */
    calo_status status = calo_load_all(ctx, paths, count, &load, frames);
    if (status != CALO_OK)
        return status;

    const calo_frames bracket = {.images = (const calo_image *const *)frames, .count = count};
    status = calo_merge(ctx, bracket, NULL, merged);
    for (int i = 0; i < count; i++)
        calo_image_free(frames[i]);
    return status;
}

static calo_status make_picture(calo_context *ctx, const char *const *paths, int count,
                                const char *output)
{
    calo_resize_params web = calo_resize_defaults();
    web.width = 2048;
    web.shrink_only = true;

    calo_result merged = {0}, toned = {0}, resized = {0};
    calo_status status = merge_files(ctx, paths, count, &merged);
    if (status == CALO_OK)
        status = calo_tonemap(ctx, merged.image, NULL, &toned);
    if (status == CALO_OK)
        status = calo_resize(ctx, toned.image, &web, &resized);
    if (status == CALO_OK)
        status = calo_save(ctx, resized.image, output, NULL);

    calo_result_clear(&merged);
    calo_result_clear(&toned);
    calo_result_clear(&resized);
    return status;
}

int main(int argc, char **argv)
{
    const int count = argc - 2;
    if (count < 1 || count > CALO_MAX_NUMBERS) {
        fprintf(stderr, "usage: bracket OUTPUT FRAME... (up to %d)\n", CALO_MAX_NUMBERS);
        return CALO_BAD_USAGE;
    }
    calo_context *ctx = calo_context_new(NULL);
    if (!ctx)
        return CALO_SYSTEM_FAILURE;

    const calo_status status = make_picture(ctx, (const char *const *)argv + 2, count, argv[1]);
    if (status != CALO_OK)
        fprintf(stderr, "bracket: %s\n", calo_message(ctx));
    calo_context_free(ctx);
    return status;
}
