/* The values of `format` that are enforced: RFC 3339 times, RFC 5321 mailboxes, RFC 3986 URIs and addresses. */
#include "format/schema/formats.h"
#include "format/schema/uri.h"
#include <arpa/inet.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define URI_PLAIN LETTERS DIGITS "-._~!$&'()*+,;="

enum { MINUTES_PER_DAY = 24 * 60, MAX_HOST_NAME = 253, MAX_HOST_LABEL = 63 };

/* Takes up to `limit` characters of `set` from the front, and counts them. */
static size_t take(sw_str *text, const char *set, size_t limit)
{
    size_t count = 0;
    while (count < limit && count < text->length && text->data[count] && strchr(set, text->data[count]))
        count++;
    *text = sw_str_slice(*text, count, text->length);
    return count;
}

static bool consists_of(sw_str text, const char *set)
{
    take(&text, set, SIZE_MAX);
    return text.length == 0;
}

static bool take_number(sw_str *text, size_t digits, uint64_t max, uint64_t *out)
{
    const sw_str number = sw_str_slice(*text, 0, digits);
    return take(text, DIGITS, digits) == digits && sw_str_to_u64(number, out) && *out <= max;
}

static bool take_date(sw_str *text)
{
    static const unsigned char days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint64_t year = 0;
    uint64_t month = 0;
    uint64_t day = 0;
    if (!take_number(text, 4, 9999, &year) || !take(text, "-", 1) || !take_number(text, 2, 12, &month) ||
        !take(text, "-", 1) || !take_number(text, 2, 31, &day))
        return false;
    const bool leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return day >= 1 && day <= days[month] + (leap_day ? 1U : 0U);
}

static bool take_clock(sw_str *text, uint64_t *minutes)
{
    uint64_t hour = 0;
    if (!take_number(text, 2, 23, &hour) || !take(text, ":", 1) || !take_number(text, 2, 59, minutes))
        return false;
    *minutes += hour * 60;
    return true;
}

static bool is_date(sw_str text)
{
    return take_date(&text) && text.length == 0;
}

static bool is_time(sw_str text)
{
    uint64_t minutes = 0;
    uint64_t second = 0;
    uint64_t offset = 0;
    if (!take_clock(&text, &minutes) || !take(&text, ":", 1) || !take_number(&text, 2, 60, &second))
        return false;
    if (take(&text, ".", 1) && !take(&text, DIGITS, SIZE_MAX))
        return false;
    const bool ahead = sw_str_starts_with(text, "+");
    if (!take(&text, "Zz", 1) && !(take(&text, "+-", 1) && take_clock(&text, &offset)))
        return false;
    /* A leap second ends a day in UTC. */
    const uint64_t utc = (ahead ? minutes + MINUTES_PER_DAY - offset : minutes + offset) % MINUTES_PER_DAY;
    return text.length == 0 && (second < 60 || utc == MINUTES_PER_DAY - 1);
}

static bool is_date_time(sw_str text)
{
    return take_date(&text) && take(&text, "Tt", 1) && is_time(text);
}

/* One or more amounts, whose units are neighbours in `units`. */
static bool is_amounts(sw_str text, const char *units)
{
    char found[4] = "";
    for (size_t count = 0; text.length > 0; count++) {
        if (count == 3 || !take(&text, DIGITS, SIZE_MAX) || text.length == 0)
            return false;
        found[count] = text.data[0];
        if (!take(&text, units, 1))
            return false;
    }
    return found[0] && strstr(units, found);
}

static bool is_duration(sw_str text)
{
    sw_str days;
    sw_str time;
    if (!take(&text, "P", 1))
        return false;
    if (!sw_str_cut(text, 'T', &days, &time))
        return is_amounts(days, "YMD") || is_amounts(days, "W");
    return (days.length == 0 || is_amounts(days, "YMD")) && is_amounts(time, "HMS");
}

static bool is_address(int family, sw_str text)
{
    char copy[INET6_ADDRSTRLEN] = "";
    struct in6_addr address;
    if (text.length == 0 || text.length >= sizeof(copy) || !consists_of(text, HEX_DIGITS ":."))
        return false;
    memcpy(copy, text.data, text.length);
    return inet_pton(family, copy, &address) == 1;
}

static bool is_ipv4(sw_str text)
{
    return is_address(AF_INET, text);
}

