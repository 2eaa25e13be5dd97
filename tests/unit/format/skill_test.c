/* Loading the three dialects into one model. */
#include "format/skill.h"
#include "tests/unit/format/table.h"

#define FRONT(lines) "SKILL.md", "---\n" lines "\n---\nBody.\n"
#define MANIFEST(lines) "manifest.yaml", lines "\n"

typedef struct {
    const char *label;
    const char *files[8]; /* Path, text, path, text... */
    const char *expected; /* Members of the JSON form; or for a failure, words of the error. */
    const char *warning;  /* Words of some warning; NULL when there must be none. */
} load_case;

static bool load(const load_case *row, sw_arena *arena, sw_skill **out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    for (const char *const *file = row->files; *file; file += 2)
        sw_tree_add(tree, file[0], sw_str_from(file[1]), false);
    return sw_skill_load(tree, &(sw_skill_options){.folder_name = "a"}, arena, out, err);
}

static void expect_loads(const load_case *row)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    sw_skill *skill, *copy;
    expect_success(row->label, load(row, arena, &skill, &err), &err);
    SW_AUTO(json_t) actual = sw_skill_to_json(skill);
    SW_AUTO(json_t) expected = json_from_quoted(row->expected);
    const char *key;
    json_t *value;
    json_object_foreach (expected, key, value)
        expect_json(row->label, json_object_get(actual, key), value);
    const char *warnings = sw_strings_join(arena, &skill->warnings, "\n");
    if (row->warning ? !strstr(warnings, row->warning) : skill->warnings.count > 0)
        fail_msg("%s: the warnings are: %s", row->label, warnings);

    expect_success(row->label, sw_skill_from_json(actual, arena, &copy, &err), &err);
    SW_AUTO(json_t) again = sw_skill_to_json(copy);
    expect_json(row->label, again, actual);
}

