/* The tab with a skill's instructions, and the links between its Markdown files. */
#include "format/support/codec.h"
#include "registry-server/catalog/markdown.h"
#include "registry-server/pages/skill_view.h"

typedef struct {
    const skill_view *view;
    const char *path; /* Of the file that holds the links. */
} link_origin;

static const char *resolve_link(void *user, sw_str target)
{
    const link_origin *origin = user;
    const skill_view *view = origin->view;
    SW_AUTO_BUF sw_buf path = {0};
    sw_buf_printf(&path, "%s/../", origin->path);
    sw_str_cut(target, '#', &target, NULL);
    if (!sw_percent_decode(target, &path))
        return NULL;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings parts = {0};
    sw_str rest = sw_buf_view(&path);
    for (sw_str part; sw_str_next(&rest, '/', &part);) {
        if (sw_str_is(part, "..") && parts.count == 0)
            return NULL;
        if (sw_str_is(part, ".."))
            parts.count--;
        else if (!sw_str_is(part, "."))
            SW_PUSH(scratch, &parts, sw_arena_str(scratch, part));
    }
    const sw_file_entry *file = sw_file_list_find(&view->contents->files, sw_strings_join(scratch, &parts, "/"));
    if (!file)
        return NULL;
    return sw_arena_format(view->visit.arena, "%s/files/%s@%s/%s", view->visit.base, view->name, view->version,
                           file->path);
}

bool skill_markdown_write(const skill_view *view, const char *path, sw_str text)
{
    sw_buf *out = view->visit.out;
    const size_t start = out->length;
    link_origin origin = {.view = view, .path = path};
    SW_HTML_MARKUP(out, "<article class=\"panel prose\">\n");
    if (!markdown_write(out, text, &(markdown_links){.resolve = resolve_link, .user = &origin})) {
        sw_buf_set_length(out, start);
        return false;
    }
    SW_HTML_MARKUP(out, "</article>\n");
    return true;
}

bool tab_instructions(const skill_view *view, sw_error **err)
{
    (void)err;
    const catalog_visit *visit = &view->visit;
    const sw_skill *skill = view->contents->skill;
    const sw_str text = sw_str_from(skill->instructions);
    if (sw_str_trim(text).length == 0)
        layout_empty(visit, "This skill has no instructions.");
    else if (!skill_markdown_write(view, skill->instructions_file, text))
        layout_empty(visit, "These instructions are too long to show here.");
    /* Rendering drops link titles and unused references, which a model does read. */
    if (skill->instructions_file)
        SW_HTML(visit->out,
                "<p class=\"muted\"><a href=\"%p/files/%p@%p/%p?view=source\">Read %s as a model gets it</a></p>\n",
                visit->base, view->name, view->version, skill->instructions_file, skill->instructions_file);
    return true;
}
