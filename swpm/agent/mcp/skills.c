/* The skills extension, and the resources that carry its files. */
#include "format/support/codec.h"
#include "format/support/text.h"
#include "swpm/agent/mcp/served.h"
#include "swpm/agent/mcp/server.h"
#include "swpm/agent/offered.h"

#define SCHEME "skill://"
enum { PAGE_SIZE = 50 };

static json_t *file_uri(const char *skill, const char *path)
{
    SW_AUTO_BUF sw_buf uri = {0};
    sw_buf_printf(&uri, SCHEME "%s/", skill);
    sw_percent_encode(sw_str_from(path), "/", &uri);
    return json_string(sw_buf_text(&uri));
}

typedef json_t *entry_function(sw_inventory *inventory, sw_installed *installed, sw_error **err);

static json_t *skill_entry(sw_inventory *inventory, sw_installed *installed, sw_error **err)
{
    sw_served served;
    sw_file_list files = {0};
    if (!sw_served_open(inventory, installed, &served, err) || !sw_served_list(&served, true, &files, err))
        return NULL;
    json_t *resources = json_array();
    SW_EACH (file, &files)
        json_array_append_new(resources,
                              json_pack("{s:o,s:s+,s:I}", "uri", file_uri(installed->name, file->path), "digest",
                                        "sha256:", sw_digest_hex(&file->digest).text, "size", (json_int_t)file->size));
    return json_pack("{s:o,s:O,s:o}", "uri", file_uri(installed->name, SW_SKILL_FILE), "frontmatter",
                     served.front_matter, "resources", resources);
}

static json_t *resource_entry(sw_inventory *inventory, sw_installed *installed, sw_error **err)
{
    (void)inventory;
    (void)err;
    return json_pack("{s:o,s:s,s:o,s:s}", "uri", file_uri(installed->name, SW_SKILL_FILE), "name", installed->name,
                     "description", sw_json_from_text(installed->description), "mimeType", "text/markdown");
}

/* A cursor is the name that the page starts at, so it outlasts installs and removals. */
static void page_reply(const mcp_request *request, const char *key, entry_function *entry_make)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (!sw_inventory_open(request->mcp->project, &inventory, &err)) {
        sw_mcp_reply_failure(request, MCP_INTERNAL_ERROR, err);
        return;
    }
    const char *cursor = sw_json_text(request->params, "cursor");
    json_t *entries = json_array();
    json_t *result = json_pack("{s:o}", key, entries);
    SW_EACH (each, &inventory->winners) {
        if ((cursor && strcmp((*each)->name, cursor) < 0) || !sw_offered_skill(inventory, *each, NULL))
            continue;
        if (json_array_size(entries) == PAGE_SIZE) {
            sw_json_set_text(result, "nextCursor", (*each)->name);
            break;
        }
        json_t *entry = entry_make(inventory, *each, &err);

        if (entry)
            json_array_append_new(entries, entry);
        else
            sw_context_warn_of(request->mcp->project->context, err, "`%s` is left out", (*each)->name);
    }
    sw_mcp_reply_cacheable(request, result);
}

void sw_mcp_skills_list(const mcp_request *request)
{
    page_reply(request, "skills", skill_entry);
}

void sw_mcp_resources_list(const mcp_request *request)
{
    page_reply(request, "resources", resource_entry);
}

/* A name has one part or two, and the longer wins. */
static bool uri_follow(sw_inventory *inventory, const json_t *uri, sw_installed **skill, const char **path,
                       sw_error **err)
{
    sw_str rest = sw_json_view(uri);
    SW_AUTO_BUF sw_buf decoded = {0};
    *skill = NULL;
    if (sw_str_take_prefix(&rest, SCHEME) && sw_percent_decode(rest, &decoded) &&
        strlen(sw_buf_text(&decoded)) == decoded.length) {
        const char *whole = sw_arena_text(inventory->arena, sw_buf_text(&decoded));
        const char *slash = strchr(whole, '/');
        for (size_t parts = 1; slash && parts <= 2; parts++, slash = strchr(slash + 1, '/')) {
            sw_installed *named = sw_map_get(&inventory->by_name, (sw_str){whole, (size_t)(slash - whole)});
            if (named) {
                *skill = named;
                *path = slash + 1;
            }
        }
    }
    return *skill || sw_error_raise(err, SW_FAILED, "not_found", "`uri` names no file of a skill");
}

static json_t *skill_get(sw_inventory *inventory, const json_t *uri, sw_error **err)
{
    sw_installed *installed = NULL;
    const char *path = NULL;
    if (!uri_follow(inventory, uri, &installed, &path, err))
        return NULL;
    if (!sw_equal(path, SW_SKILL_FILE)) {
        sw_error_raise(err, SW_FAILED, "not_found", "a skill's `uri` ends in `%s`", SW_SKILL_FILE);
        return NULL;
    }
    json_t *entry = skill_entry(inventory, installed, err);
    return entry ? json_pack("{s:o}", "skill", entry) : NULL;
}

static json_t *resource_read(sw_inventory *inventory, const json_t *uri, sw_error **err)
{
    sw_installed *installed = NULL;
    const char *path = NULL;
    sw_served served;
    SW_AUTO_BUF sw_buf bytes = {0};
    if (!uri_follow(inventory, uri, &installed, &path, err) || !sw_served_open(inventory, installed, &served, err) ||
        !sw_served_read(&served, path, &bytes, err))
        return NULL;
    if (sw_text_is_utf8(sw_buf_view(&bytes)) && strlen(sw_buf_text(&bytes)) == bytes.length) {
        const char *type = sw_str_ends_with(sw_str_from(path), ".md") ? "text/markdown" : "text/plain";
        return json_pack("{s:[{s:O,s:s,s:s}]}", "contents", "uri", uri, "mimeType", type, "text", sw_buf_text(&bytes));
    }
    SW_AUTO_BUF sw_buf blob = {0};
    sw_base64_encode(sw_buf_view(&bytes), &blob);
    return json_pack("{s:[{s:O,s:s,s:s}]}", "contents", "uri", uri, "mimeType", "application/octet-stream", "blob",
                     sw_buf_text(&blob));
}

static void uri_reply(const mcp_request *request, json_t *(*answer)(sw_inventory *, const json_t *, sw_error **),
                      mcp_code unknown)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    SW_AUTO(sw_error) err = NULL;
    json_t *result = NULL;
    if (sw_inventory_open(request->mcp->project, &inventory, &err))
        result = answer(inventory, json_object_get(request->params, "uri"), &err);
    if (result)
        sw_mcp_reply_cacheable(request, result);
    else
        sw_mcp_reply_failure(request, sw_error_is(err, "not_found") ? unknown : MCP_INTERNAL_ERROR, err);
}

void sw_mcp_skills_get(const mcp_request *request)
{
    uri_reply(request, skill_get, MCP_INVALID_PARAMS);
}

void sw_mcp_resources_read(const mcp_request *request)
{
    uri_reply(request, resource_read, request->stateless ? MCP_INVALID_PARAMS : MCP_RESOURCE_NOT_FOUND);
}
