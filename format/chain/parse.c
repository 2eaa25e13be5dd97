/* Reads a chain's definition strictly: a misspelt key must not change what runs. */
#include "format/chain/graph.h"
#include "format/name.h"
#include "format/support/text.h"
#include "format/yaml.h"

enum { MAX_ID_BYTES = 64 };

typedef struct {
    sw_arena *arena;
    sw_chain *chain;
    sw_strings ids;
    sw_error **err;
} chain_reader;

/* An empty YAML value, as in `params:` with nothing under it, counts as absent. */
static const json_t *member(const json_t *map, const char *key)
{
    const json_t *value = json_object_get(map, key);
    return json_is_null(value) ? NULL : value;
}

static bool suggest(const chain_reader *reader, const char *word, const sw_strings *known)
{
    const char *near = sw_text_nearest(word, known);
    if (near)
        return sw_error_hint(reader->err, "did you mean `%s`?", near);
    return sw_error_hint(reader->err, "use one of: %s", sw_strings_join(reader->arena, known, ", "));
}

/* `keys` are separated by spaces. */
static bool map_check(const chain_reader *reader, const json_t *map, const char *what, const char *keys)
{
    if (!json_is_object(map))
        return sw_error_set(reader->err, "%s must be a map", what);
    sw_strings known = {0};
    sw_str rest = sw_str_from(keys);
    for (sw_str key; sw_str_next(&rest, ' ', &key);)
        SW_PUSH(reader->arena, &known, sw_arena_str(reader->arena, key));
    for (void *at = json_object_iter((json_t *)map); at; at = json_object_iter_next((json_t *)map, at)) {
        if (!sw_strings_contain(&known, json_object_iter_key(at))) {
            sw_error_set(reader->err, "%s has the unknown key `%s`", what, json_object_iter_key(at));
            return suggest(reader, json_object_iter_key(at), &known);
        }
    }
    return true;
}

/* A number names a step as its digits do. NULL for anything else. */
static const char *label_text(const chain_reader *reader, const json_t *value)
{
    if (json_is_integer(value))
        return sw_arena_format(reader->arena, "%lld", (long long)json_integer_value(value));
    return json_string_value(value);
}

/* By id, else by the skill of the nearest step above `from`, else by index. */
static bool step_find(const chain_reader *reader, const char *label, size_t from, size_t *out)
{
    if (!label)
        return sw_error_set(reader->err, "a step is named by its `id`");
    for (*out = 0; *out < reader->ids.count; ++*out)
        if (sw_equal(reader->ids.items[*out], label))
            return true;
    const char *skill = NULL;
    if (sw_name_parse(sw_str_from(label), reader->arena, &skill, NULL))
        for (*out = from; (*out)-- > 0;)
            if (sw_equal(reader->chain->steps.items[*out].skill, skill))
                return true;
    uint64_t index = 0;
    if (sw_str_to_u64(sw_str_from(label), &index) && index < reader->ids.count) {
        *out = index;
        return true;
    }
    sw_error_set(reader->err, "there is no step `%s`", label);
    return suggest(reader, label, &reader->ids);
}

static bool binding_read(const chain_reader *reader, size_t index, bool is_input, sw_binding *binding)
{
    static const char *const roots[] = {[SW_BINDING_HOST] = "host",
                                        [SW_BINDING_NEXT] = "next",
                                        [SW_BINDING_PREV] = "prev",
                                        [SW_BINDING_STEP] = "steps"};
    sw_str root;
    sw_str path;
    sw_str_cut(sw_str_from(binding->text), '.', &root, &path);
    const size_t root_count = is_input ? SW_COUNT(roots) : SW_BINDING_NEXT + 1;
    while (binding->kind < root_count && !sw_str_is(root, roots[binding->kind]))
        binding->kind++;
    if (binding->kind == root_count || (path.length == 0 && (!is_input || binding->kind == SW_BINDING_NEXT))) {
        sw_error_set(reader->err, "the binding of `%s` must be %s", binding->name,
                     is_input ? "`host.NAME`, `prev.FIELD`, `next.NAME` or `steps.ID.FIELD`"
                              : "`host.NAME` or `next.NAME`");
        return is_input && sw_error_hint(reader->err, "a fixed value goes under `params`");
    }
    if (binding->kind == SW_BINDING_STEP) {
        sw_str id;
        sw_str_cut(path, '.', &id, &path);
        if (!step_find(reader, sw_arena_str(reader->arena, id), index, &binding->step))
            return false;
        reader->chain->steps.items[index].needs |= SW_STEP_BIT(binding->step);
    }
    binding->path = sw_arena_str(reader->arena, path);
    return true;
}

