/* swpm audit: who made each skill, from what, and whether anything has changed. */
#include "swpm/audit/audit.h"
#include "format/support/clock.h"
#include "swpm/audit/report.h"
#include "swpm/cli/document.h"
#include "swpm/cli/registry_support.h"
#include "swpm/sources/log_audit.h"

static const cli_style severity_styles[] = {CLI_DIM, CLI_YELLOW, CLI_RED};

static void print_findings(cli_context *cli, const char *name, const sw_findings *findings)
{
    sw_strings remedies = {0};
    SW_EACH (finding, findings) {
        const sw_finding_rule *rule = sw_finding_rule_of(finding->kind);
        cli_print(cli, severity_styles[rule->severity], "  %s: %s\n", rule->id, cli_one_line(cli, finding->message));
        if (rule->remedy)
            sw_strings_add_once(cli->arena, &remedies, sw_finding_remedy(cli->arena, finding, name));
    }
    SW_EACH (remedy, &remedies)
        cli_print(cli, CLI_CYAN, "  hint: %s\n", cli_one_line(cli, *remedy));
}

static void print_skill(cli_context *cli, const sw_audit *audit, const sw_audited_skill *skill)
{
    const sw_severity severity = sw_findings_severity(&skill->findings);
    cli_print(cli, CLI_BOLD, "%s%s%s ", cli_one_line(cli, skill->name), skill->version ? " " : "",
              skill->version ? skill->version : "");
    cli_print(cli, severity == SW_SEVERITY_NOTE && skill->publisher ? CLI_GREEN : severity_styles[severity], "[%s]\n",
              sw_audited_skill_status(skill));
    const sw_audit_facts facts = sw_audited_skill_facts(cli->arena, audit, skill);
    SW_EACH (fact, &facts)
        cli_print(cli, CLI_PLAIN, "  %-9s %s\n", fact->label, cli_one_line(cli, fact->text));
    print_findings(cli, skill->name, &skill->findings);
}

/* What needs attention comes last, next to the prompt. */
static void print_audit(cli_context *cli, const sw_audit *audit)
{
    const bool quiet = cli_has_flag(cli, "quiet");
    sw_strings shipped = {0};
    for (sw_severity severity = SW_SEVERITY_NOTE; severity <= SW_SEVERITY_FAILURE; severity++)
        SW_EACH (skill, &audit->skills) {
            if (sw_findings_severity(&skill->findings) != severity || (severity == SW_SEVERITY_NOTE && quiet))
                continue;
            if (cli->operands.count == 0 && !skill->owner && skill->findings.count == 0)
                SW_PUSH(cli->arena, &shipped, skill->name);
            else
                print_skill(cli, audit, skill);
        }
    if (shipped.count)
        cli_print(cli, CLI_DIM, "Shipped with swpm: %s\n", sw_strings_join(cli->arena, &shipped, ", "));
    SW_EACH (registry, &audit->registries) {
        cli_print(cli, CLI_PLAIN, "Registry %s: %s\n", registry->name,
                  sw_audited_registry_text(cli->arena, audit, registry));
        print_findings(cli, registry->name, &registry->findings);
    }
    cli_print(cli, cli->exit_status ? CLI_RED : CLI_BOLD, "%s\n", sw_audit_summary(cli->arena, audit));
}

static bool audit_log(cli_context *cli, const char *name, bool as_json, sw_error **err)
{
    sw_registries registries;
    const sw_registry_config *registry;
    sw_log_report report;
    if (!cli_registries(cli, &registries, err) || !sw_registries_find(&registries, name, &registry, err))
        return false;
    if (!sw_log_audit(cli->context, registry, cli->arena, &report, err))
        return sw_error_wrap(err, "the registry `%s` does not pass its audit", name);
    cli->exit_status = report.evidence.count ? SW_REFUSED : 0;
    if (as_json)
        return cli_emit_json(cli, sw_log_report_to_json(&report), err);
    cli_print(cli, CLI_BOLD,
              "Replayed the %llu entries of %s, as signed at %s: its index and revocations follow from its log\n",
              (unsigned long long)report.checkpoint.size, name, sw_time_text(report.signed_at).text);
    cli_print(cli, CLI_PLAIN, "%s\n",
              report.mine.count ? "Done with your keys, or to your names:"
                                : "Nothing was done with your keys, or to your names.");
    SW_EACH (item, &report.mine) {
        const sw_entry *entry = item->entry;
        cli_print(cli, item->by_my_key ? CLI_PLAIN : CLI_YELLOW, "  %6llu  %s  %s %s%s%s, by %s key %s\n",
                  (unsigned long long)entry->position, sw_time_text(entry->logged_at).text,
                  sw_log_kind_name(entry->kind), entry->subject, entry->version ? " " : "",
                  entry->version ? entry->version : "", item->by_my_key ? "your" : "someone else's",
                  sw_public_key_id(&entry->signer).text);
    }
    SW_EACH (file, &report.evidence)
        cli_print(cli, CLI_RED, "It has signed two heads that contradict each other; `%s` holds both\n", *file);
    return true;
}

typedef enum { AS_TEXT, AS_JSON, AS_SARIF, AS_HTML } report_format;

