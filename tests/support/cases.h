/* Calls of any operation, each made from one line of text and the operation's table:
 *
 *     poisson 33x17 u16 rgba wide --source 20x9 noise --mask disc --method mixed
 *
 * After the name come words that describe the inputs (support/described.h), then options. A
 * companion picture is described too, and is like the inputs where nothing is said. Of two options
 * or words that disagree the later counts, so a line is varied by adding to it. */
#ifndef CALO_TESTS_CASES_H
#define CALO_TESTS_CASES_H

#include "support/described.h"

enum {
    CASE_LINE_SIZE = 768,
    CASE_MOST_USES = 24,
    CASE_MOST_PICTURES = 16,
};

typedef struct op_case {
    const calo_op *op;
    calo_frames inputs; /* with `op` and `params`, for calo_run */
    void *params;
    description described;
    int picture_count;
    const calo_image *pictures[CASE_MOST_PICTURES]; /* the companions and the inputs */
    bool has_wild_samples;                          /* huge or not finite, in any of them */
    const calo_blob *response;
    char options[CASE_LINE_SIZE]; /* which texts in `params` point into */
} op_case;

/* Allocated through `ctx`. The caller releases it. */
op_case *case_new(const char *line);

/* Moves each picture's samples to rows that are not aligned, and have undefined gaps between. */
void case_pad(op_case *call);

/* Hashes: of a case's parameters and pictures, and of all that a result holds. */
uint64_t digest_case(const op_case *call);
uint64_t digest_result(const calo_result *result);

/* Whether the library was built with it. */
extern const bool has_lensfun;

/* What an operation's table does not tell. A text is the reason for an exemption. */
typedef struct op_needs {
    const char *name;
    const char *inputs;   /* words that make the usual inputs suitable */
    const char *uses[12]; /* options that work together; each text and list occurs in one */
    const char *changes_alpha, *changes_exif;
    const char *chaotic; /* a rounding error may change its result altogether */
    const char *spreads; /* so may one sample */
    const char *choosy;  /* it refuses most pictures */
} op_needs;

op_needs needs_of(const calo_op *op);

typedef struct op_uses {
    int count;
    char options[CASE_MOST_USES][CASE_LINE_SIZE / 2];
} op_uses;

/* Options that succeed on the usual inputs, and between them reach every method. For one of them,
 * the line is the operation's name, a space and the options. */
op_uses uses_of(const calo_op *op);

int op_count(void);

#endif
