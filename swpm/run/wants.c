/* Gathers the signs that a skill was refused something. */
#include "swpm/run/wants.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include <limits.h>
#include <unistd.h>

#define MARK "swpm:"
enum { MAX_CLUES = 64 }; /* Each costs a few system calls, and a skill may give any number. */

void sw_wants_add(sw_wants *wants, const char *kind, const char *what)
{
    sw_arena *arena = wants->arena;
    const char *flag = what ? sw_arena_format(arena, "--%s %s", kind, sw_text_shell_word(arena, what)) : "--network";
    if (wants->flags.count == SW_MAX_WANTS || sw_strings_contain(&wants->flags, flag))
        return;
    const char *verb = sw_equal(kind, "exec") ? "start" : sw_equal(kind, "secret") ? "have" : kind;
    SW_PUSH(arena, &wants->flags, flag);
    SW_PUSH(arena, &wants->words, what ? sw_arena_format(arena, "to %s `%s`", verb, what) : "to use the network");
}

const char *sw_wants_remedy(const sw_wants *wants, const char *skill)
{
    sw_arena *arena = wants->arena;
    if (!wants->flags.count)
        return "have it write elsewhere, as no grant covers skills, the folders of SWPM_PATH or swpm's own files";
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_printf(&text, "if you trust it with that, run `swpm grant %s %s`", skill,
                  sw_strings_join(arena, &wants->flags, " "));
    if (wants->division) {
        sw_buf_printf(&text, "; `%s` takes no new files while it holds a repository or project, unless you run ",
                      wants->division->folder);
        sw_buf_printf(&text, "`swpm grant %s --write %s", skill, sw_text_shell_word(arena, wants->division->folder));
        SW_EACH (mark, &wants->division->marks)
            sw_buf_printf(&text, " --write %s", sw_text_shell_word(arena, *mark));
        sw_buf_add_text(&text, "`, which lets it change everything there, even the hooks and settings that git or an "
                               "agent obeys outside the sandbox");
    }
    return sw_arena_text(arena, sw_buf_text(&text));
}

/* Libraries look into these as a matter of course, and carry on. */
static bool is_idle_curiosity(const char *path)
{
    return sw_path_is_within(path, "/proc") || sw_path_is_within(path, "/sys") || sw_path_is_within(path, "/dev/tty") ||
           sw_path_is_within(path, "/dev/fd") || sw_str_starts_with(sw_str_from(path), "/dev/std");
}

static bool consider_path(sw_wants *wants, sandbox_option access, const char *given)
{
    const sw_reach *reach = &wants->session->reach;
    if (!given[0] || strlen(given) >= PATH_MAX || is_idle_curiosity(given))
        return false;
    const char *path = sw_path_resolve(wants->arena, given);
    const bool writing = access == SANDBOX_WRITE;
    if ((writing ? wants->trial : !sw_file_exists(AT_FDCWD, path)) || sw_reach_allows(reach, access, path))
        return false;
    const char *kind = writing ? "write" : "read";
    const bool grantable = sw_reach_could_be_granted(reach, access, path);
    if ((!grantable && !writing) || sw_grants_tolerate(wants->grants, kind, path))
        return false;
    if (grantable)
        sw_wants_add(wants, kind, path);
    else if (wants->words.count < SW_MAX_WANTS) /* No grant mends it, but what it wrote is lost all the same. */
        sw_strings_add_once(wants->arena, &wants->words, sw_arena_format(wants->arena, "to write `%s`", path));
    if (writing && !wants->division)
        wants->division = sw_reach_division_of(reach, path, wants->arena);
    /* Libraries look for optional settings there. */
    if (wants->files.count < SW_MAX_WANTS && (writing || !sw_path_is_within(path, "/etc")))
        sw_strings_add_once(wants->arena, &wants->files,
                            sw_arena_format(wants->arena, "--tolerate %s", sw_text_shell_word(wants->arena, path)));
    return true;
}

static void consider_program(sw_wants *wants, const char *name)
{
    const char *path = sw_program_find(name, wants->arena);
    if (path && access(path, X_OK) == 0 &&
        !sw_reach_allows(&wants->session->reach, SANDBOX_EXECUTE, sw_path_resolve(wants->arena, path)))
        sw_wants_add(wants, "exec", name);
}

