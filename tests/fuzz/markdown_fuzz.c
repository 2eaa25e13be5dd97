/* Whatever the Markdown, each tag of its HTML is one of ours, and each link leads somewhere safe. */
#include "format/support/html.h"
#include "registry-server/catalog/markdown.h"

static bool is_among(sw_str word, const char *words)
{
    sw_str rest = sw_str_from(words);
    for (sw_str known; sw_str_next(&rest, ' ', &known);)
        if (sw_str_equal(known, word))
            return true;
    return false;
}

/* What is between "<" and ">". */
static bool is_our_tag(sw_str tag)
{
    sw_str name;
    sw_str_take_prefix(&tag, "/");
    sw_str_cut(tag, ' ', &name, &tag);
    if (!is_among(name, "a blockquote br code del div em h2 h3 h4 h5 h6 hr input li ol p pre span strong table tbody "
                        "td th thead tr ul"))
        return false;
    for (sw_str names, value; sw_str_next(&tag, '"', &names) && sw_str_next(&tag, '"', &value);) {
        sw_str attribute;
        if (!sw_str_cut_last(names, ' ', NULL, &attribute))
            attribute = names;
        if (!is_among(attribute, "aria-label= class= href= id= rel= scope= start= tabindex= type="))
            return false;
        if (sw_str_is(attribute, "href=") && !sw_html_is_safe_link(value) && !sw_str_starts_with(value, "#text-"))
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO_BUF sw_buf html = {0};
    if (!markdown_write(&html, (sw_str){(const char *)data, size}, NULL))
        return 0;
    sw_str rest = sw_buf_view(&html);
    for (sw_str tag; sw_str_cut(rest, '<', NULL, &rest);)
        if (!sw_str_cut(rest, '>', &tag, &rest) || !is_our_tag(tag))
            abort();
    return 0;
}
