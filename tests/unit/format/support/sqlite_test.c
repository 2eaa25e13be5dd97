/* Values go in and come out as they are, and failures are reported. */
#include "format/support/sqlite.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void values_of_each_type_come_back(void **state)
{
    (void)state;
    SW_AUTO(sw_db) db = NULL;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    assert_true(sw_db_open(":memory:", &db, NULL));
    for (int64_t round = 0; round < 2; round++) { /* The second uses the kept statement. */
        SW_AUTO_ROWS sw_rows rows = sw_db_query(db, "SELECT ?, ?, ?, ?, ?", "ttsbi", "'); DROP TABLE t; --",
                                                (const char *)NULL, (sw_str){0}, SW_STR("a\0b"), INT64_MAX - round);
        assert_true(sw_rows_next(&rows));
        assert_string_equal(sw_rows_text(&rows, 0, arena), "'); DROP TABLE t; --");
        assert_null(sw_rows_text(&rows, 1, arena));
        assert_string_equal(sw_rows_text(&rows, 2, arena), "");
        assert_true(sw_str_equal(sw_rows_view(&rows, 3), SW_STR("a\0b")));
        assert_int_equal(sw_rows_int(&rows, 4), INT64_MAX - round);
        assert_false(sw_rows_next(&rows));
        assert_false(sw_rows_next(&rows)); /* And does not start again. */
        assert_true(sw_rows_finish(&rows, NULL));
    }
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    SW_AUTO(sw_db) db = NULL;
    SW_AUTO(sw_error) err = NULL;
    assert_false(sw_db_open("/nonexistent/a.sqlite", &db, &err));
    assert_non_null(strstr(err->messages[0], "/nonexistent/a.sqlite"));
    assert_true(sw_db_open(":memory:", &db, NULL));
    assert_false(sw_db_run(db, &err, "SELECT * FROM missing", ""));
    assert_non_null(strstr(err->messages[0], "no such table"));
    assert_true(sw_db_script(db, "CREATE TABLE t (a UNIQUE); INSERT INTO t VALUES (1)", NULL));
    assert_false(sw_db_run(db, &err, "INSERT INTO t VALUES (?)", "i", (int64_t)1));
    assert_true(sw_error_is(err, "database"));
    assert_true(sw_db_run(db, NULL, "INSERT INTO t VALUES (?)", "i", (int64_t)2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_each_type_come_back),
        cmocka_unit_test(failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
