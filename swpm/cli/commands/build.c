/* swpm build: packs and signs a skill. */
#include "swpm/author/build.h"
#include "format/package_writer.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/cli/cli.h"
#include "swpm/state/keyring.h"

static const char *output_path(cli_context *cli, const sw_release *release)
{
    const char *output = cli_flag_value(cli, "output");
    const char *name = sw_package_file_name(cli->arena, release->name, release->version);
    if (!output)
        return name;
    const bool is_folder = sw_dir_exists(AT_FDCWD, output) || sw_str_ends_with(sw_str_from(output), "/");
    return is_folder ? sw_path_join(cli->arena, output, name) : output;
}

/* A slip after -o must not cost the author a file. */
static bool check_replaceable(const char *path, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    sw_package package;
    if (!sw_file_exists(AT_FDCWD, path) ||
        (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
         (status.st_size == 0 || sw_str_ends_with(sw_str_from(path), SW_PACKAGE_SUFFIX) ||
          sw_package_open((sw_package_source){.fd = fd}, arena, &package, NULL))))
        return true;
    sw_error_raise(err, SW_FAILED, "exists", "`%s` exists and is not a package, so it was left as it is", path);
    return sw_error_hint(err, "give -o another path");
}

static void show(cli_context *cli, const sw_release *release, const char *path, const sw_digest *digest)
{
    const sw_content_text content = sw_content_digest_text(&release->content_digest);
    const sw_provenance *source = &release->provenance;
    if (cli->json) {
        cli_print_json(cli, json_pack("{sssssosssssIsIssso}", "name", release->name, "version", release->version,
                                      "path", sw_json_from_text(path), "content_digest", content.text, "sha256",
                                      sw_digest_hex(digest).text, "size", (json_int_t)release->package.size, "files",
                                      (json_int_t)release->file_count, "publisher",
                                      sw_public_key_text(&release->publisher).text, "provenance",
                                      sw_provenance_to_json(source)));
        return;
    }
    cli_say(cli, CLI_BOLD, "Built %s %s in %s", release->name, release->version, cli_elapsed(cli));
    cli_say(cli, CLI_PLAIN, " (%zu file%s, %s)\n", release->file_count, sw_plural(release->file_count),
            sw_size_text(release->package.size).text);
    cli_say(cli, CLI_DIM, "  content  %s\n  signer   %s\n", content.text, sw_public_key_text(&release->publisher).text);
    if (source->commit)
        cli_say(cli, CLI_DIM, "  source   %s at %.12s%s\n",
                source->repository ? source->repository : "a repository with no remote", source->commit,
                source->dirty ? ", with uncommitted changes" : "");
    cli_print(cli, CLI_PLAIN, "%s\n", path);
}

static bool build_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_draft draft;
    sw_release release;
    SW_AUTO(sw_secret_key) key = NULL;
    SW_AUTO_BUF sw_buf package = {0};
    if (!sw_draft_open(cli->operands.count ? cli_operand(cli, 0) : ".", cli->arena, &draft, err) ||
        !sw_draft_settle_version(cli->context, &draft, cli_flag_value(cli, "version"), cli->arena, err) ||
        !sw_keyring_unlock(cli->context, cli_flag_value(cli, "key"), &key, err) ||
        !sw_draft_build(cli->context, &draft, NULL, key, cli->arena, &package, &release, err))
        return false;
    const char *path = output_path(cli, &release);
    sw_digest digest;
    if (!check_replaceable(path, err) || !sw_package_hash(&release.package, 0, &digest, err) ||
        !sw_package_save(&release.package, path, err))
        return false;
    show(cli, &release, path, &digest);
    return true;
}

const cli_command cli_build = {
    .name = "build",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Pack a skill into one signed file",
    .description =
        "Leaves out what git ignores, and refuses private keys and .env files. The same files always give the same "
        "content digest. Prints the package's path.",
    .operands = "[DIR]",
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "output",
             .letter = 'o',
             .value = "FILE",
             .help = "Where to write it, in place of ./NAME-VERSION.swpkg"},
            {.name = "version", .value = "V", .help = "The version, for a skill that names none"},
            {.name = "key", .value = "NAME|FILE", .help = "Sign with this key in place of the default"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm build", "Pack the skill in this folder"},
            {"swpm build skills/pdf --version 1.0.0 -o dist/", "Pack one that has no version of its own"},
            {0},
        },
    .run = build_run,
};
