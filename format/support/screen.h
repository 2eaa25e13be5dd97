/* What a stream can show, for both programs. */
#pragma once
#include <stdbool.h>

bool sw_screen_is_capable(int fd);   /* A terminal that obeys escape codes. */
bool sw_screen_wants_colour(int fd); /* That, unless NO_COLOR is set. */
