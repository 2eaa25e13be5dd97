/* The tab that says how a skill is called: when, with what, and what comes back. */
#include "registry-server/pages/skill_view.h"

enum { DEEPEST_SHOWN_FIELD = 4, MOST_SHOWN_FIELDS = 500 };

static void write_json(sw_buf *out, const json_t *value, size_t flags)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, flags, &text);
    sw_html_put_text(out, sw_buf_view(&text));
}

static void write_json_block(sw_buf *out, const json_t *value)
{
    SW_HTML_MARKUP(out, "<pre tabindex=\"0\"><code>");
    write_json(out, value, JSON_INDENT(2));
    SW_HTML_MARKUP(out, "</code></pre>");
}

static const char *type_of(sw_arena *arena, const json_t *schema)
{
    const sw_strings types = sw_json_to_strings(arena, json_object_get(schema, "type"));
    const char *item_type = sw_json_text(json_object_get(schema, "items"), "type");
    const char *type = types.count ? sw_strings_join(arena, &types, " or ") : "any";
    return item_type ? sw_arena_format(arena, "%s of %s", type, item_type) : type;
}

static void write_constraints(sw_buf *out, const json_t *schema)
{
    static const char *const shown[][2] = {
        {"enum", "One of"},     {"const", "Always"},  {"default", "Default"},  {"minimum", "At least"},
        {"maximum", "At most"}, {"format", "Format"}, {"pattern", "Matching"}, {"examples", "For example"},
    };
    SW_HTML_MARKUP(out, "<p class=\"muted constraints\">");
    for (size_t i = 0; i < SW_COUNT(shown); i++) {
        const json_t *value = json_object_get(schema, shown[i][0]);
        if (!value)
            continue;
        const bool is_list =
            json_is_array(value) && !sw_equal(shown[i][0], "default") && !sw_equal(shown[i][0], "const");
        SW_HTML(out, "<span>%s:", shown[i][1]);
        for (size_t item = 0; item < (is_list ? json_array_size(value) : 1); item++) {
            SW_HTML(out, "%s <code>", item ? "," : "");
            write_json(out, is_list ? json_array_get(value, item) : value, 0);
            SW_HTML_MARKUP(out, "</code>");
        }
        SW_HTML_MARKUP(out, "</span> ");
    }
    SW_HTML_MARKUP(out, "</p>");
}

typedef struct {
    const catalog_visit *visit;
    size_t rows;
} field_table;

static void write_fields(field_table *table, const json_t *schema, const char *prefix, size_t depth)
{
    sw_arena *arena = table->visit->arena;
    sw_buf *out = table->visit->out;
    const sw_strings required = sw_json_to_strings(arena, json_object_get(schema, "required"));
    const char *name = NULL;
    json_t *field = NULL;
    json_object_foreach (json_object_get(schema, "properties"), name, field) {
        if (table->rows++ >= MOST_SHOWN_FIELDS)
            return;
        SW_HTML(out, "<tr class=\"field\"><th scope=\"row\"><code><span class=\"muted\">%s</span>%s</code>", prefix,
                name);
        if (sw_strings_contain(&required, name))
            SW_HTML_MARKUP(out, " <span class=\"badge good\">required</span>");
        SW_HTML(out, "</th><td class=\"muted\">%s</td><td>", type_of(arena, field));
        layout_sentence(table->visit, sw_json_text(field, "description"));
        write_constraints(out, field);
        SW_HTML_MARKUP(out, "</td></tr>\n");
        const json_t *items = json_object_get(field, "items");
        if (depth < DEEPEST_SHOWN_FIELD)
            write_fields(table, items ? items : field,
                         sw_arena_format(arena, "%s%s%s.", prefix, name, items ? "[]" : ""), depth + 1);
    }
}

