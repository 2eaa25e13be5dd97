/* Pictures, drawn inline: the page's own, and the tile that stands for a skill or a publisher. */
#pragma once
#include "format/support/buf.h"

void icon_write(sw_buf *out, const char *name); /* A name from icons.tsv. It is decoration, and has no label. */

/* `icon` and `color` are a card's, so anything or NULL: what we cannot draw gives way to the initials of `name` and a
 * colour that follows from it. */
void icon_write_tile(sw_buf *out, const char *name, const char *icon, const char *color);
