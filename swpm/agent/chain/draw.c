/* A chain, for people and programs to look at. */
#include "swpm/agent/chain/draw.h"
#include "format/support/text.h"

enum { SHOWN_CHARACTERS = 60 };

static sw_strings needed_ids(sw_arena *arena, const sw_chain *chain, const sw_chain_step *step)
{
    sw_strings ids = {0};
    for (size_t i = 0; i < chain->steps.count; i++)
        if (step->needs & SW_STEP_BIT(i))
            SW_PUSH(arena, &ids, chain->steps.items[i].id);
    return ids;
}

static const char *value_text(sw_arena *arena, const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, 0, &text);
    return sw_text_summary(arena, sw_buf_view(&text), SHOWN_CHARACTERS);
}

static const char *condition_text(sw_arena *arena, const sw_chain *chain, const sw_chain_step *step)
{
    if (!step->when.field)
        return NULL;
    return sw_arena_format(arena, "%s.%s is %s", chain->steps.items[step->when.step].id, step->when.field,
                           value_text(arena, step->when.equals));
}

static void step_draw(sw_arena *arena, const sw_chain *chain, const sw_chain_step *step, const char *margin,
                      sw_buf *out)
{
    const sw_strings needs = needed_ids(arena, chain, step);
    sw_buf_printf(out, "%s: %s", step->id, step->skill);
    if (needs.count > 0)
        sw_buf_printf(out, "  (after %s)", sw_strings_join(arena, &needs, ", "));
    sw_buf_add_char(out, '\n');
    if (step->when.field)
        sw_buf_printf(out, "%s    only if %s\n", margin, condition_text(arena, chain, step));
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)step->params, name, value)
        sw_buf_printf(out, "%s    %s = %s\n", margin, name, value_text(arena, value));
    SW_EACH (input, &step->inputs)
        sw_buf_printf(out, "%s    %s ← %s\n", margin, input->name, input->text);
    SW_EACH (output, &step->outputs)
        sw_buf_printf(out, "%s    %s → %s\n", margin, output->name, output->text);
}

static size_t stage_size(const sw_chain *chain, size_t stage)
{
    size_t size = 0;
    SW_EACH (step, &chain->steps)
        size += step->stage == stage;
    return size;
}

void sw_chain_draw(const sw_chain *chain, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t stage = 0, size; (size = stage_size(chain, stage)) > 0; stage++) {
        sw_buf_add_text(out, stage > 0 ? "▼\n" : "");
        size_t drawn = 0;
        SW_EACH (step, &chain->steps) {
            if (step->stage != stage)
                continue;
            const bool is_last = ++drawn == size;
            sw_buf_add_text(out, size == 1 ? "● " : drawn == 1 ? "┬─● " : "├─● ");
            step_draw(arena, chain, step, is_last && stage_size(chain, stage + 1) == 0 ? " " : "│", out);
        }
    }
}

/* Mermaid's own escapes, for all that could end a label or start markup. */
static void label_write(const char *text, sw_buf *out)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || strchr("\"#&<>`|%\\", *text))
            sw_buf_printf(out, "#%d;", *text);
        else
            sw_buf_add_char(out, *text);
    }
}

void sw_chain_draw_mermaid(const sw_chain *chain, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_buf_add_text(out, "flowchart TD\n");
    for (size_t i = 0; i < chain->steps.count; i++) {
        const sw_chain_step *step = &chain->steps.items[i];
        sw_buf_printf(out, "  s%zu[\"", i);
        label_write(sw_arena_format(arena, "%s: %s", step->id, step->skill), out);
        if (step->when.field)
            label_write(sw_arena_format(arena, " (if %s)", condition_text(arena, chain, step)), out);
        sw_buf_add_text(out, "\"]\n");
        for (size_t need = 0; need < chain->steps.count; need++)
            if (step->needs & SW_STEP_BIT(need))
                sw_buf_printf(out, "  s%zu %s s%zu\n", need, step->when.field ? "-.->" : "-->", i);
    }
}

json_t *sw_chain_to_json(const sw_chain *chain)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    json_t *steps = json_array();
    SW_EACH (step, &chain->steps) {
        const sw_strings needs = needed_ids(arena, chain, step);
        json_t *entry = json_pack("{s:s,s:s,s:o,s:I}", "id", step->id, "skill", step->skill, "needs",
                                  sw_json_from_strings(&needs), "stage", (json_int_t)step->stage);
        sw_json_set_text(entry, "when", condition_text(arena, chain, step));
        json_array_append_new(steps, entry);
    }
    return json_pack("{s:o,s:o,s:o}", "name", sw_json_from_text(chain->name), "description",
                     sw_json_from_text(chain->description), "steps", steps);
}
