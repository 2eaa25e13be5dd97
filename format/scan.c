/* The content scan. One fast pass looks for the rules' cues; a pattern is compiled and tried only where one is found.
 */
#include "format/scan.h"
#include "format/support/codec.h"
#include "format/support/embed.h"
#include "format/support/encoding.h"
#include "format/support/text.h"
#include <pthread.h>
#include <stdatomic.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

SW_EMBEDDED(scan_rules_txt);

enum {
    MAX_RULES = 8,
    MAX_CUES = 128,
    CUE_START_BYTES = 3,
    FILTER_BITS = 14,
    REACH_BYTES = 4200, /* How far from its cue a match may start or end. */
    EXCERPT_CHARACTERS = 100,
};

typedef struct {
    const char *name, *message;
    sw_str pattern;
    bool secret;
    _Atomic(pcre2_code *) code;
} rule;

typedef struct {
    const char *text;
    size_t length, rule;
    uint8_t next; /* The next cue in the same slot of the filter. Cues count from 1. */
} cue;

/* Built once from the embedded file. Afterwards only `code` changes, from NULL, once. */
static struct {
    sw_arena *arena;
    rule rules[MAX_RULES];
    cue cues[MAX_CUES];
    size_t rule_count, cue_count;
    uint8_t filter[1 << FILTER_BITS];
} table;

/* Of three bytes, the same for either letter case. */
static size_t filter_slot(uint32_t bytes)
{
    return ((bytes | 0x202020U) * 0x9E377900U) >> (32 - FILTER_BITS);
}

