/* Splits each spelling of a git source into repository, ref and folder. */
#include "swpm/sources/git_url.h"
#include "format/skill.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

typedef struct {
    sw_str scheme, user, host_and_port;
    sw_str repository; /* The path up to the repository, from its leading slash. */
    sw_str page;       /* The rest, with no leading slash. */
    sw_str fragment;
} url_parts;

/* What forges put between a repository and a ref. */
static const char *const ref_routes[] = {"-/tree/",  "-/blob/",     "-/raw/", "-/commit/",    "-/tags/",
                                         "tree/",    "blob/",       "raw/",   "commit/",      "src/branch/",
                                         "src/tag/", "src/commit/", "src/",   "releases/tag/"};

static bool take_ref_route(sw_str *page)
{
    for (size_t i = 0; i < SW_COUNT(ref_routes); i++)
        if (sw_str_take_prefix(page, ref_routes[i]))
            return true;
    return false;
}

/* A leading hyphen would be an option to git or ssh. */
static bool is_word_of(sw_str word, const char *marks)
{
    for (size_t i = 0; i < word.length; i++)
        if (!strchr(LETTERS_AND_DIGITS, word.data[i]) && !strchr(marks, word.data[i]))
            return false;
    return word.length > 0 && word.data[0] != '-';
}

