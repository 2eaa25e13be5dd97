/* An audit as a CycloneDX 1.6 bill of materials. What that format has no field for is a property named `swpm:...`. */
#include "format/name.h"
#include "format/support/clock.h"
#include "format/support/codec.h"
#include "format/support/map.h"
#include "format/support/path.h"
#include "swpm/audit/report.h"

#define PROJECT_REF "project"

static void add_property(json_t *properties, const char *name, const char *value)
{
    if (value)
        json_array_append_new(properties,
                              json_pack("{ss+so}", "name", "swpm:", name, "value", sw_json_from_text(value)));
}

static json_t *properties_of(sw_arena *arena, const sw_audited_skill *skill)
{
    json_t *properties = json_array();
    add_property(properties, "status", sw_audited_skill_status(skill));
    add_property(properties, "tier", skill->tier);
    add_property(properties, "origin", skill->origin);
    add_property(properties, "content-digest", skill->content_digest);
    add_property(properties, "publisher", skill->publisher);
    add_property(properties, "registry", skill->registry);
    if (skill->registry)
        add_property(properties, "log-position",
                     sw_arena_format(arena, "%llu", (unsigned long long)skill->log_position));
    add_property(properties, "commit", skill->provenance.commit);
    add_property(properties, "provenance", sw_provenance_standing_name(skill->standing));
    SW_EACH (permission, &skill->permissions)
        add_property(properties, "permission", *permission);
    return properties;
}

static const char *encoded(sw_arena *arena, const char *text, const char *keep)
{
    SW_AUTO_BUF sw_buf out = {0};
    sw_percent_encode(sw_str_from(text), keep, &out);
    return sw_arena_str(arena, sw_buf_view(&out));
}

static json_t *component_of(sw_arena *arena, const sw_audited_skill *skill, const char *ref)
{
    json_t *out = json_pack("{sssoso}", "type", "library", "bom-ref", sw_json_from_text(ref), "name",
                            sw_json_from_text(skill->name));
    const char *version = skill->version ? skill->version : skill->provenance.commit;
    sw_json_set_text(out, "version", version);
    sw_json_set_text(out, "purl",
                     sw_arena_format(arena, "pkg:generic/%s%s%s", encoded(arena, skill->name, "/"), version ? "@" : "",
                                     encoded(arena, version, "")));
    sw_json_set_text(out, "scope", skill->active ? "required" : "excluded");
    if (skill->content_digest)
        json_object_set_new(
            out, "hashes",
            json_pack("[{ssss}]", "alg", "SHA-256", "content", skill->content_digest + strlen(SW_CONTENT_PREFIX)));
    if (skill->skill && skill->skill->description[0])
        sw_json_set_text(out, "description", skill->skill->description);
    /* An author's text may be no SPDX id, and `name` takes any. */
    if (skill->skill && skill->skill->license)
        json_object_set_new(out, "licenses",
                            json_pack("[{s{so}}]", "license", "name", sw_json_from_text(skill->skill->license)));
    if (skill->provenance.repository)
        json_object_set_new(out, "externalReferences",
                            json_pack("[{ssss}]", "type", "vcs", "url",
                                      encoded(arena, skill->provenance.repository,
                                              strstr(skill->provenance.repository, "://") ? ":/@" : "/@")));
    json_object_set_new(out, "properties", properties_of(arena, skill));
    return out;
}

/* A Python requirement is listed as the skill asks for it, once for all that ask alike. */
static const char *add_requirement(sw_arena *arena, sw_map *seen, const char *requirement, json_t *components)
{
    const char *ref = sw_arena_format(arena, "python:%s", requirement);
    const char *name = sw_name_from_title(arena, (sw_str){requirement, strcspn(requirement, " <>=!~;[@(")});
    if (!name || sw_map_find(seen, ref))
        return name ? ref : NULL;
    sw_map_put(arena, seen, ref, ref);
    json_t *properties = json_array();
    add_property(properties, "requirement", requirement);
    json_array_append_new(components, json_pack("{sssossss+so}", "type", "library", "bom-ref", sw_json_from_text(ref),
                                                "name", name, "purl", "pkg:pypi/", name, "properties", properties));
    return ref;
}

static json_t *dependency_of(const char *ref, const sw_strings *depends_on)
{
    return json_pack("{soso}", "ref", sw_json_from_text(ref), "dependsOn", sw_json_from_strings(depends_on));
}

static const char *serial_number(sw_arena *arena)
{
    char digits[33];
    sw_random_hex(digits, sizeof digits - 1);
    return sw_arena_format(arena, "urn:uuid:%.8s-%.4s-4%.3s-8%.3s-%.12s", digits, digits + 8, digits + 13, digits + 17,
                           digits + 20);
}

json_t *sw_audit_to_cyclonedx(const sw_audit *audit)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char **refs = SW_ARENA_ARRAY(arena, const char *, audit->skills.count + 1);
    sw_map by_name = {0}, requirements = {0}, needed = {0};
    for (size_t i = 0; i < audit->skills.count; i++) {
        const sw_audited_skill *skill = &audit->skills.items[i];
        const bool is_first = !sw_map_find(&by_name, skill->name);
        refs[i] = is_first ? sw_arena_format(arena, "skill:%s", skill->name)
                           : sw_arena_format(arena, "skill:%s:%zu", skill->name, i);
        if (is_first)
            sw_map_put(arena, &by_name, skill->name, refs[i]);
        SW_EACH (name, &skill->depends_on)
            sw_map_put(arena, &needed, *name, *name);
    }

    json_t *components = json_array(), *dependencies = json_array();
    sw_strings direct = {0};
    for (size_t i = 0; i < audit->skills.count; i++) {
        const sw_audited_skill *skill = &audit->skills.items[i];
        json_array_append_new(components, component_of(arena, skill, refs[i]));
        sw_strings depends_on = {0};
        SW_EACH (name, &skill->depends_on)
            if (sw_map_find(&by_name, *name))
                sw_strings_add_once(arena, &depends_on, sw_map_find(&by_name, *name));
        for (size_t k = 0; skill->skill && k < skill->skill->requirements.count; k++) {
            const char *ref = add_requirement(arena, &requirements, skill->skill->requirements.items[k], components);
            if (ref)
                sw_strings_add_once(arena, &depends_on, ref);
        }
        json_array_append_new(dependencies, dependency_of(refs[i], &depends_on));
        if (skill->active && (skill->direct || !sw_map_find(&needed, skill->name)))
            SW_PUSH(arena, &direct, refs[i]);
    }
    json_array_insert_new(dependencies, 0, dependency_of(PROJECT_REF, &direct));

    json_t *metadata =
        json_pack("{sss{s[{ssssss}]}s{ssssso}}", "timestamp", sw_time_text(audit->time).text, "tools", "components",
                  "type", "application", "name", "swpm", "version", SW_VERSION, "component", "type", "application",
                  "bom-ref", PROJECT_REF, "name", sw_json_from_text(sw_path_base(audit->root)));
    return json_pack("{sssssssisososo}", "bomFormat", "CycloneDX", "specVersion", "1.6", "serialNumber",
                     serial_number(arena), "version", 1, "metadata", metadata, "components", components, "dependencies",
                     dependencies);
}
