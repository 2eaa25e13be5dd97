/* Notes, tile paths, and the log's hashes against the plain recursive definition. */
#include "format/support/codec.h"
#include "keys/log/fields.h"
#include "keys/log/log_view.h"
#include "keys/log/note.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define VECTOR_NAME "swpm.example/log"
#define VECTOR_BODY VECTOR_NAME "\n3\nNmQuc8JUCrEh46a/lUWwokmCzYMOsT080Z3jzmwCHsE=\n"
#define VECTOR_SIGNATURE                                                                                               \
    "\xe2\x80\x94 " VECTOR_NAME " Oy5HIcH52axeXIwYWY1N2alaadwiWhoqkO3lfqMMzcRYfXUIEM+16QTId1hUkSY8ysN3q/5WfwTqsh3iIg"  \
    "i5d2bNBQk=\n"
#define FOREIGN_SIGNATURE "\xe2\x80\x94 witness AAAA\n"

static const unsigned char zero_seed[32];

static void note_matches_the_published_vector(void **state)
{
    (void)state;
    const sw_digest leaves[] = {sw_merkle_leaf(SW_STR("a")), sw_merkle_leaf(SW_STR("b")), sw_merkle_leaf(SW_STR("c"))};
    const sw_digest root = sw_merkle_root(leaves, 3);
    SW_AUTO_BUF sw_buf body = {0};
    sw_buf_add_text(&body, VECTOR_NAME "\n3\n");
    sw_base64_encode((sw_str){(const char *)root.bytes, sizeof root.bytes}, &body);
    sw_buf_add_char(&body, '\n');

    SW_AUTO(sw_secret_key) key = sw_secret_key_from_seed(zero_seed);
    SW_AUTO_BUF sw_buf note = {0};
    SW_AUTO_BUF sw_buf verifier = {0};
    sw_note_write(sw_buf_view(&body), VECTOR_NAME, key, &note);
    sw_note_write_verifier(VECTOR_NAME, sw_secret_key_public(key), &verifier);
    assert_string_equal(note.data, VECTOR_BODY "\n" VECTOR_SIGNATURE);
    assert_string_equal(verifier.data, VECTOR_NAME "+3b2e4721+ATtqJ7zOtqQtYqOo0CpvDXNlMhV3HeJDpjrASKGLWdop");
}

static void note_is_accepted_only_whole_and_signed(void **state)
{
    (void)state;
    static const struct {
        const char *label, *text;
        bool accepted;
    } cases[] = {
        {"as signed", VECTOR_BODY "\n" VECTOR_SIGNATURE, true},
        {"cosigned", VECTOR_BODY "\n" FOREIGN_SIGNATURE VECTOR_SIGNATURE, true},
        {"signed by others only", VECTOR_BODY "\n" FOREIGN_SIGNATURE, false},
        {"line added", VECTOR_BODY "more\n\n" VECTOR_SIGNATURE, false},
        {"text after it", VECTOR_BODY "\n" VECTOR_SIGNATURE "more\n", false},
        {"cut in a signature", VECTOR_BODY "\n" VECTOR_SIGNATURE "\xe2\x80\x94 wit", false},
        {"no signature", VECTOR_BODY "\n", false},
        {"no body", "\n" VECTOR_SIGNATURE, false},
        {"empty", "", false},
    };
    SW_AUTO(sw_secret_key) key = sw_secret_key_from_seed(zero_seed);
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        sw_note note;
        const bool accepted = sw_note_parse(sw_str_from(cases[i].text), &note) &&
                              sw_note_is_signed_by(&note, VECTOR_NAME, sw_secret_key_public(key));
        if (accepted != cases[i].accepted)
            fail_msg("%s", cases[i].label);
    }
}

static void numbers_have_one_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool valid;
    } cases[] = {{"0", true},
                 {"9007199254740991", true},
                 {"9007199254740992", false},
                 {"01", false},
                 {"-1", false},
                 {"1 ", false},
                 {" 1", false},
                 {"", false}};
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        sw_str line = sw_str_from(cases[i].text);
        uint64_t number = 0;
        if (sw_field_number(&line, &number) != cases[i].valid)
            fail_msg("`%s`", cases[i].text);
    }
}

static void tile_paths_follow_the_specification(void **state)
{
    (void)state;
    assert_string_equal(sw_tile_path((sw_tile){0, 5, 256}).text, "tile/0/005");
    assert_string_equal(sw_tile_path((sw_tile){0, 1000, 256}).text, "tile/0/x001/000");
    assert_string_equal(sw_bundle_path((sw_tile){0, 1234067, 7}).text, "tile/entries/x001/x234/067.p/7");
    assert_string_equal(sw_tile_path(sw_tile_at_edge(0, 70000)).text, "tile/0/273.p/112");
    assert_string_equal(sw_tile_path(sw_tile_at_edge(1, 70000)).text, "tile/1/001.p/17");
    assert_string_equal(sw_tile_path(sw_tile_at_edge(2, 70000)).text, "tile/2/000.p/1");
    assert_int_equal(sw_tile_at_edge(0, 256).width, 0);
}

