/* Two hashes at once. Each SHA instruction waits for the one before, so the processor has room for a second text.
 *
 * libcrypto has a routine for that, but no header declares it: only its static library for x86-64 gives it out, and its
 * arguments are known for one major version. Anywhere else the texts go one after the other. */
#include "format/support/processor.h"
#include "format/support/sha256.h"
#include <limits.h>
#include <openssl/opensslv.h>
#include <openssl/sha.h>
#include <stdalign.h>

enum { KNOWN_MAJOR_VERSION = 3, LANES = 8, STATE_WORDS = 8, MIN_BYTES = 4 * SHA256_CBLOCK };

typedef struct {
    const char *bytes;
    int blocks;
} lane;

__attribute__((weak, visibility("hidden"))) void sha256_multi_block(SHA_LONG (*words)[LANES], const lane *lanes,
                                                                    int groups_of_four);

static bool can_pair(void)
{
    return OPENSSL_VERSION_MAJOR == KNOWN_MAJOR_VERSION && SW_PROCESSOR_HAS(SHA) && sha256_multi_block;
}

static void add_blocks(SHA256_CTX *const states[2], const sw_str texts[2], size_t blocks)
{
    alignas(32) SHA_LONG words[STATE_WORDS][LANES] = {0};
    const lane lanes[LANES] = {{texts[0].data, (int)blocks}, {texts[1].data, (int)blocks}};
    for (size_t i = 0; i < 2; i++)
        for (size_t word = 0; word < STATE_WORDS; word++)
            words[word][i] = states[i]->h[word];
    sha256_multi_block(words, lanes, 1);
    for (size_t i = 0; i < 2; i++) {
        for (size_t word = 0; word < STATE_WORDS; word++)
            states[i]->h[word] = words[word][i];
        const uint64_t bits = ((uint64_t)states[i]->Nh << 32 | states[i]->Nl) + blocks * SHA256_CBLOCK * CHAR_BIT;
        states[i]->Nh = (SHA_LONG)(bits >> 32);
        states[i]->Nl = (SHA_LONG)bits;
    }
}

void sw_hasher_add_pair(sw_hasher *first, sw_str first_text, sw_hasher *second, sw_str second_text)
{
    sw_hasher *const hashers[] = {first, second};
    SHA256_CTX *const states[] = {(SHA256_CTX *)first, (SHA256_CTX *)second};
    sw_str texts[] = {first_text, second_text};
    if (SW_MIN(first_text.length, second_text.length) >= MIN_BYTES && can_pair()) {
        for (size_t i = 0; i < 2; i++) {
            const size_t to_end_of_block = -states[i]->num % SHA256_CBLOCK;
            sw_hasher_add(hashers[i], texts[i].data, to_end_of_block);
            texts[i] = sw_str_slice(texts[i], to_end_of_block, SIZE_MAX);
        }
        const size_t blocks = SW_MIN(SW_MIN(texts[0].length, texts[1].length) / SHA256_CBLOCK, INT_MAX);
        add_blocks(states, texts, blocks);
        for (size_t i = 0; i < 2; i++)
            texts[i] = sw_str_slice(texts[i], blocks * SHA256_CBLOCK, SIZE_MAX);
    }
    for (size_t i = 0; i < 2; i++)
        sw_hasher_add(hashers[i], texts[i].data, texts[i].length);
}