static bool is_ipv6(sw_str text)
{
    return is_address(AF_INET6, text);
}

static bool is_hostname(sw_str text)
{
    if (text.length > MAX_HOST_NAME)
        return false;
    for (bool more = true; more;) {
        sw_str label;
        more = sw_str_cut(text, '.', &label, &text);
        if (label.length == 0 || label.length > MAX_HOST_LABEL || !consists_of(label, LETTERS DIGITS "-") ||
            sw_str_starts_with(label, "-") || sw_str_ends_with(label, "-"))
            return false;
    }
    return true;
}

static bool is_mailbox_name(sw_str text)
{
    if (!sw_str_take_prefix(&text, "\""))
        return text.length > 0 && consists_of(text, LETTERS DIGITS ".!#$%&'*+-/=?^_`{|}~") &&
               !sw_str_starts_with(text, ".") && !sw_str_ends_with(text, ".") && !sw_str_contains(text, "..");
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"')
            return i + 1 == text.length;
        if (text.data[i] == '\\' && i + 1 < text.length)
            i++;
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    }
    return false;
}

static bool is_email(sw_str text)
{
    sw_str name;
    sw_str host;
    if (!sw_str_cut_last(text, '@', &name, &host) || !is_mailbox_name(name))
        return false;
    if (!sw_str_take_prefix(&host, "["))
        return is_hostname(host);
    return sw_str_take_suffix(&host, "]") && (sw_str_take_prefix(&host, "IPv6:") ? is_ipv6(host) : is_ipv4(host));
}

static bool is_encoded(sw_str text, const char *plain)
{
    while (text.length > 0)
        if (!take(&text, plain, SIZE_MAX) && !(take(&text, "%", 1) && take(&text, HEX_DIGITS, 2) == 2))
            return false;
    return true;
}

static bool is_authority(sw_str text)
{
    sw_str user;
    sw_str host;
    sw_str port;
    if (sw_str_cut(text, '@', &user, &host)) {
        if (!is_encoded(user, URI_PLAIN ":"))
            return false;
        text = host;
    }
    if (!sw_str_take_prefix(&text, "[")) {
        sw_str_cut(text, ':', &host, &port);
        return is_encoded(host, URI_PLAIN) && consists_of(port, DIGITS);
    }
    return sw_str_cut(text, ']', &host, &port) && is_ipv6(host) &&
           (port.length == 0 || (take(&port, ":", 1) && consists_of(port, DIGITS)));
}

static bool is_uri_reference(sw_str text)
{
    sw_uri uri = sw_uri_split(text);
    if (uri.scheme.data && !(take(&uri.scheme, LETTERS, 1) && consists_of(uri.scheme, LETTERS DIGITS "+-.")))
        return false;
    return is_authority(uri.authority) && is_encoded(uri.path, URI_PLAIN ":@/") &&
           is_encoded(uri.query, URI_PLAIN ":@/?") && is_encoded(uri.fragment, URI_PLAIN ":@/?");
}

static bool is_uri(sw_str text)
{
    return sw_uri_split(text).scheme.data && is_uri_reference(text);
}

static bool is_uuid(sw_str text)
{
    static const size_t groups[] = {8, 4, 4, 4, 12};
    for (size_t i = 0; i < SW_COUNT(groups); i++)
        if ((i > 0 && !take(&text, "-", 1)) || take(&text, HEX_DIGITS, groups[i]) != groups[i])
            return false;
    return text.length == 0;
}

static const sw_schema_format formats[] = {
    {"date", "2030-12-31", is_date},
    {"time", "14:30:00Z", is_time},
    {"date-time", "2030-12-31T14:30:00Z", is_date_time},
    {"duration", "P1DT12H", is_duration},
    {"email", "name@example.com", is_email},
    {"hostname", "www.example.com", is_hostname},
    {"ipv4", "192.0.2.1", is_ipv4},
    {"ipv6", "2001:db8::1", is_ipv6},
    {"uri", "https://example.com/page", is_uri},
    {"uri-reference", "../page", is_uri_reference},
    {"uuid", "01234567-89ab-4def-8123-456789abcdef", is_uuid},
};

const sw_schema_format *sw_schema_format_find(const char *name)
{
    for (size_t i = 0; i < SW_COUNT(formats); i++)
        if (sw_equal(formats[i].name, name))
            return &formats[i];
    return NULL;
}
