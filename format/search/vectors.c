/* Reads the table of word vectors. */
#include "format/search/vectors.h"

#define FORMAT_NAME "swpm-vectors "
enum { MAGIC_BYTES = 16, HEADER_BYTES = MAGIC_BYTES + 8, OFFSET_BYTES = 4, WEIGHT_SCALE = 64 };

static size_t read_number(const unsigned char *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
}

bool sw_vectors_parse(sw_str bytes, sw_vectors *out, sw_error **err)
{
    if (bytes.length < HEADER_BYTES || !sw_str_starts_with(bytes, FORMAT_NAME))
        return sw_error_set(err, "this is not a table of word vectors");
    if (memcmp(bytes.data, FORMAT_NAME "1\n", MAGIC_BYTES) != 0)
        return sw_error_raise(err, SW_FAILED, "newer_format", "the word vectors are in a newer format than `%s1`",
                              FORMAT_NAME);
    const unsigned char *start = (const unsigned char *)bytes.data;
    size_t count = read_number(start + MAGIC_BYTES);
    size_t spellings_at = HEADER_BYTES + count * (OFFSET_BYTES + SW_VECTOR_DIMENSIONS + 1);
    if (count > SW_VECTORS_MAX_WORDS || read_number(start + MAGIC_BYTES + 4) != SW_VECTOR_DIMENSIONS ||
        spellings_at >= bytes.length || bytes.data[bytes.length - 1] != '\0')
        return sw_error_set(err, "the table of word vectors is cut short or damaged");
    *out = (sw_vectors){
        .count = count,
        .offsets = start + HEADER_BYTES,
        .vectors = (const int8_t *)start + HEADER_BYTES + count * OFFSET_BYTES,
        .weights = start + spellings_at - count,
        .spellings = sw_str_slice(bytes, spellings_at, bytes.length),
    };
    return true;
}

bool sw_vectors_find(const sw_vectors *table, const char *word, size_t *row)
{
    for (size_t low = 0, high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2, offset = read_number(table->offsets + middle * OFFSET_BYTES);
        int order = strcmp(word, table->spellings.data + SW_MIN(offset, table->spellings.length - 1));
        if (order == 0) {
            *row = middle;
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

float sw_vectors_weight(const sw_vectors *table, size_t row)
{
    return (float)table->weights[row] / WEIGHT_SCALE;
}