const char *sw_wants_from_log(sw_wants *wants, sw_buf *log)
{
    if (!sw_str_contains(sw_buf_view(log), MARK))
        return NULL;
    const char *error = NULL;
    size_t clues = 0;
    sw_buf kept = {0};
    sw_str rest = sw_buf_view(log);
    for (sw_str line; sw_str_next_line(&rest, &line);) {
        sw_str kind;
        sw_str what;
        sw_str_cut(line, ' ', &kind, &what);
        const bool reading = sw_str_is(kind, MARK "read");
        if (sw_str_is(kind, MARK "error")) {
            error = sw_arena_str(wants->arena, what);
        } else if (reading || sw_str_is(kind, MARK "write")) {
            if (clues++ < MAX_CLUES)
                consider_path(wants, reading ? SANDBOX_READ : SANDBOX_WRITE, sw_arena_str(wants->arena, what));
        } else if (sw_str_is(kind, MARK "exec")) {
            if (clues++ < MAX_CLUES)
                consider_program(wants, sw_arena_str(wants->arena, what));
        } else if (line.length || !sw_str_starts_with(rest, MARK)) { /* A marked line is written after a line end. */
            sw_buf_add(&kept, line);
            sw_buf_add_char(&kept, '\n');
        }
    }
    sw_buf_release(log);
    *log = kept;
    return error;
}

static bool is_complaint(sw_str text)
{
    return sw_str_contains(text, "ermission denied") || sw_str_contains(text, "not permitted") ||
           sw_str_contains(text, "EACCES");
}

/* A complaint does not say what was tried. What it cannot even read, it may have wanted only to read. */
static void consider_any_use(sw_wants *wants, const char *path)
{
    if (consider_path(wants, SANDBOX_READ, path) || !strchr(path, '/') ||
        !sw_dir_exists(AT_FDCWD, sw_path_parent(wants->arena, path)))
        return;
    const sw_reach *reach = &wants->session->reach;
    const char *real = sw_path_resolve(wants->arena, path);
    if (!sw_reach_allows(reach, SANDBOX_EXECUTE, real) && sw_reach_could_be_granted(reach, SANDBOX_WRITE, real))
        consider_path(wants, SANDBOX_WRITE, path);
}

static void search_complaints(sw_wants *wants, sw_str text, size_t *clues)
{
    for (sw_str line; *clues < MAX_CLUES && sw_str_next_line(&text, &line);) {
        if (!is_complaint(line))
            continue;
        char *words = sw_arena_str(wants->arena, line);
        char *state;
        static const char separators[] = " \t:,'\"`()\\";
        for (char *word = strtok_r(words, separators, &state); word; word = strtok_r(NULL, separators, &state))
            if (strchr(word, '/') && (*clues)++ < MAX_CLUES)
                consider_any_use(wants, word);
    }
}

void sw_wants_from_failure(sw_wants *wants, const sw_reply *reply, const json_t *arguments)
{
    SW_AUTO_BUF sw_buf result = {0};
    if (reply->result)
        sw_json_write(reply->result, JSON_INDENT(1), &result);
    if (wants->words.count || (!is_complaint(sw_buf_view(&reply->log)) && !is_complaint(sw_buf_view(&result))))
        return;

    /* An argument is a whole path, even with spaces in it, so those come first. */
    size_t clues = 0;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)arguments, key, value)
        if (json_is_string(value) && clues++ < MAX_CLUES)
            consider_any_use(wants, json_string_value(value));
    if (!wants->flags.count) {
        search_complaints(wants, sw_buf_view(&reply->log), &clues);
        search_complaints(wants, sw_buf_view(&result), &clues);
    }
}

void sw_wants_from_variables(sw_wants *wants, const sw_skill *skill, bool required)
{
    SW_EACH (variable, &skill->env_vars)
        if (variable->required == required && !sw_strings_contain(&wants->session->variables, variable->name))
            sw_wants_add(wants, "secret", variable->name);
}
