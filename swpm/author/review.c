/* The checks that `check`, `build` and `publish` share. */
#include "swpm/author/review.h"
#include "format/chain/chain.h"
#include "format/scan.h"
#include "format/schema/schema.h"
#include "format/secret_file.h"
#include "format/support/text.h"
#include "swpm/sources/lfs.h"

enum { AGENT_MAX_DESCRIPTION_CHARACTERS = 1024 };

#define KEEP_OUT_HINT "move it out of the folder, or have git ignore it; if it was ever shared, replace the secret"

static void review_contents(sw_review *review, const sw_scan_findings *findings)
{
    SW_EACH (file, &review->files)
        if (sw_file_holds_secrets(file->path))
            SW_REMARK(review, SW_REMARK_UNSAFE, "secret", KEEP_OUT_HINT, "`%s` is a kind of file that holds secrets",
                      file->path);
    SW_EACH (finding, findings)
        SW_REMARK(review, finding->secret ? SW_REMARK_UNSAFE : SW_REMARK_WARNING,
                  finding->secret ? "secret" : finding->rule, finding->secret ? KEEP_OUT_HINT : NULL, "%s",
                  sw_scan_finding_text(review->arena, finding));
}

static void review_entry(sw_review *review, const sw_skill *skill)
{
    const sw_file_entry *entry = skill->entry ? sw_file_list_find(&review->files, skill->entry) : NULL;
    if (skill->entry && !entry)
        SW_REMARK(review, SW_REMARK_ERROR, "bad_entry", "correct `entry`, or see whether git ignores the file",
                  "its entry `%s` is not among its files", skill->entry);
    if (entry && skill->entry_kind == SW_ENTRY_EXECUTABLE && !entry->executable)
        SW_REMARK(review, SW_REMARK_ERROR, "bad_entry",
                  sw_arena_format(review->arena, "run `chmod +x %s`", sw_text_shell_word(review->arena, skill->entry)),
                  "its entry `%s` is not executable", skill->entry);
}

static void remark_on_error(sw_review *review, const char *code, const char *key, const sw_error *error)
{
    SW_AUTO_FREE char *text = sw_error_text(error);
    SW_REMARK(review, SW_REMARK_INVALID, code, sw_arena_text(review->arena, error->hint), "in `%s`: %s", key, text);
}

static bool review_pointers(sw_review *review, sw_tree *tree, sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    if (sw_lfs_check(tree, &review->files, &why))
        return true;
    if (!sw_error_is(why, "lfs_pointer"))
        return sw_error_move(err, &why);
    SW_REMARK(review, SW_REMARK_INVALID, why->code, sw_arena_text(review->arena, why->hint), "%s", why->messages[0]);
    return true;
}

static bool review_schema(sw_review *review, const char *key, const json_t *schema)
{
    SW_AUTO(sw_error) why = NULL;
    if (!schema || sw_schema_check(schema, &why))
        return true;
    remark_on_error(review, "invalid_schema", key, why);
    return false;
}

static void review_examples(sw_review *review, const sw_skill *skill)
{
    SW_AUTO(sw_schema) schema = NULL;
    if (!skill->parameters || !skill->examples || !sw_schema_compile(skill->parameters, NULL, &schema, NULL))
        return;
    for (size_t i = 0; i < json_array_size(skill->examples); i++) {
        SW_AUTO(sw_error) why = NULL;
        if (!sw_schema_validate(schema, json_object_get(json_array_get(skill->examples, i), "arguments"), &why))
            SW_REMARK(review, SW_REMARK_WARNING, "bad_example", NULL, "example %zu does not fit `parameters`: %s",
                      i + 1, why->messages[0]);
    }
}

static void review_description(sw_review *review, const sw_skill *skill)
{
    size_t characters = 0;
    for (const char *c = skill->description; *c; c++)
        characters += ((unsigned char)*c & 0xC0) != 0x80;
    if (characters == 0)
        SW_REMARK(review, SW_REMARK_WARNING, "description",
                  "add a `description` that says what it does and when to use it",
                  "it has no description, so no model will pick it");
    if (characters > AGENT_MAX_DESCRIPTION_CHARACTERS)
        SW_REMARK(review, SW_REMARK_WARNING, "description", "move the details into the instructions",
                  "its description has %zu characters, and some agents refuse more than %d", characters,
                  AGENT_MAX_DESCRIPTION_CHARACTERS);
}

static void review_dependencies(sw_review *review, const sw_skill *skill)
{
    SW_EACH (dependency, &skill->dependencies)
        if (sw_equal(dependency->name, skill->name))
            SW_REMARK(review, SW_REMARK_ERROR, "bad_dependency", NULL, "it depends on itself");
    SW_AUTO(sw_error) why = NULL;
    sw_chain *chain;
    if (!sw_chain_of_skill(skill, review->arena, &chain, &why))
        remark_on_error(review, "invalid_chain", "chain", why);
}

bool sw_review_draft(const sw_draft *draft, sw_arena *arena, sw_review *out, sw_error **err)
{
    const sw_skill *skill = draft->skill;
    *out = (sw_review){.arena = arena};
    sw_scan_collector scan = SW_SCAN_COLLECTOR(arena);
    if (!sw_tree_list(draft->tree, &(sw_tree_pass_options){.inspect = sw_scan_piece, .user = &scan}, arena, &out->files,
                      err) ||
        !review_pointers(out, draft->tree, err))
        return false;
    review_contents(out, &scan.findings);
    review_entry(out, skill);
    review_dependencies(out, skill);
    if (review_schema(out, "parameters", skill->parameters))
        review_examples(out, skill);
    review_schema(out, "returns", skill->returns);
    review_description(out, skill);
    SW_EACH (warning, &skill->warnings)
        SW_REMARK(out, SW_REMARK_WARNING, "tolerated", NULL, "%s", *warning);
    return true;
}
