/* The content scan. One fast pass looks for the rules' cues; a pattern is compiled and tried only where one is found.
 */
#include "format/scan.h"
#include "format/cues.h"
#include "format/support/codec.h"
#include "format/support/embed.h"
#include "format/support/encoding.h"
#include "format/support/text.h"
#include <stdatomic.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

SW_EMBEDDED(scan_rules_txt);

enum {
    MAX_RULES = 8,
    REACH_BYTES = 4200, /* How far from its cue a match may start or end. */
    EXCERPT_CHARACTERS = 100,
    INTERPRETED_TRIES = 32, /* So many take as long as making machine code of a pattern. */
};

typedef struct {
    const char *name, *message;
    sw_str pattern;
    bool secret;
    atomic_size_t tries;
    _Atomic(pcre2_code *) interpreted, native;
} rule;

/* Built once from the embedded file. Afterwards only the rules' atomic members change. */
static struct {
    sw_arena *arena;
    rule rules[MAX_RULES];
    size_t rule_count;
    sw_cues cues; /* Tagged with their rules. */
} table;

static void add_cues(sw_str list)
{
    for (sw_str word; sw_str_next(&list, ' ', &word);) {
        SW_AUTO_BUF sw_buf decoded = {0};
        if (!sw_percent_decode(word, &decoded))
            abort();
        sw_cues_add(&table.cues, sw_arena_str(table.arena, sw_buf_view(&decoded)), table.rule_count - 1);
    }
}

static void build_table(void)
{
    table.arena = sw_arena_new();
    sw_str rest = sw_data_scan_rules_txt;
    for (sw_str line, key, value; sw_str_next_line(&rest, &line);) {
        sw_str_cut(line, ' ', &key, &value);
        value = sw_str_trim(value);
        if (sw_str_is(key, "rule") && ++table.rule_count > MAX_RULES)
            abort();
        rule *current = &table.rules[table.rule_count ? table.rule_count - 1 : 0];
        if (sw_str_is(key, "rule"))
            current->name = sw_arena_str(table.arena, value);
        else if (sw_str_is(key, "message"))
            current->message = sw_arena_str(table.arena, value);
        else if (sw_str_is(key, "secret"))
            current->secret = true;
        else if (sw_str_is(key, "pattern"))
            current->pattern = value;
        else if (sw_str_is(key, "cues"))
            add_cues(value);
    }
}

void sw_scan_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_table);
}

static const pcre2_code *compiled(rule *item)
{
    const bool is_native = atomic_fetch_add(&item->tries, 1) >= INTERPRETED_TRIES;
    _Atomic(pcre2_code *) *kept = is_native ? &item->native : &item->interpreted;
    pcre2_code *code = atomic_load(kept);
    if (code)
        return code;
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *fresh =
        pcre2_compile((PCRE2_SPTR)item->pattern.data, item->pattern.length,
                      PCRE2_CASELESS | PCRE2_MULTILINE | PCRE2_USE_OFFSET_LIMIT, &problem, &offset, NULL);
    if (!fresh)
        abort();
    if (is_native)
        pcre2_jit_compile(fresh, PCRE2_JIT_COMPLETE);
    if (atomic_compare_exchange_strong(kept, &code, fresh))
        return fresh;
    pcre2_code_free(fresh);
    return code;
}

typedef struct {
    const char *path;
    sw_str text;
    sw_scan_collector *into;
    size_t first_line;
    size_t tried_to[MAX_RULES]; /* No match of the rule starts before this. */
    size_t found[MAX_RULES], found_lines[MAX_RULES][SW_SCAN_MAX_PER_RULE];
    pcre2_match_data *match;
    pcre2_match_context *limits;
} scan;

static const char *excerpt_of(sw_arena *arena, sw_str match)
{
    SW_AUTO_BUF sw_buf printable = {0};
    sw_text_add_printable(&printable, sw_str_slice(match, 0, (size_t)4 * EXCERPT_CHARACTERS));
    return sw_text_summary(arena, sw_buf_view(&printable), EXCERPT_CHARACTERS);
}

