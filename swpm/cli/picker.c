/* A list on the terminal that scrolls, filters as one types, and takes several choices. */
#include "swpm/cli/picker.h"
#include "format/support/file.h"
#include "format/support/text.h"
#include "swpm/cli/cli.h"
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { MAX_ROWS = 15, FRAME_LINES = 3, DEFAULT_COLUMNS = 80, MAX_NAME_COLUMNS = 32, ESCAPE_WAIT_MS = 50 };

enum {
    KEY_ALL = 1,
    KEY_INTERRUPT = 3,
    KEY_END = 4,
    KEY_ERASE = 8,
    KEY_ESCAPE = 27,
    KEY_DELETE = 127,
    KEY_UP = 256,
    KEY_DOWN,
    KEY_OTHER
};

typedef struct {
    const sw_found_skills *offered;
    bool *chosen;
    sw_buf filter;
    size_t *shown; /* Positions in `offered` of what passes the filter. */
    size_t shown_count, cursor, first_row, lines_drawn, name_columns;
} picker;

static bool passes(const picker *pick, const sw_skill *skill)
{
    const char *filter = sw_buf_text(&pick->filter);
    return strcasestr(skill->name, filter) || strcasestr(skill->description, filter);
}

static void apply_filter(picker *pick)
{
    pick->shown_count = pick->cursor = pick->first_row = 0;
    for (size_t i = 0; i < pick->offered->count; i++)
        if (passes(pick, pick->offered->items[i].skill))
            pick->shown[pick->shown_count++] = i;
}

static size_t chosen_count(const picker *pick)
{
    size_t count = 0;
    for (size_t i = 0; i < pick->offered->count; i++)
        count += pick->chosen[i];
    return count;
}

static void add_erasure(picker *pick, sw_buf *screen)
{
    if (pick->lines_drawn)
        sw_buf_printf(screen, "\033[%zuA", pick->lines_drawn);
    sw_buf_add_text(screen, "\r\033[J");
    pick->lines_drawn = 0;
}

static void add_row(const picker *pick, size_t row, size_t columns, sw_buf *screen)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const size_t index = pick->shown[row];
    const sw_skill *skill = pick->offered->items[index].skill;
    const size_t start = screen->length;
    sw_buf_printf(screen, "%s [%c] %-*s  ", row == pick->cursor ? ">" : " ", pick->chosen[index] ? 'x' : ' ',
                  (int)pick->name_columns, skill->name);
    const size_t used = screen->length - start;
    if (used + 1 < columns)
        sw_text_add_printable(screen,
                              sw_str_from(sw_text_summary(arena, sw_str_from(skill->description), columns - used - 1)));
    sw_buf_add_char(screen, '\n');
}

static bool draw(picker *pick, sw_error **err)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const size_t rows =
        window.ws_row > FRAME_LINES ? SW_MIN((size_t)window.ws_row - FRAME_LINES, (size_t)MAX_ROWS) : MAX_ROWS;
    pick->first_row = SW_MIN(pick->first_row, pick->cursor);
    if (pick->cursor >= pick->first_row + rows)
        pick->first_row = pick->cursor + 1 - rows;

    SW_AUTO_BUF sw_buf screen = {0};
    add_erasure(pick, &screen);
    /* With wrapping off, each line takes one row, however wide its characters are. */
    sw_buf_add_text(&screen, "\033[?7lChoose skills (type to filter, Space marks, Ctrl-A marks all, Enter accepts)\n");
    const size_t end = SW_MIN(pick->shown_count, pick->first_row + rows);
    for (size_t row = pick->first_row; row < end; row++)
        add_row(pick, row, window.ws_col ? window.ws_col : DEFAULT_COLUMNS, &screen);
    pick->lines_drawn = 1 + end - pick->first_row;
    sw_buf_printf(&screen, "%zu marked, %zu of %zu listed. Filter: ", chosen_count(pick), pick->shown_count,
                  pick->offered->count);
    sw_text_add_printable(&screen, sw_buf_view(&pick->filter));
    sw_buf_add_text(&screen, "\033[?7h");
    return sw_fd_write_all(STDERR_FILENO, sw_buf_view(&screen), err);
}

