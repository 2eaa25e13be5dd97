/* Every spelling of a source, and the ones that are refused. */
#include "swpm/sources/spec.h"
#include <setjmp.h>

#include <cmocka.h>

static void git_spellings_split_into_repository_ref_and_folder(void **state)
{
    (void)state;
    static const struct {
        const char *text, *repository, *host, *ref, *path;
        bool unsettled;
    } cases[] = {
        {"github:o/r", "github:o/r", "github.com", NULL, ""},
        {" GitHub:o/r.git/a/b/#fix/one\n", "github:o/r", "github.com", "fix/one", "a/b"},
        {"github:o/r/a/SKILL.md#>=1.2 <2", "github:o/r", "github.com", ">=1.2 <2", "a"},
        {"github:o/r#semver:^1", "github:o/r", "github.com", "^1", ""},
        {"github:o/r#HEAD", "github:o/r", "github.com", NULL, ""},
        {"o/r/sub/dir", "github:o/r", "github.com", NULL, "sub/dir"},
        {"o/r#v1", "github:o/r", "github.com", "v1", ""},
        {"git.example/o/r", "https://git.example/o/r", "git.example", NULL, ""},
        {"https://git.example/g/sub/r.git#v1", "https://git.example/g/sub/r.git", "git.example", "v1", ""},
        {"git+https://Git.Example:8443/o/r/", "https://Git.Example:8443/o/r", "git.example", NULL, ""},
        {"https://git.example/o/r.git/a/b", "https://git.example/o/r.git", "git.example", NULL, "a/b"},
        {"https://git.example/o/tree/r.git", "https://git.example/o/tree/r.git", "git.example", NULL, ""},
        {"https://me:secret@git.example/o/r", "https://git.example/o/r", "git.example", NULL, ""},
        {"https://secret@git.example/o/r", "https://git.example/o/r", "git.example", NULL, ""},
        {"https://github.com/o/r/a/b", "https://github.com/o/r", "github.com", NULL, "a/b"},
        {"https://github.com/o/r/tree/main", "https://github.com/o/r", "github.com", "main", ""},
        {"https://github.com/o/r/tree/fix/one/a%20b/", "https://github.com/o/r", "github.com", "fix/one/a b", "", true},
        {"https://github.com/o/r/blob/v1/a/SKILL.md#L3", "https://github.com/o/r", "github.com", "v1/a", "", true},
        {"https://github.com/o/r/releases/tag/v2", "https://github.com/o/r", "github.com", "v2", ""},
        {"https://raw.githubusercontent.com/o/r/v1/a/SKILL.md", "https://github.com/o/r", "github.com", "v1/a", "",
         true},
        {"https://git.example/g/s/r/-/tree/v1/a?ref_type=heads", "https://git.example/g/s/r", "git.example", "v1/a", "",
         true},
        {"https://git.example/o/r/src/branch/v1/a", "https://git.example/o/r", "git.example", "v1/a", "", true},
        {"ssh://git@git.example:2222/o/r.git#v1", "ssh://git@git.example:2222/o/r.git", "git.example", "v1", ""},
        {"ssh://git@[::1]:2222/r.git", "ssh://git@[::1]:2222/r.git", "::1", NULL, ""},
        {"git@git.example:o/r.git#100%", "git@git.example:o/r.git", "git.example", "100%", ""},
        {"work:team/skills.git", "work:team/skills.git", "work", NULL, ""},
        {"file:///no/such/my repo#a%2525", "file:///no/such/my repo", "", "a%25", ""},
        {"/no/such/r.git#v1", "file:///no/such/r.git", "", "v1", ""},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        sw_git_source source, again;
        if (!sw_git_source_parse(arena, cases[i].text, &source, &err))
            fail_msg("`%s` was refused: %s", cases[i].text, err->messages[err->message_count - 1]);
        if (!sw_equal(source.repository, cases[i].repository) || !sw_equal(source.host, cases[i].host) ||
            !sw_equal(source.ref, cases[i].ref) || !sw_equal(source.path, cases[i].path) ||
            source.unsettled != cases[i].unsettled)
            fail_msg("`%s` gave %s on %s, ref %s, folder %s", cases[i].text, source.repository, source.host,
                     source.ref ? source.ref : "none", source.path);
        if (!sw_git_source_parse(arena, sw_git_source_text(arena, &source), &again, NULL) ||
            !sw_equal(again.repository, source.repository) || !sw_equal(again.ref, source.ref))
            fail_msg("`%s` does not survive being recorded", cases[i].text);
    }
}

