/* Image file directories: the tagged fields that TIFF, BigTIFF and EXIF are made of.
 *
 * Reading never fails. What is damaged or lies outside the file is absent: a directory without
 * fields, or a field without values. */
#ifndef CALO_IO_IFD_H
#define CALO_IO_IFD_H

#include "io/stream.h"
#include "io/tags.h"

typedef enum calo_field_type {
    CALO_BYTE = 1,
    CALO_ASCII,
    CALO_SHORT,
    CALO_LONG,
    CALO_RATIONAL,
    CALO_SBYTE,
    CALO_UNDEFINED,
    CALO_SSHORT,
    CALO_SLONG,
    CALO_SRATIONAL,
    CALO_FLOAT,
    CALO_DOUBLE,
    CALO_IFD,
    CALO_LONG8 = 16,
    CALO_SLONG8,
    CALO_IFD8,
} calo_field_type;

#define CALO_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Unsigned integers of 1 to 8 bytes. */
uint64_t calo_get_unsigned(const uint8_t *from, int size, bool big_endian);
void calo_put_unsigned(uint8_t *to, int size, bool big_endian, uint64_t value);

typedef struct calo_field {
    int tag;
    calo_field_type type;
    size_t count;
    const uint8_t *data;
    bool big_endian;
} calo_field;

/* A field's values are made of words, each in its byte order. A fraction has two. */
int calo_field_word(calo_field field);
calo_bytes calo_field_bytes(calo_field field);

/* NaN if there is no such value, or it is not a number. */
double calo_field_number(calo_field field, size_t index);

typedef struct calo_ifd {
    calo_bytes file; /* from the TIFF header on */
    bool big_endian;
    bool wide; /* BigTIFF */
    size_t offset;
    int count; /* of fields */
} calo_ifd;

calo_ifd calo_ifd_first(calo_bytes file);
calo_ifd calo_ifd_next(const calo_ifd *ifd);
calo_ifd calo_ifd_at(const calo_ifd *ifd, double offset); /* in the same file */
calo_ifd calo_ifd_child(const calo_ifd *ifd, int tag);

calo_field calo_ifd_field(const calo_ifd *ifd, int index);
calo_field calo_ifd_find(const calo_ifd *ifd, int tag);

/* How many values a field claims to have, even if they are absent. */
uint64_t calo_ifd_stated_count(const calo_ifd *ifd, int index);

calo_bytes calo_ifd_bytes(const calo_ifd *ifd, int tag);

/* A field's first value if that is finite, else `fallback`. */
double calo_ifd_number(const calo_ifd *ifd, int tag, double fallback);

/* The directory's own bytes, and those among them that point to the next directory. */
calo_bytes calo_ifd_table(const calo_ifd *ifd);
calo_bytes calo_ifd_link(const calo_ifd *ifd);

/* These change the file, which must be the caller's own. Patching sets each field with this tag to
 * one integer, and adds none. */
void calo_ifd_patch(const calo_ifd *ifd, int tag, uint32_t value);
void calo_erase(calo_bytes bytes);

#endif
