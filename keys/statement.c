/* A release as an in-toto statement with SLSA provenance. docs/formats/package.md gives the layout. */
#include "keys/statement.h"
#include "format/name.h"
#include "format/support/clock.h"
#include "format/support/json_sparse.h"
#include "format/version.h"

#define STATEMENT_TYPE "https://in-toto.io/Statement/v1"
#define PREDICATE_TYPE "https://slsa.dev/provenance/v1"
#define BUILD_TYPE_PREFIX "urn:swpm:package:"
#define BUILD_TYPE BUILD_TYPE_PREFIX "1"
#define BUILDER_ID "urn:swpm:builder:publisher"

enum { DESCRIPTION_MAX_CHARACTERS = 2048, MAX_COMMIT_DIGITS = 64, MIN_COMMIT_DIGITS = 40 };

static json_t *parameters_to_json(const sw_release *release)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    json_t *out = json_pack("{ssss}", "name", release->name, "version", release->version);
    sw_json_set_text(out, "description",
                     sw_text_summary(arena, sw_str_from(release->description), DESCRIPTION_MAX_CHARACTERS));
    sw_json_set_unless_empty(out, "dependencies", sw_dependencies_to_json(&release->dependencies, false));
    sw_json_set_unless_empty(out, "optional_dependencies", sw_dependencies_to_json(&release->dependencies, true));
    sw_json_set_unless_empty(out, "permissions", sw_permissions_to_json(&release->permissions));
    sw_json_set_unless_empty(out, "env_vars", sw_json_from_strings(&release->env_vars));
    sw_json_set_unless_empty(out, "supplement", json_incref(release->supplement));
    return out;
}

static json_t *sources_to_json(const sw_provenance *provenance)
{
    if (!provenance->commit)
        return json_array();
    json_t *source =
        json_pack("{s{ss}s{sosb}}", "digest", "gitCommit", provenance->commit, "annotations", "folder",
                  sw_json_from_text(provenance->folder ? provenance->folder : "."), "dirty", provenance->dirty);
    sw_json_set_text(source, "uri", provenance->repository);
    return json_pack("[o]", source);
}

void sw_statement_write(const sw_release *release, sw_buf *out)
{
    json_t *subject = json_pack("{ss++s{ssss}s{sIsIsI}}", "name", release->name, "@", release->version, "digest",
                                "sha256", sw_digest_hex(&release->payload_digest).text, "swpmTree1",
                                sw_digest_hex(&release->content_digest).text, "annotations", "size",
                                (json_int_t)release->payload_size, "unpackedSize", (json_int_t)release->unpacked_size,
                                "files", (json_int_t)release->file_count);
    json_t *definition =
        json_pack("{ssso}", "buildType", BUILD_TYPE, "externalParameters", parameters_to_json(release));
    sw_json_set_unless_empty(definition, "resolvedDependencies", sources_to_json(&release->provenance));
    SW_AUTO(json_t) statement =
        json_pack("{sss[o]sss{sos{s{ss}s{ss}}}}", "_type", STATEMENT_TYPE, "subject", subject, "predicateType",
                  PREDICATE_TYPE, "predicate", "buildDefinition", definition, "runDetails", "builder", "id", BUILDER_ID,
                  "metadata", "finishedOn", sw_time_text(release->signed_at).text);
    sw_json_write(statement, 0, out);
}

static bool refuse_field(const char *field, sw_error **err)
{
    return sw_error_refuse(err, "bad_package", "the signed statement has no valid %s", field);
}

static bool check_types(const json_t *statement, const json_t *definition, sw_error **err)
{
    const char *build_type = sw_json_text(definition, "buildType");
    sw_str format = sw_str_from(build_type);
    if (!sw_equal(sw_json_text(statement, "_type"), STATEMENT_TYPE) ||
        !sw_equal(sw_json_text(statement, "predicateType"), PREDICATE_TYPE) ||
        !sw_str_take_prefix(&format, BUILD_TYPE_PREFIX))
        return sw_error_refuse(err, "bad_package", "what was signed is not a swpm release");
    if (sw_equal(build_type, BUILD_TYPE))
        return true;
    sw_error_raise(err, SW_FAILED, "newer_format", "the package is in format %.20s, and this swpm reads format 1",
                   format.data);
    return sw_error_hint(err, "upgrade swpm");
}