static void front_matter_is_read_as_people_write_it(void **state)
{
    (void)state;
    static const load_case cases[] = {
        {"plain",
         {FRONT("name: a\ndescription: Does x.")},
         "{'name': 'a', 'description': 'Does x.', 'version': null, 'agent_ready': true}",
         NULL},
        {"folded", {FRONT("description: >\n  one\n  two")}, "{'description': 'one two\\n'}", NULL},
        {"windows",
         {"SKILL.md", "\xEF\xBB\xBF--- \r\nname: a\r\ndescription: |-\r\n  x\r\n  y\r\n---\r\n"},
         "{'description': 'x\\ny'}",
         NULL},
        {"colon",
         {FRONT("name: a\ndescription: Use when: x\n  and: y\nlicense: MIT")},
         "{'description': 'Use when: x and: y', 'license': 'MIT'}",
         "line 3: the value of `description`"},
        {"bracket",
         {FRONT("description: x\nargument-hint: [file] and more")},
         "{'extra': {'argument-hint': '[file] and more'}}",
         "`argument-hint`"},
        {"nested colon",
         {FRONT("description: x\nmetadata:\n  note: a: b\n  version: 1.10")},
         "{'version': '1.10.0'}",
         "line 4"},
        {"leading quote",
         {FRONT("description: \"Quoted\" words")},
         "{'description': '\\u0022Quoted\\u0022 words'}",
         "plain text"},
        {"hash", {FRONT("description: Ranks the #1 result")}, "{'description': 'Ranks the'}", "ends the description"},
        {"fence in a block", {FRONT("description: |-\n  a\n  ---\n  b")}, "{'description': 'a\\n---\\nb'}", NULL},
        {"blank lines first", {"SKILL.md", "\n\n---\ndescription: x\n---"}, "{'description': 'x'}", "blank lines"},
        {"no front matter",
         {"SKILL.md", "# Title\n\n```\ncode\n```\nFirst\nparagraph.\n\nSecond.", "main.py", ""},
         "{'name': 'a', 'description': 'First paragraph.', 'entry': 'main.py', 'entry_kind': 'python-script'}",
         "first paragraph"},
        {"lower-case file",
         {"skill.md", "---\ndescription: x\n---\n"},
         "{'instructions_file': 'skill.md'}",
         "most agents"},
        {"capital keys", {FRONT("Name: a\nDescription: x")}, "{'description': 'x'}", "read as `description`"},
        {"title as name",
         {FRONT("name: My Skill (v2)\ndescription: x")},
         "{'name': 'my-skill-v2'}",
         "not a valid name"},
        {"other script",
         {FRONT("name: \xE7\xBF\xBB\xE8\xAF\x91\ndescription: x")},
         "{'name': 'a', 'declared_name': '\\u7ffb\\u8bd1'}",
         "not a valid"},
        {"other folder", {FRONT("name: b\ndescription: x")}, "{'name': 'b'}", "its folder is `a`"},
        {"bad version", {FRONT("description: x\nversion: latest")}, "{'version': null}", "`latest` is not a version"},
        {"foreign keys",
         {FRONT("description: x\ndependencies: python>=3.8, pandas")},
         "{'dependencies': null}",
         "manifest.yaml only"},
        {"flags",
         {FRONT("description: x\ndisable-model-invocation: yes\nmetadata: {internal: true}")},
         "{'user_only': true, 'internal': true}",
         NULL},
        {"latin-1", {FRONT("description: caf\xE9")}, "{'description': 'caf\\ufffd'}", "line 2: it is not UTF-8"},
        {"kubernetes",
         {FRONT("description: x"), MANIFEST("apiVersion: v1\n---\nkind: Pod")},
         "{'name': 'a'}",
         "apiVersion"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        expect_loads(&cases[i]);
}

static void manifests_fill_the_model(void **state)
{
    (void)state;
    static const load_case cases[] = {
        {"skillware",
         {MANIFEST("name: Finance/A\nversion: 1.0\nissuer: Acme"), "skill.py", ""},
         "{'name': 'finance/a', 'version': '1.0.0', 'entry_kind': 'python-class', 'issuer': {'name': 'Acme'}}",
         NULL},
        {"card",
         {MANIFEST("presentation: {icon: i, color: red}"), "card.json", "{\"name\": \"T\", \"color\": \"blue\"}"},
         "{'card': {'title': 'T', 'icon': 'i', 'color': 'blue'}}",
         NULL},
        {"variables",
         {MANIFEST("env_vars: {K: {}, L: x}")},
         "{'env_vars': {'K': {'required': false}, 'L': {'required': true, 'description': 'x'}}}",
         NULL},
        {"data alone", {MANIFEST("version: 2")}, "{'name': 'a', 'description': '', 'entry': null}", NULL},
        {"manifest wins",
         {FRONT("name: b\ndescription: x"), MANIFEST("name: a")},
         "{'name': 'a', 'description': 'x'}",
         "stands"},
        {"stray skill.py", {FRONT("description: x"), "skill.py", "print(1)"}, "{'entry': null}", NULL},
        {"governing keys",
         {MANIFEST("entry: ./bin/x\nworker: yes\ntimeout: 2m\neffects: Destructive\npermissions: {network: "
                   "[a.example], read: data, exec: true}")},
         "{'entry': 'bin/x', 'entry_kind': 'executable', 'worker': true, 'timeout_seconds': 120, 'destructive': true, "
         "'permissions': {'network': true, 'read': ['data'], 'exec': ['*']}}",
         NULL},
        {"dependencies",
         {MANIFEST("dependencies: {B_c: 1.10, d: }\noptional_dependencies: [e@^2, {f: 3}]")},
         "{'dependencies': {'b-c': '1.10', 'd': '*'}, 'optional_dependencies': {'e': '^2', 'f': '3'}}",
         NULL},
        {"plain parameters",
         {MANIFEST("parameters:\n  type: {type: str, required: yes, example: x}\n  on: date\n  n: int")},
         "{'parameters': {'type': 'object', 'required': ['type'], 'properties': {'type': {'type': 'string', "
         "'examples': ['x']}, "
         "'on': {'type': 'string', 'format': 'date'}, 'n': {'type': 'integer'}}}}",
         NULL},
        {"parameter called type",
         {MANIFEST("parameters: {type: string, size: int}")},
         "{'parameters': {'type': 'object', 'properties': {'type': {'type': 'string'}, 'size': {'type': 'integer'}}}}",
         NULL},
        {"listed parameters",
         {MANIFEST("parameters: [{name: q, type: bool}]")},
         "{'parameters': {'type': 'object', 'properties': {'q': {'type': 'boolean'}}}}",
         NULL},
        {"schema untouched",
         {MANIFEST("returns: {type: array, items: {type: x}}")},
         "{'returns': {'type': 'array', 'items': {'type': 'x'}}}",
         NULL},
        {"examples",
         {MANIFEST("examples: [{args: {a: 1}, expected: {b: 2}}, text]")},
         "{'examples': [{'arguments': {'a': 1}, 'result': {'b': 2}}]}",
         "example 2"},
        {"requirements",
         {MANIFEST("requirements: [a]"), "requirements.txt", "# c\r\nb>=1 # why\r\n--index-url x\r\n"},
         "{'requirements': ['a', 'b>=1']}",
         "--index-url"},
        {"mistyped key", {MANIFEST("efects: none")}, "{'extra': {'efects': 'none'}}", "did you mean `effects`"},
        {"broken card", {MANIFEST(""), "card.json", "{"}, "{'card': null}", "card.json was left out"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        expect_loads(&cases[i]);
}

static void what_would_be_misread_is_an_error(void **state)
{
    (void)state;
    static const load_case cases[] = {
        {"no skill", {"README.md", "x", "sub/SKILL.md", "x"}, "it has no `SKILL.md`", NULL},
        {"open front matter",
         {"SKILL.md", "---\nname: a\n"},
         "`SKILL.md`: line 1: the front matter that starts here never ends",
         NULL},
        {"open bracket", {FRONT("name: a\ndescription: [x")}, "from line 3", NULL},
        {"two names", {FRONT("name: a\nname: b")}, "line 3: the key `name` appears twice", NULL},
        {"two spellings", {FRONT("name: a"), "skill.md", ""}, "both", NULL},
        {"conflict", {MANIFEST("a: 1\n<<<<<<< HEAD")}, "`manifest.yaml`: line 2: found a merge conflict", NULL},
        {"effect", {MANIFEST("effects: destuctive")}, "`destuctive`", NULL},
        {"permission", {MANIFEST("permissions: {netwrok: true}")}, "`netwrok` is no permission", NULL},
        {"permission type", {MANIFEST("permissions: {read: [~]}")}, "needs quotes", NULL},
        {"entry outside", {MANIFEST("entry: ../x")}, "inside the skill", NULL},
        {"variable", {MANIFEST("env_vars: [A=B]")}, "not a variable's name", NULL},
        {"range", {MANIFEST("dependencies: {b: banana}")}, "range of `b`", NULL},
        {"impossible range", {MANIFEST("dependencies: {b: '>2 <1'}")}, "can ever match", NULL},
        {"listed twice", {MANIFEST("dependencies: [b]\noptional_dependencies: [B]")}, "listed twice", NULL},
        {"timeout", {MANIFEST("timeout: -1")}, "`timeout`", NULL},
        {"parameters", {MANIFEST("parameters: some")}, "`parameters`", NULL},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        sw_skill *skill;
        if (load(&cases[i], arena, &skill, &err))
            fail_msg("%s: it loaded", cases[i].label);
        expect_error(cases[i].label, err, cases[i].expected);
    }
}

static void a_registry_json_is_read_in_each_layout(void **state)
{
    (void)state;
    static const char *const layouts[] = {
        "{\"skills\": [{\"name\": \"b\"}, {\"name\": \"Git_Log\", \"entry_point\": \"skills/git-log/run.py\"}]}",
        "{\"skills\": {\"git-log\": {\"entry\": \"run.py\"}}}",
        "[{\"path\": \"skills/git-log/\", \"entrypoint\": \"run.py\"}]",
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(layouts); i++) {
        assert_string_equal(sw_json_text(sw_skill_supplement_find(arena, sw_str_from(layouts[i]), "git-log"), "entry"),
                            "run.py");
        assert_null(sw_skill_supplement_find(arena, sw_str_from(layouts[i]), "other"));
    }
}

static void the_whole_header_keeps_its_yaml_types(void **state)
{
    (void)state;
    SW_AUTO(json_t) header = NULL;
    SW_AUTO(json_t) expected = json_from_quoted("{'Name': 'a', 'metadata': {'version': 1.5}}");
    assert_true(sw_front_matter_parse(SW_STR("---\r\nName: a\r\nmetadata: {version: 1.5}\r\n---\r\n"), &header, NULL));
    expect_json("header", header, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(front_matter_is_read_as_people_write_it),
        cmocka_unit_test(manifests_fill_the_model),
        cmocka_unit_test(what_would_be_misread_is_an_error),
        cmocka_unit_test(a_registry_json_is_read_in_each_layout),
        cmocka_unit_test(the_whole_header_keeps_its_yaml_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
