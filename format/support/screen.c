/* What a stream can show. */
#include "format/support/screen.h"
#include "format/support/base.h"
#include "format/support/variable.h"
#include <unistd.h>

bool sw_screen_is_capable(int fd)
{
    return !sw_equal(getenv("TERM"), "dumb") && isatty(fd);
}

bool sw_screen_wants_colour(int fd)
{
    return !sw_variable("NO_COLOR", NULL) && sw_screen_is_capable(fd);
}
