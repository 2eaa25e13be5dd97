/* The three tools that stand for many skills: find, describe and call. */
#include "format/schema/schema.h"
#include "format/support/embed.h"
#include "format/support/text.h"
#include "swpm/agent/find.h"
#include "swpm/agent/mcp/served.h"
#include "swpm/agent/mcp/server.h"

SW_EMBEDDED(mcp_search_tools_json);
enum { MAX_FILES_NAMED = 200 };

json_t *sw_mcp_search_tools(void)
{
    return json_loads(sw_data_mcp_search_tools_json.data, 0, NULL);
}

bool sw_mcp_search_find(sw_mcp *mcp, const json_t *arguments, json_t **result, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const size_t limit = (size_t)json_number_value(json_object_get(arguments, "limit"));
    sw_offers offers = {0};
    if (!sw_find(mcp->project, sw_json_text(arguments, "query"), limit, arena, &offers, err))
        return false;
    json_t *skills = json_array();
    SW_EACH (offer, &offers)
        json_array_append_new(skills, json_pack("{s:s,s:o,s:b}", "name", offer->skill->name, "description",
                                                sw_json_from_text(offer->skill->description), "callable",
                                                sw_skill_is_callable(offer->skill)));
    *result = json_pack("{s:o}", "skills", skills);
    return true;
}

static bool file_describe(const sw_served *served, const char *path, json_t **result, sw_error **err)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    if (!sw_served_read(served, path, &bytes, err))
        return false;
    if (!sw_text_is_utf8(sw_buf_view(&bytes)))
        return sw_error_set(err, "`%s` is not text; it is in the folder `%s`", path, served->path);
    *result = json_pack("{s:s,s:o}", "file", path, "text", sw_json_from_str(sw_buf_view(&bytes)));
    return true;
}

bool sw_mcp_search_describe(sw_mcp *mcp, const json_t *arguments, json_t **result, sw_error **err)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_installed *installed = NULL;
    sw_served served;
    sw_file_list files = {0};
    if (!sw_inventory_open(mcp->project, &inventory, err) ||
        !sw_inventory_find(inventory, sw_json_text(arguments, "name"), &installed, err) ||
        !sw_served_open(inventory, installed, &served, err))
        return false;
    if (sw_json_text(arguments, "file"))
        return file_describe(&served, sw_json_text(arguments, "file"), result, err);
    if (!sw_served_list(&served, false, &files, err))
        return false;
    json_t *paths = json_array();
    for (size_t i = 1; i < files.count && i <= MAX_FILES_NAMED; i++)
        json_array_append_new(paths, json_string(files.items[i].path));
    const sw_skill *skill = served.skill;
    const bool callable = sw_skill_is_callable(skill);
    *result = json_pack("{s:s,s:o,s:b,s:O*,s:O*,s:o,s:o}", "name", skill->name, "description",
                        sw_json_from_text(skill->description), "callable", callable, "parameters",
                        callable ? sw_tool_from_skill(served.arena, skill).parameters : NULL, "returns", skill->returns,
                        "instructions", sw_json_from_text(skill->instructions), "files", paths);
    /* Instructions may tell the agent to run a script, which it must be able to find. */
    sw_json_set_text(*result, "folder", skill->agent_ready ? served.path : NULL);
    return true;
}

bool sw_mcp_search_check(const json_t *tool, const json_t *arguments, sw_error **err)
{
    SW_AUTO(sw_schema) schema = NULL;
    SW_AUTO(json_t) none = json_object();
    return sw_schema_compile(json_object_get(tool, "inputSchema"), NULL, &schema, err) &&
           sw_schema_validate(schema, arguments ? arguments : none, err);
}
