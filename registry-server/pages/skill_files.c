/* The tab that lists a release's files, and the page of one file. Files are shown as text and never served as they
 * are, which would let an author's HTML or script run under this site's name. */
#include "format/support/encoding.h"
#include "format/support/text.h"
#include "registry-server/pages/pages.h"
#include "registry-server/pages/skill_view.h"

enum { FILES_ON_A_PAGE = 500, SHOWN_FILE_BYTES = 512 * 1024, SHOWN_HASH_DIGITS = 16 };

bool tab_files(const skill_view *view, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    const sw_file_list *files = &view->contents->files;
    database_window window;
    if (!layout_parse_page(visit, FILES_ON_A_PAGE, &window, err))
        return false;
    layout_table_begin(visit, "Files", (const char *[]){"Path", "Size", "?SHA-256", NULL});
    for (size_t i = window.offset; i < SW_MIN(files->count, window.offset + window.limit); i++) {
        const sw_file_entry *file = &files->items[i];
        const sw_digest_text hash = sw_digest_hex(&file->digest);
        SW_HTML(visit->out, "<tr><th scope=\"row\" class=\"digest\"><a href=\"%p/files/%p@%p/%p\">%s</a>", visit->base,
                view->name, view->version, file->path, file->path);
        if (file->executable)
            SW_HTML_MARKUP(visit->out, " <span class=\"badge warning\">executable</span>");
        SW_HTML(
            visit->out,
            "</th><td class=\"nowrap\">%s</td><td class=\"optional muted\"><code title=\"%s\">%.*s</code></td></tr>\n",
            sw_size_text(file->size).text, hash.text, SHOWN_HASH_DIGITS, hash.text);
    }
    layout_table_end(visit);
    layout_pager(visit, window, files->count);
    return true;
}

/* An address is /files/NAME@VERSION/PATH, and a version holds no slash. */
static const char *path_in_address(const char *rest)
{
    const char *version = strchr(rest, '@');
    const char *slash = version ? strchr(version, '/') : NULL;
    return slash ? slash + 1 : NULL;
}

static void write_source(sw_buf *out, sw_str text)
{
    SW_HTML_MARKUP(out, "<pre class=\"panel source numbered\" tabindex=\"0\"><code>");
    for (sw_str line; sw_str_next_line(&text, &line);)
        SW_HTML(out, "<span>%.*s\n</span>", SW_STR_ARG(line));
    SW_HTML_MARKUP(out, "</code></pre>\n");
}

static void write_file_heading(const catalog_visit *visit, const sw_file_entry *file, bool is_markdown,
                               bool is_rendered)
{
    SW_HTML(visit->out, "<div class=\"heading\"><h2 class=\"digest\">%s</h2><p class=\"muted\">%s", file->path,
            sw_size_text(file->size).text);
    if (is_markdown) {
        SW_HTML_MARKUP(visit->out, " · <a href=\"");
        layout_changed_address(visit, "view", is_rendered ? "source" : NULL);
        SW_HTML(visit->out, "\">%s</a>", is_rendered ? "Show the source" : "Show it rendered");
    }
    SW_HTML_MARKUP(visit->out, "</p></div>\n");
}

static bool write_file(const skill_view *view, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    const char *path = path_in_address(visit->exchange->rest);
    const sw_file_entry *file = sw_file_list_find(&view->contents->files, path);
    if (!file)
        return sw_error_raise(err, SW_FAILED, "not_found", "`%s` %s has no file `%s`", view->name, view->version, path);
    SW_AUTO(sw_tree) tree = NULL;
    SW_AUTO_BUF sw_buf bytes = {0};
    if (file->size <= SHOWN_FILE_BYTES && !(skill_view_open_tree(view, view->contents, &tree, err) &&
                                            sw_tree_read(tree, path, SHOWN_FILE_BYTES, &bytes, NULL, err)))
        return false;
    const sw_str text = sw_text_without_bom(sw_buf_view(&bytes));
    const sw_skill *skill = view->contents->skill;
    const bool is_markdown = sw_str_is_ignoring_case(sw_str_from(strrchr(path, '.')), ".md");
    const bool is_rendered = is_markdown && !sw_equal(http_query(visit->exchange, "view"), "source");
    write_file_heading(visit, file, is_markdown, is_rendered);
    if (file->size > SHOWN_FILE_BYTES)
        layout_empty(visit, "This file is too large to show here.");
    else if (sw_text_is_binary(text))
        layout_empty(visit, "This file is not text.");
    else if (!is_rendered ||
             !skill_markdown_write(view, path,
                                   sw_equal(path, skill->instructions_file) ? sw_str_from(skill->instructions) : text))
        write_source(visit->out, text);
    return true;
}

bool page_file(http_exchange *exchange, sw_error **err)
{
    const char *path = path_in_address(exchange->rest);
    if (!path)
        return sw_error_raise(err, SW_FAILED, "not_found", "a file's address is /files/NAME@VERSION/PATH");
    skill_view view;
    return skill_view_open(exchange, (sw_str){exchange->rest, (size_t)(path - exchange->rest)}, &view, err) &&
           skill_view_write(&view, "files", write_file, err);
}
