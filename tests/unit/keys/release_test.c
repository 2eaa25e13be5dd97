/* Keys, envelopes and signed packages. */
#include "format/support/file.h"
#include "keys/envelope.h"
#include "keys/statement.h"
#include "tests/unit/format/table.h"

#define MANIFEST "name: acme/a\nversion: 1.0\ndependencies: {b: ^1}\npermissions: {network: true}\nenv_vars: [TOKEN]\n"
#define COMMIT "0123456789012345678901234567890123456789"

static sw_secret_key *key_from(unsigned char first)
{
    return sw_secret_key_from_seed((unsigned char[32]){first});
}

static void an_envelope_matches_the_known_signature(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_secret_key) key = key_from(0);
    SW_AUTO(sw_secret_key) other = key_from(1);
    SW_AUTO_BUF sw_buf text = {0};
    sw_envelope_write(SW_STATEMENT_MEDIA_TYPE, SW_STR("{}"), (const sw_secret_key *[]){key, key, other}, 3, &text);
    assert_non_null(
        strstr(text.data, "UkEYmFUz0AgX1tVG/R7wiE8FiawAjqkjHtqBkfZitacwP+NO6pFEHRc3INiNjmm2MRGl+0mOcYUprVhdHZLNCQ=="));
    sw_envelope envelope;
    assert_true(sw_envelope_open(sw_buf_view(&text), SW_STATEMENT_MEDIA_TYPE, arena, &envelope, NULL));
    assert_int_equal(envelope.signer_count, 2);
    assert_false(sw_envelope_open(sw_buf_view(&text), "text/plain", arena, &envelope, &err));
    expect_error("type", err, "not a `text/plain`");
    assert_false(sw_release_open_envelope(sw_buf_view(&text), arena, &(sw_release){0}, &err));
    expect_error("two signers", err, "one signer");
}

static void an_envelope_reads_the_same_however_its_payload_is_spelt(void **state)
{
    (void)state;
    static const struct {
        const char *opening;
        bool opens;
    } cases[] = {
        {"{\"payload\":\"e30=\"", true},
        {"{ \"payload\": \"e30=\"", true},
        {"{\"payload\":\"e30\\u003d\"", true},
        {"{\"x\":\"\",\"payload\":\"e30=\"", true},
        {"{\"payload\":\"e30=\",\"payload\":\"W10=\"", false},
        {"{\"payload\":\"e3\n0=\"", false},
        {"{\"payload\":\"e30=\"x", false},
        {"{\"payload\":\"e30=\\\"", false},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_secret_key) key = key_from(0);
    SW_AUTO_BUF sw_buf ours = {0};
    sw_envelope_write("t", SW_STR("{}"), (const sw_secret_key *[]){key}, 1, &ours);
    sw_str rest = sw_buf_view(&ours);
    assert_true(sw_str_take_prefix(&rest, cases[0].opening));
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        const char *text = sw_arena_format(arena, "%s%s", cases[i].opening, rest.data);
        sw_envelope envelope;
        assert_int_equal(sw_envelope_open(sw_str_from(text), "t", arena, &envelope, NULL), cases[i].opens);
        assert_true(!cases[i].opens || sw_str_is(envelope.body, "{}"));
    }
}

static void a_key_has_one_text_whatever_its_key_id(void **state)
{
    (void)state;
    SW_AUTO(sw_secret_key) key = key_from(0);
    const sw_key_text text = sw_public_key_text(sw_secret_key_public(key));
    sw_key_text other_id = text;
    other_id.text[6] = other_id.text[6] == 'A' ? 'B' : 'A';
    sw_public_key parsed;
    assert_true(sw_public_key_parse(sw_str_from(other_id.text), &parsed, NULL));
    assert_string_equal(sw_public_key_text(&parsed).text, text.text);
}

