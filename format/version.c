/* Parsing and ordering SemVer 2 versions. */
#include "format/version_syntax.h"

/* The largest that JavaScript and most JSON readers hold exactly. */
#define MAX_NUMBER ((UINT64_C(1) << 53) - 1)

static bool is_numeric(sw_str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return text.length > 0;
}

static bool has_leading_zero(sw_str text)
{
    return text.length > 1 && text.data[0] == '0' && is_numeric(text);
}

static bool is_identifier(sw_str text)
{
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.data[i];
        if (!((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-'))
            return false;
    }
    return text.length > 0;
}

static bool identifiers_are_valid(sw_str text, bool leading_zeros_allowed)
{
    for (bool more = true; more;) {
        sw_str identifier;
        more = sw_str_cut(text, '.', &identifier, &text);
        if (!is_identifier(identifier) || (!leading_zeros_allowed && has_leading_zero(identifier)))
            return false;
    }
    return true;
}

const char *sw_version_scan(sw_str text, sw_version *out, size_t *given)
{
    *out = (sw_version){0};
    *given = 0;
    if (text.length > SW_VERSION_MAX_LENGTH)
        return "it is longer than 128 characters";
    if (sw_str_cut(text, '+', &text, &out->build) && !identifiers_are_valid(out->build, true))
        return "what follows `+` must be letters, digits and hyphens between dots";
    if (sw_str_cut(text, '-', &text, &out->prerelease) && !identifiers_are_valid(out->prerelease, false))
        return "what follows `-` must be letters, hyphens and numbers with no leading zero, between dots";

    uint64_t *const numbers[] = {&out->major, &out->minor, &out->patch};
    bool more = true;
    for (size_t i = 0; more && i < SW_COUNT(numbers); i++) {
        sw_str part;
        more = sw_str_cut(text, '.', &part, &text);
        if (sw_str_is(part, "*") || sw_str_is_ignoring_case(part, "x"))
            continue;
        uint64_t number = 0;
        if (!is_numeric(part))
            return "a version looks like 1.2.3";
        if (has_leading_zero(part))
            return "a number cannot start with 0";
        if (!sw_str_to_u64(part, &number) || number > MAX_NUMBER)
            return "a number is too large";
        if (*given == i)
            *numbers[(*given)++] = number;
    }
    if (more)
        return "it has more than three numbers";
    return *given < 3 && out->prerelease.length ? "a pre-release needs all three numbers" : NULL;
}

static bool refuse(sw_str text, const char *why, sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "bad_version", "`%.*s` is not a version: %s",
                          SW_STR_ARG(sw_str_slice(text, 0, SW_VERSION_MAX_LENGTH)), why);
}

bool sw_version_parse(sw_str text, sw_version *out, sw_error **err)
{
    size_t given;
    const char *why = sw_version_scan(text, out, &given);
    if (!why && given < 3)
        why = "it needs three numbers, like 1.2.3";
    return !why || refuse(text, why, err);
}

bool sw_version_normalize(sw_str text, sw_arena *arena, const char **out, sw_error **err)
{
    sw_str rest = sw_str_trim(text);
    if (!sw_str_take_prefix(&rest, "v"))
        sw_str_take_prefix(&rest, "V");
    size_t end = 0, dots = 0;
    for (; end < rest.length && rest.data[end] != '-' && rest.data[end] != '+'; end++)
        dots += rest.data[end] == '.';

    SW_AUTO_BUF sw_buf whole = {0};
    sw_buf_add(&whole, sw_str_slice(rest, 0, end));
    /* A lone number before a hyphen is more likely a date than a pre-release. */
    if (dots > 0 || end == rest.length)
        for (; dots < 2; dots++)
            sw_buf_add_text(&whole, ".0");
    sw_buf_add(&whole, sw_str_slice(rest, end, rest.length));

    sw_version version;
    size_t given;
    const char *why = sw_version_scan(sw_buf_view(&whole), &version, &given);
    if (why || given < 3)
        return refuse(text, why ? why : "a version looks like 1.2.3", err);
    *out = sw_arena_str(arena, sw_buf_view(&whole));
    return true;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_identifiers(sw_str a, sw_str b)
{
    const bool a_numeric = is_numeric(a), b_numeric = is_numeric(b);
    if (a_numeric != b_numeric)
        return a_numeric ? -1 : 1;
    /* With no leading zeros, the longer number is the larger. */
    if (a_numeric && a.length != b.length)
        return compare_numbers(a.length, b.length);
    return sw_str_compare(a, b);
}

static int compare_prereleases(sw_str a, sw_str b)
{
    if (a.length == 0 || b.length == 0)
        return compare_numbers(a.length == 0, b.length == 0);
    for (;;) {
        sw_str from_a, from_b;
        const bool in_a = sw_str_next(&a, '.', &from_a), in_b = sw_str_next(&b, '.', &from_b);
        if (!in_a || !in_b)
            return compare_numbers(in_a, in_b);
        const int order = compare_identifiers(from_a, from_b);
        if (order)
            return order;
    }
}

int sw_version_compare(const sw_version *a, const sw_version *b)
{
    if (a->major != b->major)
        return compare_numbers(a->major, b->major);
    if (a->minor != b->minor)
        return compare_numbers(a->minor, b->minor);
    if (a->patch != b->patch)
        return compare_numbers(a->patch, b->patch);
    return compare_prereleases(a->prerelease, b->prerelease);
}

int sw_version_compare_text(const char *a, const char *b)
{
    sw_version first, second;
    const bool a_valid = sw_version_parse(sw_str_from(a), &first, NULL);
    const bool b_valid = sw_version_parse(sw_str_from(b), &second, NULL);
    return a_valid && b_valid ? sw_version_compare(&first, &second) : compare_numbers(a_valid, b_valid);
}