static void write_schema(const catalog_visit *visit, const char *heading, const json_t *schema)
{
    if (!schema)
        return;
    SW_HTML(visit->out, "<section class=\"stack tight\"><h2>%s</h2>\n", heading);
    if (json_object_size(json_object_get(schema, "properties")) > 0) {
        layout_table_begin(visit, heading, (const char *[]){"Name", "Type", "Description", NULL});
        write_fields(&(field_table){.visit = visit}, schema, "", 1);
        layout_table_end(visit);
    }
    SW_HTML_MARKUP(visit->out, "<details><summary class=\"muted\">In full, as JSON</summary>");
    write_json_block(visit->out, schema);
    SW_HTML_MARKUP(visit->out, "</details></section>\n");
}

static void write_points(sw_buf *out, const char *heading, const char *icon, const sw_strings *points)
{
    if (points->count == 0)
        return;
    SW_HTML(out, "<section class=\"stack tight\"><h2>%s</h2><ul class=\"panel points\">", heading);
    SW_EACH (point, points) {
        SW_HTML_MARKUP(out, "<li>");
        icon_write(out, icon);
        SW_HTML(out, "<span>%s</span></li>", *point);
    }
    SW_HTML_MARKUP(out, "</ul></section>\n");
}

static void write_secrets(const catalog_visit *visit, const sw_env_vars *variables)
{
    if (variables->count == 0)
        return;
    SW_HTML_MARKUP(visit->out, "<section class=\"stack tight\"><h2>Secrets and settings</h2>\n");
    layout_table_begin(visit, "Environment variables", (const char *[]){"Variable", "Need", "Description", NULL});
    SW_EACH (variable, variables)
        SW_HTML(
            visit->out,
            "<tr class=\"field\"><th scope=\"row\"><code>%s</code></th><td class=\"muted\">%s</td><td>%s</td></tr>\n",
            variable->name, variable->required ? "required" : "optional", variable->description);
    layout_table_end(visit);
    SW_HTML_MARKUP(visit->out, "</section>\n");
}

static void write_examples(sw_buf *out, const json_t *examples)
{
    if (json_array_size(examples) == 0)
        return;
    SW_HTML_MARKUP(out, "<section class=\"stack tight\"><h2>Examples</h2>\n");
    for (size_t i = 0; i < json_array_size(examples); i++) {
        const json_t *example = json_array_get(examples, i);
        const char *description = sw_json_text(example, "description");
        SW_HTML(out, "<div class=\"panel stack tight\"><p>%s</p>", description ? description : "With these arguments:");
        if (json_object_get(example, "arguments"))
            write_json_block(out, json_object_get(example, "arguments"));
        if (json_object_get(example, "result")) {
            SW_HTML_MARKUP(out, "<p class=\"muted\">The result contains:</p>");
            write_json_block(out, json_object_get(example, "result"));
        }
        SW_HTML_MARKUP(out, "</div>\n");
    }
    SW_HTML_MARKUP(out, "</section>\n");
}

bool tab_interface(const skill_view *view, sw_error **err)
{
    (void)err;
    const catalog_visit *visit = &view->visit;
    const sw_skill *skill = view->contents->skill;
    const size_t without_any = visit->out->length;
    write_points(visit->out, "Use it when", "check", &skill->use_when);
    write_points(visit->out, "It is not for", "warning", &skill->not_for);
    write_schema(visit, "Parameters", skill->parameters);
    write_schema(visit, "Result", skill->returns);
    if (skill->outputs)
        write_schema(visit, "Result, as its author describes it",
                     sw_json_own(visit->arena, json_pack("{sO}", "properties", skill->outputs)));
    write_secrets(visit, &skill->env_vars);
    write_examples(visit->out, skill->examples);
    if (skill->constitution)
        SW_HTML(visit->out,
                "<section class=\"stack tight\"><h2>Constitution</h2><p class=\"muted\">The author's own rules for it. "
                "Nothing enforces them.</p><p class=\"panel lines\">%s</p></section>\n",
                skill->constitution);
    if (visit->out->length == without_any)
        layout_empty(visit, "This skill declares no parameters: an agent reads it and does not call it.");
    return true;
}
