/* Turns a reply into success or an error that says what to do next. */
#include "swpm/run/verdict.h"
#include "format/support/text.h"
#include "swpm/run/result.h"
#include "swpm/run/wants.h"
#include <sys/wait.h>

enum { MAX_MESSAGE_CHARACTERS = 500 };

static bool describe_crash(const sw_verdict_facts *facts, const sw_reply *reply, const char *said, sw_error **err)
{
    const sw_skill *skill = facts->subject->skill;
    if (sw_str_starts_with(sw_str_from(said), "MemoryError"))
        return sw_error_raise(err, SW_FAILED, "memory_limit", "it used more memory than it may");
    if (said)
        sw_error_raise(err, SW_FAILED, "skill_crashed", "it stopped with %s", said);
    else if (WIFSIGNALED(reply->wait_status))
        sw_error_raise(err, SW_FAILED, "skill_crashed", "it was ended by signal %d", WTERMSIG(reply->wait_status));
    else
        sw_error_raise(err, SW_FAILED, "skill_crashed", "it ended with status %d", WEXITSTATUS(reply->wait_status));
    if (sw_str_starts_with(sw_str_from(said), "ModuleNotFoundError"))
        sw_error_hint(err, "%s",
                      skill->requirements.count ? "run `swpm update` where a package index can be reached"
                                                : "its author must list that package in `requirements`");
    return false;
}

static bool judge_answer(const sw_verdict_facts *facts, const sw_reply *reply, const char *said, sw_arena *arena,
                         sw_error **err)
{
    const bool crashed = reply->ended && reply->wait_status != 0;
    const char *message = sw_result_message(reply->result);
    if (message)
        message = sw_text_summary(arena, sw_str_from(message), MAX_MESSAGE_CHARACTERS);
    if (sw_result_needs_confirmation(reply->result))
        return sw_error_raise(err, SW_NEEDS_CONSENT, "needs_confirmation", "it asks for confirmation%s%s",
                              message ? ": " : "", message ? message : "");
    if (sw_result_is_failure(reply->result))
        return sw_error_raise(err, SW_FAILED, "skill_error", "it reports an error%s%s", message ? ": " : "",
                              message ? message : "");
    if (crashed)
        return describe_crash(facts, reply, said, err);
    if (!reply->result) {
        sw_error_raise(err, SW_FAILED, "bad_result", "it ended with no result");
        return sw_error_hint(err, "a skill writes its result to standard output, as JSON");
    }
    if (facts->returns && !sw_schema_validate(facts->returns, reply->result, err)) {
        sw_error_reclassify(err, SW_FAILED, "bad_result");
        sw_error_wrap(err, "its result does not match its own `returns`");
        return sw_error_hint(err, "report this to its author");
    }
    return true;
}

static void hint_at_lesser_wants(const sw_verdict_facts *facts, const sw_reply *reply, sw_wants *wants,
                                 sw_error **problem)
{
    const sw_skill *skill = facts->subject->skill;
    sw_wants_from_variables(wants, skill, false);
    if (reply->denied_network)
        sw_error_hint(problem, "it tried to use the network, and this call has none");
    else if (wants->flags.count)
        sw_error_hint(problem, "it can use variables that it does not have; %s", sw_wants_remedy(wants, skill->name));
}

/* A skill that was kept from the network or a file may still answer as if all were well, with text that it should have
 * masked or a search of a folder that seemed empty. So that is a failure, unless the user has said that it runs
 * without. A missing program or variable is only what it would meet on any machine that lacks one. */
static void weigh_wants(const sw_verdict_facts *facts, const sw_reply *reply, sw_wants *wants, sw_error **problem)
{
    const sw_skill *skill = facts->subject->skill;
    const bool failed = *problem && !sw_error_is(*problem, "needs_confirmation");
    const bool blocked = reply->denied_network && !facts->without_network;
    if (failed)
        sw_wants_from_failure(wants, reply, facts->arguments);
    if (blocked)
        sw_wants_add(wants, "network", NULL);
    sw_wants_from_variables(wants, skill, true);
    if (!wants->words.count) {
        if (failed && !(*problem)->hint)
            hint_at_lesser_wants(facts, reply, wants, problem);
        return;
    }

    const char *words = sw_strings_join(wants->arena, &wants->words, ", ");
    const char *remedy = sw_wants_remedy(wants, skill->name);
    if (!failed && !blocked && (facts->quiet || !wants->files.count)) {
        if (!facts->quiet)
            sw_context_warn(facts->subject->project->context,
                            "`%s` was not allowed %s, so its result may be incomplete; %s", skill->name, words, remedy);
        return;
    }
    if (failed)
        sw_error_wrap(problem, "it was not allowed %s", words);
    else
        sw_error_set(problem, "it was not allowed %s, so its result cannot be relied on", words);
    sw_error_reclassify(problem, SW_NEEDS_CONSENT, "needs_grant");
    if (blocked)
        sw_error_hint(problem, "%s; or pass `--offline` to accept what it does without", remedy);
    else if (failed)
        sw_error_hint(problem, "%s", remedy);
    else
        sw_error_hint(problem, "%s; or `swpm grant %s %s` to accept what it does without", remedy, skill->name,
                      sw_strings_join(wants->arena, &wants->files, " "));
}

bool sw_verdict_reach(const sw_verdict_facts *facts, sw_reply *reply, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) problem = NULL;
    sw_wants wants = {.arena = arena, .session = facts->session, .grants = facts->grants, .trial = facts->trial};
    const char *said = sw_wants_from_log(&wants, &reply->log);
    if (said)
        said = sw_text_summary(arena, sw_str_from(said), MAX_MESSAGE_CHARACTERS);
    sw_result_filter(reply->result, facts->subject->skill->returns);
    judge_answer(facts, reply, said, arena, &problem);
    const bool answer_stands = !sw_error_is(problem, "bad_result");
    weigh_wants(facts, reply, &wants, &problem);
    if (!problem)
        return true;
    if (reply->result && answer_stands) {
        if (!problem->details)
            problem->details = json_object();
        json_object_set(problem->details, "result", reply->result);
    }
    return sw_error_move(err, &problem);
}
