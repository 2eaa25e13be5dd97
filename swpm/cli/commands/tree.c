/* swpm tree */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/cli/cli.h"
#include "swpm/project/journal.h"
#include "swpm/project/wants.h"

/* Deeper levels are cut, and listed as trees of their own, to keep JSON readers within their limits. */
enum { MAX_DEPTH = 100 };

typedef struct {
    cli_context *cli;
    sw_lock lock;
    sw_map expanded;
} drawing;

static json_t *make_node(drawing *d, const sw_pin *pin, const sw_dependency *need, size_t depth)
{
    const bool repeated = pin->dependencies.count && (depth == MAX_DEPTH || sw_map_find(&d->expanded, pin->name));
    json_t *children = json_array();
    if (!repeated)
        sw_map_put(d->cli->arena, &d->expanded, pin->name, pin);
    for (size_t i = 0; !repeated && i < pin->dependencies.count; i++) {
        const sw_dependency *dependency = &pin->dependencies.items[i];
        const sw_pin *child = sw_lock_find(&d->lock, dependency->name);
        if (child)
            json_array_append_new(children, make_node(d, child, dependency, depth + 1));
    }
    return json_pack("{s:s, s:s?, s:s, s:s?, s:b, s:b, s:o}", "name", pin->name, "version", pin->version, "source",
                     pin->source, "range", need->range, "optional", need->optional, "repeated", repeated,
                     "dependencies", children);
}

static void draw(drawing *d, const json_t *node, const char *lead, const char *indent)
{
    cli_context *cli = d->cli;
    const char *name = sw_json_text(node, "name");
    cli_print(cli, CLI_PLAIN, "%s%s ", lead, name);
    cli_print(cli, CLI_DIM, "%s%s%s\n", sw_pin_label(cli->arena, sw_lock_find(&d->lock, name)),
              json_is_true(json_object_get(node, "optional")) ? " (optional)" : "",
              json_is_true(json_object_get(node, "repeated")) ? " (*)" : "");
    const json_t *children = json_object_get(node, "dependencies");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const bool last = i + 1 == json_array_size(children);
        draw(d, json_array_get(children, i), sw_arena_format(cli->arena, "%s%s", indent, last ? "└── " : "├── "),
             sw_arena_format(cli->arena, "%s%s", indent, last ? "    " : "│   "));
    }
}

static bool tree_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    drawing d = {.cli = cli};
    const json_t *settings;
    sw_map wants = {0};
    if (!sw_journal_settle(cli->project, err) || !sw_project_settings(cli->project, &settings, err) ||
        !sw_wants_read(settings, cli->arena, &wants, err) ||
        !sw_lock_load(AT_FDCWD, sw_path_join(cli->arena, cli->project->root, SW_LOCK_FILE), cli->arena, &d.lock, err))
        return false;
    SW_AUTO(json_t) roots = json_array();
    SW_EACH (pin, &d.lock.pins) {
        const sw_want *want = sw_wants_find(&wants, pin->name);
        if (want)
            json_array_append_new(roots, make_node(&d, pin, &(sw_dependency){.range = want->range}, 0));
    }
    SW_EACH (pin, &d.lock.pins)
        if (!sw_map_find(&d.expanded, pin->name))
            json_array_append_new(roots, make_node(&d, pin, &(sw_dependency){0}, 0));
    if (cli->json)
        cli_print_json(cli, json_incref(roots));
    for (size_t i = 0; !cli->json && i < json_array_size(roots); i++)
        draw(&d, json_array_get(roots, i), "", "");
    if (!d.lock.pins.count)
        cli_say(cli, CLI_PLAIN, "This project has locked no skills; `swpm install NAME` adds one\n");
    return true;
}

const cli_command cli_tree = {
    .name = "tree",
    .group = CLI_GROUP_INSPECT,
    .summary = "Show which skill needs which",
    .description = "A skill marked (*) has its dependencies shown elsewhere in the tree.",
    .flags = (const sw_flag[]){{.name = "global", .letter = 'g', .help = "Show your own skills"}, {0}},
    .examples = (const sw_example[]){{"swpm tree"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = tree_run,
};
