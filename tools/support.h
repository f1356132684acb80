/* Small things that every part of the tools uses. */
#ifndef TOOLS_SUPPORT_H
#define TOOLS_SUPPORT_H

#include <calotype/context.h>
#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PRINTF(text, first) __attribute__((format(printf, text, first)))

#define TRY(call)                   \
    do {                            \
        calo_status tried = (call); \
        if (tried != CALO_OK)       \
            return tried;           \
    } while (0)

calo_status worse_of(calo_status a, calo_status b);

/* Frees a pointer when its scope ends. */
#define SCOPED __attribute__((cleanup(free_variable)))
void free_variable(const void *variable);

/* Names and lists are small beside pictures, so a tool that has no memory for one ends there, with
 * a message. None of these returns NULL. */
void *needed(void *allocated) __attribute__((returns_nonnull));
void *new_array(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
char *new_text(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));

/* A text that is printed in pieces. Unlike open_memstream, which drops without a word what it has
 * no memory for, it is whole or ends the tool. */
typedef struct draft {
    FILE *stream;
    char *text;
    size_t size, capacity;
} draft;

/* Gives the stream to print to. The draft must not move until it is closed. */
FILE *draft_open(draft *opened) __attribute__((returns_nonnull));
/* Gives the text, for the caller to free. Its size stays in the draft. */
char *draft_close(draft *opened) __attribute__((returns_nonnull));

/* A list that owns its texts. Start with {0}. */
typedef struct text_list {
    char **items;
    int count, capacity;
} text_list;

void text_list_add(text_list *list, const char *text);
void text_list_clear(text_list *list);

bool starts_with(const char *text, const char *start);

/* Whether a file's name is "-", which stands for standard input or output. */
bool is_standard(const char *path);

/* Whether it is "-", a pipe or a device, which cannot be read twice nor replaced. */
bool is_device(const char *path);

double seconds_now(void);

#endif
