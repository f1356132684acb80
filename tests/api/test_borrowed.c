/* The caller's memory is only read, and only where it has pixels: here anything else is a fault. */
#include <sys/mman.h>
#include <unistd.h>

#include "api/digest.h"

typedef enum touching {
    AT_THE_START,
    AT_THE_END,
} touching;

/* A read-only copy of some rows, with an unreadable page right before or right after them. The
 * gaps between them are NaN, as floats. */
static void *fenced_copy(const void *rows, size_t row_size, int count, size_t stride,
                         touching fence)
{
    const size_t page = sysconf(_SC_PAGESIZE), size = (count - 1) * stride + row_size;
    const size_t room = (size + page - 1) / page * page;
    uint8_t *all = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(all + page, room, PROT_READ | PROT_WRITE), 0);
    memset(all + page, 0xff, room);
    uint8_t *first = all + page + (fence == AT_THE_END ? room - size : 0);
    for (int y = 0; y < count; y++)
        memcpy(first + y * stride, (const uint8_t *)rows + y * row_size, row_size);
    ck_assert_int_eq(mprotect(all + page, room, PROT_READ), 0);
    return first;
}

/* Leaves the picture its description, and gives it the pixels of a wrapped one. */
static void borrow(calo_image *image, touching fence)
{
    const size_t stride = image->stride + 3 * calo_type_size(image->type);
    void *pixels = fenced_copy(image->pixels, image->stride, image->height, stride, fence);
    CALO_SCOPED calo_image *wrapped = NULL;
    OK(calo_image_wrap(ctx, image->width, image->height, image->channels, image->type, pixels,
                       stride, &wrapped));
    ck_assert_ptr_eq(wrapped->pixels, pixels);
    calo_release(image->storage);
    image->storage = wrapped->storage;
    image->pixels = wrapped->pixels;
    image->stride = wrapped->stride;
}

START_TEST(every_operation_takes_borrowed_pixels)
{
    const calo_op *op = calo_ops()[_i];
    const op_uses uses = uses_of(op);
    for (int use = 0; use < uses.count; use++)
        for (int type = 0; type_words[type]; type++) {
            op_case *call = case_of_use(op, type_words[type], uses.options[use]);
            const digest owned = digest_of_run(ctx, call);
            ck_assert_msg(owned, "%s %s: %s", op->name, uses.options[use], calo_message(ctx));
            for (int i = 0; i < call->picture_count; i++)
                borrow((calo_image *)call->pictures[i],
                       (use + type + i) % 3 ? AT_THE_END : AT_THE_START);
            ck_assert_msg(digest_of_run(ctx, call) == owned, "%s %s %s differs", op->name,
                          type_words[type], uses.options[use]);
        }
}
END_TEST

START_TEST(every_format_is_written_from_borrowed_pixels)
{
    const calo_format format = _i;
    for (calo_type type = CALO_U8; type <= CALO_F32 && calo_format_writable(format); type++)
        for (int channels = 1; channels <= 4; channels++)
            for (touching fence = AT_THE_START; fence <= AT_THE_END; fence++) {
                calo_image *image = noise_picture(37, 19, channels, type, 1);
                const digest owned = digest_of_file(ctx, image, format);
                ck_assert_msg(owned, "%s", calo_message(ctx));
                borrow(image, fence);
                ck_assert_uint_eq(digest_of_file(ctx, image, format), owned);
            }
}
END_TEST

START_TEST(every_format_is_read_from_borrowed_bytes)
{
    const calo_format format = _i;
    for (calo_type type = CALO_U8; type <= CALO_F32 && calo_format_writable(format); type++) {
        CALO_SCOPED const calo_blob *file = NULL;
        OK(calo_save_memory(ctx, noise_picture(37, 19, 3, type, 1), &(calo_save_options){format},
                            &file));
        void *bytes = fenced_copy(file->data, file->size, 1, 0, AT_THE_END);
        CALO_SCOPED calo_image *from_blob = NULL;
        CALO_SCOPED calo_image *from_bytes = NULL;
        OK(calo_load_memory(ctx, file->data, file->size, NULL, &from_blob));
        OK(calo_load_memory(ctx, bytes, file->size, NULL, &from_bytes));

        /* The picture must outlive them. */
        const size_t into_page = (uintptr_t)bytes % sysconf(_SC_PAGESIZE);
        ck_assert_int_eq(munmap((uint8_t *)bytes - into_page, into_page + file->size), 0);
        ck_assert_double_eq(worst_error(from_blob, from_bytes), 0);
    }
}
END_TEST

START_TEST(a_stride_of_zero_means_no_gaps)
{
    static const uint16_t pixels[2][3][2] = {[1][2][1] = 65535};
    CALO_SCOPED calo_image *image = NULL;
    OK(calo_image_wrap(ctx, 3, 2, 2, CALO_U16, pixels, 0, &image));
    ck_assert_double_eq(sample_at(image, 2, 1, 1), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stride_of_zero_means_no_gaps);
    tcase_add_loop_test(tests, every_operation_takes_borrowed_pixels, 0, op_count());
    tcase_add_loop_test(tests, every_format_is_written_from_borrowed_pixels, 0, CALO_FORMAT_COUNT);
    tcase_add_loop_test(tests, every_format_is_read_from_borrowed_bytes, 0, CALO_FORMAT_COUNT);
}
