/* Turns what was typed into changes to what the project wants. */
#include "format/name.h"
#include "format/support/text.h"
#include "format/version.h"
#include "swpm/project/install/job.h"

static bool add_name(sw_job *job, const sw_addition *addition, const sw_spec *spec, sw_error **err)
{
    const char *name;
    const sw_range *range = NULL;
    if (!sw_name_parse(sw_str_from(spec->name), job->arena, &name, err) ||
        (spec->range && !sw_range_parse(sw_str_from(spec->range), job->arena, &range, err)))
        return sw_error_reclassify(err, SW_USAGE, err && *err ? (*err)->code : "usage");
    if (range && sw_range_is_impossible(range)) {
        sw_error_raise(err, SW_FAILED, "conflict", "no version of `%s` could ever match `%s`", name, spec->range);
        return sw_error_hint(err, "all of a range's comparisons must hold at once; `||` joins alternatives");
    }
    if (addition->choice.names.count || addition->choice.all) {
        const char *git = sw_spec_suggest_git(job->arena, addition->spec);
        sw_error_usage(err, "`%s` names one skill of a registry, so --skill and --all do not apply", addition->spec);
        return git ? sw_error_hint(err, "did you mean `%s`?", git) : false;
    }
    sw_link *link = NULL;
    if (job->options->registry && !sw_job_link(job, job->options->registry, &link, err))
        return false;
    sw_want *want = sw_job_want(job, name);
    want->source = want->path = NULL;
    want->range = spec->range ? spec->range : want->range;
    want->registry = link ? link->config->name : want->registry;
    if (sw_equal(want->registry, sw_json_text(job->settings, "registry")))
        want->registry = NULL;
    return true;
}

bool sw_job_refuse_unknown(sw_job *job, const char *name, sw_error **err)
{
    SW_EACH (pin, &job->old_lock.pins) {
        SW_EACH (dependency, &pin->dependencies) {
            if (!dependency->optional && sw_equal(dependency->name, name))
                return sw_error_set(err, "`%s` is installed because `%s` needs it", name, pin->name) ||
                       sw_error_hint(err, "`swpm tree` shows who needs what");
        }
    }
    sw_strings names = {0};
    SW_EACH (pin, &job->old_lock.pins)
        SW_PUSH(job->arena, &names, pin->name);
    const char *nearest = sw_text_nearest(name, &names);
    sw_error_raise(err, SW_FAILED, "not_found", "`%s` is not among the skills of `%s/" SW_PROJECT_FILE "`", name,
                   job->project->root);
    return nearest ? sw_error_hint(err, "did you mean `%s`?", nearest)
                   : sw_error_hint(err, "`swpm list` shows each skill's tier; %s",
                                   job->project->global ? "leave --global out for a project's"
                                                        : "--global reaches your own");
}

/* A folder that was typed starts at the working directory, and one in swpm.yaml at the project. */
static bool find_agent_ids(sw_job *job, const sw_strings *texts, bool typed, sw_strings *out, sw_error **err)
{
    SW_EACH (text, texts) {
        sw_str rest = sw_str_from(*text);
        for (sw_str id; sw_str_next(&rest, strchr(*text, '/') ? '\0' : ',', &id);) {
            sw_agent agent;
            if (!sw_agent_find(job->context, job->arena, sw_arena_str(job->arena, id), &agent, err))
                return false;
            const bool is_relative = typed && agent.named_folder && *agent.project_dir != '/';
            sw_strings_add_once(job->arena, out, is_relative ? sw_job_recorded_path(job, agent.id) : agent.id);
        }
    }
    return true;
}

