/* What all operations share: the result, and the tables that describe their parameters.
 *
 * Each operation has a typed function in its family's header. The tables here drive any of them by
 * name, as the command-line tools do. */
#ifndef CALOTYPE_OPERATION_H
#define CALOTYPE_OPERATION_H

#include <calotype/image.h>

/* In a parameter whose default is "auto": estimate it from the picture. */
#define CALO_AUTO (__builtin_nan(""))

enum {
    CALO_MAX_NUMBERS = 64,
    CALO_MAX_EXTRAS = 4,
};

/* A list of numbers; empty when the parameter is not given. */
typedef struct calo_numbers {
    int count;
    double values[CALO_MAX_NUMBERS];
} calo_numbers;

/* A by-product that was asked for: a picture or a text. */
typedef struct calo_extra {
    const char *name; /* of the parameter that asked for it; NULL in an unused slot */
    calo_image *image;
    const calo_blob *text;
} calo_extra;

/* Filled by an operation that succeeds, and left empty by one that fails. */
typedef struct calo_result {
    calo_image *image;
    calo_image **frames; /* instead of `image`, where there are several results */
    int frame_count;
    const calo_blob *text; /* instead of `image`, from an operation that has a `text_extension` */
    calo_extra extras[CALO_MAX_EXTRAS];
    char estimates[1024]; /* what was estimated, as options that would give the same look */
} calo_result;

/* The extra that parameter `name` asked for, or NULL. */
CALO_API const calo_extra *calo_result_extra(const calo_result *result, const char *name);

/* Frees all that the result holds. To keep a picture, set its field to NULL first. */
CALO_API void calo_result_clear(calo_result *result);

/* Each type stands for a C type in the params struct, and a way of writing it in a shell. */
typedef enum calo_param_type {
    CALO_PARAM_FLAG,      /* bool */
    CALO_PARAM_INTEGER,   /* int */
    CALO_PARAM_NUMBER,    /* double: 0.004 or 1/250, and "auto" where that is the default */
    CALO_PARAM_CHOICE,    /* an enum: one of `choices` */
    CALO_PARAM_NUMBERS,   /* calo_numbers: a list with commas */
    CALO_PARAM_PER_FRAME, /* calo_numbers, one for each input: a list, or a file of "name value" */
    CALO_PARAM_TEXT,      /* const char * */
    CALO_PARAM_TEXT_FILE, /* const char *: the contents of a file */
    CALO_PARAM_PICTURE,   /* const calo_image *: a file, brought to the inputs' space */
    CALO_PARAM_MASK,      /* const calo_image *: a file read as plain numbers, or a shape */
    CALO_PARAM_OUTPUT,    /* bool, which asks for an extra: the file to write it to */
    CALO_PARAM_KERNEL,    /* const calo_image *: a blur, as a text, a picture or a formula */
    CALO_PARAM_MAP,       /* const calo_image *: depth or normals, with their channels and range */
} calo_param_type;

typedef struct calo_choice {
    const char *name;
    int value;
    const char *help; /* NULL marks an alias, such as "auto", of the row with the same value */
} calo_choice;

typedef struct calo_param {
    const char *name; /* the option, without its dashes */
    calo_param_type type;
    size_t offset;              /* in the params struct */
    const char *initial;        /* the default, as it would be typed; NULL: off, empty or none */
    double min, max;            /* of a number, or of each in a list */
    int count;                  /* the length that a list must have; 0: any */
    const calo_choice *choices; /* ends with an empty row */
    const char *unit;           /* stands for the value in help, such as "STOPS" or "X,Y" */
    const char *help;
    bool required;
    bool is_text;    /* for an output: a text, not a picture */
    bool or_picture; /* for a text output: a picture too, if the file is named like one */
    bool gathers;    /* for a flag: it makes the operation CALO_MANY_TO_ONE, as "burst" does */
    /* For a mask: the picture parameter, or the text such as "800x600", whose size a shape is drawn
     * at. Where that is NULL or not given: the first input. */
    const char *sized_like;
    calo_raw_form raw; /* for a picture: how a raw file is loaded, if not as the inputs are */
    bool only_guides;  /* for a picture: its colour does not make a grey input RGB */
} calo_param;

