/* The JSON Schema organisation's own test suite, and its meta-schemas against our table of keywords. */
#include "format/schema/schema.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include <setjmp.h>

#include <cmocka.h>

#define SUITE "../shared/data/json-schema-suite"
#define META_SCHEMAS "/usr/lib/python3/dist-packages/jsonschema/schemas/"

static const char *suite_folder(sw_arena *arena, const char *name)
{
    return sw_path_join(arena, SUITE, name);
}

static json_t *load(sw_arena *arena, const char *path)
{
    json_error_t error;
    json_t *document = json_load_file(path, JSON_ALLOW_NUL | JSON_DECODE_ANY, &error);
    if (!document)
        fail_msg("%s: %s", path, error.text);
    return sw_json_own(arena, document);
}

static void remotes_add(sw_arena *arena, const char *folder, const char *uri, json_t *documents)
{
    sw_strings names = {0};
    assert_true(sw_dir_list(AT_FDCWD, folder, arena, &names, NULL));
    SW_EACH (name, &names) {
        const char *path = sw_path_join(arena, folder, *name);
        const char *inner = sw_arena_format(arena, "%s/%s", uri, *name);
        if (sw_dir_exists(AT_FDCWD, path))
            remotes_add(arena, path, inner, documents);
        else
            json_object_set(documents, inner, load(arena, path));
    }
}

static size_t group_run(const json_t *group, const sw_schema_options *options)
{
    SW_AUTO(sw_schema) schema = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (!sw_schema_compile(json_object_get(group, "schema"), options, &schema, &err))
        fail_msg("%s: %s", sw_json_text(group, "description"), sw_error_text(err));
    const json_t *tests = json_object_get(group, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        const bool valid = sw_schema_validate(schema, json_object_get(test, "data"), &err);
        /* A refusal must come from a rule: giving up would also refuse. */
        const json_t *problem = valid ? NULL : json_array_get(json_object_get(err->details, "problems"), 0);
        if (valid != json_is_true(json_object_get(test, "valid")) || sw_equal(sw_json_text(problem, "rule"), "limit"))
            fail_msg("%s: %s: %s", sw_json_text(group, "description"), sw_json_text(test, "description"),
                     valid ? "accepted" : sw_error_text(err));
    }
    return json_array_size(tests);
}

static json_t *groups_load(sw_arena *arena, const char *name)
{
    const char *folder = suite_folder(arena, name);
    json_t *groups = sw_json_own(arena, json_array());
    sw_strings files = {0};
    assert_true(sw_dir_list(AT_FDCWD, folder, arena, &files, NULL));
    SW_EACH (file, &files)
        json_array_extend(groups, load(arena, sw_path_join(arena, folder, *file)));
    return groups;
}

static size_t folder_run(const char *name, sw_schema_options options)
{
    if (!sw_dir_exists(AT_FDCWD, SUITE))
        skip();
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const json_t *groups = groups_load(arena, name);
    json_t *documents = sw_json_own(arena, json_object());
    remotes_add(arena, suite_folder(arena, "remotes"), "http://localhost:1234", documents);
    options.documents = documents;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        count += group_run(json_array_get(groups, i), &options);
    return count;
}

static void passes_every_required_test_of_draft_2020_12(void **state)
{
    (void)state;
    assert_int_equal(folder_run("draft2020-12", (sw_schema_options){.ignore_formats = true}), 1299);
}

static void passes_every_required_test_of_draft_7(void **state)
{
    (void)state;
    assert_int_equal(folder_run("draft7", (sw_schema_options){.draft = SW_SCHEMA_DRAFT_7, .ignore_formats = true}),
                     927);
}

static void passes_the_optional_format_tests(void **state)
{
    (void)state;
    assert_true(folder_run("formats", (sw_schema_options){0}) > 300);
}

static void keywords_collect(const json_t *meta_schema, json_t *keywords)
{
    json_object_update(keywords, json_object_get(meta_schema, "properties"));
}

/* Gives every keyword of the published meta-schema every kind of value, and asks both. */
static void meta_schemas_compare(const char *file, const char *uri)
{
    if (!sw_dir_exists(AT_FDCWD, META_SCHEMAS))
        skip();
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const json_t *published = load(arena, file);
    const sw_schema_options options = {.ignore_formats = true,
                                       .documents = load(arena, META_SCHEMAS "vocabularies.json")};
    SW_AUTO(json_t) reference = json_pack("{s:s}", "$ref", uri);
    SW_AUTO(sw_schema) theirs = NULL;
    SW_AUTO(sw_schema) ours = NULL;
    assert_true(sw_schema_compile(published, &options, &theirs, NULL));
    assert_true(sw_schema_compile(reference, NULL, &ours, NULL));

    SW_AUTO(json_t) keywords = json_object();
    keywords_collect(published, keywords);
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)options.documents, name, member)
        keywords_collect(member, keywords);
    assert_true(json_object_size(keywords) > 50);
    SW_AUTO(json_t) values = json_loads(
        "[null, true, false, -1, 0, 2, 2.0, 2.5, \"\", \"string\", \"a#\", \"a#b\", \"9a\", [], [1], [\"a\"],"
        " [\"a\", \"a\"], [\"null\", \"array\"], [\"null\", \"null\"], [{}], [true, {\"type\": 1}], {}, {\"type\": 1},"
        " {\"a\": 1}, {\"a\": true}, {\"a\": {}}, {\"a\": {\"not\": 1}}, {\"a\": []}, {\"a\": [\"b\"]}, {\"a\": [1]}]",
        0, NULL);
    json_object_foreach (keywords, name, member) {
        for (size_t i = 0; i < json_array_size(values); i++) {
            SW_AUTO(json_t) schema = json_pack("{s:O}", name, json_array_get(values, i));
            if (sw_schema_validate(ours, schema, NULL) != sw_schema_validate(theirs, schema, NULL))
                fail_msg("%s judges %s otherwise", uri, json_dumps(schema, 0));
        }
    }
}

static void meta_check_agrees_with_the_published_meta_schemas(void **state)
{
    (void)state;
    meta_schemas_compare(META_SCHEMAS "draft2020-12.json", "https://json-schema.org/draft/2020-12/schema");
    meta_schemas_compare(META_SCHEMAS "draft7.json", "http://json-schema.org/draft-07/schema#");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_every_required_test_of_draft_2020_12),
        cmocka_unit_test(passes_every_required_test_of_draft_7),
        cmocka_unit_test(passes_the_optional_format_tests),
        cmocka_unit_test(meta_check_agrees_with_the_published_meta_schemas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
