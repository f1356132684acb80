/* The options that commands share. */
#ifndef TOOLS_COMMON_H
#define TOOLS_COMMON_H

#include <calotype/file.h>

#include "options.h"
#include "shard.h"

/* A command takes the families that apply to it. */
typedef enum option_family {
    GROUP_OPTIONS = 1 << 0,
    OUTPUT_OPTIONS = 1 << 1,
    TEXT_OUTPUT_OPTIONS = 1 << 2,
    INPUT_OPTIONS = 1 << 3,
    BATCH_OPTIONS = 1 << 4,
    GENERAL_OPTIONS = 1 << 5,
} option_family;

enum {
    FAMILY_COUNT = 6,
    MOST_SETS = 1 + FAMILY_COUNT + 1, /* a command's own, the common ones, and the end */
    GROUP_AUTO = -1,
};

typedef struct common_options {
    calo_settings settings;
    calo_load_options load;
    calo_save_options save;
    const char *output, *files_from, *log;
    bool skip_existing, dry_run, quiet, verbose, help, version;
    int group_size; /* frames in a bracket, or GROUP_AUTO; 0: all the inputs are one */
    shard part;

    /* As typed. common_interpret reads these into the fields above. */
    struct {
        const char *format, *colorspace, *accept, *max_bytes, *max_pixels, *max_memory, *group;
        const char *shard;
    } text;
    calo_space space; /* behind save.space */
} common_options;

/* Gives the options of `families` their defaults, and writes a set for each family to `sets`. */
void common_declare(common_options *options, unsigned families, option_set sets[FAMILY_COUNT]);

/* After parsing. Prints why it fails. */
calo_status common_interpret(calo_context *ctx, common_options *options);
void common_clear(common_options *options);

/* Of a --format, if one was given. Prints why it fails. */
calo_status check_writable(calo_format format);

#endif
