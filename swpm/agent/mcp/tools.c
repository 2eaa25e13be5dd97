/* Which tools the server offers, and which skill a call means. */
#include "format/schema/schema.h"
#include "swpm/agent/mcp/server.h"
#include "swpm/agent/offered.h"
#include "swpm/agent/tool.h"

struct mcp_tools {
    json_t *search; /* The three tools' declarations. */
    pthread_mutex_t lock;
    /* Kept between calls, so that a warm call opens nothing. */
    sw_inventory *inventory;
    sw_map skills; /* By tool name. */
    bool searches;
    bool unannounced; /* A call has reopened the inventory, so the list may have changed. */
};

mcp_tools *sw_mcp_tools_new(void)
{
    mcp_tools *tools = SW_NEW(mcp_tools);
    tools->search = sw_mcp_search_tools();
    pthread_mutex_init(&tools->lock, NULL);
    return tools;
}

void sw_mcp_tools_free(mcp_tools *tools)
{
    if (tools->inventory)
        sw_inventory_free(tools->inventory);
    json_decref(tools->search);
    pthread_mutex_destroy(&tools->lock);
    free(tools);
}

/* With the lock held. */
static bool inventory_reopen(sw_mcp *mcp, sw_error **err)
{
    mcp_tools *tools = mcp->tools;
    sw_inventory *inventory = NULL;
    if (!sw_inventory_open(mcp->project, &inventory, err))
        return false;
    if (tools->inventory)
        sw_inventory_free(tools->inventory);
    tools->inventory = inventory;
    tools->skills = (sw_map){0};
    SW_EACH (each, &inventory->winners)
        sw_map_put(inventory->arena, &tools->skills, sw_tool_name(inventory->arena, (*each)->name), *each);
    tools->searches = mcp->options.tools == SW_MCP_TOOLS_SEARCH ||
                      (mcp->options.tools == SW_MCP_TOOLS_AUTO && inventory->winners.count > SW_MCP_MAX_LISTED_SKILLS);
    return true;
}

static bool inventory_refresh(sw_mcp *mcp, sw_error **err)
{
    if (mcp->tools->inventory && sw_inventory_is_current(mcp->tools->inventory))
        return true;
    mcp->tools->unannounced = true;
    return inventory_reopen(mcp, err);
}

static json_t *declaration(sw_arena *arena, const sw_skill *skill)
{
    const sw_tool tool = sw_tool_from_skill(arena, skill);
    json_t *declared = json_pack("{s:s,s:s,s:o,s:O}", "name", tool.name, "title", skill->name, "description",
                                 sw_json_from_text(tool.description), "inputSchema", tool.parameters);
    /* A chain's report is cut down to `returns`, but not held to it. And one bad schema fails a client's whole list. */
    if (sw_equal(sw_json_text(skill->returns, "type"), "object") && !sw_skill_is_chain(skill) &&
        sw_schema_check(skill->returns, NULL))
        json_object_set(declared, "outputSchema", skill->returns);
    /* A skill that does not call itself destructive may still be, so nothing is said of it. */
    if (skill->destructive)
        json_object_set_new(declared, "annotations", json_pack("{s:b}", "destructiveHint", true));
    return declared;
}

/* NULL after a failure. */
static json_t *declarations(sw_mcp *mcp, sw_error **err)
{
    mcp_tools *tools = mcp->tools;
    pthread_mutex_lock(&tools->lock);
    json_t *list = !inventory_reopen(mcp, err) ? NULL : tools->searches ? json_incref(tools->search) : json_array();
    for (size_t i = 0; list && !tools->searches && i < tools->inventory->winners.count; i++) {
        const sw_skill *skill = sw_offered_skill(tools->inventory, tools->inventory->winners.items[i], NULL);
        if (skill && sw_skill_is_callable(skill))
            json_array_append_new(list, declaration(tools->inventory->arena, skill));
    }
    pthread_mutex_unlock(&tools->lock);
    return list;
}

void sw_mcp_tools_list(const mcp_request *request)
{
    SW_AUTO(sw_error) err = NULL;
    json_t *list = declarations(request->mcp, &err);
    if (!list) {
        sw_mcp_reply_failure(request, MCP_INTERNAL_ERROR, err);
        return;
    }
    if (!request->stateless && request->mcp->initialized) {
        json_decref(request->mcp->tools_listed);
        request->mcp->tools_listed = json_incref(list);
    }
    sw_mcp_reply_cacheable(request, json_pack("{s:o}", "tools", list));
}

