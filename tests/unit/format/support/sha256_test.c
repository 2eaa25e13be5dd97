/* Texts that are hashed together get the digests that they get alone. */
#include "format/support/sha256.h"
#include "tests/unit/format/table.h"

enum { MAX_TEXTS = 5 };

static void any_order_of_lengths_gives_each_text_its_own_digest(void **state)
{
    (void)state;
    static const size_t lengths[] = {0, 1, 64, 119, 128, 256, 311, 320, 700};
    char bytes[1024];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i % 251);
    for (size_t count = 0, orders = 1; count <= MAX_TEXTS; count++, orders *= SW_COUNT(lengths))
        for (size_t order = 0; order < orders; order++) {
            sw_str texts[MAX_TEXTS];
            sw_digest together[MAX_TEXTS + 1] = {0}, alone[MAX_TEXTS + 1] = {0};
            for (size_t i = 0, rest = order; i < count; i++, rest /= SW_COUNT(lengths)) {
                texts[i] = (sw_str){bytes + i, lengths[rest % SW_COUNT(lengths)]};
                alone[i] = sw_sha256(texts[i]);
            }
            sw_sha256_each(texts, count, together);
            assert_memory_equal(together, alone, sizeof alone);
        }
}

static void a_pair_goes_on_from_any_place_in_a_block(void **state)
{
    (void)state;
    char bytes[2048];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i % 251);
    const sw_str first = {bytes, 900}, second = {bytes + 3, 1999};
    for (size_t first_begun = 0; first_begun <= 64; first_begun++)
        for (size_t second_begun = 0; second_begun <= 64; second_begun++) {
            sw_hasher a, b;
            sw_hasher_start(&a);
            sw_hasher_start(&b);
            sw_hasher_add(&a, first.data, first_begun);
            sw_hasher_add(&b, second.data, second_begun);
            sw_hasher_add_pair(&a, sw_str_slice(first, first_begun, SIZE_MAX), &b,
                               sw_str_slice(second, second_begun, SIZE_MAX));
            const sw_digest together[] = {sw_hasher_finish(&a), sw_hasher_finish(&b)};
            const sw_digest alone[] = {sw_sha256(first), sw_sha256(second)};
            assert_memory_equal(together, alone, sizeof alone);
        }
}

/* libcrypto counts bits in two words. */
static void a_pair_counts_past_512_mib(void **state)
{
    (void)state;
    static char piece[(1 << 20) + 1];
    const sw_str text = {piece, sizeof piece};
    sw_hasher a, b, alone;
    sw_hasher_start(&a);
    sw_hasher_start(&b);
    sw_hasher_start(&alone);
    for (size_t i = 0; i < 513; i++) {
        sw_hasher_add_pair(&a, text, &b, text);
        sw_hasher_add(&alone, text.data, text.length);
    }
    const sw_digest expected = sw_hasher_finish(&alone), found[] = {sw_hasher_finish(&a), sw_hasher_finish(&b)};
    assert_true(sw_digest_equal(&found[0], &expected) && sw_digest_equal(&found[1], &expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_order_of_lengths_gives_each_text_its_own_digest),
                                       cmocka_unit_test(a_pair_goes_on_from_any_place_in_a_block),
                                       cmocka_unit_test(a_pair_counts_past_512_mib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
