/* Reads the table of agents, and detects which of them are in use. */
#include "swpm/state/agents.h"
#include "format/support/embed.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/support/variable.h"

SW_EMBEDDED(agents_tsv);

typedef struct {
    sw_str id, project_dir, user_dir, markers, notes;
} agent_row;

static sw_str next_cell(sw_str *line)
{
    sw_str cell = {0};
    sw_str_next(line, '\t', &cell);
    return sw_str_is(cell, "-") ? SW_STR("") : cell;
}

static bool next_row(sw_str *table, agent_row *row)
{
    for (sw_str line; sw_str_next_line(table, &line);) {
        if (sw_str_starts_with(line, "#"))
            continue;
        row->id = next_cell(&line);
        row->project_dir = next_cell(&line);
        row->user_dir = next_cell(&line);
        row->markers = next_cell(&line);
        row->notes = next_cell(&line);
        return true;
    }
    return false;
}

static const char *expand_home(const sw_context *context, sw_arena *arena, sw_str path)
{
    if (!sw_str_take_prefix(&path, "~/"))
        return sw_arena_str(arena, path);
    return context->user_home ? sw_path_join(arena, context->user_home, sw_arena_str(arena, path)) : NULL;
}

static const char *expand_user_dir(const sw_context *context, sw_arena *arena, sw_str pattern)
{
    if (!sw_str_take_prefix(&pattern, "$"))
        return pattern.length ? expand_home(context, arena, pattern) : NULL;
    sw_str variable, fallback, rest;
    sw_str_cut(pattern, '|', &variable, &rest);
    sw_str_cut(rest, '|', &fallback, &rest);
    const char *value = sw_variable(sw_arena_str(arena, variable), NULL);
    const char *base = expand_home(context, arena, value ? sw_str_from(value) : fallback);
    return base ? sw_path_join(arena, base, sw_arena_str(arena, rest)) : NULL;
}

static sw_agent agent_from_row(const sw_context *context, sw_arena *arena, const agent_row *row)
{
    return (sw_agent){
        .id = sw_arena_str(arena, row->id),
        .project_dir = sw_arena_str(arena, row->project_dir),
        .user_dir = expand_user_dir(context, arena, row->user_dir),
        .user_wins = sw_str_is(row->notes, "user-wins"),
    };
}

sw_agents sw_agents_all(const sw_context *context, sw_arena *arena)
{
    sw_agents agents = {0};
    sw_str table = sw_data_agents_tsv;
    for (agent_row row; next_row(&table, &row);)
        SW_PUSH(arena, &agents, agent_from_row(context, arena, &row));
    return agents;
}

/* People say "claude" and "copilot": a word of an id is a better guess than a short edit distance. */
static const char *likely_id(sw_arena *arena, const char *typed)
{
    sw_strings ids = {0};
    sw_str table = sw_data_agents_tsv;
    for (agent_row row; next_row(&table, &row);) {
        SW_PUSH(arena, &ids, sw_arena_str(arena, row.id));
        for (sw_str word; sw_str_next(&row.id, '-', &word);)
            if (sw_str_is_ignoring_case(word, typed))
                return ids.items[ids.count - 1];
    }
    return sw_text_nearest(typed, &ids);
}

bool sw_agent_find(const sw_context *context, sw_arena *arena, const char *id, sw_agent *out, sw_error **err)
{
    if (strchr(id, '/')) {
        const char *folder = expand_home(context, arena, sw_str_from(id));
        if (!folder)
            return sw_error_usage(err, "`%s` needs HOME, which is not set", id);
        *out = (sw_agent){.id = sw_arena_text(arena, id), .project_dir = folder, .named_folder = true};
        return true;
    }
    sw_str table = sw_data_agents_tsv;
    for (agent_row row; next_row(&table, &row);) {
        if (sw_str_is_ignoring_case(row.id, id)) {
            *out = agent_from_row(context, arena, &row);
            return true;
        }
    }
    sw_error_record(err, SW_USAGE, "unknown_agent", 0, "there is no agent called `%s`", id);
    const char *likely = likely_id(arena, id);
    if (likely)
        return sw_error_hint(err, "did you mean `%s`? `swpm agents` lists them all", likely);
    return sw_error_hint(err, "`swpm agents` lists them; for any other, name its folder, as in `--agent ./bot/skills`");
}

bool sw_agent_folder(sw_arena *arena, const sw_agent *agent, const char *root, const char **out, sw_error **err)
{
    const char *folder = agent->named_folder ? agent->project_dir : agent->user_dir;
    if (root)
        folder = sw_path_join(arena, root, agent->project_dir);
    if (!folder) {
        sw_error_record(err, SW_USAGE, "usage", 0, "`%s` reads skills from projects only", agent->id);
        return sw_error_hint(err, "install without --global");
    }
    *out = sw_path_resolve(arena, folder);
    return true;
}

static bool shows_in_project(sw_arena *arena, const agent_row *row, int root_fd)
{
    sw_str markers = row->markers;
    for (sw_str marker; sw_str_next(&markers, ',', &marker);)
        if (sw_file_exists(root_fd, sw_arena_str(arena, marker)))
            return true;
    return false;
}

/* The folder above an agent's skills is its own, unless it is the one that many agents share. */
static bool shows_in_home(const sw_context *context, sw_arena *arena, const agent_row *row)
{
    const char *skills = expand_user_dir(context, arena, row->user_dir);
    if (!skills || sw_str_ends_with(row->user_dir, "agents/skills"))
        return false;
    return sw_dir_exists(AT_FDCWD, sw_path_parent(arena, skills));
}

sw_strings sw_agents_detect(const sw_context *context, sw_arena *arena, const char *root)
{
    sw_strings ids = {0};
    SW_AUTO_FD int root_fd = -1;
    if (root && !sw_dir_open(AT_FDCWD, root, &root_fd, NULL))
        return ids;
    sw_str table = sw_data_agents_tsv;
    for (agent_row row; next_row(&table, &row);)
        if (root ? shows_in_project(arena, &row, root_fd) : shows_in_home(context, arena, &row))
            SW_PUSH(arena, &ids, sw_arena_str(arena, row.id));
    return ids;
}
