/* Escapes values on their way into HTML. */
#include "format/support/html.h"
#include "format/support/codec.h"
#include "format/support/text.h"

static const char *entity_for(char byte)
{
    switch (byte) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\'': return "&#39;";
    default: return NULL;
    }
}

static void put_with_entities(sw_buf *out, sw_str text)
{
    size_t start = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *entity = entity_for(text.data[i]);
        if (!entity)
            continue;
        sw_buf_add(out, sw_str_slice(text, start, i));
        sw_buf_add_text(out, entity);
        start = i + 1;
    }
    sw_buf_add(out, sw_str_slice(text, start, text.length));
}

static bool is_plain_ascii(sw_str text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((text.data[i] < ' ' || text.data[i] > '~') && text.data[i] != '\n' && text.data[i] != '\t')
            return false;
    return true;
}

void sw_html_put_text(sw_buf *out, sw_str text)
{
    if (is_plain_ascii(text)) {
        put_with_entities(out, text);
        return;
    }
    SW_AUTO_BUF sw_buf printable = {0};
    const bool ends_line = sw_str_ends_with(text, "\n");
    for (sw_str line; sw_str_next_line(&text, &line);) {
        sw_text_add_printable(&printable, line);
        if (text.length > 0 || ends_line)
            sw_buf_add_char(&printable, '\n');
    }
    put_with_entities(out, sw_buf_view(&printable));
}

/* `rest` starts after the per cent sign. */
static void put_placeholder(sw_buf *out, sw_str *rest, va_list *arguments)
{
    if (sw_str_take_prefix(rest, "s")) {
        sw_html_put_text(out, sw_str_from(va_arg(*arguments, const char *)));
    } else if (sw_str_take_prefix(rest, ".*s")) {
        const int length = va_arg(*arguments, int);
        sw_html_put_text(out, (sw_str){va_arg(*arguments, const char *), (size_t)length});
    } else if (sw_str_take_prefix(rest, "p")) {
        sw_percent_encode(sw_str_from(va_arg(*arguments, const char *)), "/@", out);
    } else if (sw_str_take_prefix(rest, "zu")) {
        sw_buf_printf(out, "%zu", va_arg(*arguments, size_t));
    } else if (sw_str_take_prefix(rest, "lld")) {
        sw_buf_printf(out, "%lld", va_arg(*arguments, long long));
    } else if (sw_str_take_prefix(rest, "%")) {
        sw_buf_add_char(out, '%');
    } else {
        abort(); /* A mistake in a literal: going on would read the arguments out of step. */
    }
}

void sw_html_put(sw_buf *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    sw_str rest = sw_str_from(markup);
    for (bool more = true; more;) {
        sw_str literal;
        more = sw_str_cut(rest, '%', &literal, &rest);
        sw_buf_add(out, literal);
        if (more)
            put_placeholder(out, &rest, &arguments);
    }
    va_end(arguments);
}

bool sw_html_is_safe_link(sw_str address)
{
    static const char *const prefixes[] = {"https://", "http://", "mailto:"};
    for (size_t i = 0; i < SW_COUNT(prefixes); i++)
        if (sw_str_is_ignoring_case(sw_str_slice(address, 0, strlen(prefixes[i])), prefixes[i]))
            return true;
    return false;
}
