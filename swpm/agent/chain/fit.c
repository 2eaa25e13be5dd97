/* Holds a chain against the skills that it will call, so that a step that cannot work is found before any runs. */
#include "swpm/agent/chain/fit.h"
#include "format/schema/document.h"
#include "format/schema/schema.h"
#include "format/support/text.h"

/* The names of all the arguments that the step may be given. */
static sw_strings supplied_names(sw_arena *arena, const sw_chain *chain, const sw_chain_step *step, size_t *own_count)
{
    sw_strings names = sw_schema_keys(arena, step->params);
    SW_EACH (input, &step->inputs)
        SW_PUSH(arena, &names, input->name);
    *own_count = names.count;
    const sw_step_set handing = sw_chain_handing_steps(chain, step);
    for (size_t i = 0; i < chain->steps.count; i++)
        SW_EACH (output, &chain->steps.items[i].outputs)
            if ((handing & SW_STEP_BIT(i)) && output->kind == SW_BINDING_NEXT)
                SW_PUSH(arena, &names, output->path);
    return names;
}

/* Skills may take arguments that they do not declare, so one is refused only where it is plainly a slip. */
static bool arguments_fit(sw_arena *arena, const sw_chain *chain, const sw_chain_step *step, const sw_skill *skill,
                          sw_error **err)
{
    size_t own_count = 0;
    const sw_strings supplied = supplied_names(arena, chain, step, &own_count);
    const sw_strings declared = sw_schema_keys(arena, json_object_get(skill->parameters, "properties"));
    const json_t *others = json_object_get(skill->parameters, "additionalProperties");
    const bool is_closed = json_is_false(others) && !json_object_get(skill->parameters, "patternProperties");
    for (size_t i = 0; i < own_count; i++) {
        const char *name = supplied.items[i];
        if (sw_equal(name, "confirmed")) {
            sw_error_set(err, "it sets `confirmed`, which only the user can");
            return sw_error_hint(err, "remove it; the user is asked when the step runs, or passes `--confirm`");
        }
        if (sw_strings_contain(&declared, name))
            continue;
        const char *near = sw_text_nearest(name, &declared);
        if (is_closed || (!others && near && !sw_strings_contain(&supplied, near))) {
            sw_error_set(err, "`%s` takes no argument `%s`", skill->name, name);
            return near && sw_error_hint(err, "did you mean `%s`?", near);
        }
    }
    const sw_strings required = sw_json_to_strings(arena, json_object_get(skill->parameters, "required"));
    SW_EACH (name, &required) {
        if (!sw_strings_contain(&supplied, *name) && !sw_equal(*name, "confirmed")) {
            sw_error_set(err, "`%s` requires `%s`, and nothing supplies it", skill->name, *name);
            return sw_error_hint(err, "add it to the step's `params` or `input_from`");
        }
    }
    return true;
}

/* Fixed values can be judged now. Problems elsewhere come from the arguments that are still missing. */
static bool params_fit(const sw_chain_step *step, const sw_skill *skill, sw_error **err)
{
    SW_AUTO(json_t) properties_only = json_copy(skill->parameters);
    static const char *const kept[] = {"properties", "$defs", "definitions", "$schema", "$id"};
    const char *key;
    json_t *value;
    json_object_foreach (skill->parameters, key, value)
        if (!sw_strings_contain(&(sw_strings){.items = (const char **)kept, .count = SW_COUNT(kept)}, key))
            json_object_del(properties_only, key);
    SW_AUTO(sw_schema) schema = NULL;
    return !step->params || !properties_only || !sw_schema_compile(properties_only, NULL, &schema, NULL) ||
           sw_schema_validate(schema, step->params, err);
}

