/* All that swpm writes to the terminal: colour, progress, tables and messages. */
#include "swpm/cli/terminal.h"
#include "format/support/clock.h"
#include "format/support/map.h"
#include "format/support/screen.h"
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PROGRESS_DELAY_NS = 150000000, PROGRESS_INTERVAL_NS = 50000000, BAR_WIDTH = 30, MAX_COLUMNS = 16 };

struct cli_terminal {
    pthread_mutex_t mutex; /* Events come from any thread. */
    sw_arena *arena;
    bool quiet, colour_out, colour_err, draws_progress, progress_shown;
    int64_t next_progress_ns;
    sw_map warned;
};

struct cli_terminal *cli_terminal_new(sw_arena *arena, bool quiet)
{
    struct cli_terminal *terminal = SW_ARENA_NEW(arena, struct cli_terminal);
    *terminal = (struct cli_terminal){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                      .arena = sw_arena_new_child(arena),
                                      .quiet = quiet,
                                      .colour_out = sw_screen_wants_colour(STDOUT_FILENO),
                                      .colour_err = sw_screen_wants_colour(STDERR_FILENO),
                                      .draws_progress = !quiet && sw_screen_is_capable(STDERR_FILENO),
                                      .next_progress_ns = sw_clock_monotonic_ns() + PROGRESS_DELAY_NS};
    return terminal;
}

static void clear_progress(struct cli_terminal *terminal)
{
    if (terminal->progress_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    terminal->progress_shown = false;
}

/* Both streams are buffered, and only one holds anything at a time, so their order survives `2>&1`. */
static void write_to(struct cli_terminal *terminal, FILE *stream, sw_str bytes)
{
    pthread_mutex_lock(&terminal->mutex);
    clear_progress(terminal);
    fflush(stream == stdout ? stderr : stdout);
    if (bytes.length)
        fwrite(bytes.data, 1, bytes.length, stream);
    pthread_mutex_unlock(&terminal->mutex);
}

static void add_styled(sw_buf *out, bool colour, cli_style style, sw_str text)
{
    static const char *const codes[] = {[CLI_BOLD] = "1", [CLI_DIM] = "2",     [CLI_GREEN] = "32",
                                        [CLI_RED] = "31", [CLI_YELLOW] = "33", [CLI_CYAN] = "36"};
    colour = colour && style != CLI_PLAIN;
    if (colour)
        sw_buf_printf(out, "\033[%sm", codes[style]);
    sw_text_add_printable(out, text);
    sw_buf_add_text(out, colour ? "\033[0m" : "");
}

SW_PRINTF(4, 0)
static void write_formatted(cli_context *cli, FILE *stream, cli_style style, const char *format, va_list arguments)
{
    SW_AUTO_BUF sw_buf text = {0}, styled = {0};
    sw_buf_vprintf(&text, format, arguments);
    add_styled(&styled, stream == stdout ? cli->terminal->colour_out : cli->terminal->colour_err, style,
               sw_buf_view(&text));
    write_to(cli->terminal, stream, sw_buf_view(&styled));
}

void cli_print(cli_context *cli, cli_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(cli, stdout, style, format, arguments);
    va_end(arguments);
}

void cli_say(cli_context *cli, cli_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!cli->terminal->quiet)
        write_formatted(cli, stderr, style, format, arguments);
    va_end(arguments);
}

void cli_print_raw(cli_context *cli, sw_str bytes)
{
    write_to(cli->terminal, stdout, bytes);
}

void cli_print_json(cli_context *cli, json_t *document)
{
    /* JSON escapes the old controls itself, but a terminal also obeys some beyond ASCII. */
    const bool on_terminal = isatty(STDOUT_FILENO);
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(document, on_terminal ? JSON_INDENT(2) | JSON_ENSURE_ASCII : 0, &text);
    sw_buf_add_char(&text, '\n');
    cli_print_raw(cli, sw_buf_view(&text));
    json_decref(document);
}

void cli_add_cells(cli_context *cli, sw_strings *cells, const char *const *row, size_t count)
{
    for (size_t i = 0; i < count; i++)
        SW_PUSH(cli->arena, cells, row[i]);
}

