/* Version ranges in npm's grammar. Every form comes down to comparisons with whole versions. */
#include "format/support/vec.h"
#include "format/version_syntax.h"

enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

typedef struct {
    unsigned accepts; /* Of BELOW, EQUAL and ABOVE. */
    sw_version version;
} comparison;

typedef SW_VEC(comparison) alternative; /* All must hold. */

struct sw_range {
    SW_VEC(alternative) alternatives;
};

/* The version with its number at `position` raised, and those after it zero. */
static sw_version raised(sw_version version, size_t position)
{
    if (position == 0)
        return (sw_version){.major = version.major + 1};
    if (position == 1)
        return (sw_version){.major = version.major, .minor = version.minor + 1};
    return (sw_version){.major = version.major, .minor = version.minor, .patch = version.patch + 1};
}

static sw_version first_prerelease(sw_version version)
{
    version.prerelease = SW_STR("0");
    return version;
}

static void add_at_least(sw_arena *arena, alternative *all, sw_version version)
{
    if (sw_version_compare(&version, &(sw_version){0}) != 0)
        SW_PUSH(arena, all, (comparison){EQUAL | ABOVE, version});
}

/* Below `version` and below its pre-releases too. */
static void add_before(sw_arena *arena, alternative *all, sw_version version)
{
    SW_PUSH(arena, all, (comparison){BELOW, first_prerelease(version)});
}

/* `accepts` against a version of which only `given` numbers were written. */
static void add_comparison(sw_arena *arena, alternative *all, unsigned accepts, sw_version version, size_t given)
{
    if (given == 3 && accepts != (EQUAL | ABOVE)) {
        SW_PUSH(arena, all, (comparison){accepts, version});
    } else if (accepts == BELOW || (accepts == ABOVE && given == 0)) {
        add_before(arena, all, version);
    } else if (accepts == ABOVE) {
        add_at_least(arena, all, raised(version, given - 1));
    } else if (given > 0) {
        if (!(accepts & BELOW))
            add_at_least(arena, all, version);
        if (!(accepts & ABOVE))
            add_before(arena, all, raised(version, given - 1));
    }
}

/* `^` holds the first number that is not zero, and `~` the minor one, as far as they were written. */
static void add_compatible(sw_arena *arena, alternative *all, bool caret, sw_version version, size_t given)
{
    if (given == 0)
        return;
    size_t held = 1;
    if (caret && version.major)
        held = 0;
    else if (caret && !version.minor)
        held = 2;
    add_at_least(arena, all, version);
    add_before(arena, all, raised(version, SW_MIN(held, given - 1)));
}

/* Python and Cargo put commas between comparisons, and nothing else can be meant by one. */
static bool is_separator(char c)
{
    return c == ' ' || c == '\t' || c == ',';
}

static void skip_separators(sw_str *rest)
{
    while (rest->length && is_separator(rest->data[0]))
        *rest = sw_str_slice(*rest, 1, rest->length);
}

static const char *take_version(sw_str *rest, sw_version *version, size_t *given)
{
    skip_separators(rest);
    sw_str_take_prefix(rest, "v");
    size_t end = 0;
    while (end < rest->length && !is_separator(rest->data[end]))
        end++;
    const char *why = sw_version_scan(sw_str_slice(*rest, 0, end), version, given);
    *rest = sw_str_slice(*rest, end, rest->length);
    skip_separators(rest);
    return why;
}

static const char *parse_term(sw_str *rest, sw_arena *arena, alternative *all)
{
    static const struct {
        const char *text;
        unsigned accepts;
    } operators[] = {
        {"^", 0},     {"~>", 0},    {"~", 0},      {">=", EQUAL | ABOVE}, {"<=", EQUAL | BELOW},
        {">", ABOVE}, {"<", BELOW}, {"==", EQUAL}, {"=", EQUAL},          {"", EQUAL},
    };
    size_t i = 0;
    while (i + 1 < SW_COUNT(operators) && !sw_str_take_prefix(rest, operators[i].text))
        i++;
    sw_version version;
    size_t given;
    const char *why = take_version(rest, &version, &given);
    if (why)
        return why;

    if (!operators[i].text[0] && sw_str_take_prefix(rest, "- ")) {
        add_comparison(arena, all, EQUAL | ABOVE, version, given);
        why = take_version(rest, &version, &given);
        add_comparison(arena, all, EQUAL | BELOW, version, given);
    } else if (operators[i].accepts) {
        add_comparison(arena, all, operators[i].accepts, version, given);
    } else {
        add_compatible(arena, all, operators[i].text[0] == '^', version, given);
    }
    return why;
}

