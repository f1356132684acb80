#include "io/metadata.h"

#include <stdio.h>

#include "core/space.h"
#include "io/bytes.h"
#include "io/metadata/exif.h"
#include "io/metadata/history.h"
#include "io/metadata/iptc.h"
#include "io/metadata/lens_name.h"
#include "io/metadata/notes.h"
#include "io/metadata/xmp.h"

#define TIFF "http://ns.adobe.com/tiff/1.0/"
#define EXIF "http://ns.adobe.com/exif/1.0/"
#define PHOTOSHOP "http://ns.adobe.com/photoshop/1.0/"
#define GOOGLE "http://ns.google.com/photos/"

/* Other pictures inside the packet, and directories of those that trailed the file. */
static const calo_xmp_rule cleaning[] = {
    {TIFF, "Orientation", "1"},
    {"*", "Thumbnails"},
    {"*", "PageInfo"},
    {"http://ns.adobe.com/xap/1.0/g/img/", "*"},
    {"http://ns.adobe.com/xmp/note/", "HasExtendedXMP"},
    {"http://ns.adobe.com/hdr-gain-map/*", "*"},
    {"http://ns.apple.com/HDRGainMap/*", "*"},
    {GOOGLE "1.0/image/", "*"},
    {GOOGLE "1.0/depthmap/", "*"},
    {GOOGLE "1.0/audio/", "*"},
    {GOOGLE "1.0/container/*", "*"},
    {GOOGLE "dd/*", "*"},
    {GOOGLE "1.0/camera/", "MotionPhoto*"},
    {GOOGLE "1.0/camera/", "MicroVideo*"},
};

/* Makers coin their own namespaces, so most of these go by the name alone. */
static const calo_xmp_rule private_properties[] = {
    {"*", "*GPS*"},
    {"*", "*Latitude*"},
    {"*", "*Longitude*"},
    {"*", "*Altitude*"},
    {"*", "*Location*"},
    {"*", "City"},
    {"*", "Country*"},
    {"*", "ProvinceState"},
    {PHOTOSHOP, "State"},
    {"http://purl.org/dc/elements/1.1/", "coverage"},
    {"*", "CiAdr*"},
    {"*", "*Address"},
    {"*", "*PostalCode"},
    {"*", "LicensorC[io]*"}, /* city and country */
    {"*", "LicensorRegion"},
    {"*", "filePath"},
    {"*", "*Serial*"},
    {"*", "*OwnerName"},
    {"*", "ImageUniqueID"},
    {"*", "*MakerNote*"},
    {"http://www.dji.com/*", "*"},
    {"http://ns.exiftool.*/MakerNotes/*", "*"},
};

static int stated_orientation(const calo_exif *exif, const calo_blob *xmp)
{
    double orientation = calo_ifd_number(&exif->in[CALO_MAIN_IFD], CALO_TAG_ORIENTATION, 0);
    char text[32];
    if (orientation == 0 && xmp &&
        calo_xmp_find(calo_blob_bytes(xmp), TIFF, "Orientation", 0, text, sizeof text))
        orientation = text[0] - '0';
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}

static void adopt_exif(calo_image *image, const calo_exif *exif)
{
    image->meta.shot = calo_exif_shot(exif);
    calo_find_lens_name(exif, image->meta.xmp, &image->meta.shot);
    if (image->meta.dpi[0] == 0)
        calo_exif_resolution(&exif->in[CALO_MAIN_IFD], image->meta.dpi);
    bool untagged = image->kind == CALO_DISPLAY && !image->space.profile && !image->meta.assumed;
    if (untagged && calo_exif_says_adobe_rgb(exif) && calo_space_is(&image->space, CALO_SRGB))
        image->space = calo_space_named(CALO_ADOBE_RGB);
}

calo_status calo_metadata_clean(calo_context *ctx, calo_image *image, int *orientation)
{
    calo_metadata *meta = &image->meta;
    calo_exif exif = calo_exif_open(calo_blob_bytes(meta->exif));
    if (*orientation < 1 || *orientation > 8)
        *orientation = stated_orientation(&exif, meta->xmp);
    if (meta->exif) {
        adopt_exif(image, &exif);
        CALO_TRY(calo_exif_clean(ctx, &meta->exif));
        if (!meta->exif)
            calo_report(ctx, CALO_NOTICE, "dropped damaged EXIF");
    }
    if (meta->xmp) {
        CALO_TRY(calo_xmp_edit(ctx, cleaning, CALO_COUNT(cleaning), &meta->xmp));
        if (!meta->xmp)
            calo_report(ctx, CALO_NOTICE, "dropped damaged XMP");
        calo_history_from_xmp(ctx, image);
    }
    return meta->iptc ? calo_iptc_filter(ctx, false, &meta->iptc) : CALO_OK;
}

static calo_status strip_private(calo_context *ctx, calo_metadata *meta)
{
    if (meta->exif)
        CALO_TRY(calo_exif_strip_private(ctx, &meta->exif));
    if (meta->xmp)
        CALO_TRY(
            calo_xmp_edit(ctx, private_properties, CALO_COUNT(private_properties), &meta->xmp));
    if (meta->notes)
        CALO_TRY(calo_notes_strip_private(ctx, &meta->notes));
    return meta->iptc ? calo_iptc_filter(ctx, true, &meta->iptc) : CALO_OK;
}

static void strip_all(calo_metadata *meta)
{
    calo_blob_assign(&meta->exif, NULL);
    calo_blob_assign(&meta->xmp, NULL);
    calo_blob_assign(&meta->iptc, NULL);
    calo_blob_assign(&meta->notes, NULL);
    meta->shot = (calo_shot){0};
    meta->dpi[0] = meta->dpi[1] = 0;
}

static calo_status describe_in_xmp(calo_context *ctx, calo_image *image)
{
    char width[16], height[16], space[128];
    snprintf(width, sizeof width, "%d", image->width);
    snprintf(height, sizeof height, "%d", image->height);
    calo_space_describe(&image->space, space, sizeof space);
    const calo_xmp_rule rules[] = {
        {TIFF, "ImageWidth", width},
        {TIFF, "ImageLength", height},
        {EXIF, "PixelXDimension", width},
        {EXIF, "PixelYDimension", height},
        {EXIF, "ColorSpace", calo_space_is(&image->space, CALO_SRGB) ? "1" : "65535"},
        {PHOTOSHOP, "ICCProfile", space},
    };
    return calo_xmp_edit(ctx, rules, CALO_COUNT(rules), &image->meta.xmp);
}

calo_status calo_metadata_prepare(calo_context *ctx, calo_image *image, calo_strip strip)
{
    calo_metadata *meta = &image->meta;
    if (strip != CALO_STRIP_NOTHING)
        calo_blob_assign(&meta->name, NULL); /* the pipe format would carry the path */
    if (strip == CALO_STRIP_PRIVATE)
        CALO_TRY(strip_private(ctx, meta));
    if (strip == CALO_STRIP_ALL)
        strip_all(meta);
    else
        CALO_TRY(calo_history_to_xmp(ctx, image));
    if (meta->exif)
        CALO_TRY(calo_exif_describe(ctx, image, &meta->exif));
    return meta->xmp ? describe_in_xmp(ctx, image) : CALO_OK;
}
