/* Reads and writes `.swpm/state`. */
#include "swpm/project/prefix.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "swpm/project/fields.h"

enum { STATE_VERSION = 1, STATE_MAX_BYTES = 256 << 20 };
enum { TAG_SKILL = 's', TAG_COPY = 'c' };

/* A record's texts, in the order of its line. */
static const size_t text_members[] = {
    offsetof(sw_record, pin.name),      offsetof(sw_record, pin.version), offsetof(sw_record, pin.content),
    offsetof(sw_record, pin.source),    offsetof(sw_record, pin.path),    offsetof(sw_record, pin.commit),
    offsetof(sw_record, pin.publisher), offsetof(sw_record, identity),    offsetof(sw_record, signer),
    offsetof(sw_record, git_host),      offsetof(sw_record, description), offsetof(sw_record, permissions),
    offsetof(sw_record, requirements),  offsetof(sw_record, paths),       offsetof(sw_record, details.file),
    offsetof(sw_record, details.digest)};

static void write_record(const sw_record *record, sw_buf *out)
{
    sw_fields_begin(out, TAG_SKILL);
    for (size_t i = 0; i < SW_COUNT(text_members); i++)
        sw_fields_add(out, *(const char *const *)((const char *)record + text_members[i]));
    const uint64_t numbers[] = {
        record->pin.kind,   (uint64_t)record->published_at, (uint64_t)record->installed_at, record->shipped,
        record->for_agents, record->details.offset,         record->details.length};
    for (size_t i = 0; i < SW_COUNT(numbers); i++)
        sw_fields_add_number(out, numbers[i]);
    sw_fields_end(out);
    SW_EACH (copy, &record->copies) {
        sw_fields_begin(out, TAG_COPY);
        sw_fields_add(out, copy->path);
        sw_fields_add_number(out, copy->for_agent);
        sw_fields_add_number(out, copy->form);
        sw_fields_add(out, copy->written_digest);
        sw_fields_add_number(out, copy->written_size);
        sw_fields_add_number(out, copy->fingerprint);
        sw_fields_end(out);
    }
}

static sw_record read_record(sw_fields *fields)
{
    sw_record record = {0};
    for (size_t i = 0; i < SW_COUNT(text_members); i++)
        *(const char **)((char *)&record + text_members[i]) = sw_fields_take(fields);
    record.pin.kind = (sw_pin_kind)sw_fields_take_number(fields);
    record.published_at = (int64_t)sw_fields_take_number(fields);
    record.installed_at = (int64_t)sw_fields_take_number(fields);
    record.shipped = sw_fields_take_number(fields);
    record.for_agents = sw_fields_take_number(fields);
    record.details.offset = sw_fields_take_number(fields);
    record.details.length = sw_fields_take_number(fields);
    return record;
}

static sw_copy read_copy(sw_fields *fields)
{
    sw_copy copy = {.path = sw_fields_take(fields)};
    copy.for_agent = sw_fields_take_number(fields);
    copy.form = (sw_copy_form)sw_fields_take_number(fields);
    copy.written_digest = sw_fields_take(fields);
    copy.written_size = sw_fields_take_number(fields);
    copy.fingerprint = sw_fields_take_number(fields);
    return copy;
}

void sw_prefix_write(const sw_prefix *prefix, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_fields_begin_header(out, STATE_VERSION);
    sw_fields_add(out, sw_platform_boot_id(arena));
    sw_fields_add(out, prefix->inputs);
    sw_fields_add(out, prefix->settings);
    size_t copy_count = 0;
    SW_EACH (record, &prefix->records)
        copy_count += record->copies.count;
    sw_fields_add_number(out, prefix->records.count);
    sw_fields_add_number(out, copy_count);
    sw_fields_end(out);
    SW_EACH (record, &prefix->records)
        write_record(record, out);
}

static bool parse(sw_fields fields, sw_arena *arena, sw_prefix *prefix, sw_error **err)
{
    if (!sw_fields_take_header(&fields, sw_prefix_state_path(prefix->project, arena), STATE_VERSION, err))
        return false;
    prefix->believed = true;
    prefix->restarted = !sw_equal(sw_fields_take(&fields), sw_platform_boot_id(arena));
    prefix->inputs = sw_fields_take(&fields);
    prefix->settings = sw_fields_take(&fields);
    /* The seal vouches for the counts. */
    prefix->records.capacity = sw_fields_take_number(&fields);
    prefix->records.items = SW_ARENA_ARRAY(arena, sw_record, prefix->records.capacity);
    sw_copy *copies = SW_ARENA_ARRAY(arena, sw_copy, sw_fields_take_number(&fields));
    for (char tag = sw_fields_next_line(&fields); tag == TAG_SKILL;) {
        sw_record record = read_record(&fields);
        for (record.copies.items = copies; (tag = sw_fields_next_line(&fields)) == TAG_COPY; record.copies.count++)
            *copies++ = read_copy(&fields);
        SW_PUSH(arena, &prefix->records, record);
    }
    return true;
}

