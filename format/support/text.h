/* Text that people wrote: its encoding, its safe display, and near matches. */
#pragma once
#include "format/support/buf.h"
#include "format/support/vec.h"

sw_str sw_text_without_bom(sw_str text);
bool sw_text_is_utf8(sw_str text);
void sw_text_add_repaired(sw_buf *out, sw_str text); /* What is not UTF-8 becomes U+FFFD. */

/* For a terminal: controls other than newline and tab, and marks that reorder or hide text, are spelled out. */
void sw_text_add_printable(sw_buf *out, sw_str text);
/* That, and a newline. Further lines are indented, so that quoted text cannot pass for a line of ours. */
void sw_text_add_message(sw_buf *out, sw_str text);
/* On one line, each run of white space as one space, cut with an ellipsis at `max_characters` (0: never). */
char *sw_text_summary(sw_arena *arena, sw_str text, size_t max_characters);
size_t sw_text_width(sw_str text); /* Terminal columns. */
/* As one word of a POSIX shell command, quoted only when it has to be. For hints. */
char *sw_text_shell_word(sw_arena *arena, const char *text);

/* Insertions, deletions, replacements and swaps of neighbouring bytes; `limit + 1` for anything further apart. */
size_t sw_text_distance(sw_str a, sw_str b, size_t limit);
/* For "did you mean": the nearest candidate, or NULL when none is near. */
const char *sw_text_nearest(const char *word, const sw_strings *candidates);

const char *sw_plural(size_t count); /* "s" or "". */

typedef struct {
    char text[32];
} sw_short_text;
sw_short_text sw_size_text(uint64_t bytes); /* "812 B", "1.4 MiB" */
