/* A mutator for texts. libFuzzer's own changes bytes, so it seldom leaves a text well formed and
 * one of its numbers extreme. Half of the time, this one does just that. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* The edges of the number types, and the limits that the parsers set. */
static const char *const extremes[] = {
    "0",    "1",     "-1",     "2",     "0.5",        "0.1",        "-0.1",
    "1e-7", "1e-30", "1e-45",  "1e6",   "-1e6",       "1e9",        "-1e9",
    "1e18", "3e38",  "1e-320", "1e308", "-1e308",     "0.9999999",  "16777216",
    "255",  "256",   "65535",  "65536", "2147483647", "4294967296", "9223372036854775807",
};

static int is_in_number(uint8_t byte)
{
    return isdigit(byte) || byte == '.' || byte == '-';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    size_t start = size > 0 && rand_r(&seed) % 2 ? (size_t)rand_r(&seed) % size : size;
    while (start < size && !isdigit(data[start]))
        start++;
    if (start == size)
        return LLVMFuzzerMutate(data, size, room);

    size_t end = start;
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    while (end < size && (is_in_number(data[end]) || data[end] == 'e'))
        end++;
    const char *number = extremes[(size_t)rand_r(&seed) % (sizeof extremes / sizeof *extremes)];
    const size_t length = strlen(number), new_size = size - (end - start) + length;
    if (new_size > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    mempcpy(data + start, number, length);
    return new_size;
}