static void build(sw_arena *arena, const char *signed_manifest, sw_buf *package, sw_release *release)
{
    SW_AUTO(sw_secret_key) key = key_from(0);
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    sw_skill *skill;
    sw_tree_add(tree, "manifest.yaml", sw_str_from(signed_manifest), false);
    assert_true(sw_skill_load(tree, NULL, arena, &skill, NULL));
    sw_tree_add(tree, "manifest.yaml", SW_STR(MANIFEST), false);
    sw_tree_add(tree, "bin/run", SW_STR("#!/bin/sh\n"), true);
    const sw_provenance source = {"https://git.example/r", COMMIT, "skills/a", true};
    assert_true(sw_release_create(tree, skill, &source, key, arena, package, release, NULL));
}

static bool open_and_inspect(sw_package_source source, sw_arena *arena, sw_release *release, sw_error **err)
{
    sw_file_list files;
    sw_skill *skill;
    return sw_release_open(source, arena, release, err) &&
           sw_release_inspect(release, NULL, arena, &files, &skill, err);
}

static void a_release_reads_back_from_a_file(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO_BUF sw_buf package = {0};
    sw_release release;
    build(arena, MANIFEST, &package, &release);
    const char *folder;
    assert_true(sw_dir_make_temporary(arena, NULL, &folder, NULL));
    const char *path =
        sw_arena_format(arena, "%s/%s", folder, sw_package_file_name(arena, release.name, release.version));
    assert_true(sw_file_write(AT_FDCWD, path, sw_buf_view(&package), 0, NULL));
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    expect_success("open", open_and_inspect((sw_package_source){.fd = fd}, arena, &release, &err), &err);

    SW_AUTO(json_t) source = sw_provenance_to_json(&release.provenance);
    SW_AUTO(json_t) expected = json_from_quoted("{'repository': 'https://git.example/r', 'commit': '" COMMIT
                                                "', 'folder': 'skills/a', 'dirty': true}");
    expect_json("provenance", source, expected);
    assert_true(sw_str_ends_with(sw_str_from(path), "/acme-a-1.0.0.swpkg"));
    assert_string_equal(release.dependencies.items[0].range, "^1");
    assert_string_equal(release.env_vars.items[0], "TOKEN");
    assert_true(release.permissions.network && release.file_count == 2);
}

static void no_changed_byte_or_cut_gives_other_content(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf package = {0};
    sw_release built, opened;
    build(arena, MANIFEST, &package, &built);
    for (size_t i = 0; i < package.length; i++) {
        SW_AUTO(sw_arena) scratch = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        assert_false(sw_release_open((sw_package_source){.bytes = {package.data, i}}, scratch, &opened, &err));
        expect_error("cut", err, "cut off");
        package.data[i] ^= 1;
        if (open_and_inspect((sw_package_source){.bytes = sw_buf_view(&package)}, scratch, &opened, &err))
            assert_true(sw_digest_equal(&opened.content_digest, &built.content_digest) &&
                        sw_public_key_equal(&opened.publisher, &built.publisher));
        else
            assert_int_equal(err->kind, SW_REFUSED);
        package.data[i] ^= 1;
    }
}

static void a_statement_that_understates_the_manifest_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"name: a\nversion: 1", "`dependencies`"},
        {"name: a\nversion: 1\ndependencies: {b: ^1}", "`permissions`"},
        {"name: a\nversion: 1\ndependencies: {b: ^1}\npermissions: [network]", "`env_vars`"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO_BUF sw_buf package = {0};
        sw_release release;
        build(arena, cases[i][0], &package, &release);
        assert_false(open_and_inspect((sw_package_source){.bytes = sw_buf_view(&package)}, arena, &release, &err));
        expect_error(cases[i][0], err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_envelope_matches_the_known_signature),
        cmocka_unit_test(an_envelope_reads_the_same_however_its_payload_is_spelt),
        cmocka_unit_test(a_key_has_one_text_whatever_its_key_id),
        cmocka_unit_test(a_release_reads_back_from_a_file),
        cmocka_unit_test(no_changed_byte_or_cut_gives_other_content),
        cmocka_unit_test(a_statement_that_understates_the_manifest_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
