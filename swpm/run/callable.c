/* Resolves and verifies a skill once, and checks before each later call that this still holds. */
#include "swpm/run/callable.h"
#include "format/schema/document.h"
#include "swpm/run/grant_store.h"
#include "swpm/sources/python.h"

/* One reading of the inventory. Calls that are under way keep it alive after it has been replaced. */
typedef struct sw_snapshot {
    sw_inventory *inventory;
    sw_map callables; /* By name as it was spelled. */
    size_t users;
} snapshot;

static void release(snapshot *shot)
{
    if (shot && --shot->users == 0)
        sw_inventory_free(shot->inventory);
}

static void free_schema(void *schema)
{
    sw_schema_free(schema);
}

static bool compile(const json_t *document, const char *key, sw_arena *arena, sw_schema **out, sw_error **err)
{
    if (!document)
        return true;
    const sw_schema_options options = {.ignore_formats = sw_equal(key, "returns")};
    if (!sw_schema_compile(document, &options, out, err))
        return sw_error_wrap(err, "its `%s` is not a usable schema", key);
    sw_arena_own(arena, *out, free_schema);
    return true;
}

bool sw_callable_compile(sw_callable *callable, sw_arena *arena, sw_error **err)
{
    const sw_skill *skill = callable->subject.skill;
    return compile(skill->parameters, "parameters", arena, &callable->parameters, err) &&
           compile(skill->returns, "returns", arena, &callable->returns, err);
}

static bool take_fingerprint(sw_inventory *inventory, sw_callable *callable, sw_error **err)
{
    const sw_subject *subject = &callable->subject;
    SW_AUTO_BUF sw_buf facts = {0};
    SW_AUTO(json_t) grants = sw_grants_to_json(&callable->grants);
    sw_json_write(grants, 0, &facts);
    sw_buf_add_text(&facts, callable->grants_path);
    if (subject->skill->requirements.count)
        sw_buf_add_text(&facts, sw_python_environment(subject->project->context, subject->prefix, inventory->arena));
    SW_EACH (member, &subject->members) {
        const char *content;
        if (!sw_installed_content(inventory, *member, &content, err))
            return false;
        sw_buf_printf(&facts, "\n%s %s", content, (*member)->path);
    }
    callable->fingerprint = sw_sha256(sw_buf_view(&facts));
    return true;
}

static bool prepare(snapshot *shot, const char *name, sw_callable **out, sw_error **err)
{
    sw_inventory *inventory = shot->inventory;
    sw_arena *arena = inventory->arena;
    sw_callable made = {.snapshot = shot, .config_changes = sw_context_config_changes(inventory->project->context)};
    if (!sw_subject_find(inventory, name, &made.subject, err))
        return false;
    made.grants_path = sw_grant_store_path(&made.subject, arena);
    made.grants_stamp = sw_file_stamp_take(made.grants_path);
    if (!sw_callable_compile(&made, arena, err) || !sw_grant_store_load(&made.subject, arena, &made.grants, err) ||
        !sw_grants_check_policy(&made.grants, false, inventory->project, err) ||
        !sw_limits_load(inventory->project->context, &made.limits, err) || !take_fingerprint(inventory, &made, err))
        return sw_error_wrap(err, "cannot run `%s`", made.subject.skill->name);
    made.unanswered = sw_grants_unanswered(&made.subject, &made.grants, arena);

    *out = SW_ARENA_NEW(arena, sw_callable);
    **out = made;
    sw_map_put(arena, &shot->callables, sw_arena_text(arena, name), *out);
    return true;
}

static bool is_current(const sw_callable *callable)
{
    SW_EACH (member, &callable->subject.members)
        if (!sw_installed_is_current(callable->snapshot->inventory, *member))
            return false;
    return sw_file_stamp_holds(callable->grants_path, &callable->grants_stamp) &&
           callable->config_changes == sw_context_config_changes(callable->subject.project->context);
}

static bool borrow_locked(sw_shelf *shelf, const char *name, const sw_callable **out, char **refused, sw_error **err)
{
    sw_callable *found = shelf->current ? sw_map_find(&shelf->current->callables, name) : NULL;
    if (shelf->current && !(found ? is_current(found) : sw_inventory_is_current(shelf->current->inventory))) {
        release(SW_STEAL(shelf->current));
        found = NULL;
    }
    if (!shelf->current) {
        sw_inventory *inventory;
        if (!sw_inventory_open(shelf->project, &inventory, err))
            return false;
        shelf->current = SW_ARENA_NEW(inventory->arena, snapshot);
        *shelf->current = (snapshot){.inventory = inventory, .users = 1};
    }
    if (!found && !prepare(shelf->current, name, &found, err)) {
        sw_installed *meant;
        if (sw_inventory_find(shelf->current->inventory, name, &meant, NULL))
            *refused = sw_strdup(meant->name);
        /* What was wrong may be mended by the next call, in a way that only a fresh reading shows. */
        release(SW_STEAL(shelf->current));
        return false;
    }
    shelf->current->users++;
    *out = found;
    return true;
}

bool sw_shelf_borrow(sw_shelf *shelf, const char *name, const sw_callable **out, char **refused, sw_error **err)
{
    pthread_mutex_lock(&shelf->mutex);
    const bool borrowed = borrow_locked(shelf, name, out, refused, err);
    pthread_mutex_unlock(&shelf->mutex);
    return borrowed;
}

void sw_shelf_return(sw_shelf *shelf, const sw_callable *callable)
{
    pthread_mutex_lock(&shelf->mutex);
    release(callable->snapshot);
    pthread_mutex_unlock(&shelf->mutex);
}

void sw_shelf_clear(sw_shelf *shelf)
{
    release(SW_STEAL(shelf->current));
}

static bool declares(const sw_skill *skill, const char *parameter)
{
    return json_object_get(json_object_get(skill->parameters, "properties"), parameter);
}

bool sw_callable_validate(const sw_callable *callable, const json_t *arguments, json_t **out, sw_error **err)
{
    *out = json_is_object(arguments) ? json_copy((json_t *)arguments) : json_object();
    json_object_del(*out, "confirmed");
    if (arguments && !json_is_object(arguments))
        return sw_error_raise(err, SW_INVALID_ARGUMENTS, "invalid_arguments", "the arguments must be a JSON object");
    if (!callable->parameters)
        return true;

    /* A schema may require `confirmed`, which the caller cannot give. */
    if (sw_schema_requires(callable->subject.skill->parameters, "confirmed"))
        json_object_set_new(*out, "confirmed", json_false());
    return sw_schema_validate(callable->parameters, *out, err);
}

void sw_callable_write_input(const sw_callable *callable, json_t *arguments, bool confirmed, bool dry_run, sw_buf *out)
{
    const sw_skill *skill = callable->subject.skill;
    const bool closed = json_is_false(json_object_get(skill->parameters, "additionalProperties"));
    SW_AUTO(json_t) input = confirmed || dry_run ? json_copy(arguments) : json_incref(arguments);
    if (confirmed && (!closed || declares(skill, "confirmed")))
        json_object_set_new(input, "confirmed", json_true());
    if (dry_run && (!closed || declares(skill, "dry_run")))
        json_object_set_new(input, "dry_run", json_true());
    sw_json_write(input, 0, out);
    sw_buf_add_char(out, '\n');
}
