/* What the directories of a TIFF say: whether it is a raw file, and whether that is sound. */
#include "io/ifd.h"
#include "io/raw.h"

enum {
    TAG_PATTERN_SIDES = 0x828d,
    TAG_PATTERN = 0x828e,
    TAG_LEAF_DATA = 0x8606,
    TAG_KODAK_PATTERN = 0xfd09,
    X_TRANS_SIDE = 6,
    X_TRANS_SITES = X_TRANS_SIDE * X_TRANS_SIDE,
    REDUCED_PICTURE = 1,
    MOSAIC = 32803,
    LINEAR_RAW = 34892,
    MOST_DIRECTORIES = 24, /* also bounds those that point in a circle */
};

typedef struct directories {
    calo_ifd all[MOST_DIRECTORIES];
    int count;
} directories;

static void add(directories *list, calo_ifd ifd)
{
    if (ifd.count > 0 && list->count < MOST_DIRECTORIES)
        list->all[list->count++] = ifd;
}

static directories list_directories(calo_bytes file)
{
    directories list = {0};
    add(&list, calo_ifd_first(file));
    for (int i = 0; i < list.count; i++) {
        const calo_field children = calo_ifd_find(&list.all[i], CALO_TAG_SUB_IFDS);
        for (size_t child = 0; child < children.count && child < MOST_DIRECTORIES; child++)
            add(&list, calo_ifd_at(&list.all[i], calo_field_number(children, child)));
        add(&list, calo_ifd_next(&list.all[i]));
    }
    return list;
}

static bool holds_sensor_data(const calo_ifd *ifd)
{
    /* Sony's, Epson's, Samsung's two, Kodak's two, Nikon's and Pentax's. */
    static const int makers_own[] = {32767, 32769, 32770, 32772, 32867, 65000, 34713, 65535};
    const double compression = calo_ifd_number(ifd, CALO_TAG_COMPRESSION, 0);
    for (int i = 0; i < CALO_COUNT(makers_own); i++)
        if (compression == makers_own[i])
            return true;
    const double photometric = calo_ifd_number(ifd, CALO_TAG_PHOTOMETRIC, 0);
    return photometric == MOSAIC || photometric == LINEAR_RAW;
}

bool calo_tiff_is_raw(calo_bytes file)
{
    const directories list = list_directories(file);
    for (int i = 0; i < list.count; i++)
        if (holds_sensor_data(&list.all[i]))
            return true;
    const calo_ifd *main = &list.all[0];
    bool is_preview = calo_ifd_number(main, CALO_TAG_SUBFILE_TYPE, 0) == REDUCED_PICTURE &&
                      calo_ifd_find(main, CALO_TAG_SUB_IFDS).count > 0;
    return is_preview || calo_ifd_find(main, CALO_TAG_DNG_VERSION).count > 0 ||
           calo_ifd_find(main, TAG_LEAF_DATA).count > 0;
}

static bool pieces_overrun(const calo_ifd *ifd, int offsets_tag, int sizes_tag, double slack)
{
    const calo_field offsets = calo_ifd_find(ifd, offsets_tag),
                     sizes = calo_ifd_find(ifd, sizes_tag);
    for (size_t i = 0; i < offsets.count; i++)
        if (calo_field_number(offsets, i) + calo_field_number(sizes, i) * (1 - slack) >
            (double)ifd->file.size)
            return true;
    return false;
}

static bool declares_x_trans(calo_field field)
{
    return field.tag == TAG_PATTERN_SIDES && field.type == CALO_SHORT &&
           calo_field_number(field, 0) == X_TRANS_SIDE &&
           calo_field_number(field, 1) == X_TRANS_SIDE;
}

/* LibRaw 0.20 overruns an array on a pattern of X-Trans's length, unless that is the standard field
 * and follows its declaration. It goes by the stated length, wherever the values may lie. */
static bool pattern_misfits(const calo_ifd *ifd)
{
    bool is_declared = false;
    for (int i = 0; i < ifd->count; i++) {
        const calo_field field = calo_ifd_field(ifd, i);
        is_declared |= declares_x_trans(field);
        if (calo_ifd_stated_count(ifd, i) == X_TRANS_SITES &&
            (field.tag == TAG_KODAK_PATTERN || (field.tag == TAG_PATTERN && !is_declared)))
            return true;
    }
    return false;
}

bool calo_raw_is_damaged(calo_bytes file)
{
    const directories list = list_directories(file);
    /* Only DNG has a specification that promises exact sizes. */
    const double slack = calo_ifd_find(list.all, CALO_TAG_DNG_VERSION).count > 0 ? 0 : 1.0 / 256;
    for (const calo_ifd *ifd = list.all; ifd < list.all + list.count; ifd++)
        if (pattern_misfits(ifd) ||
            (holds_sensor_data(ifd) &&
             (pieces_overrun(ifd, CALO_TAG_STRIP_OFFSETS, CALO_TAG_STRIP_SIZES, slack) ||
              pieces_overrun(ifd, CALO_TAG_TILE_OFFSETS, CALO_TAG_TILE_SIZES, slack))))
            return true;
    return false;
}
