/* Texts that are hashed together get the digests that they get alone. */
#include "format/support/sha256.h"
#include "tests/unit/format/table.h"

enum { MAX_TEXTS = 5 };

static void any_order_of_lengths_gives_each_text_its_own_digest(void **state)
{
    (void)state;
    static const size_t lengths[] = {0, 1, 64, 119, 128, 700};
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_order_of_lengths_gives_each_text_its_own_digest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
