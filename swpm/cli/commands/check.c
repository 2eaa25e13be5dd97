/* swpm check: what is wrong with a skill, and what would make it better. */
#include "format/support/text.h"
#include "swpm/author/advice.h"
#include "swpm/cli/cli.h"

static const struct {
    const char *label, *json_key;
    cli_style style;
    int exit_status;
} levels[] = {
    [SW_REMARK_UNSAFE] = {"error", "errors", CLI_RED, SW_REFUSED},
    [SW_REMARK_INVALID] = {"error", "errors", CLI_RED, SW_FAILED},
    [SW_REMARK_ERROR] = {"error", "errors", CLI_RED, SW_FAILED},
    [SW_REMARK_WARNING] = {"warning", "warnings", CLI_YELLOW, 0},
    [SW_REMARK_ADVICE] = {"advice", "advice", CLI_CYAN, 0},
};

static int status_of(const cli_context *cli, const sw_review *review)
{
    int status = 0;
    SW_EACH (remark, &review->remarks) {
        status = SW_MAX(status, levels[remark->level].exit_status);
        if (status == 0 && remark->level == SW_REMARK_WARNING && cli_has_flag(cli, "strict"))
            status = SW_FAILED;
    }
    return status;
}

static json_t *review_to_json(const char *folder, const sw_skill *skill, const sw_review *review, bool passed)
{
    json_t *out = json_pack("{sososbs[]s[]s[]}", "path", sw_json_from_text(folder), "version", json_null(), "ok",
                            passed, "errors", "warnings", "advice");
    SW_EACH (remark, &review->remarks)
        json_array_append_new(json_object_get(out, levels[remark->level].json_key),
                              json_pack("{sssoso}", "code", remark->code, "message", sw_json_from_text(remark->message),
                                        "hint", sw_json_from_text(remark->hint)));
    if (!skill)
        return out;
    const sw_digest digest = sw_content_digest(&review->files);
    json_object_update_new(out, sw_skill_to_json(skill));
    sw_json_set_text(out, "content_digest", sw_content_digest_text(&digest).text);
    json_t *files = json_array();
    SW_EACH (file, &review->files)
        json_array_append_new(files, sw_json_from_text(file->path));
    json_object_set_new(out, "files", files);
    return out;
}

static void print_review(cli_context *cli, const char *folder, const sw_skill *skill, const sw_review *review,
                         bool passed)
{
    cli_print(cli, CLI_BOLD, "%s", skill ? skill->name : folder);
    if (skill)
        cli_print(cli, CLI_PLAIN, "%s%s (%zu file%s, %s)", skill->version ? " " : "",
                  skill->version ? skill->version : "", review->files.count, sw_plural(review->files.count),
                  sw_size_text(sw_file_list_size(&review->files)).text);
    cli_print(cli, passed ? CLI_GREEN : CLI_RED, passed ? " passes\n" : " fails\n");
    for (size_t level = 0; level < SW_COUNT(levels); level++)
        SW_EACH (remark, &review->remarks) {
            if (remark->level != level)
                continue;
            cli_print(cli, levels[level].style, "  %s: ", levels[level].label);
            cli_print(cli, CLI_PLAIN, "%s\n", remark->message);
            if (remark->hint)
                cli_print(cli, CLI_DIM, "    hint: %s\n", remark->hint);
        }
}

/* Among several folders, one that cannot be read is a result like any other. */
static bool check_folder(cli_context *cli, const char *folder, sw_neighbours *neighbours, json_t *results,
                         sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    sw_draft draft;
    sw_review review;
    const bool readable = sw_draft_open(folder, arena, &draft, &why) && sw_review_draft(&draft, arena, &review, &why);
    if (readable) {
        sw_neighbours_add_beside(neighbours, folder);
        sw_review_advise(&review, draft.skill, neighbours);
    } else if (cli->operands.count <= 1) {
        return sw_error_move(err, &why);
    } else {
        SW_AUTO_FREE char *text = sw_error_text(why);
        review = (sw_review){.arena = arena};
        SW_REMARK(&review, why->kind == SW_REFUSED ? SW_REMARK_UNSAFE : SW_REMARK_ERROR, why->code, why->hint, "%s",
                  text);
    }
    const int status = status_of(cli, &review);
    cli->exit_status = SW_MAX(cli->exit_status, status);
    if (cli->json)
        json_array_append_new(results, review_to_json(folder, readable ? draft.skill : NULL, &review, status == 0));
    else
        print_review(cli, folder, readable ? draft.skill : NULL, &review, status == 0);
    return true;
}

static bool check_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO(json_t) results = json_array();
    sw_neighbours neighbours = {.arena = cli->arena};
    for (size_t i = 0; i < SW_MAX(cli->operands.count, 1); i++)
        if (!check_folder(cli, cli->operands.count ? cli_operand(cli, i) : ".", &neighbours, results, err))
            return false;
    if (cli->json)
        cli_print_json(cli, json_incref(cli->operands.count > 1 ? results : json_array_get(results, 0)));
    return true;
}

const cli_command cli_check = {
    .name = "check",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Find a skill's faults, and advise on its wording",
    .description =
        "Reads the files that `swpm build` would pack. Errors fail the check; warnings say what was tolerated or "
        "what the content scan found; advice is about what makes a model pick the right skill.",
    .operands = "[DIR...]",
    .max_operands = SW_ANY_NUMBER,
    .flags = (const sw_flag[]){{.name = "strict", .help = "Fail on warnings too"}, {0}},
    .examples =
        (const sw_example[]){
            {"swpm check", "Check the skill in this folder"},
            {"swpm check --strict skills/*", "Check a whole collection in CI"},
            {0},
        },
    .run = check_run,
};
