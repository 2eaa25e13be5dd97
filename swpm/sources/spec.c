/* Tells a registry name from a path and from a git source. */
#include "swpm/sources/spec.h"
#include "format/package.h"
#include "format/skill.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/version.h"
#include "swpm/sources/url.h"

static bool check_text(sw_str text, sw_error **err)
{
    if (text.length == 0 || text.length > SW_SPEC_MAX_BYTES)
        return sw_error_usage(err, "a source has from 1 to %d bytes", SW_SPEC_MAX_BYTES);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ')
            return sw_error_usage(err, "a source cannot hold a control character");
    return true;
}

static bool is_path(sw_str text)
{
    return text.data[0] == '/' || sw_str_is(text, ".") || sw_str_is(text, "..") || sw_str_starts_with(text, "./") ||
           sw_str_starts_with(text, "../") || sw_str_starts_with(text, "~/") ||
           (sw_str_ends_with(text, SW_PACKAGE_SUFFIX) && !sw_str_contains(text, ":"));
}

static bool parse_local_repository(sw_arena *arena, sw_str path, sw_str ref, sw_spec *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf url = {0};
    sw_buf_add_text(&url, "file://");
    sw_percent_encode(sw_str_from(sw_path_resolve(arena, sw_arena_str(arena, path))), "/", &url);
    sw_buf_add_char(&url, '#');
    sw_buf_add(&url, ref);
    out->kind = SW_SPEC_GIT;
    return sw_git_url_parse(arena, sw_buf_view(&url), &out->git, err);
}

static bool parse_path(sw_arena *arena, sw_str text, sw_spec *out, sw_error **err)
{
    const char *home = getenv("HOME");
    if (home && sw_str_take_prefix(&text, "~/"))
        text = sw_str_from(sw_path_join(arena, home, sw_arena_str(arena, text)));
    const char *path = sw_arena_str(arena, text);
    sw_str repository = text, ref = {0};
    const bool has_ref = !sw_file_exists(AT_FDCWD, path) && sw_str_cut_last(text, '#', &repository, &ref);
    if (has_ref || sw_str_ends_with(text, ".git") || sw_str_ends_with(text, ".git/"))
        return parse_local_repository(arena, repository, ref, out, err);
    if (sw_str_ends_with(text, ".zip") || sw_str_ends_with(text, ".tar.gz") || sw_str_ends_with(text, ".tgz")) {
        sw_error_usage(err, "the only archives that swpm opens are its own signed packages");
        return sw_error_hint(err, "unpack it, and install the folder");
    }
    out->kind = sw_str_ends_with(text, SW_PACKAGE_SUFFIX) ? SW_SPEC_PACKAGE : SW_SPEC_FOLDER;
    out->path =
        sw_str_is_ignoring_case(sw_str_from(sw_path_base(path)), SW_SKILL_FILE) ? sw_path_parent(arena, path) : path;
    return true;
}

static bool parse_registry_name(sw_arena *arena, sw_str text, sw_spec *out, sw_error **err)
{
    sw_str name, range;
    const bool has_range = sw_str_cut(text, '@', &name, &range);
    *out = (sw_spec){.name = sw_arena_str(arena, name), .range = has_range ? sw_arena_str(arena, range) : NULL};
    const char *suggestion = sw_spec_suggest_git(arena, out->name);
    const sw_range *parsed;
    if (!has_range || !suggestion || sw_range_parse(range, arena, &parsed, NULL))
        return true;
    sw_error_usage(err, "`%s` is not a version range", out->range);
    return sw_error_hint(err, "for a skill on GitHub, run `swpm install %s --skill %s`", suggestion,
                         sw_text_shell_word(arena, out->range));
}

