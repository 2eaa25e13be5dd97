/* Reads the three levels of policy, and judges skills, sources and grants by them. */
#include "swpm/state/policy.h"
#include "format/file_list.h"
#include "format/support/clock.h"
#include "format/yaml.h"
#include "keys/key.h"
#include "swpm/state/settings.h"

typedef enum { REGISTRIES, PUBLISHERS, GIT_HOSTS, APPROVED, DENY, SIGNED_ONLY, MINIMUM_AGE, RULE_COUNT } rule;
enum { LIST_RULE_COUNT = SIGNED_ONLY };

static const char *const rule_names[] = {"registries", "publishers",  "git-hosts",   "approved",
                                         "deny",       "signed-only", "minimum-age", NULL};
const char *const sw_policy_kinds[SW_POLICY_KIND_COUNT] = {"network", "read", "write", "exec", "secrets", "unconfined"};

typedef struct {
    const char *file;
    bool stated[RULE_COUNT];
    sw_strings lists[LIST_RULE_COUNT]; /* Each item in the one spelling that subjects use. */
    bool signed_only;
    int64_t minimum_age;
} level;

struct sw_policy {
    SW_VEC(level) levels;
};

static char *lower_case(sw_arena *arena, const char *text)
{
    char *lower = sw_arena_text(arena, text);
    for (char *letter = lower; *letter; letter++)
        *letter = *letter >= 'A' && *letter <= 'Z' ? (char)(*letter - 'A' + 'a') : *letter;
    return lower;
}

/* A name counts only as its own file defines it, or a project could give an allowed name to any registry. */
static const char *settle_registry(const json_t *file, const char *text, sw_arena *arena)
{
    if (sw_equal(text, "local"))
        return text;
    const char *named = sw_json_text(json_object_get(json_object_get(file, "registries"), text), "id");
    sw_str digits = sw_str_from(lower_case(arena, named ? named : text));
    sw_str_take_prefix(&digits, "sha256:");
    sw_digest identity;
    return sw_digest_parse(digits, &identity) ? sw_arena_text(arena, sw_digest_hex(&identity).text) : NULL;
}

/* NULL for an item that the rule cannot take. */
static const char *settle_item(const json_t *file, rule which, const char *text, sw_arena *arena)
{
    sw_public_key key;
    sw_digest digest;
    const char *lower = lower_case(arena, text);
    switch (which) {
    case REGISTRIES: return settle_registry(file, text, arena);
    case PUBLISHERS:
        return sw_public_key_parse(sw_str_from(text), &key, NULL) ? sw_arena_text(arena, sw_public_key_text(&key).text)
                                                                  : NULL;
    case APPROVED: return sw_content_digest_parse(sw_str_from(lower), &digest) ? lower : NULL;
    case GIT_HOSTS: return *lower && !strpbrk(lower, "/:@* ") ? lower : NULL;
    default:
        for (size_t i = 0; i < SW_COUNT(sw_policy_kinds); i++) {
            if (sw_equal(lower, sw_policy_kinds[i]))
                return lower;
        }
        return NULL;
    }
}

static bool read_list(const json_t *file, rule which, const json_t *value, sw_arena *arena, sw_strings *out,
                      sw_error **err)
{
    static const char *const expected[LIST_RULE_COUNT] = {
        [REGISTRIES] = "an identity, `local`, or the name of a registry in the same file",
        [PUBLISHERS] = "a public key, which starts with `RW`",
        [GIT_HOSTS] = "a host's name, such as `github.com`",
        [APPROVED] = ("a content digest, which starts with `" SW_CONTENT_PREFIX "`"),
        [DENY] = "one of network, read, write, exec, secrets and unconfined",
    };
    if (!sw_setting_list(value, rule_names[which], arena, out, err))
        return false;
    SW_EACH (item, out) {
        const char *settled = settle_item(file, which, *item, arena);
        if (!settled)
            return sw_error_raise(err, SW_FAILED, "bad_setting", "`%s` in `%s` is not %s", *item, rule_names[which],
                                  expected[which]);
        *item = settled;
    }
    return true;
}

static bool read_rules(const json_t *file, const json_t *rules, sw_arena *arena, level *out, sw_error **err)
{
    const json_t *values[RULE_COUNT];
    if (!sw_settings_read(rules, rule_names, values, err))
        return false;
    for (rule which = 0; which < RULE_COUNT; which++) {
        out->stated[which] = values[which] != NULL;
        if ((int)which < LIST_RULE_COUNT && !read_list(file, which, values[which], arena, &out->lists[which], err))
            return false;
    }
    if (values[SIGNED_ONLY] && !sw_yaml_to_bool(values[SIGNED_ONLY], &out->signed_only))
        return sw_error_raise(err, SW_FAILED, "bad_setting", "`signed-only` must be true or false");
    if (values[MINIMUM_AGE] && !sw_duration_parse(sw_json_view(values[MINIMUM_AGE]), &out->minimum_age))
        return sw_error_raise(err, SW_FAILED, "bad_setting", "`minimum-age` must be a duration, such as `3d` or `12h`");
    return true;
}

