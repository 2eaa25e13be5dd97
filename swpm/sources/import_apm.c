/* Reads apm's manifest, and from its lock the commits that it had pinned. */
#include "format/support/map.h"
#include "format/yaml.h"
#include "swpm/sources/git_refs.h"
#include "swpm/sources/import_formats.h"
#include "swpm/sources/spec.h"

enum { NEWEST_LOCK_VERSION = 2 };

typedef struct {
    sw_arena *arena;
    sw_map commits; /* By pin_key. */
    sw_import *out;
} importing;

/* apm's names for the agents whose ids differ in our table. */
static const struct {
    const char *theirs, *ours;
} renamed_targets[] = {
    {"claude", "claude-code"}, {"copilot", "github-copilot"}, {"vscode", "github-copilot"},  {"gemini", "gemini-cli"},
    {"kiro", "kiro-cli"},      {"hermes", "hermes-agent"},    {"agent-skills", "universal"}, {"agents", "universal"},
};

static void add_targets(importing *import, const json_t *targets)
{
    const sw_strings lists = sw_json_to_strings(import->arena, targets);
    SW_EACH (list, &lists) {
        sw_str rest = sw_str_from(*list);
        for (sw_str word; sw_str_next(&rest, ',', &word);) {
            const char *id = sw_arena_str(import->arena, sw_str_trim(word));
            for (size_t i = 0; i < SW_COUNT(renamed_targets); i++)
                if (sw_equal(id, renamed_targets[i].theirs))
                    id = renamed_targets[i].ours;
            /* A path here would let a cloned file choose where swpm writes. */
            if (*id && !sw_equal(id, "all") && !strchr(id, '/'))
                SW_PUSH(import->arena, &import->out->agents, id);
        }
    }
}

/* "owner/repo:folder", which is as much of an address as all of apm's spellings share. */
static const char *pin_key(sw_arena *arena, const char *repository, const char *folder)
{
    sw_str rest = sw_str_from(repository), name, owner, after_host;
    sw_str_take_suffix(&rest, ".git");
    sw_str_cut_last(rest, '/', &rest, &name);
    if (!sw_str_cut_last(rest, '/', NULL, &owner))
        owner = rest;
    if (sw_str_cut_last(owner, ':', NULL, &after_host))
        owner = after_host;
    return sw_arena_format(arena, "%s/%s:%s", sw_arena_str(arena, owner), sw_arena_str(arena, name),
                           folder ? folder : "");
}

static bool read_lock(importing *import, sw_str text, sw_error **err)
{
    static const char *const text_keys[] = {"lockfile_version", "dependencies", NULL};
    SW_AUTO(json_t) lock = NULL;
    if (!sw_yaml_parse_map(text, &(sw_yaml_options){.text_keys = text_keys}, &lock, err))
        return false;
    uint64_t version;
    if (sw_str_to_u64(sw_json_view(json_object_get(lock, "lockfile_version")), &version) &&
        version > NEWEST_LOCK_VERSION)
        return sw_import_refuse_version(version, NEWEST_LOCK_VERSION, err);
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(lock, "dependencies"), i, entry) {
        const char *commit = sw_json_text(entry, "resolved_commit"), *repository = sw_json_text(entry, "repo_url");
        if (!repository || !sw_git_is_commit(commit, false))
            continue;
        sw_map_put(import->arena, &import->commits,
                   pin_key(import->arena, repository, sw_json_text(entry, "virtual_path")),
                   sw_arena_text(import->arena, commit));
        if (sw_str_to_u64(sw_json_view(json_object_get(entry, "depth")), &version) && version > 1)
            SW_PUSH(import->arena, &import->out->left_out,
                    sw_arena_format(import->arena,
                                    "`%s`, which another apm package brought in; install it if you use its skills",
                                    repository));
    }
    return true;
}

/* To apm, `owner/repo` is on GitHub. */
static const char *spec_of(sw_arena *arena, const char *address, const char *ref)
{
    sw_str first;
    const bool is_shorthand =
        sw_str_cut(sw_str_from(address), '/', &first, NULL) && first.length && strcspn(address, ".:~") >= first.length;
    return sw_arena_format(arena, "%s%s%s%s", is_shorthand ? "github:" : "", address, ref ? "#" : "", ref ? ref : "");
}

static void add_dependency(importing *import, const json_t *entry)
{
    sw_arena *arena = import->arena;
    const char *git = json_is_string(entry) ? json_string_value(entry) : sw_json_text(entry, "git");
    const char *folder = sw_json_text(entry, "path");
    sw_import_source source = {.spec =
                                   git ? spec_of(arena, git, sw_json_text(entry, "ref")) : sw_arena_text(arena, folder),
                               .skills = sw_json_to_strings(arena, json_object_get(entry, "skills"))};
    sw_spec spec;
    SW_AUTO(sw_error) why = NULL;
    if (!sw_spec_parse(arena, source.spec, &spec, &why) || spec.kind == SW_SPEC_REGISTRY) {
        SW_AUTO_FREE char *reason =
            why ? sw_error_text(why) : sw_format("`%s` is neither a git source nor a folder", source.spec);
        SW_PUSH(arena, &import->out->left_out, sw_arena_format(arena, "a dependency: %s", reason));
        return;
    }
    if (spec.kind == SW_SPEC_GIT) {
        source.folder = folder ? sw_arena_text(arena, folder) : spec.git.path;
        source.commit = sw_map_find(&import->commits, pin_key(arena, spec.git.repository, source.folder));
        /* apm also installs single prompt and instruction files. */
        if (sw_str_ends_with(sw_str_from(source.folder), ".md") &&
            !sw_str_ends_with(sw_str_from(source.folder), "SKILL.md")) {
            SW_PUSH(arena, &import->out->left_out, sw_arena_format(arena, "`%s`, which is not a skill", source.folder));
            return;
        }
    }
    if (sw_json_text(entry, "alias"))
        SW_PUSH(arena, &import->out->left_out,
                sw_arena_format(arena, "the alias `%s`, as a skill keeps its own name", sw_json_text(entry, "alias")));
    add_targets(import, json_object_get(entry, "targets"));
    SW_PUSH(arena, &import->out->sources, source);
}

static bool read_dependencies(importing *import, const json_t *section, sw_error **err)
{
    const json_t *packages = json_object_get(section, "apm");
    if ((section && !json_is_null(section) && !json_is_object(section)) ||
        (packages && !json_is_null(packages) && !json_is_array(packages)))
        return sw_error_set(err, "its dependencies are not a list under `apm:`");
    for (size_t i = 0; i < json_array_size(packages); i++)
        add_dependency(import, json_array_get(packages, i));
    if (json_array_size(json_object_get(section, "mcp")))
        SW_PUSH(import->arena, &import->out->left_out, "its MCP servers, which are not skills");
    return true;
}

bool sw_import_apm(sw_arena *arena, sw_str text, sw_str lock_text, sw_import *out, sw_error **err)
{
    static const char *const text_keys[] = {"dependencies", "devDependencies", NULL};
    importing import = {.arena = arena, .out = out};
    SW_AUTO(json_t) manifest = NULL;
    if (!sw_yaml_parse_map(text, &(sw_yaml_options){.text_keys = text_keys}, &manifest, err))
        return false;
    if (!read_lock(&import, lock_text, err))
        return sw_error_wrap(err, "cannot read its lock");
    add_targets(&import, json_object_get(manifest, "targets"));
    add_targets(&import, json_object_get(manifest, "target"));
    return read_dependencies(&import, json_object_get(manifest, "dependencies"), err) &&
           read_dependencies(&import, json_object_get(manifest, "devDependencies"), err);
}
