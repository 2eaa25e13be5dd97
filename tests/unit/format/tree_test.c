/* Paths, file lists, and trees on disk. tests/e2e/test_bad_packages.py offers hostile archives to the real program. */
#include "format/support/file.h"
#include "format/tree.h"
#include "tests/unit/format/table.h"
#include <unistd.h>

#define EIGHT(text) text text text text text text text text

static void unsafe_paths_are_refused_by_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/etc/passwd", "absolute"},
        {"a/../../b", "`..`"},
        {"a//b", "empty"},
        {"./a", "`.`"},
        {"", "empty"},
        {"a/", "empty"},
        {"a\\b", "backslash"},
        {"a\x1B[2J", "control"},
        {"caf\xE9", "UTF-8"},
        {"x/.GIT/config", ".git"},
        {".g\xE2\x80\x8Cit/config", ".git"},
        {EIGHT("a/a/a/a/") "a", "32 deep"},
        {EIGHT(EIGHT("abcd")), "255 bytes"},
        {EIGHT(EIGHT("abcdefghijklmnopq")), "1024 bytes"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        assert_false(sw_file_path_check(cases[i][0], &err));
        expect_error(cases[i][0], err, cases[i][1]);
    }
    assert_true(sw_file_path_check("a b/..c/.gitignore/\xE7\xBF\xBB.md", NULL));
}

static void paths_that_some_system_would_merge_collide(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"README", "readme", "letter case"},
        {"A/x", "a/y", "letter case"},
        {"caf\xC3\xA9", "cafe\xCC\x81", "Unicode form"},
        {"a", "a/b", "twice"},
        {"a", "a", "twice"},
        {"a/x", "a/y", "no error"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        const sw_file_list files = {(sw_file_entry[]){{.path = cases[i][0]}, {.path = cases[i][1]}}, 2, 2};
        assert_int_equal(sw_file_list_check_collisions(&files, &err), sw_equal(cases[i][2], "no error"));
        expect_error(cases[i][0], err, cases[i][2]);
    }
}

static sw_digest digest_of(sw_file_entry first, sw_file_entry second)
{
    return sw_content_digest(&(sw_file_list){(sw_file_entry[]){first, second}, 2, 2});
}

static void the_content_digest_covers_paths_modes_and_bytes_only(void **state)
{
    (void)state;
    const sw_file_entry a = {.path = "a"}, cafe = {.path = "caf\xC3\xA9"};
    const sw_digest base = digest_of(a, cafe);
    const sw_digest same[] = {digest_of(cafe, a), digest_of(a, (sw_file_entry){.path = "cafe\xCC\x81"})};
    const sw_digest other[] = {
        digest_of((sw_file_entry){.path = "a", .executable = true}, cafe),
        digest_of((sw_file_entry){.path = "a", .irregular = true}, cafe),
        digest_of((sw_file_entry){.path = "a", .digest = {{1}}}, cafe),
        digest_of((sw_file_entry){.path = "b"}, cafe),
    };
    for (size_t i = 0; i < SW_COUNT(same); i++)
        assert_true(sw_digest_equal(&base, &same[i]));
    for (size_t i = 0; i < SW_COUNT(other); i++)
        assert_false(sw_digest_equal(&base, &other[i]));
    sw_digest parsed;
    assert_true(sw_content_digest_parse(sw_str_from(sw_content_digest_text(&base).text), &parsed));
    assert_true(sw_digest_equal(&base, &parsed));
}

static sw_file_list list_folder(sw_arena *arena, int fd, bool everything, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    sw_file_list files = {0};
    assert_true(sw_tree_open_folder(fd, ".", &(sw_folder_options){.everything = everything}, &tree, NULL));
    return sw_tree_list(tree, NULL, arena, &files, err) ? files : (sw_file_list){0};
}

static void an_unpacked_tree_lists_the_same_and_shows_each_change(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    static const char *const paths[] = {"a.txt", "a/b/c", "a/bc/d", "ab/e", "gone", "run"};
    for (size_t i = 0; i < SW_COUNT(paths); i++)
        sw_tree_add(tree, paths[i], sw_str_from(paths[i]), sw_equal(paths[i], "run"));
    const char *folder;
    SW_AUTO_FD int fd = -1;
    sw_file_list written;
    assert_true(sw_dir_make_temporary(arena, NULL, &folder, NULL) && sw_dir_open(AT_FDCWD, folder, &fd, NULL));
    expect_success("unpack", sw_tree_unpack(tree, fd, NULL, arena, &written, &err), &err);
    sw_file_list found = list_folder(arena, fd, false, NULL);
    assert_int_equal(found.count, SW_COUNT(paths));
    assert_int_equal(sw_file_list_compare(arena, &written, &found).count, 0);

    assert_true(sw_file_write(fd, "a/b/c", SW_STR("edit"), 0, NULL) &&
                sw_file_write(fd, ".git/x", SW_STR(""), 0, NULL));
    assert_int_equal(unlinkat(fd, "gone", 0) | symlinkat("/", fd, "link") | fchmodat(fd, "run", 0644, 0), 0);
    found = list_folder(arena, fd, true, NULL);
    const sw_file_changes changes = sw_file_list_compare(arena, &written, &found);
    SW_AUTO_BUF sw_buf summary = {0};
    SW_EACH (change, &changes)
        sw_buf_printf(&summary, "%s %s; ", sw_file_change_name(change->kind), change->path);
    assert_string_equal(sw_buf_text(&summary), "added .git/x; edited a/b/c; removed gone; added link; mode run; ");
    assert_int_equal(list_folder(arena, fd, false, &err).count, 0);
    expect_error("link", err, "`link` is a symbolic link");
}

