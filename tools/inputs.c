#include "inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

const char *input_name(const char *path)
{
    return is_standard(path) ? "standard input" : path;
}

const char *openable(const char *path)
{
    return is_standard(path) ? "/dev/stdin" : path;
}

static int open_for_reading(const char *path)
{
    return is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY);
}

calo_status input_open(attempt *work, const char *path, input *opened)
{
    *opened = (input){open_for_reading(path)};
    if (opened->fd < 0)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "%s: %s", input_name(path), strerror(errno));
    calo_status status = calo_reader_new(work->ctx, opened->fd, input_name(path), &opened->reader);
    if (status != CALO_OK)
        close(opened->fd);
    return status;
}

void input_close(input *opened)
{
    calo_reader_free(opened->reader);
    close(opened->fd);
}

calo_status load_picture(attempt *work, const char *path, const calo_load_options *options,
                         calo_image **image)
{
    if (!is_standard(path))
        return calo_load(work->ctx, path, options, image);
    input stream;
    TRY(input_open(work, path, &stream));
    calo_image *second = NULL;
    calo_status status = calo_reader_next(work->ctx, stream.reader, options, image);
    if (status == CALO_OK)
        status = calo_reader_next(work->ctx, stream.reader, options, &second);
    if (second)
        status = ATTEMPT_FAIL(work, CALO_BAD_INPUT,
                              "standard input holds several pictures, where one is wanted");
    calo_image_free(second);
    input_close(&stream);
    return status;
}

/* A list of names is bytes rather than text, so calo_load_text does not serve. A zero follows them.
 * NULL, with errno set, on failure. */
static char *read_bytes(const char *path, size_t *size)
{
    int fd = open_for_reading(path);
    if (fd < 0)
        return NULL;
    char piece[16384];
    draft gathered;
    FILE *stream = draft_open(&gathered);
    ssize_t count;
    while ((count = read(fd, piece, sizeof piece)) > 0)
        fwrite(piece, count, 1, stream);
    int error = errno;
    char *bytes = draft_close(&gathered);
    *size = gathered.size;
    close(fd);
    if (count == 0)
        return bytes;
    free(bytes);
    errno = error;
    return NULL;
}

/* Editors leave blanks around a name, and Windows copies paths in quotes. */
static const char *tidied(char *line)
{
    static const char wrapping[] = " \t\"";
    char *start = line + strspn(line, wrapping), *end = strchr(start, 0);
    while (end > start && strchr(wrapping, end[-1]))
        end--;
    if ((start == line && !*end) || access(line, F_OK) == 0)
        return line;
    *end = 0;
    return start;
}

static void add_listed(char *list, size_t size, text_list *inputs)
{
    const char *separators = memchr(list, 0, size) ? "" : "\r\n", *mark = "\xef\xbb\xbf";
    char *name = starts_with(list, mark) ? list + strlen(mark) : list;
    while (name < list + size) {
        size_t length = strcspn(name, separators);
        name[length] = 0;
        const char *path = separators[0] ? tidied(name) : name;
        if (path[0])
            text_list_add(inputs, is_standard(path) ? "./-" : path);
        name += length + 1;
    }
}

static calo_status read_list(calo_context *ctx, const char *path, text_list *inputs)
{
    size_t size;
    SCOPED char *bytes = read_bytes(path, &size);
    if (!bytes)
        return FAIL(CALO_BAD_INPUT, "%s: %s", input_name(path), strerror(errno));
    if (!starts_with(bytes, "\xff\xfe") && !starts_with(bytes, "\xfe\xff")) {
        add_listed(bytes, size, inputs);
        return CALO_OK;
    }
    /* UTF-16, as PowerShell saves a list, is text after all. */
    if (is_device(path))
        return FAIL(CALO_BAD_INPUT, "%s is UTF-16; name its file instead", input_name(path));
    const calo_blob *text;
    TRY(reported(ctx, calo_load_text(ctx, path, &text)));
    SCOPED char *list = new_text("%s", (const char *)text->data);
    calo_blob_free(text);
    add_listed(list, strlen(list), inputs);
    return CALO_OK;
}

const char *companion_path(const option_set *own, const calo_param *param)
{
    return may_name_file(param) ? own->typed[param - own->table] : NULL;
}

int standard_companions(const option_set *own)
{
    int count = 0;
    for (const calo_param *param = own->table; param->name; param++)
        count += is_standard(companion_path(own, param));
    return count;
}

calo_status settle_standard_input(request *asked, const calo_op *op, int others)
{
    if (asked->inputs.count == 0 && !asked->common.files_from && op->arity != CALO_NONE_TO_ONE)
        text_list_add(&asked->inputs, "-");
    int readers = is_standard(asked->common.files_from);
    for (int i = 0; i < asked->inputs.count; i++)
        readers += is_standard(asked->inputs.items[i]);
    if (readers > 0 && isatty(STDIN_FILENO))
        return FAIL(CALO_BAD_USAGE, "no input; name a file or pipe one in, or see '%s --help'",
                    console_name());
    if (readers + standard_companions(&asked->own) + others > 1)
        return FAIL(CALO_BAD_USAGE, "standard input can stand for only one file; name the others");
    return CALO_OK;
}

calo_status gather_inputs(request *asked)
{
    const char *list = asked->common.files_from;
    TRY(settle_standard_input(asked, asked->op, 0));
    return list ? read_list(asked->ctx, list, &asked->inputs) : CALO_OK;
}