static int read_byte(int wait_ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    unsigned char byte;
    return poll(&input, 1, wait_ms) > 0 && read(STDIN_FILENO, &byte, 1) == 1 ? byte : KEY_END;
}

static int read_key(void)
{
    int byte = read_byte(-1);
    if (byte != KEY_ESCAPE)
        return byte;
    if (read_byte(ESCAPE_WAIT_MS) == KEY_END)
        return KEY_ESCAPE;
    do /* A sequence's parameters are digits and marks below `@`. */
        byte = read_byte(ESCAPE_WAIT_MS);
    while (byte >= ' ' && byte < '@');
    return byte == 'A' ? KEY_UP : byte == 'B' ? KEY_DOWN : KEY_OTHER;
}

static void toggle_all(picker *pick)
{
    bool all_marked = true;
    for (size_t row = 0; row < pick->shown_count; row++)
        all_marked = all_marked && pick->chosen[pick->shown[row]];
    for (size_t row = 0; row < pick->shown_count; row++)
        pick->chosen[pick->shown[row]] = !all_marked;
}

static void erase_character(sw_buf *text)
{
    size_t length = text->length - 1;
    while (length > 0 && (text->data[length] & 0xC0) == 0x80) /* UTF-8's continuation bytes. */
        length--;
    sw_buf_set_length(text, length);
}

static void press(picker *pick, int key)
{
    if ((key == KEY_ERASE || key == KEY_DELETE) && pick->filter.length) {
        erase_character(&pick->filter);
        apply_filter(pick);
    } else if (key > ' ' && key < KEY_UP && key != KEY_DELETE) {
        sw_buf_add_char(&pick->filter, (char)key);
        apply_filter(pick);
    } else if (key == KEY_ALL) {
        toggle_all(pick);
    } else if (pick->shown_count && key == ' ') {
        pick->chosen[pick->shown[pick->cursor]] ^= true;
    } else if (pick->shown_count && (key == KEY_UP || key == KEY_DOWN)) {
        pick->cursor = (pick->cursor + (key == KEY_DOWN ? 1 : pick->shown_count - 1)) % pick->shown_count;
    }
}

static bool converse(picker *pick, sw_error **err)
{
    while (draw(pick, err)) {
        const int key = read_key();
        if (key == KEY_INTERRUPT || key == KEY_END || key == KEY_ESCAPE)
            return sw_error_raise(err, SW_FAILED, "cancelled", "no skill was chosen");
        if (key != '\n' && key != '\r') {
            press(pick, key);
            continue;
        }
        if (chosen_count(pick) == 0) /* Enter alone takes the skill under the cursor. */
            press(pick, ' ');
        if (chosen_count(pick) > 0)
            return true;
    }
    return false;
}

bool cli_pick_skills(void *user, const sw_found_skills *offered, bool *chosen, sw_error **err)
{
    const cli_context *cli = user;
    picker pick = {.offered = offered, .shown = SW_ARENA_ARRAY(cli->arena, size_t, offered->count)};
    pick.chosen = chosen;
    SW_EACH (found, offered)
        pick.name_columns = SW_MAX(pick.name_columns, SW_MIN(strlen(found->skill->name), (size_t)MAX_NAME_COLUMNS));
    apply_filter(&pick);

    struct termios before;
    if (tcgetattr(STDIN_FILENO, &before) != 0)
        return sw_error_usage(err, "there is no terminal to choose on; use --skill or --all");
    /* Ctrl-C arrives as a key, so that the terminal is always put back. */
    struct termios by_key = before;
    by_key.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    by_key.c_cc[VMIN] = 1;
    by_key.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
    const bool accepted = converse(&pick, err);
    tcsetattr(STDIN_FILENO, TCSANOW, &before);
    sw_buf_release(&pick.filter);

    SW_AUTO_BUF sw_buf screen = {0};
    add_erasure(&pick, &screen);
    return sw_fd_write_all(STDERR_FILENO, sw_buf_view(&screen), accepted ? err : NULL) && accepted;
}
