/* A package that is hashed while it arrives. */
#include "swpm/sources/body.h"
#include "tests/unit/format/table.h"
#include <sodium.h>

static void check_arrival(size_t envelope_bytes, size_t payload_bytes, size_t piece_bytes, bool has_digests)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *folder;
    assert_true(sw_dir_make_temporary(arena, NULL, &folder, NULL));
    char *payload = sw_arena_alloc(arena, payload_bytes);
    randombytes_buf(payload, payload_bytes);
    SW_AUTO_BUF sw_buf file = {0};
    sw_package_write_envelope((sw_str){sw_arena_alloc(arena, envelope_bytes), envelope_bytes}, &file);
    sw_buf_add_bytes(&file, payload, payload_bytes);

    SW_AUTO_BODY sw_body body = {0};
    for (size_t at = 0; at < file.length; at += piece_bytes) {
        assert_true(sw_body_append(&body, sw_str_slice(sw_buf_view(&file), at, at + piece_bytes), folder, NULL));
        sw_body_hash_ahead(&body);
    }
    sw_body_finish_hashing(&body);
    assert_int_equal(body.has_digests, has_digests);

    sw_digest found, expected = sw_sha256(sw_buf_view(&file));
    assert_true(sw_body_rewind(&body, NULL) && sw_body_digest(&body, &found, NULL));
    assert_true(sw_digest_equal(&found, &expected));
    sw_package package;
    if (!sw_package_open(sw_body_package(&body), arena, &package, NULL)) {
        assert_true(envelope_bytes > SW_ENVELOPE_MAX_BYTES);
        return;
    }
    assert_true(sw_package_hash(&package, 0, &found, NULL) && sw_digest_equal(&found, &expected));
    expected = sw_sha256((sw_str){payload, payload_bytes});
    assert_true(sw_package_hash(&package, package.payload_offset, &found, NULL) && sw_digest_equal(&found, &expected));
}

static void its_digests_are_those_of_its_bytes(void **state)
{
    (void)state;
    check_arrival(900, 1000, 100, true);
    check_arrival(0, 0, 100, true);
    check_arrival(900, SW_MIB, 128 * SW_KIB, false);
    check_arrival(900, 9 * SW_MIB + 1, 128 * SW_KIB, true);
    check_arrival(0, 4 * SW_MIB - 8, 4 * SW_MIB, true);
    check_arrival(SW_ENVELOPE_MAX_BYTES, 3 * SW_MIB, 70001, true);
    check_arrival(SW_ENVELOPE_MAX_BYTES + 1, 3 * SW_MIB, 70001, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(its_digests_are_those_of_its_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
