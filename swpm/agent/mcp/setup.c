/* Registers `swpm mcp` in an agent's settings for a project. */
#include "swpm/agent/mcp/setup.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include <errno.h>
#include <unistd.h>

enum { MAX_SETTINGS_BYTES = 4 << 20 };

typedef enum { STYLE_COMMON, STYLE_OPENCODE, STYLE_TOML } settings_style;

typedef struct {
    const char *id, *file, *section;
    settings_style style;
    const char *project_variable; /* For an agent that may start its servers outside the project. */
} agent_settings;

static const agent_settings agents[] = {
    {"claude-code", ".mcp.json", "mcpServers", STYLE_COMMON, NULL},
    {"codex", ".codex/config.toml", "mcp_servers", STYLE_TOML, NULL},
    {"cursor", ".cursor/mcp.json", "mcpServers", STYLE_COMMON, "${workspaceFolder}"},
    {"gemini-cli", ".gemini/settings.json", "mcpServers", STYLE_COMMON, NULL},
    {"github-copilot", ".vscode/mcp.json", "servers", STYLE_COMMON, "${workspaceFolder}"},
    {"kiro-cli", ".kiro/settings/mcp.json", "mcpServers", STYLE_COMMON, NULL},
    {"opencode", "opencode.json", "mcp", STYLE_OPENCODE, NULL},
    {"roo", ".roo/mcp.json", "mcpServers", STYLE_COMMON, NULL},
};

static const agent_settings *agent_find(sw_arena *arena, const char *id, sw_error **err)
{
    static const char *const aliases[][2] = {{"claude", "claude-code"},
                                             {"gemini", "gemini-cli"},
                                             {"copilot", "github-copilot"},
                                             {"vscode", "github-copilot"}};
    for (size_t i = 0; i < SW_COUNT(aliases); i++)
        if (sw_str_is_ignoring_case(sw_str_from(id), aliases[i][0]))
            id = aliases[i][1];
    sw_strings known = {0};
    for (size_t i = 0; i < SW_COUNT(agents); i++) {
        if (sw_str_is_ignoring_case(sw_str_from(id), agents[i].id))
            return &agents[i];
        SW_PUSH(arena, &known, agents[i].id);
    }
    sw_error_usage(err, "swpm does not know where `%s` keeps its MCP servers", id);
    sw_error_hint(err, "choose one of %s; or add a stdio server with the command `swpm mcp` in the agent's settings",
                  sw_strings_join(arena, &known, ", "));
    return NULL;
}

/* These files are shared with teammates, so the plain name is best wherever it finds this program. */
static const char *command_name(sw_arena *arena, const sw_context *context)
{
    const char *own = sw_path_resolve(arena, sw_path_join(arena, context->bin_dir, "swpm"));
    sw_str folders = sw_str_from(getenv("PATH"));
    for (sw_str folder; sw_str_next(&folders, ':', &folder);) {
        const char *candidate = sw_path_join(arena, sw_arena_str(arena, folder), "swpm");
        if (access(candidate, X_OK) == 0)
            return sw_equal(sw_path_resolve(arena, candidate), own) ? "swpm" : own;
    }
    return own;
}

static json_t *server_entry(const agent_settings *agent, const char *command)
{
    if (agent->style == STYLE_OPENCODE)
        return json_pack("{s:s,s:[o,s]}", "type", "local", "command", sw_json_from_text(command), "mcp");
    return json_pack("{s:o,s:[s,s*,s*]}", "command", sw_json_from_text(command), "args", "mcp",
                     agent->project_variable ? "--project" : NULL, agent->project_variable);
}

/* These two leave *text empty when there is nothing to change. */
static bool json_register(const agent_settings *agent, sw_str old, json_t *entry, sw_buf *text, sw_error **err)
{
    SW_AUTO(json_t) settings = NULL;
    if (!sw_json_parse(sw_str_trim(sw_text_without_bom(old)).length > 0 ? old : SW_STR("{}"), &settings, err))
        return false;
    json_object_update_missing_new(settings, json_pack("{s:{}}", agent->section));
    json_t *servers = json_object_get(settings, agent->section);
    if (!json_is_object(servers))
        return sw_error_set(err, "expected an object with an object under `%s`", agent->section);
    if (json_object_get(servers, "swpm"))
        return true;
    json_object_set(servers, "swpm", entry);
    sw_json_write(settings, JSON_INDENT(2), text);
    sw_buf_add_char(text, '\n');
    return true;
}

static bool toml_register(const agent_settings *agent, sw_str old, const json_t *entry, sw_buf *text, sw_error **err)
{
    sw_str rest = sw_text_without_bom(old);
    for (sw_str line; sw_str_next_line(&rest, &line);) {
        line = sw_str_trim(line);
        if (sw_str_starts_with(line, "[mcp_servers.swpm]") || sw_str_starts_with(line, "[mcp_servers.\"swpm\"]"))
            return true;
        /* A table that is appended could clash with servers written as keys. */
        if (sw_str_starts_with(line, agent->section) || sw_str_starts_with(line, "[mcp_servers]"))
            return sw_error_set(err, "it does not give each server a `[%s.NAME]` table", agent->section);
    }
    const char *newline = sw_str_contains(old, "\r\n") ? "\r\n" : "\n";
    sw_buf_add(text, old);
    if (old.length > 0)
        sw_buf_printf(text, "%s%s", sw_str_ends_with(old, "\n") ? "" : newline, newline);
    sw_buf_printf(text, "[%s.swpm]%scommand = ", agent->section, newline);
    sw_json_write(json_object_get(entry, "command"), 0, text); /* A JSON string is a TOML string too. */
    sw_buf_printf(text, "%sargs = [\"mcp\"]%s", newline, newline);
    return true;
}

/* Other servers' tokens live in these files, so one that was private stays so. */
static bool settings_write(const char *path, sw_str text, sw_error **err)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!sw_file_write(AT_FDCWD, path, text, SW_WRITE_SYNC | (exists ? SW_WRITE_PRIVATE : 0), err))
        return false;
    return !exists || chmod(path, status.st_mode & 0777) == 0 ||
           sw_error_set_errno(err, errno, "cannot restore the mode of `%s`", path);
}

bool sw_mcp_setup(sw_project *project, const char *agent_id, sw_mcp_setup_result *out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const agent_settings *agent = agent_find(arena, agent_id, err);
    if (!agent)
        return false;
    const char *path = sw_path_resolve(arena, sw_path_join(arena, project->root, agent->file));
    if (!sw_path_is_within(path, project->root))
        return sw_error_refuse(err, "unsafe_path", "`%s` leads out of the project, to `%s`", agent->file, path);
    SW_AUTO_BUF sw_buf old = {0};
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_file_read_optional(AT_FDCWD, path, MAX_SETTINGS_BYTES, &old, NULL, err))
        return false;
    SW_AUTO(json_t) entry = server_entry(agent, command_name(arena, project->context));
    if (agent->style == STYLE_TOML ? !toml_register(agent, sw_buf_view(&old), entry, &text, err)
                                   : !json_register(agent, sw_buf_view(&old), entry, &text, err)) {
        sw_json_write(entry, 0, &text);
        sw_error_wrap(err, "cannot change `%s` without losing something that it holds", agent->file);
        return sw_error_hint(err, "add a server named `swpm` under `%s` yourself: %s", agent->section, text.data);
    }
    *out = (sw_mcp_setup_result){.file = agent->file, .changed = text.length > 0};
    return !out->changed || settings_write(path, sw_buf_view(&text), err);
}