static char *lower_case(sw_arena *arena, sw_str text)
{
    char *lower = sw_arena_str(arena, text);
    for (char *c = lower; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    return lower;
}

/* Text with a stray `%`, or that would decode to a control character, stands for itself. */
static sw_str decoded(sw_arena *arena, sw_str text)
{
    SW_AUTO_BUF sw_buf plain = {0};
    if (!sw_percent_decode(text, &plain))
        return text;
    for (size_t i = 0; i < plain.length; i++)
        if ((unsigned char)plain.data[i] < ' ')
            return text;
    return sw_str_from(sw_arena_str(arena, sw_buf_view(&plain)));
}

bool sw_git_folder_parse(sw_arena *arena, sw_str text, const char **out, sw_error **err)
{
    sw_strings parts = {0};
    sw_str rest = text;
    for (sw_str part; sw_str_next(&rest, '/', &part);) {
        if (sw_str_is(part, ".."))
            return sw_error_usage(err, "the folder `%.*s` has `..` in it", SW_STR_ARG(text));
        const bool is_skill_file = rest.length == 0 && sw_str_is_ignoring_case(part, SW_SKILL_FILE);
        if (part.length && !sw_str_is(part, ".") && !is_skill_file)
            SW_PUSH(arena, &parts, sw_arena_str(arena, part));
    }
    *out = sw_strings_join(arena, &parts, "/");
    return true;
}

static bool set_ref(sw_arena *arena, sw_str ref, sw_git_source *out, sw_error **err)
{
    sw_str_take_prefix(&ref, "semver:"); /* npm's spelling of a range. */
    if (sw_str_starts_with(ref, "-"))
        return sw_error_usage(err, "`%.*s` is not a branch, tag, commit or version range", SW_STR_ARG(ref));
    out->ref = ref.length && !sw_str_is(ref, "HEAD") ? sw_arena_str(arena, ref) : NULL;
    return true;
}

static bool set_host(sw_arena *arena, sw_str user, sw_str host_and_port, sw_git_source *out, sw_error **err)
{
    sw_str host = host_and_port, port = {0};
    if (!sw_str_ends_with(host, "]") && sw_str_contains(host, ":"))
        sw_str_cut_last(host_and_port, ':', &host, &port);
    const bool bracketed = sw_str_take_prefix(&host, "[") && sw_str_take_suffix(&host, "]");
    uint64_t number;
    if (!is_word_of(host, bracketed ? ":." : "._-") || sw_str_starts_with(decoded(arena, user), "-"))
        return sw_error_usage(err, "its user or host is not valid");
    if (port.length && !sw_str_to_u64(port, &number)) {
        sw_error_usage(err, "its port is not a number");
        return sw_error_hint(err, "write `ssh://git@host/owner/repo.git` or `git@host:owner/repo.git`");
    }
    out->host = lower_case(arena, host);
    return true;
}

static bool is_local_repository(sw_arena *arena, sw_str path)
{
    const char *folder = sw_arena_str(arena, decoded(arena, path));
    return sw_file_exists(AT_FDCWD, sw_path_join(arena, folder, ".git")) ||
           (sw_file_exists(AT_FDCWD, sw_path_join(arena, folder, "HEAD")) &&
            sw_dir_exists(AT_FDCWD, sw_path_join(arena, folder, "objects")));
}

static bool is_github(const char *host)
{
    return sw_equal(host, "github.com") || sw_equal(host, "www.github.com");
}

/* Whether the repository's part of `path` ends after `segments` of them, at the slash that precedes `page`. */
static bool repository_ends(sw_arena *arena, const char *host, sw_str path, size_t segments, sw_str page)
{
    const sw_str repository = sw_str_slice(path, 0, path.length - page.length - 1);
    const bool is_gitlab_page = sw_str_starts_with(page, "-/");
    const bool has_route = take_ref_route(&page);
    if (!*host) {
        const bool exists = sw_file_exists(AT_FDCWD, sw_arena_str(arena, decoded(arena, path)));
        return (has_route || exists) && is_local_repository(arena, repository);
    }
    return sw_str_ends_with(repository, ".git") || is_gitlab_page || (segments == 2 && (has_route || is_github(host)));
}

static void split_path(sw_arena *arena, const char *host, sw_str path, url_parts *parts)
{
    while (sw_str_take_suffix(&path, "/"))
        continue;
    parts->repository = path;
    if (*host ? sw_str_ends_with(path, ".git") : is_local_repository(arena, path))
        return;
    sw_str page = sw_str_slice(path, 1, path.length);
    for (size_t segments = 1; sw_str_cut(page, '/', NULL, &page); segments++) {
        if (!repository_ends(arena, host, path, segments, page))
            continue;
        parts->repository = sw_str_slice(path, 0, path.length - page.length - 1);
        parts->page = page;
        if (*host) /* On this machine repositories nest, and the innermost counts. */
            return;
    }
}

static bool read_page(sw_arena *arena, url_parts *parts, sw_git_source *out, sw_error **err)
{
    sw_str page = decoded(arena, parts->page);
    if (!take_ref_route(&page))
        return sw_git_folder_parse(arena, page, &out->path, err) &&
               set_ref(arena, decoded(arena, parts->fragment), out, err);
    /* The fragment of a web page is a place on that page. */
    const char *ref_and_folder;
    if (!sw_git_folder_parse(arena, page, &ref_and_folder, err) ||
        !set_ref(arena, sw_str_from(ref_and_folder), out, err))
        return false;
    out->unsettled = strchr(ref_and_folder, '/') != NULL;
    return true;
}

static bool check_scheme(sw_str scheme, sw_error **err)
{
    static const char *const schemes[] = {"https", "http", "ssh", "git", "file"};
    for (size_t i = 0; i < SW_COUNT(schemes); i++)
        if (sw_str_is(scheme, schemes[i]))
            return true;
    sw_error_usage(err, "swpm does not fetch `%.*s` addresses", SW_STR_ARG(scheme));
    return sw_error_hint(err, "a git URL starts with `https://`, `ssh://`, `git@`, `file://` or `github:`");
}

static char *join_url(sw_arena *arena, const url_parts *parts, sw_str user)
{
    return sw_arena_format(arena, "%.*s://%s%s%.*s%.*s", SW_STR_ARG(parts->scheme), sw_arena_str(arena, user),
                           user.length ? "@" : "", SW_STR_ARG(parts->host_and_port), SW_STR_ARG(parts->repository));
}

/* An ssh user is part of the address. Over HTTP even a user's name may be a token. */
static sw_str public_user(const url_parts *parts)
{
    sw_str name = {0};
    if (sw_str_is(parts->scheme, "ssh"))
        sw_str_cut(parts->user, ':', &name, NULL);
    return name;
}

/* raw.githubusercontent.com/OWNER/REPO/REF/PATH is github.com/OWNER/REPO/raw/REF/PATH. */
static bool parse_raw_github(sw_arena *arena, sw_str path, sw_git_source *out, sw_error **err)
{
    sw_str owner, name;
    sw_str_cut(sw_str_slice(path, 1, path.length), '/', &owner, &path);
    sw_str_cut(path, '/', &name, &path);
    const char *url = sw_arena_format(arena, "https://github.com/%s/%s/raw/%s", sw_arena_str(arena, owner),
                                      sw_arena_str(arena, name), sw_arena_str(arena, path));
    return sw_git_url_parse(arena, sw_str_from(url), out, err);
}

static bool check_repository(sw_str repository, sw_error **err)
{
    static const char *const downloads[] = {".md", ".json", ".zip", ".tar.gz", ".tgz", ".swpkg"};
    bool is_download = repository.length == 0;
    for (size_t i = 0; i < SW_COUNT(downloads); i++)
        is_download = is_download || sw_str_ends_with(repository, downloads[i]);
    /* A repository may itself be called `notes.md`, but none is called SKILL.md. */
    if (!is_download || (sw_str_ends_with(repository, ".md") && !sw_str_ends_with(repository, "/" SW_SKILL_FILE)))
        return true;
    sw_error_usage(err, "it names no git repository");
    return sw_error_hint(err, "give the repository's URL, or download the skill and install it by its path");
}

bool sw_git_url_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err)
{
    *out = (sw_git_source){.host = "", .path = ""};
    url_parts parts = {0};
    sw_str rest, authority;
    sw_str_cut(text, '#', &rest, &parts.fragment);
    sw_str_cut(rest, '?', &rest, NULL);
    sw_str_cut(rest, ':', &parts.scheme, &rest);
    parts.scheme = sw_str_from(lower_case(arena, parts.scheme));
    sw_str_take_prefix(&parts.scheme, "git+");
    sw_str_take_prefix(&rest, "//");
    sw_str_cut(rest, '/', &authority, NULL);
    const sw_str path = sw_str_slice(rest, authority.length, rest.length);
    if (!sw_str_cut_last(authority, '@', &parts.user, &parts.host_and_port))
        parts = (url_parts){.scheme = parts.scheme, .host_and_port = authority, .fragment = parts.fragment};

    if (!check_scheme(parts.scheme, err))
        return false;
    if (!sw_str_is(parts.scheme, "file")) {
        if (!set_host(arena, parts.user, parts.host_and_port, out, err))
            return false;
    } else if (authority.length && !sw_str_is(authority, "localhost")) {
        return sw_error_usage(err, "a `file://` URL takes an absolute path, as in `file:///srv/skills.git`");
    }
    if (sw_equal(out->host, "raw.githubusercontent.com"))
        return parse_raw_github(arena, path, out, err);
    split_path(arena, out->host, path, &parts);
    if (!check_repository(parts.repository, err))
        return false;
    out->url = join_url(arena, &parts, parts.user);
    out->repository = join_url(arena, &parts, public_user(&parts));
    return read_page(arena, &parts, out, err);
}

