/* Reads a line of versions, then a range a line. For each range it prints a digit per version, or "error". */
#include "format/support/file.h"
#include "format/version.h"
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    SW_AUTO_BUF sw_buf input = {0};
    if (!sw_fd_read_all(STDIN_FILENO, 64 * SW_MIB, &input, NULL))
        return 1;
    sw_str rest = sw_buf_view(&input), versions;
    sw_str_next_line(&rest, &versions);
    for (sw_str line; sw_str_next_line(&rest, &line); putchar('\n')) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        const sw_range *range;
        if (!sw_range_parse(line, arena, &range, NULL)) {
            fputs("error", stdout);
            continue;
        }
        for (sw_str each = versions, version; sw_str_next(&each, ' ', &version);)
            putchar(sw_range_matches_text(range, sw_arena_str(arena, version)) ? '1' : '0');
    }
    return 0;
}
