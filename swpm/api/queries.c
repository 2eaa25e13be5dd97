/* The library's questions about a project's skills, which run nothing. */
#include "swpm/agent/offered.h"
#include "swpm/agent/prompt.h"
#include "swpm/agent/vendor.h"
#include "swpm/api/handle.h"

swpm_status swpm_resolve(swpm *handle, const char *name, char **json)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_installed *installed = NULL;
    const sw_skill *skill = NULL;
    sw_error *error = NULL;
    if (!(name || sw_error_usage(&error, "a skill's name is needed")) ||
        !sw_inventory_open(handle->project, &inventory, &error) ||
        !sw_inventory_find(inventory, name, &installed, &error) ||
        !sw_installed_load_verified(inventory, installed, &skill, &error))
        return sw_api_return(NULL, error, json);
    json_t *answer = sw_skill_to_json(skill);
    sw_json_set_text(answer, "path", installed->path);
    sw_json_set_text(answer, "tier", sw_tier_name(installed->tier));
    json_object_set_new(answer, "instructions", sw_json_from_text(skill->instructions));
    return sw_api_return(answer, error, json);
}

swpm_status swpm_find(swpm *handle, const char *task, size_t limit, char **json)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_offers offers = {0};
    sw_error *error = NULL;
    const bool found = sw_find(handle->project, task ? task : "", limit, arena, &offers, &error);
    return sw_api_return(found ? sw_offers_to_json(&offers) : NULL, error, json);
}

swpm_status swpm_context(swpm *handle, const char *task, const char *mode, size_t budget, char **json)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_prompt_options options = {.task = task, .budget = budget};
    sw_prompt prompt;
    sw_error *error = NULL;
    const bool written = sw_prompt_mode_parse(mode, &options.mode, &error) &&
                         sw_prompt_write(handle->project, &options, arena, &prompt, &error);
    return sw_api_return(written ? sw_json_from_text(prompt.text) : NULL, error, json);
}

static bool offers_named(sw_project *project, const json_t *names, sw_arena *arena, sw_offers *out, sw_error **err)
{
    if (!names)
        return sw_offers_list(project, arena, out, err);
    const sw_strings list = sw_json_to_strings(arena, names);
    if (!json_is_array(names) || list.count != json_array_size(names))
        return sw_error_usage(err, "`names` must be a JSON array of strings");
    return sw_offers_named(project, &list, arena, out, err);
}

swpm_status swpm_declare(swpm *handle, const char *vendor, const char *names, char **json)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) list = NULL;
    const sw_vendor *found = NULL;
    sw_offers offers = {0};
    sw_error *error = NULL;
    if (!sw_vendor_find(vendor ? vendor : "", &found, &error) || !sw_api_parse(names, "names", &list, &error) ||
        !offers_named(handle->project, list, arena, &offers, &error))
        return sw_api_return(NULL, error, json);
    const sw_tools tools = sw_offers_tools(arena, &offers);
    return sw_api_return(sw_vendor_declare(found, &tools), error, json);
}