bool sw_git_scp_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err)
{
    *out = (sw_git_source){.path = ""};
    sw_str address, ref, authority, path, user, host;
    sw_str_cut(text, '#', &address, &ref);
    sw_str_cut(address, ':', &authority, &path);
    const bool has_user = sw_str_cut_last(authority, '@', &user, &host);
    /* `name::address` would have git run the program git-remote-NAME. */
    const bool names_helper = sw_str_starts_with(path, ":");
    if (names_helper || !(has_user || sw_str_contains(authority, ".") || sw_str_ends_with(path, ".git")))
        return check_scheme(sw_str_from(sw_arena_format(arena, "%.*s:", SW_STR_ARG(authority))), err);
    if (path.length == 0 || sw_str_starts_with(path, "-") || sw_str_contains(path, "@"))
        return sw_error_usage(err, "it has no valid path after the colon");
    out->repository = out->url = sw_arena_str(arena, address);
    return set_host(arena, has_user ? user : SW_STR(""), has_user ? host : authority, out, err) &&
           set_ref(arena, ref, out, err);
}

bool sw_github_parse(sw_arena *arena, sw_str text, sw_git_source *out, const char **skill_name, sw_error **err)
{
    sw_str rest, ref, owner, name, skill;
    sw_str_cut(text, '#', &rest, &ref);
    sw_str_cut(rest, '/', &owner, &rest);
    sw_str_cut(rest, '/', &name, &rest);
    sw_str_cut(name, '@', &name, &skill);
    while (sw_str_take_suffix(&name, ".git"))
        continue;
    if (!is_word_of(owner, "_-") || !is_word_of(name, "._-") || sw_str_is(name, ".") || sw_str_is(name, "..")) {
        sw_error_usage(err, "it names no owner and repository");
        return sw_error_hint(err, "write `github:OWNER/REPO`, with `/FOLDER` and `#REF` after it as needed");
    }
    const char *slug = sw_arena_format(arena, "%.*s/%.*s", SW_STR_ARG(owner), SW_STR_ARG(name));
    *skill_name = skill.length ? sw_arena_str(arena, skill) : NULL;
    *out = (sw_git_source){.repository = sw_arena_format(arena, "github:%s", slug),
                           .url = sw_arena_format(arena, "https://github.com/%s", slug),
                           .host = "github.com"};
    return sw_git_folder_parse(arena, rest, &out->path, err) && set_ref(arena, ref, out, err);
}