void sw_mcp_tools_announce_change(sw_mcp *mcp)
{
    mcp_tools *tools = mcp->tools;
    pthread_mutex_lock(&tools->lock);
    const bool unchanged = !mcp->tools_listed || (!tools->unannounced && sw_inventory_is_current(tools->inventory));
    tools->unannounced = false;
    pthread_mutex_unlock(&tools->lock);
    SW_AUTO(json_t) list = unchanged ? NULL : declarations(mcp, NULL);
    if (!list || json_equal(list, mcp->tools_listed))
        return;
    json_decref(SW_STEAL(mcp->tools_listed));
    sw_mcp_send(mcp, json_pack("{s:s}", "method", "notifications/tools/list_changed"));
}

static bool installed_find(mcp_tools *tools, const char *name, sw_installed **out, sw_error **err)
{
    *out = sw_map_find(&tools->skills, name);
    return *out || sw_inventory_find(tools->inventory, name, out, err);
}

/* The skill that a model means by a tool's name or its own. The caller frees *out. */
static bool skill_named(sw_mcp *mcp, const char *name, char **out, sw_error **err)
{
    mcp_tools *tools = mcp->tools;
    pthread_mutex_lock(&tools->lock);
    /* A tool's name always means the same skill, and the runner judges that skill afresh. */
    sw_installed *installed = sw_map_find(&tools->skills, name);
    const bool found = installed || (inventory_refresh(mcp, err) && installed_find(tools, name, &installed, err));
    *out = found ? sw_strdup(installed->name) : NULL;
    pthread_mutex_unlock(&tools->lock);
    return found;
}

/* Where the three are not listed, a skill may have one of their names. */
static const json_t *search_tool_named(sw_mcp *mcp, const char *name)
{
    mcp_tools *tools = mcp->tools;
    for (size_t i = 0; i < json_array_size(tools->search); i++) {
        if (!sw_equal(sw_json_text(json_array_get(tools->search, i), "name"), name))
            continue;
        pthread_mutex_lock(&tools->lock);
        const bool is_skill = inventory_refresh(mcp, NULL) && !tools->searches && sw_map_find(&tools->skills, name);
        pthread_mutex_unlock(&tools->lock);
        return is_skill ? NULL : json_array_get(tools->search, i);
    }
    return NULL;
}

static bool search_tool_run(sw_mcp *mcp, const json_t *tool, sw_call *call, json_t **result, sw_error **err)
{
    const json_t *arguments = call->arguments;
    if (!sw_mcp_search_check(tool, arguments, err))
        return false;
    if (sw_equal(sw_json_text(tool, "name"), "find_skills"))
        return sw_mcp_search_find(mcp, arguments, result, err);
    if (sw_equal(sw_json_text(tool, "name"), "describe_skill"))
        return sw_mcp_search_describe(mcp, arguments, result, err);
    SW_AUTO_FREE char *skill = NULL;
    if (!skill_named(mcp, sw_json_text(arguments, "name"), &skill, err))
        return false;
    call->skill = skill;
    call->arguments = json_object_get(arguments, "arguments");
    return sw_runner_call(mcp->runner, call, result, err);
}

bool sw_mcp_tool_run(sw_mcp *mcp, const json_t *params, sw_call *call, json_t **result, sw_error **err)
{
    const char *name = sw_json_text(params, "name");
    const json_t *arguments = json_object_get(params, "arguments");
    call->arguments = json_is_null(arguments) ? NULL : arguments;
    call->task = mcp->options.task ? mcp->options.task : sw_json_text(json_object_get(params, "_meta"), "swpm/task");
    const json_t *search_tool = search_tool_named(mcp, name);
    if (search_tool)
        return search_tool_run(mcp, search_tool, call, result, err);
    SW_AUTO_FREE char *skill = NULL;
    if (!skill_named(mcp, name, &skill, err))
        return sw_error_is(*err, "not_found") && sw_error_reclassify(err, SW_USAGE, "unknown_tool");
    call->skill = skill;
    return sw_runner_call(mcp->runner, call, result, err) ||
           (sw_error_is(*err, "user_only") && sw_error_reclassify(err, SW_USAGE, "unknown_tool"));
}