bool sw_prefix_load(sw_project *project, sw_arena *arena, sw_prefix *out, sw_error **err)
{
    *out = (sw_prefix){.project = project};
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_file_read_optional(AT_FDCWD, sw_prefix_state_path(project, arena), STATE_MAX_BYTES, &text, NULL, err))
        return false;
    sw_seal_key key;
    sw_str body;
    if (text.length && !sw_seal_key_load(project->context, "prefix", &key, err))
        return false;
    if (!text.length || !sw_seal_open(&key, sw_buf_view(&text), &body))
        return true;
    return parse(sw_fields_open(sw_arena_own(arena, sw_buf_take(&text), free), body.length), arena, out, err);
}

bool sw_prefix_store(sw_project *project, sw_str text, sw_error **err)
{
    sw_seal_key key;
    if (!sw_seal_key_load(project->context, "prefix", &key, err))
        return false;
    SW_AUTO_BUF sw_buf sealed = {0};
    sw_buf_add(&sealed, text);
    sw_seal_append(&key, &sealed);
    return sw_file_write(AT_FDCWD, sw_prefix_state_path(project, project->arena), sw_buf_view(&sealed), 0, err);
}

const char *sw_prefix_inputs(sw_arena *arena, sw_str settings_text, sw_str lock_text)
{
    const sw_digest both[] = {sw_sha256(settings_text), sw_sha256(lock_text)};
    const sw_digest digest = sw_sha256((sw_str){(const char *)both, sizeof both});
    return sw_arena_text(arena, sw_digest_hex(&digest).text);
}

static int compare_to_record(const void *name, const void *record)
{
    return strcmp(name, ((const sw_record *)record)->pin.name);
}

sw_record *sw_prefix_find(const sw_prefix *prefix, const char *name)
{
    if (!prefix->records.count)
        return NULL;
    return bsearch(name, prefix->records.items, prefix->records.count, sizeof(sw_record), compare_to_record);
}

const char *sw_prefix_state_path(const sw_project *project, sw_arena *arena)
{
    return sw_path_join(arena, project->prefix, "state");
}

const char *sw_prefix_folder_name(sw_arena *arena, const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? sw_arena_format(arena, "%.*s+%s", (int)(slash - name), name, slash + 1) : name;
}

const char *sw_permission_kinds(sw_arena *arena, const sw_skill *skill)
{
    const sw_permissions *asked = &skill->permissions;
    return sw_arena_format(arena, "%s%s%s%s%s", asked->network ? "network," : "", asked->read.count ? "read," : "",
                           asked->write.count ? "write," : "", asked->exec.count ? "exec," : "",
                           skill->env_vars.count ? "secrets," : "");
}

sw_policy_subject sw_record_policy_subject(sw_arena *arena, const sw_record *record)
{
    sw_policy_subject subject = {.name = record->pin.name,
                                 .content_digest = record->pin.content,
                                 .registry = record->identity,
                                 .publisher = record->signer,
                                 .git_host = record->git_host,
                                 .published = record->published_at,
                                 .shipped = record->shipped};
    if (record->pin.kind == SW_PIN_GIT && !subject.git_host)
        subject.git_host = "";
    sw_str kinds = sw_str_from(record->permissions);
    for (sw_str kind; sw_str_next(&kinds, ',', &kind);)
        SW_PUSH(arena, &subject.permissions, sw_arena_str(arena, kind));
    return subject;
}

const char *sw_record_who(sw_arena *arena, const sw_record *record)
{
    const sw_pin *pin = &record->pin;
    if (record->shipped)
        return "shipped";
    if (record->signer)
        return sw_arena_format(arena, "%s %s", record->identity ? record->identity : "package", record->signer);
    sw_str source = sw_str_from(pin->source);
    if (pin->kind == SW_PIN_GIT)
        sw_str_cut(source, '#', &source, NULL); /* Another ref of one repository is the same skill. */
    return sw_arena_format(arena, "%s %.*s%s%s", sw_pin_kind_name(pin->kind), SW_STR_ARG(source), pin->path ? " " : "",
                           pin->path ? pin->path : "");
}