/* A result is cut down to what `returns` declares, so any other field is never there. */
static bool field_fits(sw_arena *arena, const sw_skill *skill, const char *path, sw_error **err)
{
    const sw_strings declared = sw_schema_keys(arena, json_object_get(skill->returns, "properties"));
    const json_t *others = json_object_get(skill->returns, "additionalProperties");
    const char *field = sw_arena_str(arena, sw_binding_root(path));
    if (declared.count == 0 || !field[0] || sw_strings_contain(&declared, field) ||
        (others && !json_is_false(others)) || json_object_get(skill->returns, "patternProperties"))
        return true;
    sw_error_set(err, "`%s` never returns `%s`", skill->name, field);
    return sw_error_hint(err, "it returns: %s", sw_strings_join(arena, &declared, ", "));
}

static bool fields_fit(sw_arena *arena, const sw_chain *chain, size_t index, const sw_skill *const *skills,
                       sw_error **err)
{
    const sw_chain_step *step = &chain->steps.items[index];
    if (step->when.field && !field_fits(arena, skills[step->when.step], step->when.field, err))
        return false;
    SW_EACH (output, &step->outputs)
        if (!field_fits(arena, skills[index], output->name, err))
            return false;
    SW_EACH (input, &step->inputs) {
        const size_t from = input->kind == SW_BINDING_PREV ? (size_t)__builtin_ctzll(step->needs) : input->step;
        /* Past a step that may be skipped or fail, `prev` may be any earlier output. */
        const bool is_known =
            input->kind == SW_BINDING_STEP ||
            (input->kind == SW_BINDING_PREV && chain->stop_on_error && !chain->steps.items[from].when.field);
        if (is_known && !field_fits(arena, skills[from], input->path, err))
            return false;
    }
    return true;
}

bool sw_chain_fit(const sw_chain *chain, const sw_skill *const *skills, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < chain->steps.count; i++) {
        const sw_chain_step *step = &chain->steps.items[i];
        if (!arguments_fit(arena, chain, step, skills[i], err) || !params_fit(step, skills[i], err) ||
            !fields_fit(arena, chain, i, skills, err)) {
            sw_error_reclassify(err, SW_FAILED, "invalid_chain");
            return sw_error_wrap(err, "step `%s` cannot work", step->id);
        }
    }
    return true;
}

/* What the input must be for one binding: the argument's own plain rules, which mean the same in any schema. */
static void input_rules_add(json_t *rules, const sw_skill *skill, const char *argument)
{
    static const char *const plain[] = {"type", "enum", "format", "description"};
    const json_t *schema = json_object_get(json_object_get(skill->parameters, "properties"), argument);
    for (size_t i = 0; i < SW_COUNT(plain); i++)
        if (json_object_get(schema, plain[i]))
            json_object_set(rules, plain[i], json_object_get(schema, plain[i]));
}

json_t *sw_chain_input_schema(const sw_chain *chain, const sw_skill *const *skills)
{
    if (chain->parameters)
        return json_incref((json_t *)chain->parameters);
    SW_AUTO(sw_arena) arena = sw_arena_new();
    json_t *properties = json_object();
    sw_strings required = {0};
    bool takes_anything = false;
    for (size_t i = 0; i < chain->steps.count; i++) {
        const sw_chain_step *step = &chain->steps.items[i];
        SW_EACH (input, &step->inputs) {
            const char *name = sw_arena_str(arena, sw_binding_root(input->path));
            takes_anything |= input->kind == SW_BINDING_HOST && !name[0];
            if (input->kind != SW_BINDING_HOST || !name[0])
                continue;
            json_object_update_missing_new(properties, json_pack("{s:{}}", name));
            if (step->when.field || sw_chain_provides(chain, step->before, SW_BINDING_HOST, name))
                continue;
            if (sw_equal(name, input->path))
                input_rules_add(json_object_get(properties, name), skills[i], input->name);
            if (sw_schema_requires(skills[i]->parameters, input->name) && !json_object_get(step->params, input->name))
                sw_strings_add_once(arena, &required, name);
        }
    }
    return json_pack("{s:s,s:o,s:o,s:b}", "type", "object", "properties", properties, "required",
                     sw_json_from_strings(&required), "additionalProperties", takes_anything);
}
