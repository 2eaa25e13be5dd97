/* An author's Markdown as HTML in which nothing acts: no raw HTML, no image, and only links that are safe. */
#pragma once
#include "format/support/buf.h"

enum { MARKDOWN_MAX_BYTES = 512 * 1024, MARKDOWN_MAX_HTML_BYTES = 4 * 1024 * 1024 };

typedef struct {
    /* Optional: the path on this site, not yet percent-encoded, of a relative link's target. NULL: it is no link. */
    const char *(*resolve)(void *user, sw_str target);
    void *user;
} markdown_links;

/* Headings move down a level, below the page's own. False, with nothing added, for text that passes a limit. */
SW_MUST_CHECK bool markdown_write(sw_buf *out, sw_str text, const markdown_links *links);