static bool choose_format(cli_context *cli, report_format *out, sw_error **err)
{
    static const char *const names[] = {"text", "json", "sarif", "html"};
    sw_str chosen = sw_str_from(cli_flag_value(cli, "format"));
    if (chosen.length == 0 && cli_has_flag(cli, "output"))
        sw_str_cut_last(sw_str_from(cli_flag_value(cli, "output")), '.', NULL, &chosen);
    else if (chosen.length == 0)
        chosen = sw_str_from(names[cli->json ? AS_JSON : AS_TEXT]);
    for (*out = AS_TEXT; *out <= AS_HTML && !sw_str_is_ignoring_case(chosen, names[*out]);)
        (*out)++;
    if (*out > AS_HTML || (*out == AS_TEXT && cli_has_flag(cli, "output")))
        return sw_error_usage(err, "choose `json`, `sarif` or `html`, with --format or the file's extension");
    if (cli->json && (*out == AS_TEXT || *out == AS_HTML) && !cli_has_flag(cli, "output"))
        return sw_error_usage(err, "--json prints JSON, so a report in %s needs --output", names[*out]);
    return true;
}

/* The report that follows is of the project as it is afterwards. */
static bool fix(cli_context *cli, sw_audit_options options, json_t *done, sw_error **err)
{
    sw_audit before;
    sw_strings restored = {0}, quarantined = {0};
    options.rebuild = false;
    if (!sw_audit_project(cli->project, &options, cli->arena, &before, err) ||
        !sw_audit_repair(&before, cli->arena, &restored, &quarantined, err))
        return false;
    SW_EACH (name, &restored)
        cli_say(cli, CLI_GREEN, "Restored %s\n", *name);
    SW_EACH (path, &quarantined)
        cli_say(cli, CLI_PLAIN, "Kept what was there in %s\n", *path);
    json_object_set_new(done, "restored", sw_json_from_strings(&restored));
    json_object_set_new(done, "quarantined", sw_json_from_strings(&quarantined));
    return true;
}

static bool emit(cli_context *cli, const sw_audit *audit, report_format format, json_t *fixes, sw_error **err)
{
    if (format == AS_SARIF)
        return cli_emit_json(cli, sw_audit_to_sarif(audit), err);
    if (format == AS_JSON) {
        json_t *document = sw_audit_to_json(audit);
        json_object_update(document, fixes);
        return cli_emit_json(cli, document, err);
    }
    SW_AUTO_BUF sw_buf page = {0};
    sw_audit_write_html(audit, &page);
    return cli_emit(cli, sw_buf_view(&page), err);
}

static bool audit_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const sw_audit_options options = {.name = cli_operand(cli, 0), .rebuild = cli_has_flag(cli, "rebuild")};
    report_format format;
    if (!choose_format(cli, &format, err))
        return false;
    if (cli_has_flag(cli, "log")) {
        if (options.name || options.rebuild || cli_has_flag(cli, "fix") || format > AS_JSON)
            return sw_error_usage(err,
                                  "--log audits a registry, as text or JSON, and takes no NAME, --fix or --rebuild");
        return audit_log(cli, cli_flag_value(cli, "log"), format == AS_JSON, err);
    }
    SW_AUTO(json_t) fixes = json_object();
    sw_audit audit;
    if ((cli_has_flag(cli, "fix") && !fix(cli, options, fixes, err)) ||
        !sw_audit_project(cli->project, &options, cli->arena, &audit, err))
        return false;
    if (sw_audit_count(&audit, SW_SEVERITY_FAILURE) ||
        (cli_has_flag(cli, "strict") && sw_audit_count(&audit, SW_SEVERITY_WARNING)))
        cli->exit_status = SW_REFUSED;
    if (format == AS_TEXT) {
        print_audit(cli, &audit);
        return true;
    }
    if (!cli->json)
        cli_say(cli, cli->exit_status ? CLI_RED : CLI_BOLD, "%s\n", sw_audit_summary(cli->arena, &audit));
    return emit(cli, &audit, format, fixes, err);
}

const cli_command cli_audit = {
    .name = "audit",
    .group = CLI_GROUP_INSPECT,
    .summary = "Prove where each skill came from, and that nothing has changed",
    .description =
        "Hashes every file in every tier and agent folder, and checks signatures, log proofs, revocations and policy. "
        "It needs neither network nor cache. Exits with 3 when a skill is altered, revoked or against policy.",
    .operands = "[NAME]",
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "fix", .help = "Restore altered skills, keeping what was there in quarantine"},
            {.name = "rebuild", .help = "Test each skill's provenance against the commit that it names"},
            {.name = "log",
             .value = "REGISTRY",
             .help = "Replay a registry's whole log, and list what concerns your keys and names"},
            {.name = "format", .value = "FORMAT", .help = "text, json, sarif or html"},
            CLI_OUTPUT_FLAG,
            {.name = "strict", .help = "Fail on warnings too"},
            {.name = "offline", .help = "Do not look for new revocations over the network"},
            {.name = "global", .letter = 'g', .help = "Leave out the project"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm audit", "Check everything that this project can see"},
            {"swpm audit --rebuild -o audit.html", "A report for an auditor"},
            {"swpm audit --log team", "See whether anyone has misused your keys"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = audit_run,
};
