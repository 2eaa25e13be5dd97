/* Asks the person at the terminal for a line of text, a secret, or a yes or no. */
#include "swpm/cli/terminal.h"
#include <signal.h>
#include <termios.h>
#include <unistd.h>

/* Returns the byte that ended the line, or 0 when the input ended first. */
static char read_line(char other_end, sw_buf *answer)
{
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1; sw_buf_add_char(answer, byte))
        if (byte == '\n' || byte == other_end)
            return byte;
    return 0;
}

bool cli_ask(void *user, const char *question, bool secret, sw_buf *answer)
{
    struct termios modes;
    if (!secret || tcgetattr(STDIN_FILENO, &modes) != 0) {
        cli_show_prompt(user, question);
        return read_line('\n', answer) == '\n';
    }
    /* Ctrl-C only ends the line, so that the terminal echoes again before the signal is raised. */
    struct termios silent = modes;
    const char interrupt = (char)modes.c_cc[VINTR];
    silent.c_lflag = (silent.c_lflag & ~(tcflag_t)(ECHO | ISIG)) | ECHONL;
    silent.c_cc[VEOL] = modes.c_cc[VINTR];
    tcsetattr(STDIN_FILENO, TCSANOW, &silent);
    cli_show_prompt(user, question);
    const char end = read_line(interrupt, answer);
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    if (end && end == interrupt)
        raise(SIGINT);
    return end == '\n';
}

bool cli_confirm(cli_context *cli, const char *format, ...)
{
    SW_AUTO_BUF sw_buf question = {0}, answer = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&question, format, arguments);
    va_end(arguments);
    sw_buf_add_text(&question, " [y/N]");
    if (!cli->interactive || !cli_ask(cli, question.data, false, &answer))
        return false;
    const sw_str word = sw_str_trim(sw_buf_view(&answer));
    return sw_str_is_ignoring_case(word, "y") || sw_str_is_ignoring_case(word, "yes");
}
