/* A loaded skill as JSON and back. One table names the plain fields for both directions. */
#include "format/name.h"
#include "format/skill.h"
#include "format/support/json_sparse.h"

typedef enum { TEXT, FLAG, NUMBER, TEXTS, VALUE } field_kind;

#define FIELD(kind, member)                                                                                            \
    {                                                                                                                  \
#member, kind, offsetof(sw_skill, member)                                                                      \
    }

static const struct {
    const char *key;
    field_kind kind;
    size_t offset;
} fields[] = {
    FIELD(TEXT, name),
    FIELD(TEXT, declared_name),
    FIELD(TEXT, version),
    FIELD(TEXT, description),
    FIELD(TEXT, short_description),
    FIELD(TEXT, license),
    FIELD(TEXT, constitution),
    FIELD(TEXT, instructions_file),
    FIELD(TEXT, entry),
    FIELD(FLAG, agent_ready),
    FIELD(FLAG, internal),
    FIELD(FLAG, user_only),
    FIELD(FLAG, destructive),
    FIELD(TEXTS, requirements),
    FIELD(TEXTS, use_when),
    FIELD(TEXTS, not_for),
    FIELD(TEXTS, tags),
    FIELD(VALUE, parameters),
    FIELD(VALUE, returns),
    FIELD(VALUE, examples),
    FIELD(VALUE, outputs),
    FIELD(VALUE, issuer),
    FIELD(VALUE, card),
    FIELD(VALUE, extra),
    FIELD(VALUE, supplement),
    FIELD(FLAG, worker),
    FIELD(NUMBER, timeout_seconds),
};

static const char *const entry_kinds[] = {NULL, "executable", "python-script", "python-class"};

/* NULL for a field that is absent, false or empty. */
static json_t *field_to_json(field_kind kind, const void *field)
{
    switch (kind) {
    case TEXT: return *(const char *const *)field ? sw_json_from_text(*(const char *const *)field) : NULL;
    case FLAG: return *(const bool *)field ? json_true() : NULL;
    case NUMBER: return *(const int *)field ? json_integer(*(const int *)field) : NULL;
    case TEXTS: return ((const sw_strings *)field)->count ? sw_json_from_strings(field) : NULL;
    default: return json_incref(*(json_t *const *)field);
    }
}

static void field_from_json(field_kind kind, json_t *value, sw_arena *arena, void *field)
{
    switch (kind) {
    case TEXT: *(const char **)field = json_string_value(value); break;
    case FLAG: *(bool *)field = json_is_true(value); break;
    case NUMBER: *(int *)field = (int)json_integer_value(value); break;
    case TEXTS: *(sw_strings *)field = sw_json_to_strings(arena, value); break;
    default: *(json_t **)field = value;
    }
}

static json_t *env_vars_to_json(const sw_env_vars *variables)
{
    json_t *out = json_object();
    SW_EACH (variable, variables)
        json_object_set_new(out, variable->name,
                            json_pack("{sbss*}", "required", variable->required, "description", variable->description));
    return out;
}

json_t *sw_skill_to_json(const sw_skill *skill)
{
    json_t *out = json_object();
    for (size_t i = 0; i < SW_COUNT(fields); i++)
        json_object_set_new(out, fields[i].key, field_to_json(fields[i].kind, (const char *)skill + fields[i].offset));
    sw_json_set_text(out, "entry_kind", entry_kinds[skill->entry_kind]);
    sw_json_set_unless_empty(out, "dependencies", sw_dependencies_to_json(&skill->dependencies, false));
    sw_json_set_unless_empty(out, "optional_dependencies", sw_dependencies_to_json(&skill->dependencies, true));
    sw_json_set_unless_empty(out, "permissions", sw_permissions_to_json(&skill->permissions));
    sw_json_set_unless_empty(out, "env_vars", env_vars_to_json(&skill->env_vars));
    return out;
}

bool sw_skill_from_json(const json_t *json, sw_arena *arena, sw_skill **out, sw_error **err)
{
    sw_json_own(arena, json_incref((json_t *)json));
    sw_skill *skill = SW_ARENA_NEW(arena, sw_skill);
    for (size_t i = 0; i < SW_COUNT(fields); i++)
        field_from_json(fields[i].kind, json_object_get(json, fields[i].key), arena, (char *)skill + fields[i].offset);
    for (size_t kind = 0; skill->entry && kind < SW_COUNT(entry_kinds); kind++)
        if (sw_equal(entry_kinds[kind], sw_json_text(json, "entry_kind")))
            skill->entry_kind = (sw_entry_kind)kind;
    const char *name;
    json_t *details;
    json_object_foreach (json_object_get(json, "env_vars"), name, details)
        SW_PUSH(arena, &skill->env_vars,
                (sw_env_var){name, sw_json_text(details, "description"),
                             json_is_true(json_object_get(details, "required"))});
    if (!sw_name_is_valid(sw_str_from(skill->name)) || !skill->declared_name || !skill->description)
        return sw_error_set(err, "the record of a skill lacks its name or description");
    *out = skill;
    return sw_permissions_from_json(json_object_get(json, "permissions"), arena, &skill->permissions, err) &&
           sw_dependencies_from_json(json_object_get(json, "dependencies"), false, arena, &skill->dependencies, err) &&
           sw_dependencies_from_json(json_object_get(json, "optional_dependencies"), true, arena, &skill->dependencies,
                                     err);
}
