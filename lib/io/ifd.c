#include "io/ifd.h"

#include <math.h>
#include <string.h>

uint64_t calo_get_unsigned(const uint8_t *from, int size, bool big_endian)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | from[big_endian ? i : size - 1 - i];
    return value;
}

void calo_put_unsigned(uint8_t *to, int size, bool big_endian, uint64_t value)
{
    for (int i = 0; i < size; i++, value >>= 8)
        to[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static bool is_fraction(calo_field field)
{
    return field.type == CALO_RATIONAL || field.type == CALO_SRATIONAL;
}

int calo_field_word(calo_field field)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4, 8, 4, 0, 0, 8, 8, 8};
    const calo_field_type utf8 = 129; /* since EXIF 3.0 */
    return field.type < sizeof sizes ? sizes[field.type] : field.type == utf8;
}

static size_t value_size(calo_field field)
{
    return (size_t)calo_field_word(field) * (is_fraction(field) ? 2 : 1);
}

calo_bytes calo_field_bytes(calo_field field)
{
    return (calo_bytes){field.data, field.count * value_size(field)};
}

static double integer_word(calo_field field, size_t index)
{
    int size = calo_field_word(field), spare = 64 - 8 * size;
    uint64_t bits = calo_get_unsigned(field.data + index * size, size, field.big_endian);
    bool has_sign = field.type == CALO_SBYTE || field.type == CALO_SSHORT ||
                    field.type == CALO_SLONG || field.type == CALO_SRATIONAL;
    return has_sign ? (double)((int64_t)(bits << spare) >> spare) : (double)bits;
}

static double float_word(calo_field field, size_t index)
{
    int size = calo_field_word(field);
    uint64_t bits = calo_get_unsigned(field.data + index * size, size, field.big_endian);
    union {
        uint32_t narrow_bits;
        uint64_t wide_bits;
        float narrow;
        double wide;
    } word;
    if (field.type == CALO_FLOAT)
        word.narrow_bits = (uint32_t)bits;
    else
        word.wide_bits = bits;
    return field.type == CALO_FLOAT ? word.narrow : word.wide;
}

double calo_field_number(calo_field field, size_t index)
{
    if (index >= field.count || field.type == CALO_ASCII || calo_field_word(field) == 0)
        return NAN;
    if (field.type == CALO_FLOAT || field.type == CALO_DOUBLE)
        return float_word(field, index);
    if (!is_fraction(field))
        return integer_word(field, index);
    double denominator = integer_word(field, 2 * index + 1);
    return denominator != 0 ? integer_word(field, 2 * index) / denominator : NAN;
}

/* A directory is a count, the entries and a link. An entry is a tag and a type of two bytes each,
 * then a count and a value, each the size of a pointer. */
static int pointer_size(const calo_ifd *ifd)
{
    return ifd->wide ? 8 : 4;
}

static size_t entry_offset(const calo_ifd *ifd, int index)
{
    return ifd->offset + (ifd->wide ? 8 : 2) + (size_t)index * (4 + 2 * pointer_size(ifd));
}

/* Zero beyond the file. */
static uint64_t word_at(const calo_ifd *ifd, size_t offset, int size)
{
    bool inside = offset <= ifd->file.size && (size_t)size <= ifd->file.size - offset;
    return inside ? calo_get_unsigned(ifd->file.data + offset, size, ifd->big_endian) : 0;
}

/* Of a directory that is cut short, the whole entries are kept. */
static calo_ifd directory_at(calo_ifd ifd, uint64_t offset)
{
    ifd.count = 0;
    if (offset < 8 || offset >= ifd.file.size)
        return ifd;
    ifd.offset = offset;
    uint64_t claimed = word_at(&ifd, offset, ifd.wide ? 8 : 2);
    while ((uint64_t)ifd.count < claimed && ifd.count < UINT16_MAX &&
           entry_offset(&ifd, ifd.count + 1) <= ifd.file.size)
        ifd.count++;
    return ifd;
}

calo_ifd calo_ifd_first(calo_bytes file)
{
    calo_ifd ifd = {file};
    if (file.size < 8 || (memcmp(file.data, "II", 2) != 0 && memcmp(file.data, "MM", 2) != 0))
        return ifd;
    ifd.big_endian = file.data[0] == 'M';
    uint64_t version = word_at(&ifd, 2, 2);
    ifd.wide = version == 43;
    if (version != 42 && !ifd.wide)
        return ifd;
    return directory_at(ifd, word_at(&ifd, pointer_size(&ifd), pointer_size(&ifd)));
}