/* A name without its scope will do, where only one of the project's skills has it. */
static bool find_name(sw_job *job, const char *typed, const char **out, sw_error **err)
{
    if (!sw_name_parse(sw_str_from(typed), job->arena, out, err))
        return false;
    if (sw_map_find(&job->wants, *out) || sw_lock_find(&job->old_lock, *out))
        return true;
    sw_strings scoped = {0};
    SW_EACH (pin, &job->old_lock.pins)
        if (sw_equal(sw_name_base(pin->name), *out))
            SW_PUSH(job->arena, &scoped, pin->name);
    if (scoped.count == 1) {
        *out = scoped.items[0];
        return true;
    }
    sw_job_refuse_unknown(job, *out, err);
    return scoped.count ? sw_error_hint(err, "did you mean `%s`?", sw_strings_join(job->arena, &scoped, "` or `"))
                        : false;
}

static bool update_names(sw_job *job, sw_error **err)
{
    SW_EACH (typed, &job->options->update) {
        const char *name;
        if (!find_name(job, *typed, &name, err))
            return false;
        sw_map_put(job->arena, &job->updated, name, job);
    }
    return true;
}

bool sw_job_updates(const sw_job *job, const char *name)
{
    const sw_want *want = job->options->add.count ? sw_wants_find(&job->wants, name) : NULL;
    return job->options->update_all || sw_map_find(&job->updated, name) ||
           (want && want->changed && sw_equal(want->range, "latest"));
}

bool sw_job_is_about(const sw_job *job, const char *name)
{
    const sw_install_options *options = job->options;
    const sw_want *want = sw_wants_find(&job->wants, name);
    if (options->add.count)
        return want && want->changed;
    if (options->update.count)
        return sw_job_updates(job, name);
    return !options->remove.count && !options->agents.count;
}

static bool remove_names(sw_job *job, const sw_strings *agents, sw_error **err)
{
    SW_EACH (typed, &job->options->remove) {
        const char *name;
        if (!find_name(job, *typed, &name, err))
            return false;
        sw_want *want = sw_map_find(&job->wants, name);
        if (!want)
            return sw_job_refuse_unknown(job, name, err);
        want->removed = agents->count == 0;
        want->changed = true;
        SW_EACH (agent, agents)
            sw_strings_add_once(job->arena, &want->except_agents, *agent);
    }
    return true;
}

static bool change_agents(sw_job *job, const sw_strings *agents, sw_error **err)
{
    const sw_install_options *options = job->options;
    sw_strings chosen = {0}, kept = {0};
    if (!find_agent_ids(job, &job->agent_ids, false, &chosen, err))
        return sw_error_wrap(err, "cannot read `agents` in `" SW_PROJECT_FILE "`");
    const size_t count_before = chosen.count;
    SW_EACH (agent, agents) {
        if (!options->removes_agents)
            sw_strings_add_once(job->arena, &chosen, *agent);
        else if (!sw_strings_contain(&chosen, *agent))
            return sw_error_set(err, "`%s` is not among this project's agents", *agent) ||
                   sw_error_hint(err, "they are listed under `agents` in `" SW_PROJECT_FILE "`");
    }
    SW_EACH (agent, &chosen)
        if (!options->removes_agents || options->remove.count || !sw_strings_contain(agents, *agent))
            SW_PUSH(job->arena, &kept, *agent);
    if (!kept.count && options->add.count && !json_object_get(job->settings, "agents")) {
        kept = sw_agents_detect(job->context, job->arena, job->project->global ? NULL : job->project->root);
        job->result->lacks_agent = kept.count == 0;
    }
    job->agent_ids = kept;
    job->agents_changed = kept.count != count_before;
    return true;
}

bool sw_job_take_agents(sw_job *job, sw_error **err)
{
    return job->settled || (find_agent_ids(job, &job->options->agents, true, &job->typed_agents, err) &&
                            change_agents(job, &job->typed_agents, err));
}

bool sw_job_take_skills(sw_job *job, sw_error **err)
{
    if (!remove_names(job, &job->typed_agents, err) || !update_names(job, err))
        return false;
    SW_EACH (addition, &job->options->add) {
        sw_spec spec;
        if (!sw_spec_parse(job->arena, addition->spec, &spec, err) ||
            !(spec.kind == SW_SPEC_REGISTRY ? add_name : sw_job_add_source)(job, addition, &spec, err))
            return false;
    }
    return true;
}
