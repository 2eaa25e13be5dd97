/* The text that tells a model which skills it has. */
#pragma once
#include "swpm/agent/find.h"

typedef enum {
    SW_PROMPT_AVAILABLE,  /* The <available_skills> block. */
    SW_PROMPT_BRIEF,      /* A line for each skill. */
    SW_PROMPT_TOOLS_ONLY, /* Only the skills that can be called, with their arguments. */
    SW_PROMPT_FULL,       /* Each skill's whole instructions. */
} sw_prompt_mode;

#define SW_PROMPT_MODE_NAMES "available, brief, tools-only or full"
/* Any other name is a usage error. NULL is the first. */
SW_MUST_CHECK bool sw_prompt_mode_parse(const char *name, sw_prompt_mode *out, sw_error **err);

typedef struct {
    sw_prompt_mode mode;
    const char *task; /* This and `limit`: see sw_choice_for_model. */
    size_t limit;
    size_t budget; /* The most tokens, as estimated; 0 for any number. A skill is in whole, or left out. */
} sw_prompt_options;

typedef struct {
    const char *text;  /* Empty when no skill is in it. A skill's words cannot end its element, or reach a terminal. */
    sw_strings skills; /* The names of those in it. */
    size_t tokens;
    size_t over_budget; /* How many were left out for the budget. */
} sw_prompt;

SW_MUST_CHECK bool sw_prompt_write(sw_project *project, const sw_prompt_options *options, sw_arena *arena,
                                   sw_prompt *out, sw_error **err);
json_t *sw_prompt_to_json(const sw_prompt *prompt); /* A new {"text", "skills", "tokens", "over_budget"}. */