static bool bindings_read(const chain_reader *reader, size_t index, const json_t *source, bool is_input)
{
    const char *key = is_input ? "input_from" : "map_out";
    const json_t *map = member(source, key);
    if (map && (!json_is_object(map) || json_object_size(map) > SW_CHAIN_MAX_BINDINGS))
        return sw_error_set(reader->err, "`%s` must be a map of at most %d bindings", key, SW_CHAIN_MAX_BINDINGS);
    sw_chain_step *step = &reader->chain->steps.items[index];
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)map, name, value) {
        sw_binding binding = {.name = name, .text = json_string_value(value)};
        if (!binding_read(reader, index, is_input, &binding))
            return sw_error_wrap(reader->err, "in `%s`", key);
        SW_PUSH(reader->arena, is_input ? &step->inputs : &step->outputs, binding);
    }
    return true;
}

static bool condition_read(const chain_reader *reader, size_t index, const json_t *when)
{
    if (!when)
        return true;
    if (!map_check(reader, when, "`when`", "prior_step field equals"))
        return false;
    sw_chain_step *step = &reader->chain->steps.items[index];
    step->when.field = sw_json_text(when, "field");
    step->when.equals = json_object_get(when, "equals");
    if (!member(when, "prior_step") || !step->when.field || !step->when.equals)
        return sw_error_set(reader->err, "`when` needs all of `prior_step`, `field` and `equals`");
    if (!step_find(reader, label_text(reader, member(when, "prior_step")), index, &step->when.step))
        return sw_error_wrap(reader->err, "in `when`");
    step->needs |= SW_STEP_BIT(step->when.step);
    return true;
}

static bool needs_read(const chain_reader *reader, size_t index, const json_t *needs)
{
    sw_chain_step *step = &reader->chain->steps.items[index];
    if (!needs) {
        step->needs = SW_STEP_BIT(index) - 1;
        return true;
    }
    const bool is_list = json_is_array(needs);
    for (size_t i = 0; i < (is_list ? json_array_size(needs) : 1); i++) {
        size_t needed = 0;
        if (!step_find(reader, label_text(reader, is_list ? json_array_get(needs, i) : needs), index, &needed))
            return sw_error_wrap(reader->err, "in `needs`");
        step->needs |= SW_STEP_BIT(needed);
    }
    return true;
}

static bool step_read(const chain_reader *reader, size_t index, const json_t *source)
{
    sw_chain_step *step = &reader->chain->steps.items[index];
    if (!map_check(reader, source, "it", "id skill description params input_from map_out when needs"))
        return false;
    step->skill_as_written = sw_json_text(source, "skill");
    if (!step->skill_as_written)
        return sw_error_set(reader->err, "it has no `skill`");
    step->params = member(source, "params");
    if (step->params && !json_is_object(step->params))
        return sw_error_set(reader->err, "`params` must be a map");
    return sw_name_parse(sw_str_from(step->skill_as_written), reader->arena, &step->skill, reader->err) &&
           needs_read(reader, index, member(source, "needs")) &&
           condition_read(reader, index, member(source, "when")) && bindings_read(reader, index, source, true) &&
           bindings_read(reader, index, source, false);
}