static bool read_level(const json_t *file, const char *path, sw_arena *arena, sw_policy *policy, sw_error **err)
{
    const char *key;
    json_t *rules;
    json_object_foreach ((json_t *)file, key, rules) {
        const sw_str word = sw_str_from(lower_case(arena, key));
        if (!sw_str_is(word, "policy") &&
            (sw_str_is(word, "policies") || sw_text_distance(word, SW_STR("policy"), 1) == 1)) {
            sw_error_raise(err, SW_FAILED, "bad_setting", "`%s` has the key `%s`, whose rules would be ignored", path,
                           key);
            return sw_error_hint(err, "did you mean `policy`?");
        }
        if (!sw_str_is(word, "policy"))
            continue;
        level next = {.file = path};
        if (!read_rules(file, rules, arena, &next, err))
            return sw_error_wrap(err, "cannot read the policy in `%s`", path);
        SW_PUSH(arena, &policy->levels, next);
    }
    return true;
}

bool sw_policy_load(sw_context *context, const json_t *project_settings, sw_arena *arena, const sw_policy **out,
                    sw_error **err)
{
    sw_policy *policy = SW_ARENA_NEW(arena, sw_policy);
    const json_t *site = NULL;
    const json_t *user = NULL;
    *out = policy;
    return sw_context_config(context, SW_CONFIG_SITE, &site, err) &&
           sw_context_config(context, SW_CONFIG_USER, &user, err) &&
           read_level(site, sw_context_config_path(context, SW_CONFIG_SITE), arena, policy, err) &&
           read_level(user, sw_context_config_path(context, SW_CONFIG_USER), arena, policy, err) &&
           read_level(project_settings, "swpm.yaml", arena, policy, err);
}

bool sw_policy_is_empty(const sw_policy *policy)
{
    return policy->levels.count == 0;
}

static bool lists(const level *rules, rule which, const char *item)
{
    return item && sw_strings_contain(&rules->lists[which], item);
}

static bool excludes(const level *rules, rule which, const char *item)
{
    return item && rules->stated[which] && !lists(rules, which, item);
}

/* Completes a refusal by naming its rule. */
static bool blame(const level *rules, rule which, sw_error **err)
{
    sw_error_wrap(err, "`%s` in the policy of `%s` forbids it", rule_names[which], rules->file);
    return sw_error_hint(err, "ask whoever keeps that file to change the rule");
}

bool sw_policy_check_registry(const sw_policy *policy, const char *registry, sw_error **err)
{
    SW_EACH (rules, &policy->levels) {
        if (excludes(rules, REGISTRIES, registry))
            return sw_error_refuse(err, "policy", "the registry `%s` is not listed", registry) ||
                   blame(rules, REGISTRIES, err);
    }
    return true;
}

bool sw_policy_check_git(const sw_policy *policy, const char *git_host, sw_error **err)
{
    const char *host = git_host && !*git_host ? "file" : git_host;
    SW_EACH (rules, &policy->levels) {
        if (excludes(rules, GIT_HOSTS, host))
            return sw_error_refuse(err, "policy", "the git host `%s` is not listed", host) ||
                   blame(rules, GIT_HOSTS, err);
    }
    return true;
}

bool sw_policy_check_permission(const sw_policy *policy, const char *kind, sw_error **err)
{
    SW_EACH (rules, &policy->levels) {
        if (lists(rules, DENY, kind))
            return sw_error_refuse(err, "policy", "the permission `%s` is denied", kind) || blame(rules, DENY, err);
    }
    return true;
}

static bool check_origin(const level *rules, const sw_policy_subject *subject, sw_error **err)
{
    if (lists(rules, APPROVED, subject->content_digest))
        return true;
    if (excludes(rules, PUBLISHERS, subject->publisher))
        return sw_error_refuse(err, "policy", "its publisher %s is not listed", subject->publisher) ||
               blame(rules, PUBLISHERS, err);
    /* Anyone can sign a file, so there a signature counts only from a listed publisher. */
    const bool vouched = subject->publisher && (subject->registry || lists(rules, PUBLISHERS, subject->publisher));
    if (rules->signed_only && !vouched) {
        sw_error_refuse(err, "policy", "%s",
                        subject->publisher ? "no registry vouches for its signer" : "it is unsigned");
        blame(rules, SIGNED_ONLY, err);
        return sw_error_hint(err, "once it has been reviewed, add `%s` to `approved` in that policy",
                             subject->content_digest ? subject->content_digest : "its content digest");
    }
    const int64_t age = SW_MAX(sw_clock_now() - subject->published, 0);
    if (subject->registry && age < rules->minimum_age) {
        sw_error_refuse(err, "policy", "it was published only %s ago", sw_duration_text(age).text);
        blame(rules, MINIMUM_AGE, err);
        return sw_error_hint(err, "wait %s, or choose an older version",
                             sw_duration_text(rules->minimum_age - age).text);
    }
    return true;
}

bool sw_policy_check(const sw_policy *policy, const sw_policy_subject *subject, sw_error **err)
{
    bool allowed = subject->shipped || (sw_policy_check_registry(policy, subject->registry, err) &&
                                        sw_policy_check_git(policy, subject->git_host, err));
    SW_EACH (rules, &policy->levels)
        allowed = allowed && (subject->shipped || check_origin(rules, subject, err));
    SW_EACH (kind, &subject->permissions)
        allowed = allowed && sw_policy_check_permission(policy, *kind, err);
    return allowed || sw_error_wrap(err, "`%s` is not allowed here", subject->name);
}

int64_t sw_policy_minimum_age(const sw_policy *policy)
{
    int64_t age = 0;
    SW_EACH (rules, &policy->levels)
        age = SW_MAX(age, rules->minimum_age);
    return age;
}