static void record(scan *state, size_t index, size_t at, const PCRE2_SIZE span[2])
{
    const rule *item = &table.rules[index];
    sw_str rest_of_line;
    sw_str_cut(sw_str_slice(state->text, at, state->text.length), '\n', &rest_of_line, NULL);
    state->tried_to[index] = at + rest_of_line.length;
    const size_t line = state->first_line + sw_text_count_newlines(sw_str_slice(state->text, 0, at));
    for (size_t i = 0; i < state->found[index]; i++)
        if (state->found_lines[index][i] == line)
            return;
    state->found_lines[index][state->found[index]++] = line;

    sw_scan_collector *into = state->into;
    pthread_mutex_lock(&into->lock);
    SW_PUSH(into->arena, &into->findings,
            (sw_scan_finding){
                .rule = item->name,
                .message = item->message,
                .path = sw_arena_text(into->arena, state->path),
                .line = line,
                .excerpt = item->secret ? "" : excerpt_of(into->arena, sw_str_slice(state->text, span[0], span[1])),
                .secret = item->secret});
    pthread_mutex_unlock(&into->lock);
}

/* Tries the starts from some way before the cue, on its line, up to the cue. None is tried twice, so that the time
 * stays linear on a file that is one long line. */
static void try_rule(void *user, size_t index, size_t at)
{
    scan *state = user;
    if (at < state->tried_to[index] || state->found[index] == SW_SCAN_MAX_PER_RULE)
        return;
    size_t start = at;
    while (start > state->tried_to[index] && at - start < REACH_BYTES && state->text.data[start - 1] != '\n')
        start--;
    state->tried_to[index] = at + 1;
    if (!state->match) {
        state->match = pcre2_match_data_create(1, NULL);
        state->limits = pcre2_match_context_create(NULL);
    }
    pcre2_set_offset_limit(state->limits, at);
    const pcre2_code *code = compiled(&table.rules[index]);
    const PCRE2_SPTR text = (PCRE2_SPTR)state->text.data;
    const size_t end = SW_MIN(state->text.length, at + REACH_BYTES);
    int result = pcre2_match(code, text, end, start, 0, state->match, state->limits);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(code, text, end, start, PCRE2_NO_JIT, state->match, state->limits);
    if (result >= 0)
        record(state, index, at, pcre2_get_ovector_pointer(state->match));
}

/* One NUL would otherwise hide instructions or a script from the scan. */
static bool is_read_whatever_it_holds(const char *path, sw_str text)
{
    sw_str suffix;
    sw_str_cut_last(sw_str_from(path), '.', NULL, &suffix);
    return sw_str_is_ignoring_case(suffix, "md") || sw_str_is(suffix, "sh") || sw_str_starts_with(text, "#!");
}

void sw_scan_piece(void *collector, const char *path, sw_str text, size_t first_line)
{
    SW_AUTO_BUF sw_buf decoded = {0};
    if (sw_text_is_utf16(text)) {
        sw_text_decode(text, &decoded);
        text = sw_buf_view(&decoded);
    } else if (sw_text_is_binary(text) && !is_read_whatever_it_holds(path, text)) {
        return;
    }
    sw_scan_prepare();
    scan state = {.path = path, .text = text, .into = collector, .first_line = first_line};
    sw_cues_find(&table.cues, text, try_rule, &state);
    pcre2_match_data_free(state.match);
    pcre2_match_context_free(state.limits);
}

void sw_scan_text(const char *path, sw_str text, size_t first_line, sw_arena *arena, sw_scan_findings *out)
{
    sw_scan_collector collector = SW_SCAN_COLLECTOR(arena);
    collector.findings = *out;
    sw_scan_piece(&collector, path, text, first_line);
    *out = collector.findings;
}

char *sw_scan_finding_text(sw_arena *arena, const sw_scan_finding *finding)
{
    const char *place = sw_arena_format(arena, "%s:%zu %s", finding->path, finding->line, finding->message);
    return finding->secret ? sw_arena_text(arena, place) : sw_arena_format(arena, "%s: `%s`", place, finding->excerpt);
}