/* Ids come first, because a step may need one below it. */
static bool steps_read(chain_reader *reader, const json_t *steps)
{
    const size_t count = json_array_size(steps);
    if (count == 0 || count > SW_CHAIN_MAX_STEPS)
        return sw_error_set(reader->err, "`steps` must be a list of 1 to %d steps", SW_CHAIN_MAX_STEPS);
    for (size_t i = 0; i < count; i++) {
        const json_t *written = member(json_array_get(steps, i), "id");
        const char *id = written ? label_text(reader, written) : sw_arena_format(reader->arena, "%zu", i);
        if (!id || !id[0] || strlen(id) > MAX_ID_BYTES)
            return sw_error_set(reader->err, "the `id` of step %zu must be text of 1 to %d bytes", i, MAX_ID_BYTES);
        if (sw_strings_contain(&reader->ids, id))
            return sw_error_set(reader->err, "two steps have the id `%s`", id);
        SW_PUSH(reader->arena, &reader->ids, id);
        SW_PUSH(reader->arena, &reader->chain->steps, (sw_chain_step){.id = id});
    }
    for (size_t i = 0; i < count; i++)
        if (!step_read(reader, i, json_array_get(steps, i)))
            return sw_error_wrap(reader->err, "in step `%s`", reader->ids.items[i]);
    return true;
}

static bool chain_read(sw_chain *chain, const json_t *definition, sw_arena *arena, sw_error **err)
{
    chain_reader reader = {.arena = arena, .chain = chain, .err = err};
    sw_json_own(arena, json_incref((json_t *)definition));
    /* A chain's own `when` is prose. */
    if (!map_check(&reader, definition, "it",
                   chain->parameters ? "steps description when stop_on_error"
                                     : "steps description when stop_on_error parameters"))
        return false;
    if (sw_json_text(definition, "description"))
        chain->description = sw_json_text(definition, "description");
    if (member(definition, "parameters"))
        chain->parameters = member(definition, "parameters");
    chain->stop_on_error = true;
    const json_t *stop = member(definition, "stop_on_error");
    if (stop && !sw_yaml_to_bool(stop, &chain->stop_on_error))
        return sw_error_set(err, "`stop_on_error` must be true or false");
    return steps_read(&reader, member(definition, "steps")) && sw_chain_order(chain, err) &&
           sw_chain_check_bindings(chain, err);
}

static bool chain_refuse(const char *name, sw_error **err)
{
    sw_error_reclassify(err, SW_FAILED, "invalid_chain");
    return sw_error_wrap(err, "the chain `%s` is not valid", name);
}

bool sw_chain_parse(const char *name, const json_t *definition, sw_arena *arena, sw_chain **out, sw_error **err)
{
    *out = SW_ARENA_NEW(arena, sw_chain);
    (*out)->name = sw_arena_text(arena, name);
    return chain_read(*out, definition, arena, err) || chain_refuse(name, err);
}

/* Otherwise a package could reach any installed skill, with the grants that the user gave to that one. */
static bool dependencies_check(const sw_chain *chain, const sw_skill *skill, sw_error **err)
{
    SW_EACH (step, &chain->steps) {
        bool declared = false;
        SW_EACH (dependency, &skill->dependencies)
            declared |= sw_equal(dependency->name, step->skill);
        if (!declared) {
            sw_error_set(err, "step `%s` calls `%s`, which the package does not depend on", step->id, step->skill);
            return sw_error_hint(err, "add `%s` to `dependencies` in `%s`", step->skill, SW_MANIFEST_FILE);
        }
    }
    return true;
}

bool sw_skill_is_chain(const sw_skill *skill)
{
    return json_object_get(skill->extra, "chain") != NULL;
}

bool sw_skill_is_callable(const sw_skill *skill)
{
    return skill->entry_kind != SW_ENTRY_NONE || sw_skill_is_chain(skill);
}

bool sw_chain_of_skill(const sw_skill *skill, sw_arena *arena, sw_chain **out, sw_error **err)
{
    const json_t *definition = json_object_get(skill->extra, "chain");
    *out = definition ? SW_ARENA_NEW(arena, sw_chain) : NULL;
    if (!definition)
        return true;
    **out = (sw_chain){
        .name = skill->name,
        .description = skill->description,
        .parameters = skill->parameters ? skill->parameters : sw_json_own(arena, json_object()),
    };
    return (chain_read(*out, definition, arena, err) && dependencies_check(*out, skill, err)) ||
           chain_refuse(skill->name, err);
}
