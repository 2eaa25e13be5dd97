/* The content scan. One fast pass looks for the rules' cues; a pattern is compiled and tried only where one is found.
 */
#include "format/scan.h"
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
    MAX_CUES = 256,
    MIN_CUE_BYTES = 4,
    FILTER_BITS = 14,
    STRIDE_BYTES = 16,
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
    size_t shift; /* Where in the text the three bytes are that put it into the filter. */
    uint8_t next; /* The next cue of its chain. Cues count from 1. */
} cue;

/* Built once from the embedded file. Afterwards only `code` changes, from NULL, once. */
static struct {
    sw_arena *arena;
    rule rules[MAX_RULES];
    cue cues[MAX_CUES];
    size_t rule_count, cue_count;
    uint8_t filter[1 << FILTER_BITS]; /* Chains of ASCII cues. */
    uint8_t by_first_byte[256];       /* Chains of the others, whose first byte is rare enough to search for. */
} table;

/* Of the first three of four bytes, the same for either letter case. */
static inline size_t filter_slot(const char *bytes)
{
    const unsigned char *b = (const unsigned char *)bytes;
    const uint32_t word = b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
    return ((word | 0x202020U) * 0x9E377900U) >> (32 - FILTER_BITS);
}

static void add_cue(const char *text, size_t shift, uint8_t *chain)
{
    if (++table.cue_count == MAX_CUES)
        abort();
    table.cues[table.cue_count] = (cue){text, strlen(text), table.rule_count - 1, shift, *chain};
    *chain = (uint8_t)table.cue_count;
}

/* An ASCII cue enters the filter by its first and by its second byte, so that only every other offset is looked at. */
static void add_cues(sw_str list)
{
    for (sw_str word; sw_str_next(&list, ' ', &word);) {
        SW_AUTO_BUF sw_buf decoded = {0};
        if (!sw_percent_decode(word, &decoded))
            abort();
        const char *text = sw_arena_str(table.arena, sw_buf_view(&decoded));
        if ((unsigned char)text[0] >= 0x80) {
            add_cue(text, 0, &table.by_first_byte[(unsigned char)text[0]]);
            continue;
        }
        if (decoded.length < MIN_CUE_BYTES)
            abort();
        for (size_t shift = 0; shift <= 1; shift++)
            add_cue(text, shift, &table.filter[filter_slot(text + shift)]);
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
    sw_scan_collector *into;
    size_t first_line;
    size_t tried_to[MAX_RULES]; /* No match of the rule starts before this. */
    size_t found[MAX_RULES], found_lines[MAX_RULES][SW_SCAN_MAX_PER_RULE];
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
    sw_str rest_of_line;
    sw_str_cut(sw_str_slice(state->text, state->at, state->text.length), '\n', &rest_of_line, NULL);
    state->tried_to[index] = state->at + rest_of_line.length;
    const size_t line = state->first_line + sw_text_count_newlines(sw_str_slice(state->text, 0, state->at));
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

static void follow_cues(scan *state, uint8_t first, size_t offset)
{
    const char *text = state->text.data;
    for (const cue *item = &table.cues[first]; item != table.cues; item = &table.cues[item->next]) {
        const size_t at = offset - item->shift;
        if (offset < item->shift || (text[at] | 0x20) != (item->text[0] | 0x20) || at < state->tried_to[item->rule] ||
            state->found[item->rule] == SW_SCAN_MAX_PER_RULE ||
            (at > 0 && is_letter(text[at]) && is_letter(text[at - 1])) ||
            !sw_str_is_ignoring_case(sw_str_slice(state->text, at, at + item->length), item->text))
            continue;
        state->at = at;
        try_rule(state, item->rule);
    }
}

/* One branch for a whole stride, since nearly all of them hold no cue. */
static inline bool may_hold_cue(const char *stride)
{
    unsigned chains = 0;
#pragma GCC unroll 8
    for (size_t offset = 0; offset < STRIDE_BYTES; offset += 2)
        chains |= table.filter[filter_slot(stride + offset)];
    return chains;
}

static void find_ascii_cues(scan *state)
{
    const sw_str text = state->text;
    size_t offset = 0;
    while (offset + MIN_CUE_BYTES <= text.length) {
        while (offset + STRIDE_BYTES + MIN_CUE_BYTES <= text.length && !may_hold_cue(text.data + offset))
            offset += STRIDE_BYTES;
        const size_t end = SW_MIN(offset + STRIDE_BYTES, text.length - MIN_CUE_BYTES + 1);
        for (; offset < end; offset += 2) {
            const uint8_t first = table.filter[filter_slot(text.data + offset)];
            if (first)
                follow_cues(state, first, offset);
        }
    }
    if (offset + MIN_CUE_BYTES - 1 == text.length) {
        char padded[MIN_CUE_BYTES] = {0};
        memcpy(padded, text.data + offset, MIN_CUE_BYTES - 1);
        follow_cues(state, table.filter[filter_slot(padded)], offset);
    }
}

/* Each first byte is a search of its own, from the top. */
static void find_other_cues(scan *state)
{
    for (size_t byte = 0x80; byte < SW_COUNT(table.by_first_byte); byte++) {
        if (!table.by_first_byte[byte])
            continue;
        memset(state->tried_to, 0, sizeof state->tried_to);
        for (sw_str rest = state->text; sw_str_cut(rest, (char)byte, NULL, &rest);)
            follow_cues(state, table.by_first_byte[byte], state->text.length - rest.length - 1);
    }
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
    find_ascii_cues(&state);
    find_other_cues(&state);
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
