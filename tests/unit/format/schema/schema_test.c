/* What the validator says about bad values and bad schemas, and where it gives up. */
#include "format/schema/schema.h"
#include "format/schema/uri.h"
#include <setjmp.h>

#include <cmocka.h>

/* JSON with single quotes, which reads better in C. */
static json_t *parse(const char *text)
{
    SW_AUTO_FREE char *copy = sw_strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = NULL;
    if (!sw_json_parse(sw_str_from(copy), &value, NULL))
        fail_msg("not JSON: %s", text);
    return value;
}

/* NULL when it is valid. Takes both references. */
static sw_error *refusal(json_t *document, json_t *value)
{
    SW_AUTO(sw_schema) schema = NULL;
    sw_error *err = NULL;
    if (!sw_schema_compile(document, NULL, &schema, &err))
        fail_msg("%s", sw_error_text(err));
    const bool valid = sw_schema_validate(schema, value, &err);
    assert_true(valid == (err == NULL));
    json_decref(document);
    json_decref(value);
    return err;
}

static void messages_say_how_to_mend_the_value(void **state)
{
    (void)state;
    static const struct {
        const char *schema, *value, *message;
    } cases[] = {
        {"{'enum':['metric','imperial']}", "'metrik'",
         "expected one of \"metric\", \"imperial\", found \"metrik\" (did you mean \"metric\"?)"},
        {"{'const':'GET'}", "'get'", "expected \"GET\", found \"get\" (did you mean \"GET\"?)"},
        {"{'type':'integer'}", "'5'", "expected integer, found \"5\" (send it without the quotes)"},
        {"{'type':'string'}", "5", "expected string, found 5 (send it in quotes)"},
        {"{'type':'array'}", "'a'", "expected array, found \"a\" (put even a single item in a list)"},
        {"{'required':['city'],'properties':{'city':{'type':'string'}}}", "{'citty':1}",
         "`/city`: expected string (required), found nothing (is \"citty\" a misspelling of it?)"},
        {"{'properties':{'limit':{}},'additionalProperties':false}", "{'limt':1,'z/~':1}",
         "`/limt`: expected no such property (did you mean \"limit\"?); "
         "`/z~1~0`: expected no such property (the properties are \"limit\")"},
        {"{'items':{'exclusiveMinimum':0.1}}", "[1,0.1]", "`/1`: expected more than 0.1, found 0.1"},
        {"{'maxLength':1}", "'éé'", "expected at most 1 character, found 2"},
        {"{'format':'date'}", "'2023-02-29'", "expected a valid date, such as \"2030-12-31\", found \"2023-02-29\""},
        {"{'uniqueItems':true}", "[{'a':0,'b':1},2,{'b':1.0,'a':-0.0}]",
         "`/2`: expected an item that is not in the list already, found {\"b\":1.0,\"a\":-0.0}"},
        {"{'anyOf':[{'type':'string'},{'type':'null'}]}", "[]", "expected string or null, found []"},
        {"{'anyOf':[{'type':'null'},{'type':'integer','maximum':3}]}", "4", "expected at most 3, found 4"},
        {"{'oneOf':[{'properties':{'do':{'const':'add'}}},{'properties':{'do':{'const':'cut'}},'required':['n']}]}",
         "{'do':'cut'}", "`/n`: expected a value (required), found nothing"},
        {"{'dependentRequired':{'a':['b']}}", "{'a':1,'b':2}", NULL},
        {"{'dependentRequired':{'card':['pin']}}", "{'card':1}",
         "`/pin`: expected a value (required with \"card\"), found nothing"},
        {"{'allOf':[{'properties':{'a':{'type':'null'}}}],'unevaluatedProperties':false}", "{'a':{}}",
         "`/a`: expected null, found {}"},
        {"{'multipleOf':0.01}", "19.99", NULL},
        {"{'maximum':9007199254740992.0}", "9007199254740993",
         "expected at most 9007199254740992.0, found 9007199254740993"},
        {"{'pattern':'^a$'}", "'a\\n'", "expected text that matches /^a$/, found \"a\\n\""},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = refusal(parse(cases[i].schema), parse(cases[i].value));
        SW_AUTO_FREE char *message = err ? sw_error_text(err) : NULL;
        if (!sw_equal(message, cases[i].message))
            fail_msg("%s on %s: %s", cases[i].schema, cases[i].value, message ? message : "accepted");
    }
}

static void all_problems_come_at_once_and_as_data(void **state)
{
    (void)state;
    SW_AUTO(sw_error) err =
        refusal(parse("{'required':['q'],'properties':{'unit':{'enum':['mile']},'n':{'minimum':1}}}"),
                parse("{'unit':'miles','n':0}"));
    assert_int_equal(err->kind, SW_INVALID_ARGUMENTS);
    const json_t *problems = json_object_get(err->details, "problems");
    assert_int_equal(json_array_size(problems), 3);
    const json_t *unit = json_array_get(problems, 1);
    assert_string_equal(sw_json_text(unit, "path"), "/unit");
    assert_string_equal(sw_json_text(unit, "rule"), "enum");
    assert_string_equal(sw_json_text(unit, "expected"), "\"mile\"");
    assert_string_equal(sw_json_text(unit, "near_match"), "mile");
}