static void names_and_paths_are_not_git_sources(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        sw_spec_kind kind;
        const char *name, *range, *path;
    } cases[] = {
        {"pdf", SW_SPEC_REGISTRY, "pdf"},
        {"pdf@1.2", SW_SPEC_REGISTRY, "pdf", "1.2"},
        {"owner/repo", SW_SPEC_REGISTRY, "owner/repo"},
        {"Finance/wallet_screening@>=1.0 <2", SW_SPEC_REGISTRY, "Finance/wallet_screening", ">=1.0 <2"},
        {".", SW_SPEC_FOLDER, .path = "."},
        {"../my skills/a:b", SW_SPEC_FOLDER, .path = "../my skills/a:b"},
        {"./a/SKILL.md", SW_SPEC_FOLDER, .path = "./a"},
        {"./x.swpkg", SW_SPEC_PACKAGE, .path = "./x.swpkg"},
        {"dist/x-1.0.0.swpkg", SW_SPEC_PACKAGE, .path = "dist/x-1.0.0.swpkg"},
        {"github:o/r@pdf", SW_SPEC_GIT, "pdf"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        sw_spec spec;
        if (!sw_spec_parse(arena, cases[i].text, &spec, NULL) || spec.kind != cases[i].kind ||
            !sw_equal(spec.name, cases[i].name) || !sw_equal(spec.range, cases[i].range) ||
            !sw_equal(spec.path, cases[i].path))
            fail_msg("`%s` was misread", cases[i].text);
    }
}

static void refusals_name_the_cause_and_no_secret(void **state)
{
    (void)state;
    static const struct {
        const char *text, *says;
    } cases[] = {
        {"", "from 1 to"},
        {"github:o/r#a\nb", "control character"},
        {"github:o", "github:OWNER/REPO"},
        {"github:-o/r", "no owner"},
        {"github:o/r/../x", "`..`"},
        {"github:o/r#--upload-pack=x", "not a branch"},
        {"https://github.com/o/r/tree/v1/%2e%2e/x", "`..`"},
        {"ssh://-oOption=x/r", "user or host"},
        {"ssh://%2doOption@git.example/r", "user or host"},
        {"-oOption=x@git.example:r.git", "user or host"},
        {"git@git.example:--option", "no valid path"},
        {"ext::program x.git", "does not fetch"},
        {"npm:left-pad", "does not fetch"},
        {"ftp://me:secret@git.example/r", "does not fetch"},
        {"ssh://git@git.example:owner/r.git", "port"},
        {"file://relative/r", "absolute path"},
        {"https://site.example/a/SKILL.md", "no git repository"},
        {"https://site.example", "no git repository"},
        {"./x.zip", "unpack"},
        {"owner/repo@pdf", "swpm install github:owner/repo --skill pdf"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO_BUF sw_buf text = {0};
        sw_spec spec;
        if (sw_spec_parse(arena, cases[i].text, &spec, &err))
            fail_msg("`%s` was accepted", cases[i].text);
        sw_error_render(err, false, &text);
        if (err->kind != SW_USAGE || !strstr(text.data, cases[i].says) || strstr(text.data, "secret"))
            fail_msg("`%s` gave: %s", cases[i].text, text.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(git_spellings_split_into_repository_ref_and_folder),
        cmocka_unit_test(names_and_paths_are_not_git_sources),
        cmocka_unit_test(refusals_name_the_cause_and_no_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