static void add_cues(sw_str list)
{
    for (sw_str word; sw_str_next(&list, ' ', &word);) {
        SW_AUTO_BUF sw_buf text = {0};
        if (!sw_percent_decode(word, &text) || text.length < CUE_START_BYTES || ++table.cue_count == MAX_CUES)
            abort();
        const unsigned char *start = (const unsigned char *)text.data;
        uint8_t *slot = &table.filter[filter_slot((uint32_t)start[0] << 16 | (uint32_t)start[1] << 8 | start[2])];
        table.cues[table.cue_count] =
            (cue){sw_arena_text(table.arena, text.data), text.length, table.rule_count - 1, *slot};
        *slot = (uint8_t)table.cue_count;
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

static const pcre2_code *compiled(rule *item)
{
    pcre2_code *code = atomic_load(&item->code);
    if (code)
        return code;
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *fresh =
        pcre2_compile((PCRE2_SPTR)item->pattern.data, item->pattern.length,
                      PCRE2_CASELESS | PCRE2_MULTILINE | PCRE2_USE_OFFSET_LIMIT, &problem, &offset, NULL);
    if (!fresh)
        abort();
    if (atomic_compare_exchange_strong(&item->code, &code, fresh))
        return fresh;
    pcre2_code_free(fresh);
    return code;
}

typedef struct {
    const char *path;
    sw_str text;
    sw_arena *arena;
    sw_scan_findings *out;
    size_t line, counted;       /* The number of the line that holds the offset `counted`. */
    size_t tried_to[MAX_RULES]; /* No match of the rule starts before this. */
    size_t found[MAX_RULES];
    size_t at; /* Of the cue. */
    pcre2_match_data *match;
    pcre2_match_context *limits;
} scan;

static const char *excerpt_of(sw_arena *arena, sw_str match)
{
    SW_AUTO_BUF sw_buf printable = {0};
    sw_text_add_printable(&printable, sw_str_slice(match, 0, (size_t)4 * EXCERPT_CHARACTERS));
    return sw_text_summary(arena, sw_buf_view(&printable), EXCERPT_CHARACTERS);
}

static void record(scan *state, size_t index, const PCRE2_SIZE span[2])
{
    const rule *item = &table.rules[index];
    state->line += sw_text_count_newlines(sw_str_slice(state->text, state->counted, state->at));
    state->counted = state->at;
    SW_PUSH(state->arena, state->out,
            (sw_scan_finding){
                .rule = item->name,
                .message = item->message,
                .path = sw_arena_text(state->arena, state->path),
                .line = state->line,
                .excerpt = item->secret ? "" : excerpt_of(state->arena, sw_str_slice(state->text, span[0], span[1])),
                .secret = item->secret});
    sw_str rest_of_line = sw_str_slice(state->text, state->at, state->text.length);
    if (++state->found[index] < SW_SCAN_MAX_PER_RULE)
        sw_str_cut(rest_of_line, '\n', &rest_of_line, NULL);
    state->tried_to[index] = state->at + rest_of_line.length;
}

/* Tries the starts from some way before the cue, on its line, up to the cue. None is tried twice, so that the time
 * stays linear on a file that is one long line. */
static void try_rule(scan *state, size_t index)
{
    size_t start = state->at;
    while (start > state->tried_to[index] && state->at - start < REACH_BYTES && state->text.data[start - 1] != '\n')
        start--;
    state->tried_to[index] = state->at + 1;
    if (!state->match) {
        state->match = pcre2_match_data_create(1, NULL);
        state->limits = pcre2_match_context_create(NULL);
    }
    pcre2_set_offset_limit(state->limits, state->at);
    if (pcre2_match(compiled(&table.rules[index]), (PCRE2_SPTR)state->text.data,
                    SW_MIN(state->text.length, state->at + REACH_BYTES), start, 0, state->match, state->limits) >= 0)
        record(state, index, pcre2_get_ovector_pointer(state->match));
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static void follow_cues(scan *state, uint8_t first, size_t at)
{
    if (at > 0 && is_letter(state->text.data[at]) && is_letter(state->text.data[at - 1]))
        return;
    state->at = at;
    for (const cue *item = &table.cues[first]; item != table.cues; item = &table.cues[item->next])
        if (at >= state->tried_to[item->rule] &&
            sw_str_is_ignoring_case(sw_str_slice(state->text, at, at + item->length), item->text))
            try_rule(state, item->rule);
}

/* One NUL would otherwise hide instructions or a script from the scan. */
static bool is_read_whatever_it_holds(const char *path, sw_str text)
{
    sw_str suffix;
    sw_str_cut_last(sw_str_from(path), '.', NULL, &suffix);
    return sw_str_is_ignoring_case(suffix, "md") || sw_str_is(suffix, "sh") || sw_str_starts_with(text, "#!");
}

void sw_scan_text(const char *path, sw_str text, size_t first_line, sw_arena *arena, sw_scan_findings *out)
{
    SW_AUTO_BUF sw_buf decoded = {0};
    if (sw_text_is_utf16(text)) {
        sw_text_decode(text, &decoded);
        text = sw_buf_view(&decoded);
    } else if (sw_text_is_binary(text) && !is_read_whatever_it_holds(path, text)) {
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_table);

    scan state = {.path = path, .text = text, .arena = arena, .out = out, .line = first_line};
    const unsigned char *bytes = (const unsigned char *)text.data;
    uint32_t window = 0;
    for (size_t end = 0; end < text.length; end++) {
        window = window << 8 | bytes[end];
        const uint8_t first = table.filter[filter_slot(window)];
        if (first && end + 1 >= CUE_START_BYTES)
            follow_cues(&state, first, end + 1 - CUE_START_BYTES);
    }
    pcre2_match_data_free(state.match);
    pcre2_match_context_free(state.limits);
}

void sw_scan_piece(void *collector, const char *path, sw_str piece, size_t first_line)
{
    sw_scan_collector *into = collector;
    sw_scan_text(path, piece, first_line, into->arena, &into->findings);
}

bool sw_scan_tree(sw_tree *tree, sw_arena *arena, sw_scan_findings *out, sw_error **err)
{
    sw_scan_collector collector = {arena, *out};
    sw_file_list files;
    if (!sw_tree_list(tree, &(sw_tree_pass_options){.inspect = sw_scan_piece, .user = &collector}, arena, &files, err))
        return false;
    *out = collector.findings;
    return true;
}

char *sw_scan_finding_text(sw_arena *arena, const sw_scan_finding *finding)
{
    const char *place = sw_arena_format(arena, "%s:%zu %s", finding->path, finding->line, finding->message);
    return finding->secret ? sw_arena_text(arena, place) : sw_arena_format(arena, "%s: `%s`", place, finding->excerpt);
}

json_t *sw_scan_finding_to_json(const sw_scan_finding *finding)
{
    return json_pack("{sssssosIso}", "rule", finding->rule, "message", finding->message, "path",
                     sw_json_from_text(finding->path), "line", (json_int_t)finding->line, "excerpt",
                     sw_json_from_text(finding->excerpt));
}