void cli_print_table(cli_context *cli, size_t columns, const sw_strings *cells)
{
    size_t widths[MAX_COLUMNS] = {0}, used = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const size_t width = i % columns + 1 < columns ? sw_text_width(sw_str_from(cells->items[i])) + 2 : 0;
        widths[i % columns] = SW_MAX(widths[i % columns], width);
    }
    for (size_t column = 0; column < columns; column++)
        used += widths[column];
    struct winsize window = {0};
    const size_t room =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? SW_MAX(window.ws_col, used + 20) - used : 0;
    SW_AUTO_BUF sw_buf table = {0};
    size_t padding = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const bool last = i % columns + 1 == columns;
        const sw_str cell = sw_str_from(sw_text_summary(cli->arena, sw_str_from(cells->items[i]), last ? room : 0));
        if (cell.length) {
            memset(sw_buf_reserve(&table, padding), ' ', padding);
            sw_buf_set_length(&table, table.length + padding);
            add_styled(&table, cli->terminal->colour_out, i < columns ? CLI_BOLD : CLI_PLAIN, cell);
            padding = 0;
        }
        padding = last ? 0 : padding + widths[i % columns] - sw_text_width(cell);
        sw_buf_add_text(&table, last ? "\n" : "");
    }
    cli_print_raw(cli, sw_buf_view(&table));
}

static void show_progress(struct cli_terminal *terminal, const sw_event *event)
{
    pthread_mutex_lock(&terminal->mutex);
    const int64_t now = sw_clock_monotonic_ns();
    if (event->done >= event->total)
        clear_progress(terminal);
    else if (now >= terminal->next_progress_ns) {
        SW_AUTO_BUF sw_buf line = {0};
        sw_text_add_printable(&line, sw_str_from(event->text));
        sw_buf_add_char(&line, ' ');
        for (uint64_t i = 0; i < BAR_WIDTH; i++)
            sw_buf_add_text(&line, i * event->total < event->done * BAR_WIDTH ? "━" : "─");
        fprintf(stderr, "\r\033[K%s %3d%%", line.data, (int)(event->done * 100 / event->total));
        fflush(stderr);
        terminal->progress_shown = true;
        terminal->next_progress_ns = now + PROGRESS_INTERVAL_NS;
    }
    pthread_mutex_unlock(&terminal->mutex);
}

static bool is_first_time(struct cli_terminal *terminal, const char *text)
{
    pthread_mutex_lock(&terminal->mutex);
    const bool first = !sw_map_find(&terminal->warned, text);
    if (first)
        sw_map_put(terminal->arena, &terminal->warned, sw_arena_text(terminal->arena, text), terminal);
    pthread_mutex_unlock(&terminal->mutex);
    return first;
}

void cli_show_event(void *user, const sw_event *event)
{
    struct cli_terminal *terminal = ((cli_context *)user)->terminal;
    const bool warning = event->kind == SW_EVENT_WARNING;
    if (event->kind == SW_EVENT_PROGRESS) {
        if (terminal->draws_progress)
            show_progress(terminal, event);
    } else if (warning ? is_first_time(terminal, event->text) : !terminal->quiet) {
        SW_AUTO_BUF sw_buf line = {0};
        add_styled(&line, terminal->colour_err, warning ? CLI_YELLOW : CLI_CYAN,
                   sw_str_from(warning ? "warning: " : "note: "));
        sw_text_add_message(&line, sw_str_from(event->text));
        write_to(terminal, stderr, sw_buf_view(&line));
        fflush(stderr);
    }
}

void cli_show_error(cli_context *cli, const sw_error *error)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_error_render(error, cli->terminal->colour_err, &text);
    write_to(cli->terminal, stderr, sw_buf_view(&text));
    if (cli->json)
        cli_print_json(cli, json_pack("{s:o}", "error", sw_error_to_json(error)));
}

void cli_show_prompt(cli_context *cli, const char *question)
{
    SW_AUTO_BUF sw_buf prompt = {0};
    sw_text_add_printable(&prompt, sw_str_trim(sw_str_from(question)));
    sw_buf_add_char(&prompt, ' ');
    write_to(cli->terminal, stderr, sw_buf_view(&prompt));
    fflush(stderr);
}