typedef struct {
    sw_buf text;
    size_t pieces, line_length;
} piece_record;

static void record_piece(void *user, const char *path, sw_str piece, size_t first_line)
{
    (void)path;
    piece_record *record = user;
    assert_int_equal(first_line, 1 + record->text.length / record->line_length);
    assert_true(sw_str_ends_with(piece, "\n") && piece.length <= SW_TREE_PIECE_BYTES);
    sw_buf_add(&record->text, piece);
    record->pieces++;
}

static void a_large_file_is_shown_in_pieces_that_end_at_lines(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    SW_AUTO_BUF sw_buf text = {0};
    while (text.length < (size_t)5 * SW_TREE_PIECE_BYTES / 2)
        sw_buf_printf(&text, "%098zu\n", text.length);
    sw_tree_add(tree, "big", sw_buf_view(&text), false);
    piece_record record = {.line_length = 99};
    sw_file_list files;
    assert_true(
        sw_tree_list(tree, &(sw_tree_pass_options){.inspect = record_piece, .user = &record}, arena, &files, NULL));
    assert_int_equal(record.pieces, 3);
    assert_true(sw_str_equal(sw_buf_view(&record.text), sw_buf_view(&text)));
    sw_buf_release(&record.text);
}

static void threads_unpack_the_same_files_and_name_a_collision(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    const char *zeros = sw_arena_alloc(arena, SW_MIB), *folder;
    for (size_t i = 0; i < 300; i++)
        sw_tree_add(tree, sw_arena_format(arena, "%zu/%zu", i % 7, i), (sw_str){zeros, i % 100 ? i * 100 : SW_MIB},
                    i % 2);
    const sw_tree_pass_options options = {.threads = true};
    SW_AUTO_FD int fd = -1;
    SW_AUTO_FD int second_fd = -1;
    sw_file_list expected, written;
    assert_true(sw_dir_make_temporary(arena, NULL, &folder, NULL) && sw_dir_open(AT_FDCWD, folder, &fd, NULL));
    assert_true(sw_tree_list(tree, NULL, arena, &expected, NULL) &&
                sw_tree_unpack(tree, fd, &options, arena, &written, NULL));
    const sw_file_list found = list_folder(arena, fd, true, NULL);
    assert_int_equal(sw_file_list_compare(arena, &expected, &written).count +
                         sw_file_list_compare(arena, &expected, &found).count,
                     0);

    sw_tree_add(tree, "5/5/below-a-file", SW_STR(""), false);
    assert_true(sw_dir_make_temporary(arena, NULL, &folder, NULL) && sw_dir_open(AT_FDCWD, folder, &second_fd, NULL));
    assert_false(sw_tree_unpack(tree, second_fd, &options, arena, &written, &err));
    expect_error("collision", err, "`5/5` appears twice");
}

static void one_file_is_read_within_its_limit(void **state)
{
    (void)state;
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO_BUF sw_buf text = {0};
    sw_tree_add(tree, "a/b", SW_STR("four"), false);
    assert_true(sw_tree_read(tree, "a/b", 4, &text, NULL, NULL));
    assert_string_equal(sw_buf_text(&text), "four");
    assert_false(sw_tree_read(tree, "a/b", 3, &text, NULL, &err));
    assert_string_equal(err->code, "too_large");
    assert_false(sw_tree_read(tree, "a", 4, &text, NULL, &err));
    assert_string_equal(err->code, "not_found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_paths_are_refused_by_cause),
        cmocka_unit_test(paths_that_some_system_would_merge_collide),
        cmocka_unit_test(the_content_digest_covers_paths_modes_and_bytes_only),
        cmocka_unit_test(an_unpacked_tree_lists_the_same_and_shows_each_change),
        cmocka_unit_test(a_large_file_is_shown_in_pieces_that_end_at_lines),
        cmocka_unit_test(threads_unpack_the_same_files_and_name_a_collision),
        cmocka_unit_test(one_file_is_read_within_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
