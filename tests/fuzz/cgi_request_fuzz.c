/* Requests to the whole server, over a small registry. An input is CGI variables, a blank line, and the body.
 *
 * No request may crash it, be blamed on the server, add a header, or get markup of its own into a page. */
#include "format/support/file.h"
#include "keys/registry/submission.h"
#include "registry-server/admin/commands.h"
#include "registry-server/application.h"

/* In the skills below and in the seeds. */
#define MARKUP "<fuzz"

static http_site site;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static ssize_t read_body(void *stream, void *bytes, size_t size)
{
    sw_str *rest = stream;
    const size_t count = SW_MIN(size, rest->length);
    if (count > 0)
        memcpy(bytes, rest->data, count);
    *rest = sw_str_slice(*rest, count, rest->length);
    return (ssize_t)count;
}

static void answer(char *const *variables, sw_str body, sw_buf *response)
{
    SW_AUTO_BUF sw_buf log = {0};
    http_answer(&server_application, &site, &(http_source){variables, read_body, &body}, response, &log);
    require(log.length == 0);
}

static void publish(int registry_fd, const sw_secret_key *key, const char *version)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    const char *text = sw_arena_format(arena,
                                       "---\nname: acme/notes\nversion: %s\ndescription: Takes notes " MARKUP ">\n"
                                       "tags: [text]\n---\n# Notes %s\nSee [more](more.md).\n",
                                       version, version);
    sw_tree_add(tree, "SKILL.md", sw_str_from(text), false);
    sw_tree_add(tree, "more.md", SW_STR(MARKUP ">\n"), false);

    SW_AUTO_BUF sw_buf package = {0};
    SW_AUTO(sw_reader) reader = NULL;
    sw_skill *skill = NULL;
    sw_release release;
    sw_entry draft;
    require(
        sw_skill_load(tree, NULL, arena, &skill, NULL) &&
        sw_release_create(tree, skill, NULL, key, arena, &package, &release, NULL) &&
        sw_entry_draft_release(&release, &draft, NULL) &&
        sw_reader_open(&(sw_reader_options){.fetch = sw_registry_fetch_folder, .user = &registry_fd}, &reader, NULL));
    SW_AUTO(sw_submission) submission = sw_submission_new(reader, key);
    SW_AUTO_BUF sw_buf body = {0};
    SW_AUTO_BUF sw_buf response = {0};
    bool added = false;
    require(sw_submission_add(submission, &draft, &added, NULL));
    sw_submission_write(submission, &body);
    sw_buf_add(&body, sw_buf_view(&package));
    answer((char *[]){"REQUEST_METHOD=POST", "PATH_INFO=/" SW_SUBMIT_PATH,
                      sw_arena_format(arena, "CONTENT_LENGTH=%zu", body.length), NULL},
           sw_buf_view(&body), &response);
    require(sw_str_starts_with(sw_buf_view(&response), "Status: 20"));
}

static void remove_registry(void)
{
    sw_arena_free(site.arena);
}

static void run_init(char *directory)
{
    SW_AUTO(sw_arena) arena = sw_arena_new(); /* Holds the registry's lock. */
    const sw_program program = {.commands = (const sw_command *const[]){&admin_init}, .command_count = 1};
    char *words[] = {"swpm-registry", "init", directory, "--open"};
    sw_arguments arguments = {0};
    require(sw_arguments_parse(&program, SW_COUNT(words), words, arena, &arguments, NULL) &&
            admin_init.run(&(admin_invocation){.arena = arena, .arguments = &arguments}, NULL));
}

static void make_registry(void)
{
    site.arena = sw_arena_new();
    const char *folder = NULL;
    require(sw_dir_make_temporary(site.arena, NULL, &folder, NULL) && atexit(remove_registry) == 0);
    char *directory = sw_arena_format(site.arena, "%s/registry", folder);
    run_init(directory);
    SW_AUTO_FD int registry_fd = -1;
    require(setenv(HTTP_DIRECTORY_VARIABLE, directory, 1) == 0 && sw_dir_open(AT_FDCWD, directory, &registry_fd, NULL));
    SW_AUTO(sw_secret_key) key = sw_secret_key_from_seed((const unsigned char[32]){0});
    publish(registry_fd, key, "1.0.0");
    publish(registry_fd, key, "1.1.0");
}

static void check_response(sw_str response)
{
    size_t types = 0;
    for (sw_str line; sw_str_next(&response, '\n', &line) && !sw_str_is(line, "\r");) {
        require(sw_str_take_suffix(&line, "\r") && !memchr(line.data, '\r', line.length));
        types += sw_str_starts_with(line, "Content-Type: ");
    }
    require(types == 1);
    require(!sw_str_starts_with(response, "<!DOCTYPE") || !sw_str_contains(response, MARKUP));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!site.arena)
        make_registry();
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_VEC(char *) variables = {0};
    sw_str rest = {(const char *)data, size};
    /* Which folder to serve is the operator's to say, and no request's. */
    for (sw_str line; sw_str_next(&rest, '\n', &line) && line.length > 0;)
        if (!sw_str_starts_with(line, HTTP_DIRECTORY_VARIABLE))
            SW_PUSH(arena, &variables, sw_arena_str(arena, line));
    SW_PUSH(arena, &variables, NULL);
    SW_AUTO_BUF sw_buf response = {0};
    answer(variables.items, rest, &response);
    check_response(sw_buf_view(&response));
    return 0;
}
