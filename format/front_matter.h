/* SKILL.md: a YAML header between two `---` lines, then Markdown. For the skill loader only. */
#pragma once
#include "format/yaml.h"

typedef struct {
    json_t *header;   /* An object; NULL without front matter. */
    const char *body; /* UTF-8 with LF. */
} sw_skill_document;

/* `text` comes from sw_text_decode. All results belong to the arena. Adds what it tolerated to *warnings. */
SW_MUST_CHECK bool sw_skill_document_parse(sw_str text, const char *const *text_keys, sw_arena *arena,
                                           sw_skill_document *out, sw_strings *warnings, sw_error **err);

/* The first paragraph of Markdown that is prose, on one line; else its first heading; else "". */
const char *sw_markdown_first_paragraph(sw_arena *arena, sw_str markdown);