enum { MOST_LEAVES = 65536 + 300 };

typedef struct {
    sw_digest leaves[MOST_LEAVES], tile[SW_TILE_WIDTH];
    const char *damaged_path;
} plain_log;

static bool compute_tile(void *user, sw_tile tile, sw_str *out, sw_error **err)
{
    (void)err;
    plain_log *log = user;
    const size_t span = (size_t)1 << (tile.level * SW_TILE_HEIGHT);
    for (size_t i = 0; i < tile.width; i++)
        log->tile[i] = sw_merkle_root(log->leaves + (tile.index * SW_TILE_WIDTH + i) * span, span);
    log->tile[0].bytes[0] ^= sw_equal(log->damaged_path, sw_tile_path(tile).text);
    *out = (sw_str){(const char *)log->tile, tile.width * sizeof(sw_digest)};
    return true;
}

static plain_log *plain_log_new(sw_arena *arena)
{
    plain_log *log = SW_ARENA_NEW(arena, plain_log);
    for (size_t i = 0; i < MOST_LEAVES; i++)
        log->leaves[i] = sw_merkle_leaf((sw_str){(const char *)&i, sizeof i});
    return log;
}

static void check_position(sw_log_view *view, const plain_log *log, const sw_checkpoint *checkpoint, uint64_t position)
{
    sw_merkle_path path;
    const sw_digest *leaf = &log->leaves[position];
    assert_true(sw_log_view_path(view, position, &path, NULL));
    assert_true(sw_merkle_path_holds(&path, leaf, position, checkpoint->size, &checkpoint->root));
    assert_false(sw_merkle_path_holds(&path, leaf, position + 1, checkpoint->size, &checkpoint->root));
    assert_false(sw_merkle_path_holds(&path, leaf + 1, position, checkpoint->size, &checkpoint->root));

    sw_digest earlier;
    const sw_digest expected = sw_merkle_root(log->leaves, position);
    assert_true(sw_log_view_hash(view, 0, position, &earlier, NULL));
    assert_memory_equal(&earlier, &expected, sizeof earlier);
}

static void edge_and_view_agree_with_the_definition(void **state)
{
    (void)state;
    static const uint64_t sizes[] = {1, 2, 3, 7, 255, 256, 257, 511, 512, 1000, 65536, MOST_LEAVES - 1};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    plain_log *log = plain_log_new(arena);
    sw_log_edge *edge = SW_ARENA_NEW(arena, sw_log_edge);
    for (size_t i = 0; i < SW_COUNT(sizes); i++) {
        while (edge->size < sizes[i])
            sw_log_edge_append(edge, &log->leaves[edge->size]);
        const sw_checkpoint checkpoint = {1, sizes[i], sw_merkle_root(log->leaves, sizes[i])};
        const sw_digest root = sw_log_edge_root(edge);
        assert_memory_equal(&root, &checkpoint.root, sizeof root);

        sw_log_view *view = sw_log_view_new(arena, &checkpoint, compute_tile, log);
        for (uint64_t position = 0; position < sizes[i]; position += 1 + sizes[i] / 7)
            check_position(view, log, &checkpoint, position);
        check_position(view, log, &checkpoint, sizes[i] - 1);
    }
}

static void view_refuses_each_tile_on_the_way_when_it_is_damaged(void **state)
{
    (void)state;
    static const char *const paths[] = {"tile/0/001", "tile/0/002.p/88", "tile/1/000.p/2"};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    plain_log *log = plain_log_new(arena);
    const sw_checkpoint checkpoint = {1, 600, sw_merkle_root(log->leaves, 600)};
    for (size_t i = 0; i < SW_COUNT(paths); i++) {
        log->damaged_path = paths[i];
        SW_AUTO(sw_error) err = NULL;
        sw_digest hash;
        assert_false(sw_log_view_hash(sw_log_view_new(arena, &checkpoint, compute_tile, log), 300, 301, &hash, &err));
        assert_string_equal(err->code, "bad_tile");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(note_matches_the_published_vector),
        cmocka_unit_test(note_is_accepted_only_whole_and_signed),
        cmocka_unit_test(numbers_have_one_spelling),
        cmocka_unit_test(tile_paths_follow_the_specification),
        cmocka_unit_test(edge_and_view_agree_with_the_definition),
        cmocka_unit_test(view_refuses_each_tile_on_the_way_when_it_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
