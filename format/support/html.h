/* HTML output, with an escaper for each place where a value can land. */
#pragma once
#include "format/support/buf.h"

/* Compiles only with a string literal. */
#define SW_HTML_MARKUP(out, literal) sw_buf_add(out, SW_STR(literal))

/* For an element's content or a quoted attribute. Broken UTF-8 is repaired, and marks that reorder or hide text are
 * spelled out, so that a reader sees what a model would be given. */
void sw_html_put_text(sw_buf *out, sw_str text);

/* Adds literal markup in which each placeholder is escaped for its place. NULL gives nothing.
 *
 *     %s, %.*s   text, as sw_html_put_text           %p    a URL's path: percent-encoded but for "/" and "@"
 *     %zu, %lld  numbers                             %%    a per cent sign
 *
 * For a query value use %p too: "&", "=", "+" and "#" are encoded. No placeholder lets markup through. */
#define SW_HTML(out, ...) sw_html_put(out, "" __VA_ARGS__)
void sw_html_put(sw_buf *out, const char *markup, ...) SW_PRINTF(2, 3);

/* True for an http, https or mailto address: the only kinds of an author's that may become a link. */
bool sw_html_is_safe_link(sw_str address);