static json_t *numbers(size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer((json_int_t)i));
    return array;
}

static void a_flood_of_problems_is_cut_short(void **state)
{
    (void)state;
    SW_AUTO(sw_error) err = refusal(parse("{'items':{'type':'null'}}"), numbers(1000));
    assert_int_equal(json_array_size(json_object_get(err->details, "problems")), SW_SCHEMA_MAX_PROBLEMS);
    assert_true(sw_str_ends_with(sw_str_from(err->messages[0]), "; and 950 more"));
}

static void a_long_list_is_checked_for_repeats_within_the_budget(void **state)
{
    (void)state;
    assert_null(refusal(parse("{'uniqueItems':true,'items':{'type':'integer'}}"), numbers(100000)));
}

static void giving_up_refuses_even_under_not(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'$ref':'#'}", "1"},
        {"{'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'anyOf':[{'$ref':'#/$defs/a'},{'$ref':'#/$defs/a'}]}}}", "1"},
        {"{'not':{'pattern':'^(a+)+$'}}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = refusal(parse(cases[i][0]), parse(cases[i][1]));
        if (!err ||
            !sw_equal(sw_json_text(json_array_get(json_object_get(err->details, "problems"), 0), "rule"), "limit"))
            fail_msg("%s did not give up", cases[i][0]);
    }
}

static void check_names_each_fault_of_a_schema(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'properties':{'a':{'type':'str'}}}", "`/properties/a/type`: expected null, boolean,"},
        {"{'type':'str'}", "(did you mean \"string\"?)"},
        {"{'type':'objekt'}", "(did you mean \"object\"?)"},
        {"{'properties':{'a':{'required':true}}}", "the `required` list beside `properties`"},
        {"{'items':[{}]}", "`prefixItems`"},
        {"{'minLength':-1,'title':2}", "found -1; `/title`: expected a string"},
        {"{'properties':{'a':{'pattern':'('}}}", "at `/properties/a/pattern`: not a regular expression"},
        {"{'patternProperties':{'[':{}}}", "not a regular expression"},
        {"{'$ref':'#/$defs/gone'}", "`#/$defs/gone` leads to nothing"},
        {"{'$ref':'https://example.com/s.json'}", "nothing is fetched"},
        {"{'$schema':'https://example.com/mine'}", "neither draft 2020-12 nor draft 7"},
        {"{'$defs':{'a':{'$id':'x'},'b':{'$id':'x'}}}", "two schemas have the `$id` `x`"},
        {"[]", "expected a schema"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(json_t) document = parse(cases[i][0]);
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO_FREE char *message = sw_schema_check(document, &err) ? sw_strdup("accepted") : sw_error_text(err);
        if (!sw_error_is(err, "invalid_schema") || err->kind != SW_FAILED || !strstr(message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], message);
    }
    SW_AUTO(json_t) tuple = parse("{'$schema':'http://json-schema.org/draft-07/schema#','items':[{}]}");
    assert_true(sw_schema_check(tuple, NULL));
}

static void an_oversized_schema_is_refused(void **state)
{
    (void)state;
    SW_AUTO(json_t) deep = json_object();
    for (size_t i = 0; i <= SW_SCHEMA_MAX_DEPTH; i++)
        deep = json_pack("{s:o}", "not", deep);
    SW_AUTO(json_t) wide = json_pack("{s:[]}", "allOf");
    for (size_t i = 0; i < SW_SCHEMA_MAX_SUBSCHEMAS; i++)
        json_array_append_new(json_object_get(wide, "allOf"), json_object());
    sw_schema *schema = NULL;
    assert_false(sw_schema_compile(deep, NULL, &schema, NULL));
    assert_false(sw_schema_compile(wide, NULL, &schema, NULL));
}

static void uris_resolve_as_rfc_3986_says(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"g:h", "g:h"},
        {"./g", "http://a/b/c/g"},
        {"//g", "http://g"},
        {"?y", "http://a/b/c/d;p?y"},
        {"", "http://a/b/c/d;p?q"},
        {"..", "http://a/b/"},
        {"../../../g", "http://a/g"},
        {"g/../h#s", "http://a/b/c/h"},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        assert_string_equal(sw_uri_resolve(arena, "http://a/b/c/d;p?q", cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_say_how_to_mend_the_value),
        cmocka_unit_test(all_problems_come_at_once_and_as_data),
        cmocka_unit_test(a_flood_of_problems_is_cut_short),
        cmocka_unit_test(a_long_list_is_checked_for_repeats_within_the_budget),
        cmocka_unit_test(giving_up_refuses_even_under_not),
        cmocka_unit_test(check_names_each_fault_of_a_schema),
        cmocka_unit_test(an_oversized_schema_is_refused),
        cmocka_unit_test(uris_resolve_as_rfc_3986_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