/* `host/owner/repo`, `owner/repo/folder` and `owner/repo#ref` can be no registry's names. */
static bool parse_bare_remote(sw_arena *arena, sw_str text, bool has_host, sw_spec *out, sw_error **err)
{
    const char *typed = sw_arena_str(arena, text);
    /* Whoever meant a folder here must not be handed a stranger's repository of the same name. */
    sw_str first;
    sw_str_cut(text, '/', &first, NULL);
    if (sw_dir_exists(AT_FDCWD, sw_arena_str(arena, first))) {
        sw_error_usage(err, "it could be a folder here or a repository elsewhere");
        return sw_error_hint(err, "write `./%s` for the folder, or `%s%s` for the repository", typed,
                             has_host ? "https://" : "github:", typed);
    }
    if (has_host)
        return sw_git_url_parse(arena, sw_str_from(sw_arena_format(arena, "https://%s", typed)), &out->git, err);
    return sw_github_parse(arena, text, &out->git, &out->name, err);
}

static bool parse_any(sw_arena *arena, sw_str text, sw_spec *out, sw_error **err)
{
    *out = (sw_spec){.kind = SW_SPEC_GIT};
    if (is_path(text))
        return parse_path(arena, text, out, err);
    sw_str before, after, first, rest;
    sw_str_cut(text, '#', &before, NULL);
    if (sw_str_cut(before, ':', &before, &after) && !sw_str_contains(before, "/")) {
        if (sw_str_is_ignoring_case(before, "github"))
            return sw_github_parse(arena, sw_str_slice(text, before.length + 1, text.length), &out->git, &out->name,
                                   err);
        return (sw_str_starts_with(after, "//") ? sw_git_url_parse : sw_git_scp_parse)(arena, text, &out->git, err);
    }
    if (!sw_str_cut(text, '/', &first, &rest) || sw_str_contains(first, "@"))
        return parse_registry_name(arena, text, out, err);
    const bool has_host = sw_str_contains(first, ".");
    if (has_host || sw_str_contains(rest, "/") || sw_str_contains(rest, "#"))
        return parse_bare_remote(arena, text, has_host, out, err);
    return parse_registry_name(arena, text, out, err);
}

bool sw_spec_parse(sw_arena *arena, const char *text, sw_spec *out, sw_error **err)
{
    const sw_str trimmed = sw_str_trim(sw_str_from(text));
    if (!check_text(trimmed, err))
        return false;
    return parse_any(arena, trimmed, out, err) ||
           sw_error_wrap(err, "cannot use the source `%s`", sw_url_masked(arena, trimmed));
}

bool sw_git_source_parse(sw_arena *arena, const char *text, sw_git_source *out, sw_error **err)
{
    sw_spec spec;
    if (!sw_spec_parse(arena, text, &spec, err))
        return false;
    if (spec.kind != SW_SPEC_GIT)
        return sw_error_usage(err, "`%s` is not a git repository's address", text);
    *out = spec.git;
    return true;
}

char *sw_git_source_text(sw_arena *arena, const sw_git_source *source)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_printf(&text, "%s%s", source->repository, source->ref ? "#" : "");
    const bool is_url = strstr(source->repository, "://") != NULL;
    for (const char *c = source->ref; c && *c; c++) {
        if (is_url && *c == '%')
            sw_buf_add_text(&text, "%25");
        else
            sw_buf_add_char(&text, *c);
    }
    return sw_arena_str(arena, sw_buf_view(&text));
}

char *sw_git_source_name(sw_arena *arena, const sw_git_source *source)
{
    sw_str name = sw_str_from(source->repository), last;
    sw_str_take_suffix(&name, ".git");
    sw_str_take_suffix(&name, "/");
    if (sw_str_cut_last(name, '/', NULL, &last) || sw_str_cut_last(name, ':', NULL, &last))
        name = last;
    SW_AUTO_BUF sw_buf plain = {0};
    return sw_arena_str(arena, sw_percent_decode(name, &plain) ? sw_buf_view(&plain) : name);
}

char *sw_spec_suggest_git(sw_arena *arena, const char *text)
{
    sw_spec spec;
    if (!sw_github_parse(arena, sw_str_from(text), &spec.git, &spec.name, NULL))
        return NULL;
    return sw_arena_text(arena, spec.git.repository);
}