static const char *parse_range(sw_str rest, sw_arena *arena, sw_range *range)
{
    bool takes_any = false;
    for (bool more = true; more;) {
        sw_str terms;
        more = sw_str_cut(rest, '|', &terms, &rest);
        if (more && !sw_str_take_prefix(&rest, "|"))
            return "alternatives are joined by `||`";
        alternative all = {0};
        for (skip_separators(&terms); terms.length;) {
            const char *why = parse_term(&terms, arena, &all);
            if (why)
                return why;
        }
        takes_any |= all.count == 0;
        SW_PUSH(arena, &range->alternatives, all);
    }
    /* As in npm, `*` swallows the other alternatives, with the pre-releases that they name. */
    if (takes_any) {
        range->alternatives.items[0] = (alternative){0};
        range->alternatives.count = 1;
    }
    return NULL;
}

bool sw_range_parse(sw_str text, sw_arena *arena, const sw_range **out, sw_error **err)
{
    text = sw_str_trim(text);
    sw_range *range = SW_ARENA_NEW(arena, sw_range);
    const char *why = "it is longer than 512 characters";
    if (text.length <= SW_RANGE_MAX_LENGTH)
        why =
            parse_range((sw_str){sw_arena_str(arena, text), sw_str_is(text, "latest") ? 0 : text.length}, arena, range);
    if (why) {
        sw_error_raise(err, SW_FAILED, "bad_range", "`%.*s` is not a version range: %s",
                       SW_STR_ARG(sw_str_slice(text, 0, SW_VERSION_MAX_LENGTH)), why);
        return sw_error_hint(err,
                             "write `1.2` for any 1.2.x, `1.2.3` for exactly that, or `^1.2`, `~1.2.3` or `>=1 <3`");
    }
    *out = range;
    return true;
}

static bool alternative_matches(const alternative *all, const sw_version *version)
{
    bool invited = version->prerelease.length == 0;
    SW_EACH (item, all) {
        const sw_version *bound = &item->version;
        const int order = sw_version_compare(version, bound);
        const unsigned side = order < 0 ? BELOW : ABOVE;
        if (!(item->accepts & (order ? side : EQUAL)))
            return false;
        invited |= bound->prerelease.length && bound->major == version->major && bound->minor == version->minor &&
                   bound->patch == version->patch;
    }
    return invited;
}

bool sw_range_matches(const sw_range *range, const sw_version *version)
{
    SW_EACH (all, &range->alternatives)
        if (alternative_matches(all, version))
            return true;
    return false;
}

bool sw_range_matches_text(const sw_range *range, const char *version)
{
    sw_version parsed;
    return sw_version_parse(sw_str_from(version), &parsed, NULL) && sw_range_matches(range, &parsed);
}

/* The lowest match of a range, if it has one, is 0.0.0 or lies next to one of its bounds. */
static bool matches_next_to(const sw_range *range, sw_version bound)
{
    SW_AUTO_FREE char *following =
        sw_format("%.*s.0", (int)bound.prerelease.length, bound.prerelease.length ? bound.prerelease.data : "");
    const sw_version release = {.major = bound.major, .minor = bound.minor, .patch = bound.patch};
    sw_version next = release;
    if (bound.prerelease.length)
        next.prerelease = sw_str_from(following);
    const sw_version candidates[] = {bound, next, release, first_prerelease(release), raised(release, 2)};
    for (size_t i = 0; i < SW_COUNT(candidates); i++)
        if (sw_range_matches(range, &candidates[i]))
            return true;
    return false;
}

bool sw_range_is_impossible(const sw_range *range)
{
    SW_EACH (all, &range->alternatives)
        SW_EACH (item, all)
            if (matches_next_to(range, item->version))
                return false;
    return !sw_range_matches(range, &(sw_version){0});
}
