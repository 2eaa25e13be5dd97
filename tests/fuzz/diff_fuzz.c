/* Two texts, split at a form feed: applying their diff to the first gives the second. The scan reads them too. */
#include "format/diff.h"
#include "format/scan.h"

static void copy_line(sw_str *from, sw_buf *to)
{
    sw_str line;
    const bool ended = sw_str_cut(*from, '\n', &line, from);
    if (to)
        sw_buf_add(to, (sw_str){line.data, line.length + ended});
}

static void apply(sw_str old, sw_str hunks, sw_buf *out)
{
    size_t used = 0;
    for (sw_str line; sw_str_next(&hunks, '\n', &line);) {
        if (line.data[0] == '@') {
            for (const size_t start = strtoul(line.data + strlen("@@ -"), NULL, 10); used + 1 < start; used++)
                copy_line(&old, out);
        } else if (line.data[0] == '+') {
            sw_buf_add(out, (sw_str){line.data + 1, line.length - sw_str_starts_with(hunks, "\\")});
        } else if (line.data[0] != '\\') {
            copy_line(&old, line.data[0] == ' ' ? out : NULL);
            used++;
        }
    }
    sw_buf_add(out, old);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    sw_str before, after;
    sw_str_cut(text, '\f', &before, &after);
    SW_AUTO_BUF sw_buf hunks = {0};
    SW_AUTO_BUF sw_buf patched = {0};
    sw_diff_text(before, after, &hunks);
    apply(before, sw_buf_view(&hunks), &patched);
    if (!sw_str_equal(sw_buf_view(&patched), after))
        abort();

    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_scan_findings findings = {0};
    sw_scan_text("SKILL.md", text, 1, arena, &findings);
    return 0;
}
