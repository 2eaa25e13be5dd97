/* Reads the table of word vectors. */
#include "format/search/vectors.h"
#include "format/search/words.h"

#define FORMAT_NAME "swpm-vectors "
enum { MAGIC_BYTES = 16, HEADER_BYTES = MAGIC_BYTES + 8, OFFSET_BYTES = 4, WEIGHT_SCALE = 64 };
enum { MIN_PART_BYTES = 3, MAX_JOINED_WORDS = 32 };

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

/* The likeliest reading has the fewest and commonest parts. */
static void add_parts(const sw_vectors *table, const char *word, sw_arena *arena, sw_strings *out)
{
    struct {
        float cost; /* Of reading from here to the end; 0 when that cannot be done. */
        size_t next;
    } best[SW_WORD_MAX_BYTES + 1] = {0};
    const size_t length = strlen(word);
    best[length].cost = 1;
    for (size_t start = length; start-- > 0;) {
        for (size_t end = start + MIN_PART_BYTES, row = 0; end <= length; end++) {
            char part[SW_WORD_MAX_BYTES + 1] = {0};
            memcpy(part, word + start, end - start);
            if (best[end].cost == 0 || !sw_vectors_find(table, part, &row))
                continue;
            float cost = best[end].cost + 1 + sw_vectors_weight(table, row);
            if (best[start].cost == 0 || cost < best[start].cost) {
                best[start].cost = cost;
                best[start].next = end;
            }
        }
    }
    for (size_t at = 0; best[0].cost > 0 && at < length; at = best[at].next)
        SW_PUSH(arena, out, sw_arena_str(arena, (sw_str){word + at, best[at].next - at}));
}

char *sw_vectors_unjoin(const sw_vectors *table, const char *text, sw_arena *arena)
{
    sw_strings words = sw_words_split(arena, sw_str_from(text), SW_WORDS_OF_QUERY, MAX_JOINED_WORDS), parts = {0};
    size_t row = 0;
    SW_EACH (word, &words)
        if (!sw_vectors_find(table, *word, &row))
            add_parts(table, *word, arena, &parts);
    return sw_strings_join(arena, &parts, " ");
}
