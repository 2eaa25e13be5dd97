/* Renders md4c's events. Its own renderer passes every link and image on, so it is of no use here. */
#include "registry-server/catalog/markdown.h"
#include "format/support/encoding.h"
#include "format/support/html.h"
#include <ctype.h>
#include <md4c.h>

enum { DEEPEST_HEADING = 6 };

typedef struct {
    sw_buf *out;
    size_t start; /* Of our part of `out`. */
    const markdown_links *links;
    size_t link_depth;    /* Links and images that are open; only the outermost becomes an anchor. */
    bool anchor_is_open;  /* That one did. */
    size_t heading_start; /* Where the open heading's content starts in `out`. */
    sw_buf heading_text;
    bool in_heading;
} renderer;

/* As on the code hosts where these texts are written, so that their tables of contents work. */
static void put_anchor_name(sw_buf *out, sw_str text)
{
    SW_HTML_MARKUP(out, "text-"); /* Keeps an author's names apart from the page's own. */
    for (size_t i = 0; i < text.length; i++) {
        const unsigned char byte = (unsigned char)text.data[i];
        if (isalnum(byte) || byte == '_')
            sw_buf_add_char(out, (char)tolower(byte));
        else if (byte == ' ' || byte == '-')
            sw_buf_add_char(out, '-');
    }
}

static int verdict(const renderer *self)
{
    return self->out->length - self->start > MARKDOWN_MAX_HTML_BYTES ? -1 : 0;
}

static void close_heading(renderer *self, const MD_BLOCK_H_DETAIL *heading)
{
    const size_t level = SW_MIN(heading->level + 1, (size_t)DEEPEST_HEADING);
    SW_AUTO_FREE char *content = sw_str_dup(sw_str_slice(sw_buf_view(self->out), self->heading_start, SIZE_MAX));
    sw_buf_set_length(self->out, self->heading_start);
    SW_HTML(self->out, "<h%zu id=\"", level);
    put_anchor_name(self->out, sw_buf_view(&self->heading_text));
    SW_HTML_MARKUP(self->out, "\">");
    sw_buf_add_text(self->out, content);
    SW_HTML(self->out, "</h%zu>\n", level);
    self->in_heading = false;
}

static void open_item(sw_buf *out, const MD_BLOCK_LI_DETAIL *item)
{
    if (!item->is_task)
        SW_HTML_MARKUP(out, "<li>");
    else if (item->task_mark == ' ')
        SW_HTML_MARKUP(out, "<li class=\"task\"><input type=\"checkbox\" disabled aria-label=\"To do\"> ");
    else
        SW_HTML_MARKUP(out, "<li class=\"task\"><input type=\"checkbox\" disabled checked aria-label=\"Done\"> ");
}

static const char *alignment(const MD_BLOCK_TD_DETAIL *cell)
{
    if (cell->align == MD_ALIGN_CENTER)
        return "center";
    return cell->align == MD_ALIGN_RIGHT ? "right" : "left";
}

typedef struct {
    const char *open, *close;
} tag_pair;

/* What scrolls takes the focus, so that a keyboard can scroll it. */
static const tag_pair BLOCK_TAGS[MD_BLOCK_TD + 1] = {
    [MD_BLOCK_QUOTE] = {"<blockquote>", "</blockquote>\n"},
    [MD_BLOCK_UL] = {"<ul>", "</ul>\n"},
    [MD_BLOCK_OL] = {NULL, "</ol>\n"},
    [MD_BLOCK_LI] = {NULL, "</li>\n"},
    [MD_BLOCK_HR] = {"<hr>\n", NULL},
    [MD_BLOCK_CODE] = {"<pre tabindex=\"0\"><code>", "</code></pre>\n"},
    [MD_BLOCK_P] = {"<p>", "</p>\n"},
    [MD_BLOCK_TABLE] = {"<div class=\"scroll\" tabindex=\"0\"><table>", "</table></div>\n"},
    [MD_BLOCK_THEAD] = {"<thead>", "</thead>"},
    [MD_BLOCK_TBODY] = {"<tbody>", "</tbody>"},
    [MD_BLOCK_TR] = {"<tr>", "</tr>\n"},
    [MD_BLOCK_TH] = {NULL, "</th>"},
    [MD_BLOCK_TD] = {NULL, "</td>"},
};

static const tag_pair SPAN_TAGS[MD_SPAN_U + 1] = {
    [MD_SPAN_EM] = {"<em>", "</em>"},
    [MD_SPAN_STRONG] = {"<strong>", "</strong>"},
    [MD_SPAN_CODE] = {"<code>", "</code>"},
    [MD_SPAN_DEL] = {"<del>", "</del>"},
};