typedef enum calo_arity {
    CALO_ONE_TO_ONE,   /* several inputs are a batch */
    CALO_MANY_TO_ONE,  /* the inputs are frames of one scene */
    CALO_MANY_TO_MANY, /* likewise, with a result for each */
    CALO_NONE_TO_ONE,  /* an input is optional */
} calo_arity;

/* The inputs of one call. */
typedef struct calo_frames {
    const calo_image *const *images;
    int count;
    /* An operation that `fetches` takes this in place of `images`. It asks for each picture when it
     * needs it, from several threads at once and perhaps twice, and frees it afterwards. */
    calo_status (*fetch)(calo_context *ctx, const void *source, int index, calo_image **image);
    const void *source;
} calo_frames;

struct calo_load_options;

typedef struct calo_op {
    const char *name;
    const char *summary;     /* one line, in lower case */
    const char *input_label; /* stands for an input in help, such as "FRAME" */
    const char *description;
    const char *examples; /* shell lines, each after a "# comment" line */
    calo_arity arity;
    bool keeps_samples; /* no arithmetic is done, so the result gains nothing from more bits */
    calo_raw_form raw;  /* how raw files should be loaded for it */
    bool fetches;       /* it looks at each input alone, so they need not all be in memory */
    const char *text_extension; /* such as "json", if the result is a text and not a picture */
    const calo_param *params;   /* ends with an empty row */
    size_t params_size;
    /* For whoever loads the inputs: sets the options that follow from the parameters.
     * May be NULL. */
    calo_status (*loading)(calo_context *ctx, const void *params,
                           struct calo_load_options *options);
    /* Private: calo_run calls it with checked parameters and, unless it fetches them, inputs in
     * one colour space. */
    calo_status (*run)(calo_context *ctx, calo_frames inputs, const void *params,
                       calo_result *result);
    /* How many `frames` one input will give, or 0 for a single `image`. May be NULL. */
    int (*frame_count)(const void *params);
    /* Refuses parameters that could suit no picture, so that a caller can ask before it loads one.
     * calo_run asks too. May be NULL. */
    calo_status (*check)(calo_context *ctx, const void *params);
    /* The option, such as "--clip off", under which the result has values below black and above
     * white that its file must keep; else NULL. May be NULL. */
    const char *(*unclipped)(const void *params);
    /* Roughly how many times as long a side of the result is as the input's. NULL: as long. */
    double (*magnification)(const void *params, int width, int height);
    /* One NaN or infinite sample would spoil the whole result, so calo_run first fills such samples
     * in from their neighbours. */
    bool mends;
} calo_op;

/* Every operation, in a list that ends with NULL. */
CALO_API const calo_op *const *calo_ops(void);

/* NULL when there is none of that name. */
CALO_API const calo_op *calo_op_find(const char *name);
CALO_API const calo_param *calo_param_find(const calo_param *table, const char *name);

/* The operation's arity under these parameters: a flag that `gathers` changes it. */
CALO_API calo_arity calo_op_arity(const calo_op *op, const void *params);

/* Gives each parameter in `table` its default. */
CALO_API void calo_params_init(const calo_param *table, void *params);

/* Sets a parameter from its written form, in any locale, and checks its range. A flag takes NULL;
 * text is borrowed, not copied. Files are the caller's to read: it stores those fields itself. */
CALO_API calo_status calo_param_parse(calo_context *ctx, const calo_param *param, const char *text,
                                      void *params);

/* Sets a per-frame parameter from the contents of a file: lines of "name value", matched to the
 * frames by base name. */
CALO_API calo_status calo_param_parse_per_frame(calo_context *ctx, const calo_param *param,
                                                const char *text, calo_frames frames, void *params);

/* The name that a choice's present value goes by, never an alias. */
CALO_API const char *calo_param_choice(const calo_param *param, const void *params);

/* Runs any operation. `params` points to its params struct, or is NULL for the defaults. */
CALO_API calo_status calo_run(calo_context *ctx, const calo_op *op, calo_frames inputs,
                              const void *params, calo_result *result);

/* Keeps the candidate that a mistyped word most resembles. Start with {word}, offer each
 * candidate, then read `nearest`: NULL if none came close. */
typedef struct calo_suggestion {
    const char *word;
    const char *nearest;
    int distance;
} calo_suggestion;

CALO_API void calo_suggest(calo_suggestion *suggestion, const char *candidate);

#endif
