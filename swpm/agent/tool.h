/* A skill as a tool that a model can call: its name and schema, whatever the vendor. */
#pragma once
#include "format/chain/chain.h"

enum { SW_TOOL_NAME_MAX = 64, SW_TOOL_DESCRIPTION_MAX = 1024 /* Characters. */ };

typedef struct {
    const char *name;        /* Matches ^[A-Za-z][A-Za-z0-9_]{0,63}$, which every vendor and MCP take. */
    const char *skill;       /* The name to call it by. */
    const char *description; /* With `use_when` and `not_for`. Never empty. */
    json_t *parameters;      /* JSON Schema with "type": "object", without `confirmed`. The arena owns it. */
} sw_tool;
typedef SW_VEC(sw_tool) sw_tools;

/* A function of the skill's name alone, and no two skills share one: `finance/wallet-screening` gives
 * `finance__wallet_screening`. */
const char *sw_tool_name(sw_arena *arena, const char *skill_name);
/* The way back. NULL for what is no tool's name, and for a long one that ends in a digest. */
const char *sw_tool_skill_name(sw_arena *arena, const char *tool_name);

/* On one line, with `use_when` and `not_for`. */
const char *sw_tool_description(sw_arena *arena, const sw_skill *skill);
sw_tool sw_tool_from_skill(sw_arena *arena, const sw_skill *skill);