static bool read_parameters(const json_t *parameters, sw_arena *arena, sw_release *out, sw_error **err)
{
    sw_version version;
    out->name = sw_arena_text(arena, sw_json_text(parameters, "name"));
    out->version = sw_arena_text(arena, sw_json_text(parameters, "version"));
    out->description = sw_arena_str(arena, sw_json_view(json_object_get(parameters, "description")));
    out->env_vars = sw_json_to_strings(arena, json_object_get(parameters, "env_vars"));
    json_t *supplement = json_object_get(parameters, "supplement");
    if (json_is_object(supplement))
        out->supplement = sw_json_own(arena, json_incref(supplement));
    if (!sw_name_is_valid(sw_str_from(out->name)))
        return refuse_field("name", err);
    if (!sw_version_parse(sw_str_from(out->version), &version, NULL))
        return refuse_field("version", err);
    if (!sw_dependencies_from_json(json_object_get(parameters, "dependencies"), false, arena, &out->dependencies,
                                   NULL) ||
        !sw_dependencies_from_json(json_object_get(parameters, "optional_dependencies"), true, arena,
                                   &out->dependencies, NULL))
        return refuse_field("dependencies", err);
    return sw_permissions_from_json(json_object_get(parameters, "permissions"), arena, &out->permissions, NULL) ||
           refuse_field("permissions", err);
}

static bool read_subject(json_t *subjects, sw_arena *arena, sw_release *out, sw_error **err)
{
    const char *name, *payload, *content;
    json_int_t size, unpacked_size, files;
    if (json_unpack(subjects, "[{sss{ssss}s{sIsIsI}}!]", "name", &name, "digest", "sha256", &payload, "swpmTree1",
                    &content, "annotations", "size", &size, "unpackedSize", &unpacked_size, "files", &files) != 0 ||
        !sw_equal(name, sw_arena_format(arena, "%s@%s", out->name, out->version)) ||
        !sw_digest_parse(sw_str_from(payload), &out->payload_digest) ||
        !sw_digest_parse(sw_str_from(content), &out->content_digest) || size < 0 || unpacked_size < 0 || files < 0)
        return refuse_field("subject", err);
    if (files > SW_TREE_MAX_FILES || (uint64_t)unpacked_size > SW_TREE_MAX_BYTES)
        return sw_error_refuse(err, "too_large", "the package declares more than %d files or 2 GiB", SW_TREE_MAX_FILES);
    out->payload_size = (uint64_t)size;
    out->unpacked_size = (uint64_t)unpacked_size;
    out->file_count = (size_t)files;
    return true;
}

static bool read_source(const json_t *source, sw_arena *arena, sw_provenance *out, sw_error **err)
{
    if (!source)
        return true;
    const json_t *annotations = json_object_get(source, "annotations");
    *out = (sw_provenance){
        .repository = sw_arena_text(arena, sw_json_text(source, "uri")),
        .commit = sw_arena_str(arena, sw_json_view(json_object_get(json_object_get(source, "digest"), "gitCommit"))),
        .folder = sw_arena_text(arena, sw_json_text(annotations, "folder")),
        .dirty = json_is_true(json_object_get(annotations, "dirty")),
    };
    const size_t digits = strspn(out->commit, "0123456789abcdef");
    return (out->commit[digits] == 0 && (digits == MIN_COMMIT_DIGITS || digits == MAX_COMMIT_DIGITS)) ||
           refuse_field("commit", err);
}

bool sw_statement_read(sw_str body, sw_arena *arena, sw_release *out, sw_error **err)
{
    SW_AUTO(json_t) statement = NULL;
    if (!sw_json_parse(body, &statement, NULL))
        return refuse_field("JSON", err);
    const json_t *predicate = json_object_get(statement, "predicate");
    const json_t *definition = json_object_get(predicate, "buildDefinition");
    const json_t *metadata = json_object_get(json_object_get(predicate, "runDetails"), "metadata");
    return check_types(statement, definition, err) &&
           read_parameters(json_object_get(definition, "externalParameters"), arena, out, err) &&
           read_subject(json_object_get(statement, "subject"), arena, out, err) &&
           read_source(json_array_get(json_object_get(definition, "resolvedDependencies"), 0), arena, &out->provenance,
                       err) &&
           (sw_time_parse(sw_json_view(json_object_get(metadata, "finishedOn")), &out->signed_at) ||
            refuse_field("time", err));
}

json_t *sw_provenance_to_json(const sw_provenance *provenance)
{
    if (!provenance->commit)
        return json_null();
    return json_pack("{sosososb}", "repository", sw_json_from_text(provenance->repository), "commit",
                     sw_json_from_text(provenance->commit), "folder", sw_json_from_text(provenance->folder), "dirty",
                     provenance->dirty);
}
