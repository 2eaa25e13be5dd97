/* swpm mirror */
#include "format/name.h"
#include "format/support/path.h"
#include "swpm/cli/registry_support.h"
#include "swpm/sources/mirror_lock.h"

enum { LISTED_RELEASES = 20 }; /* Unless it is a dry run, whose purpose is the list. */

static bool is_location(const char *operand)
{
    return strpbrk(operand, "/.") != NULL;
}

/* A place that the user typed is theirs as much as one that they added, whose settings it shares if it is one. */
static bool source_at(cli_context *cli, const sw_registries *registries, const char *operand, sw_registry_config *out,
                      sw_error **err)
{
    const char *location = NULL;
    if (!sw_location_parse(cli->context, operand, NULL, cli->arena, &location, err))
        return sw_error_reclassify(err, SW_USAGE, "usage");
    *out = (sw_registry_config){.name = "source",
                                .origin = SW_REGISTRY_USER,
                                .location = location,
                                .trusted_location = location,
                                .max_age = SW_DEFAULT_MAX_AGE};
    SW_EACH (known, &registries->all) {
        if (!sw_equal(known->trusted_location, location) && !sw_strings_contain(&known->mirrors, location))
            continue;
        *out = *known;
        out->mirrors = (sw_strings){0};
        SW_PUSH(cli->arena, &out->mirrors, location);
    }
    return true;
}

static bool find_source(cli_context *cli, const char *destination, sw_registry_config *out, sw_error **err)
{
    const char *operand = cli_operand(cli, 0);
    sw_registries registries;
    const sw_registry_config *named = NULL;
    if (!cli_registries(cli, &registries, err))
        return false;
    const bool is_name = !is_location(operand) &&
                         (sw_registries_find(&registries, operand, &named, NULL) || !sw_file_exists(AT_FDCWD, operand));
    if (!is_name)
        return source_at(cli, &registries, operand, out, err);
    if (!sw_registries_find(&registries, operand, &named, err))
        return false;
    /* A mirror that the registry is redirected to must not be refreshed from itself. */
    *out = *named;
    if (sw_strings_contain(&named->mirrors, destination))
        out->mirrors = (sw_strings){0};
    return true;
}

static bool apply_flags(cli_context *cli, sw_registry_config *source, sw_error **err)
{
    const char *identity = cli_flag_value(cli, "id");
    const char *max_age = cli_flag_value(cli, "max-age");
    source->has_identity |= identity != NULL;
    return ((!identity || sw_identity_parse(identity, &source->identity, err)) &&
            (!max_age || sw_max_age_parse(max_age, &source->max_age, err))) ||
           sw_error_reclassify(err, SW_USAGE, "usage");
}

static bool read_wishes(cli_context *cli, sw_mirror_options *options, sw_error **err)
{
    for (size_t i = 2; cli_operand(cli, i); i++) {
        sw_str name;
        sw_str range;
        sw_mirror_wish wish = {0};
        const sw_range *parsed = NULL;
        if (sw_str_cut(sw_str_from(cli_operand(cli, i)), '@', &name, &range))
            wish.range = sw_arena_str(cli->arena, range);
        if (!sw_name_parse(name, cli->arena, &wish.name, err) || !sw_range_parse(range, cli->arena, &parsed, err))
            return sw_error_reclassify(err, SW_USAGE, "usage");
        SW_PUSH(cli->arena, &options->wishes, wish);
    }
    return true;
}

static bool read_lock(cli_context *cli, sw_registry_config *source, sw_mirror_options *options, sw_error **err)
{
    const char *path = sw_path_join(cli->arena, cli->project->root, SW_LOCK_FILE);
    sw_lock lock;
    if (!sw_file_exists(AT_FDCWD, path)) {
        sw_error_raise(err, SW_FAILED, "no_lock", "there is no `%s`", path);
        return sw_error_hint(err, "run this in a project, after `swpm install`");
    }
    return sw_lock_load(AT_FDCWD, path, cli->arena, &lock, err) &&
           sw_mirror_add_lock(cli->context, &lock, source, cli->arena, options, err);
}

static json_t *report_to_json(const sw_mirror_options *options, const sw_mirror_report *report)
{
    json_t *added = json_array();
    SW_EACH (release, &report->added)
        json_array_append_new(added, json_pack("{sssssssI}", "name", release->name, "version", release->version,
                                               "publisher", sw_public_key_text(&release->publisher).text, "size",
                                               (json_int_t)release->size));
    json_t *withdrawn = json_array();
    SW_EACH (entry, &report->withdrawn)
        json_array_append_new(withdrawn, sw_entry_to_json(*entry));
    return json_pack("{sssosssbsbsbsIsososo}", "id", sw_digest_hex(&report->identity).text, "destination",
                     sw_json_from_text(options->destination), "signed_at", sw_time_text(report->signed_at).text,
                     "dry_run", options->dry_run, "changed", report->changed, "complete", report->complete, "bytes",
                     (json_int_t)report->added_bytes, "added", added, "blobs",
                     sw_json_from_strings(&report->added_blobs), "withdrawn", withdrawn);
}