static int enter_block(MD_BLOCKTYPE type, void *detail, void *user)
{
    renderer *self = user;
    if (type == MD_BLOCK_H) {
        self->in_heading = true;
        self->heading_start = self->out->length;
        sw_buf_set_length(&self->heading_text, 0);
    } else if (type == MD_BLOCK_OL) {
        SW_HTML(self->out, "<ol start=\"%zu\">", (size_t)((const MD_BLOCK_OL_DETAIL *)detail)->start);
    } else if (type == MD_BLOCK_LI) {
        open_item(self->out, detail);
    } else if (type == MD_BLOCK_TH) {
        SW_HTML(self->out, "<th scope=\"col\" class=\"%s\">", alignment(detail));
    } else if (type == MD_BLOCK_TD) {
        SW_HTML(self->out, "<td class=\"%s\">", alignment(detail));
    } else {
        sw_buf_add_text(self->out, BLOCK_TAGS[type].open);
    }
    return verdict(self);
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *user)
{
    renderer *self = user;
    if (type == MD_BLOCK_H)
        close_heading(self, detail);
    else
        sw_buf_add_text(self->out, BLOCK_TAGS[type].close);
    return verdict(self);
}

/* An address's "&amp;" is the one entity that authors write there. */
static void put_address(sw_buf *out, const MD_ATTRIBUTE *address)
{
    for (size_t i = 0; address->substr_offsets[i] < address->size; i++) {
        const sw_str part = sw_str_slice((sw_str){address->text, address->size}, address->substr_offsets[i],
                                         address->substr_offsets[i + 1]);
        sw_html_put_text(out, sw_str_is(part, "&amp;") ? SW_STR("&") : part);
    }
}

static bool open_anchor(renderer *self, const MD_ATTRIBUTE *address)
{
    sw_str target = {address->text, address->size};
    if (sw_html_is_safe_link(target)) {
        SW_HTML_MARKUP(self->out, "<a rel=\"nofollow ugc noopener\" href=\"");
        put_address(self->out, address);
    } else if (sw_str_take_prefix(&target, "#")) {
        SW_HTML_MARKUP(self->out, "<a href=\"#");
        put_anchor_name(self->out, target);
    } else {
        const char *path = self->links ? self->links->resolve(self->links->user, target) : NULL;
        if (!path)
            return false;
        SW_HTML(self->out, "<a href=\"%p", path);
    }
    SW_HTML_MARKUP(self->out, "\">");
    return true;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *user)
{
    renderer *self = user;
    const bool is_image = type == MD_SPAN_IMG;
    if ((is_image || type == MD_SPAN_A) && self->link_depth++ == 0)
        self->anchor_is_open = open_anchor(self, is_image ? &((const MD_SPAN_IMG_DETAIL *)detail)->src
                                                          : &((const MD_SPAN_A_DETAIL *)detail)->href);
    /* Loading an image would tell its host who reads the page. */
    sw_buf_add_text(self->out, is_image ? "<span class=\"image\">Image: " : SPAN_TAGS[type].open);
    return verdict(self);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *user)
{
    (void)detail;
    renderer *self = user;
    const bool is_image = type == MD_SPAN_IMG;
    sw_buf_add_text(self->out, is_image ? "</span>" : SPAN_TAGS[type].close);
    if ((is_image || type == MD_SPAN_A) && --self->link_depth == 0 && self->anchor_is_open)
        SW_HTML_MARKUP(self->out, "</a>");
    return verdict(self);
}

/* Others stay as they were written: an entity can stand for a mark that hides or reorders text. */
static bool is_plain_entity(sw_str entity)
{
    static const char *const entities[] = {
        "&amp;",   "&lt;",    "&gt;",     "&quot;", "&apos;", "&#39;",  "&#124;",  "&nbsp;",   "&copy;", "&reg;",
        "&trade;", "&ndash;", "&hellip;", "&rarr;", "&larr;", "&bull;", "&mdash;", "&middot;", "&deg;",  "&times;",
    };
    for (size_t i = 0; i < SW_COUNT(entities); i++)
        if (sw_str_is(entity, entities[i]))
            return true;
    return false;
}

static int put_text(MD_TEXTTYPE type, const MD_CHAR *bytes, MD_SIZE size, void *user)
{
    renderer *self = user;
    const sw_str text = {bytes, size};
    if (type == MD_TEXT_BR)
        SW_HTML_MARKUP(self->out, "<br>\n");
    else if (type == MD_TEXT_ENTITY && is_plain_entity(text))
        sw_buf_add(self->out, text);
    else
        sw_html_put_text(self->out, text);
    if (self->in_heading && type != MD_TEXT_ENTITY)
        sw_buf_add(&self->heading_text, text);
    return verdict(self);
}

bool markdown_write(sw_buf *out, sw_str text, const markdown_links *links)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_PERMISSIVEURLAUTOLINKS |
                 MD_FLAG_NOHTML,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = put_text,
    };
    if (text.length > MARKDOWN_MAX_BYTES)
        return false;
    /* md4c 0.4 reads past the end of a code span that holds a NUL, so it is given none. */
    SW_AUTO_BUF sw_buf clean = {0};
    sw_text_decode(text, &clean);
    renderer self = {.out = out, .start = out->length, .links = links};
    const bool rendered =
        md_parse(sw_buf_text(&clean), (MD_SIZE)clean.length, &parser, &self) == 0 && verdict(&self) == 0;
    sw_buf_release(&self.heading_text);
    if (!rendered)
        sw_buf_set_length(out, self.start);
    return rendered;
}
