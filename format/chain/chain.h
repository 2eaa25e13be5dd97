/* A chain: a fixed graph of skill calls, in Skillware's format plus `needs`. All of it lives in one arena. */
#pragma once
#include "format/skill.h"

enum { SW_CHAIN_MAX_STEPS = 64, SW_CHAIN_MAX_BINDINGS = 256 /* In one step. */ };

typedef uint64_t sw_step_set; /* Bit N stands for step N. */
#define SW_STEP_BIT(index) ((sw_step_set)1 << (index))

typedef enum {
    SW_BINDING_HOST, /* The chain's input, and what steps add to it. */
    SW_BINDING_NEXT, /* Handed forward by the steps that ran just before. */
    SW_BINDING_PREV, /* The last good output. */
    SW_BINDING_STEP, /* The output of a named step. */
} sw_binding_kind;

/* In `input_from`, `name` is an argument and the rest says where it comes from. In `map_out`, `name` is a path in the
 * output and the rest says where it goes. */
typedef struct {
    const char *name;
    const char *text; /* As written: `steps.meter.budget.left`. */
    sw_binding_kind kind;
    size_t step;      /* For SW_BINDING_STEP. */
    const char *path; /* `budget.left`; empty for the whole value. */
} sw_binding;
typedef SW_VEC(sw_binding) sw_bindings;

typedef struct {
    const char *id;    /* As written, else its index. */
    const char *skill; /* Folded. */
    const char *skill_as_written;
    const json_t *params; /* May be NULL. */
    sw_bindings inputs, outputs;
    struct {
        const char *field; /* NULL: the step always runs. */
        size_t step;
        const json_t *equals;
    } when;
    sw_step_set before; /* Every step that ends before it starts. */
    sw_step_set needs;  /* Those of them that no other of them follows. */
    size_t stage;       /* The length of the longest line of steps before it. */
} sw_chain_step;

typedef struct {
    const char *name, *description; /* The description may be NULL. */
    const json_t *parameters;       /* The JSON Schema of its input, or NULL. */
    bool stop_on_error;
    SW_VEC(sw_chain_step) steps;
    size_t order[SW_CHAIN_MAX_STEPS]; /* The steps as written, except that each follows all that it needs. */
} sw_chain;

/* Refuses unknown keys, dead bindings and cycles, with the code "invalid_chain". Shares the values of `definition`. */
SW_MUST_CHECK bool sw_chain_parse(const char *name, const json_t *definition, sw_arena *arena, sw_chain **out,
                                  sw_error **err);
bool sw_skill_is_chain(const sw_skill *skill);
bool sw_skill_is_callable(const sw_skill *skill); /* It has an entry point or a chain. */
/* The `chain` of a package's manifest, or NULL in *out when it has none. Its input is the package's `parameters`, and
 * its steps may call only the package's dependencies. */
SW_MUST_CHECK bool sw_chain_of_skill(const sw_skill *skill, sw_arena *arena, sw_chain **out, sw_error **err);

/* Whether one of the steps in `among` maps an output to `kind`, under the first part of `path`. */
bool sw_chain_provides(const sw_chain *chain, sw_step_set among, sw_binding_kind kind, const char *path);
/* Of the steps in `among`, those that no other of them follows. */
sw_step_set sw_chain_latest(const sw_chain *chain, sw_step_set among);
/* The steps whose `next.` values may reach `step`. They pass over steps that may be skipped, and no others. */
sw_step_set sw_chain_handing_steps(const sw_chain *chain, const sw_chain_step *step);
sw_str sw_binding_root(const char *path); /* `budget` of `budget.left`. */