calo_ifd calo_ifd_next(const calo_ifd *ifd)
{
    calo_bytes link = calo_ifd_link(ifd);
    return directory_at(*ifd, calo_get_unsigned(link.data, (int)link.size, ifd->big_endian));
}

calo_ifd calo_ifd_at(const calo_ifd *ifd, double offset)
{
    return directory_at(*ifd, offset > 0 && offset < (double)ifd->file.size ? (uint64_t)offset : 0);
}

calo_ifd calo_ifd_child(const calo_ifd *ifd, int tag)
{
    return calo_ifd_at(ifd, calo_ifd_number(ifd, tag, 0));
}

uint64_t calo_ifd_stated_count(const calo_ifd *ifd, int index)
{
    return word_at(ifd, entry_offset(ifd, index) + 4, pointer_size(ifd));
}

calo_field calo_ifd_field(const calo_ifd *ifd, int index)
{
    size_t entry = entry_offset(ifd, index);
    int pointer = pointer_size(ifd);
    calo_field field = {(int)word_at(ifd, entry, 2), (calo_field_type)word_at(ifd, entry + 2, 2)};
    uint64_t count = calo_ifd_stated_count(ifd, index), size = value_size(field);
    if (size == 0 || count > ifd->file.size / size)
        return field;
    uint64_t offset = entry + 4 + pointer;
    if (count * size > (uint64_t)pointer)
        offset = word_at(ifd, offset, pointer);
    if (offset < 8 || offset > ifd->file.size - count * size)
        return field;
    return (calo_field){field.tag, field.type, count, ifd->file.data + offset, ifd->big_endian};
}

calo_field calo_ifd_find(const calo_ifd *ifd, int tag)
{
    for (int i = 0; i < ifd->count; i++)
        if ((int)word_at(ifd, entry_offset(ifd, i), 2) == tag)
            return calo_ifd_field(ifd, i);
    return (calo_field){tag};
}

calo_bytes calo_ifd_bytes(const calo_ifd *ifd, int tag)
{
    return calo_field_bytes(calo_ifd_find(ifd, tag));
}

double calo_ifd_number(const calo_ifd *ifd, int tag, double fallback)
{
    double value = calo_field_number(calo_ifd_find(ifd, tag), 0);
    return isfinite(value) ? value : fallback;
}

calo_bytes calo_ifd_link(const calo_ifd *ifd)
{
    size_t offset = entry_offset(ifd, ifd->count), size = pointer_size(ifd);
    if (ifd->count == 0 || offset + size > ifd->file.size)
        return (calo_bytes){0};
    return (calo_bytes){ifd->file.data + offset, size};
}

calo_bytes calo_ifd_table(const calo_ifd *ifd)
{
    if (ifd->count == 0)
        return (calo_bytes){0};
    size_t end = entry_offset(ifd, ifd->count) + calo_ifd_link(ifd).size;
    return (calo_bytes){ifd->file.data + ifd->offset, end - ifd->offset};
}

void calo_ifd_patch(const calo_ifd *ifd, int tag, uint32_t value)
{
    int pointer = pointer_size(ifd);
    for (int i = 0; i < ifd->count; i++) {
        calo_field field = calo_ifd_field(ifd, i);
        if (field.tag != tag || calo_field_number(field, 0) == value)
            continue;
        field.type = field.type == CALO_LONG || value > UINT16_MAX ? CALO_LONG : CALO_SHORT;
        uint8_t *entry = (uint8_t *)ifd->file.data + entry_offset(ifd, i);
        calo_put_unsigned(entry + 2, 2, ifd->big_endian, field.type);
        calo_put_unsigned(entry + 4, pointer, ifd->big_endian, 1);
        memset(entry + 4 + pointer, 0, pointer);
        calo_put_unsigned(entry + 4 + pointer, calo_field_word(field), ifd->big_endian, value);
    }
}

void calo_erase(calo_bytes bytes)
{
    if (bytes.size > 0)
        memset((uint8_t *)bytes.data, 0, bytes.size);
}