static void show_withdrawn(cli_context *cli, const sw_entry *entry)
{
    static const char *const verbs[] = {[SW_LOG_YANK] = "yanked",
                                        [SW_LOG_UNYANK] = "no longer yanked",
                                        [SW_LOG_REVOKE] = "revoked",
                                        [SW_LOG_KEY_REVOKE] = "revoked, with all that it signed"};
    const bool revoked = entry->kind == SW_LOG_REVOKE || entry->kind == SW_LOG_KEY_REVOKE;
    cli_print(cli, revoked ? CLI_RED : CLI_YELLOW, "  ! ");
    cli_print(cli, CLI_PLAIN, "%s%s%s is %s", entry->subject, entry->version ? " " : "",
              entry->version ? entry->version : "", verbs[entry->kind]);
    /* On one line, so that a reason cannot pass itself off as more of the list. */
    cli_print(cli, CLI_DIM, "%s%s\n", entry->reason ? ": " : "",
              sw_text_summary(cli->arena, sw_str_from(entry->reason), 0));
}

static void show_report(cli_context *cli, const sw_mirror_options *options, const sw_mirror_report *report)
{
    const size_t count = report->added.count + report->added_blobs.count;
    const char *destination = cli_operand(cli, 1);
    if (!report->changed)
        cli_say(cli, CLI_BOLD, "`%s` is up to date\n", destination);
    else if (options->dry_run)
        cli_say(cli, CLI_BOLD, "Would add %zu package%s (%s) to `%s`\n", count, sw_plural(count),
                sw_size_text(report->added_bytes).text, destination);
    else
        cli_say(cli, CLI_BOLD, "Mirrored %zu package%s (%s) to `%s` in %s\n", count, sw_plural(count),
                sw_size_text(report->added_bytes).text, destination, cli_elapsed(cli));
    cli_say(cli, CLI_DIM, "  %s of the registry %s, as of %s\n", report->complete ? "all" : "part",
            sw_digest_hex(&report->identity).text, sw_time_text(report->signed_at).text);
    if (options->dry_run || count <= LISTED_RELEASES) {
        SW_EACH (release, &report->added) {
            cli_print(cli, CLI_GREEN, "  + ");
            cli_print(cli, CLI_PLAIN, "%s %s", release->name, release->version);
            cli_print(cli, CLI_DIM, " (%s, signed by %s)\n", sw_size_text(release->size).text,
                      sw_public_key_text(&release->publisher).text);
        }
        SW_EACH (label, &report->added_blobs) {
            cli_print(cli, CLI_GREEN, "  + ");
            cli_print(cli, CLI_PLAIN, "%s", *label);
            cli_print(cli, CLI_DIM, " (unsigned)\n");
        }
    }
    SW_EACH (entry, &report->withdrawn)
        show_withdrawn(cli, *entry);
}

static bool mirror_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_mirror_options options = {.everything = cli->operands.count == 2 && !cli_has_flag(cli, "locked"),
                                 .dry_run = cli_has_flag(cli, "dry-run"),
                                 .repair = cli_has_flag(cli, "repair")};
    sw_registry_config source;
    sw_mirror_report report;
    if (!sw_location_parse(cli->context, cli_operand(cli, 1), NULL, cli->arena, &options.destination, err))
        return sw_error_reclassify(err, SW_USAGE, "usage");
    if (!find_source(cli, options.destination, &source, err) || !apply_flags(cli, &source, err) ||
        !read_wishes(cli, &options, err) || (cli_has_flag(cli, "locked") && !read_lock(cli, &source, &options, err)))
        return false;
    if (!sw_mirror(cli->context, &source, &options, cli->arena, &report, err)) {
        if (sw_error_is(*err, "stale_head"))
            sw_error_hint(err, "have the source refreshed, or copy it as it is with --max-age never");
        return sw_error_wrap(err, "cannot mirror `%s` to `%s`", cli_operand(cli, 0), cli_operand(cli, 1));
    }
    if (cli->json)
        cli_print_json(cli, report_to_json(&options, &report));
    else
        show_report(cli, &options, &report);
    return true;
}

const cli_command cli_mirror = {
    .name = "mirror",
    .group = CLI_GROUP_REGISTRY,
    .summary = "Copy a registry to a folder, one file or a bucket",
    .description =
        "REGISTRY is a registry's name or a location, such as an earlier mirror. DEST is a folder, a name that "
        "ends in .tar, or s3://BUCKET/PREFIX. With names, only those and their dependencies are copied. "
        "Everything is checked on the way and no key is needed. Run it again to refresh or resume.",
    .operands = "REGISTRY DEST [NAME[@RANGE]...]",
    .min_operands = 2,
    .max_operands = SW_ANY_NUMBER,
    .flags =
        (const sw_flag[]){
            {.name = "locked", .help = "Copy what this project's lock pins, git skills and wheels included"},
            {.name = "dry-run", .help = "List what would be added and revoked, and write nothing"},
            {.name = "repair", .help = "Copy again even what seems to be there"},
            {.name = "max-age",
             .value = "DURATION",
             .help = "How old the source's head may be, when it is on the network"},
            {.name = "id", .value = "IDENTITY", .help = "Refuse a source that is not this registry"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm mirror team /mnt/usb/team.tar --locked", "Carry all that this project needs"},
            {"swpm mirror /mnt/usb/team.tar /srv/team", "Unload it inside the gap"},
            {"swpm mirror team s3://skills/team", "Keep a replica in a bucket"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = mirror_run,
};
