/* The context: what a call may use, how it reports, and why it failed. */
#ifndef CALOTYPE_CONTEXT_H
#define CALOTYPE_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CALO_API extern "C" __attribute__((visibility("default")))
#else
#define CALO_API extern __attribute__((visibility("default")))
#endif

/* How a call ended. The first four are also the tools' exit statuses. */
typedef enum calo_status {
    CALO_OK,
    CALO_BAD_INPUT,      /* a picture or a file is missing, damaged or unsuitable */
    CALO_BAD_USAGE,      /* a parameter is wrong */
    CALO_SYSTEM_FAILURE, /* a write failed or memory ran out, so a retry may help */
    CALO_CANCELLED,
} calo_status;

/* How one sample is stored. Integers span 0 to 1 over their whole range. */
typedef enum calo_type {
    CALO_TYPE_AUTO,
    CALO_U8,
    CALO_U16,
    CALO_F32,
} calo_type;

typedef enum calo_level {
    CALO_NOTICE, /* something was done that the user did not ask for, and should know */
    CALO_DETAIL, /* stage timings and the like */
} calo_level;

/* Zero is the default of every field. */
typedef struct calo_settings {
    int threads;         /* 0: OMP_NUM_THREADS, or else every processor that the process may use */
    calo_type type;      /* of results; by default the first input's. Radiance is always float. */
    uint64_t max_pixels; /* in one picture; 0: 500 million */
    size_t max_memory;   /* bytes alive at once that this context allocated; 0: no limit */
    /* `done` rises from 0 to 1 over one operation. Return false to cancel it. */
    bool (*progress)(void *user, const char *stage, double done);
    /* One line of text, without a newline. The library itself never prints. */
    void (*report)(void *user, calo_level level, const char *message);
    void *user; /* passed to both callbacks, which are never called twice at once */
} calo_settings;

/* Serves one call at a time. Threads that work at once take a context each; they may share
 * pictures, which no call modifies. */
typedef struct calo_context calo_context;

/* `settings` may be NULL. Returns NULL when memory has run out. */
CALO_API calo_context *calo_context_new(const calo_settings *settings);

/* Pictures made through the context stay valid. */
CALO_API void calo_context_free(calo_context *ctx);

/* The settings in force, which may be changed between calls. */
CALO_API calo_settings *calo_context_settings(calo_context *ctx);

/* The number of threads that a call will use. */
CALO_API int calo_context_threads(const calo_context *ctx);

/* Roughly how many more bytes the process could use: the least of the machine's available memory,
 * its control group's limit and its limit on address space. */
CALO_API size_t calo_available_memory(void);

/* Why the last call failed: the file, the cause and, where there is one, the remedy. */
CALO_API const char *calo_message(const calo_context *ctx);

/* Makes the running call, or else the next one, return CALO_CANCELLED. Safe from any thread and
 * from a signal handler. */
CALO_API void calo_cancel(calo_context *ctx);

/* Such as "0.2.0". calotype/version.h has that of the headers. */
CALO_API const char *calo_version(void);

/* The instruction set in use: "baseline", "avx2" or "avx512". Setting the environment variable
 * CALO_CPU to one of these caps it. */
CALO_API const char *calo_cpu_name(void);

/* Immutable, shared bytes. A zero byte follows them, so text can be read as a string. */
typedef struct calo_blob {
    const uint8_t *data;
    size_t size;
} calo_blob;

/* Copies `size` bytes into a new blob. */
CALO_API calo_status calo_blob_new(calo_context *ctx, const void *data, size_t size,
                                   const calo_blob **blob);
CALO_API void calo_blob_free(const calo_blob *blob);

#endif
