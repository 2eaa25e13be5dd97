/* Who may log what, and which changes of publisher a client follows. */
#include "keys/registry/replay.h"
#include "tests/unit/keys/registry/memory_registry.h"

/* `subject` is NULL for an entry about the key of `about`. */
typedef struct {
    person who;
    sw_log_kind kind;
    const char *subject, *version;
    person key, about;
    const char *refusal;
} step;

#define PUBLISH(who, name, number) who, SW_LOG_PUBLISH, name, number
#define ADD(who, name, added) who, SW_LOG_OWNER_ADD, name, .key = added
#define REMOVE(who, name, removed) who, SW_LOG_OWNER_REMOVE, name, .key = removed
#define ASSIGN(who, name, owner) who, SW_LOG_ASSIGN, name, .key = owner
#define ROTATE(who, next) who, SW_LOG_KEY_ROTATE, .key = next, .about = who
#define REVOKE_KEY(who, whose) who, SW_LOG_KEY_REVOKE, .about = whose
#define ALLOW(whose) ONLINE, SW_LOG_ALLOW, .about = whose
#define DISALLOW(whose) ONLINE, SW_LOG_DISALLOW, .about = whose
#define CLOSE ONLINE, SW_LOG_DISALLOW, SW_SUBJECT_ANYONE
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum { MOST_STEPS = 10 };

static sw_entry draft_of(memory_registry *registry, const step *next)
{
    const char *subject =
        next->subject ? next->subject : sw_subject_of_key(registry->arena, key_of(registry, next->about));
    sw_entry draft = release_draft(subject, next->version, next->version);
    draft.kind = next->kind;
    draft.key = *key_of(registry, next->key);
    draft.reason = "why";
    return draft;
}

/* Each step is a commit, so that the next is judged on what is read back from the index. */
static const sw_entry *play(memory_registry *registry, const char *label, const step *steps)
{
    const sw_entry *entry = NULL;
    for (const step *next = steps; next < steps + MOST_STEPS && next->who != ROOT; next++) {
        const sw_entry draft = draft_of(registry, next);
        sw_writer *writer = begin(registry);
        SW_AUTO(sw_error) refusal = NULL;
        if (sw_writer_apply_draft(writer, &draft, registry->keys[next->who], NOW, &entry, &refusal))
            commit_as(registry, writer, ONLINE);
        if (!sw_equal(refusal ? refusal->code : NULL, next->refusal))
            fail_msg("%s: step %td gave %s", label, next - steps + 1, refusal ? sw_error_text(refusal) : "success");
    }
    MUST(sw_registry_replay(read_registry(registry), NULL, NULL, err));
    return entry;
}

static void each_entry_needs_its_right(void **state)
{
    (void)state;
    static const struct {
        const char *label;
        step steps[MOST_STEPS];
    } stories[] = {
        {"a name is its first publisher's",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {PUBLISH(BOB, "pdf", "2.0.0"), .refusal = "not_owner"},
          {PUBLISH(ONLINE, "pdf", "2.0.0"), .refusal = "not_owner"},
          {BOB, SW_LOG_YANK, "pdf", "1.0.0", .refusal = "not_owner"},
          {ADD(BOB, "pdf", BOB), .refusal = "not_owner"},
          {ADD(BOB, "unknown", BOB), .refusal = "not_found"},
          {ASSIGN(BOB, "pdf", BOB), .refusal = "not_owner"}}},
        {"a version is never replaced",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {PUBLISH(ALICE, "pdf", "1.0.0"), .refusal = "no_change"},
          {PUBLISH(ALICE, "pdf", "1.0.0+other"), .refusal = "version_exists"},
          {ALICE, SW_LOG_REVOKE, "pdf", "1.0.0"},
          {PUBLISH(ALICE, "pdf", "1.0.0+other"), .refusal = "version_exists"}}},
        {"a yank can be undone and a revocation cannot",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {ALICE, SW_LOG_YANK, "pdf", "9.0.0", .refusal = "not_found"},
          {ALICE, SW_LOG_YANK, "pdf", "1.0.0"},
          {ALICE, SW_LOG_YANK, "pdf", "1.0.0", .refusal = "no_change"},
          {ALICE, SW_LOG_UNYANK, "pdf", "1.0.0"},
          {ALICE, SW_LOG_UNYANK, "pdf", "1.0.0", .refusal = "no_change"},
          {ONLINE, SW_LOG_REVOKE, "pdf", "1.0.0"},
          {ALICE, SW_LOG_REVOKE, "pdf", "1.0.0", .refusal = "no_change"},
          {ALICE, SW_LOG_UNYANK, "pdf", "1.0.0", .refusal = "revoked"}}},
        {"owners come and go, but one stays",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {REMOVE(ALICE, "pdf", ALICE), .refusal = "last_owner"},
          {REMOVE(ALICE, "pdf", BOB), .refusal = "not_found"},
          {ADD(ALICE, "pdf", BOB)},
          {ADD(ALICE, "pdf", BOB), .refusal = "no_change"},
          {REMOVE(BOB, "pdf", ALICE)},
          {PUBLISH(ALICE, "pdf", "2.0.0"), .refusal = "not_owner"},
          {PUBLISH(BOB, "pdf", "2.0.0")}}},
        {"a scope's owners own its names, for as long as they own it",
         {{PUBLISH(ALICE, "acme/pdf", "1.0.0"), .refusal = "not_owner"},
          {ALICE, SW_LOG_CLAIM, "acme/"},
          {BOB, SW_LOG_CLAIM, "acme/", .refusal = "not_owner"},
          {PUBLISH(BOB, "acme/pdf", "1.0.0"), .refusal = "not_owner"},
          {ADD(ALICE, "acme/", BOB)},
          {PUBLISH(BOB, "acme/pdf", "1.0.0")},
          {REMOVE(ALICE, "acme/", BOB)},
          {PUBLISH(BOB, "acme/pdf", "2.0.0"), .refusal = "not_owner"},
          {PUBLISH(ALICE, "acme/pdf", "2.0.0")}}},
        {"an owner of one name in a scope has no other",
         {{ALICE, SW_LOG_CLAIM, "acme/"},
          {ADD(ALICE, "acme/pdf", BOB)},
          {PUBLISH(BOB, "acme/pdf", "1.0.0")},
          {PUBLISH(BOB, "acme/csv", "1.0.0"), .refusal = "not_owner"},
          {REMOVE(BOB, "acme/pdf", ALICE), .refusal = "not_found"},
          {REMOVE(ALICE, "acme/pdf", BOB)},
          {PUBLISH(BOB, "acme/pdf", "2.0.0"), .refusal = "not_owner"}}},
        {"a rotation moves everything to the new key",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {THIEF, SW_LOG_KEY_ROTATE, .key = THIEF, .about = ALICE, .refusal = "not_owner"},
          {ROTATE(ALICE, BOB)},
          {ROTATE(ALICE, BOB), .refusal = "no_change"},
          {ROTATE(ALICE, THIEF), .refusal = "key_retired"},
          {ROTATE(BOB, ALICE), .refusal = "key_retired"},
          {PUBLISH(ALICE, "pdf", "2.0.0"), .refusal = "key_retired"},
          {PUBLISH(BOB, "pdf", "2.0.0")},
          {REMOVE(BOB, "pdf", BOB), .refusal = "last_owner"},
          {REVOKE_KEY(BOB, ALICE)}}},
        {"a revoked key signs nothing, and the operator recovers its name",
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {REVOKE_KEY(THIEF, ALICE), .refusal = "not_owner"},
          {REVOKE_KEY(ALICE, ALICE)},
          {ADD(ALICE, "pdf", THIEF), .refusal = "key_retired"},
          {PUBLISH(BOB, "pdf", "2.0.0"), .refusal = "not_owner"},
          {ASSIGN(ONLINE, "csv", ALICE), .refusal = "key_retired"},
          {ASSIGN(ONLINE, "pdf", BOB)},
          {PUBLISH(BOB, "pdf", "2.0.0")}}},
        {"a closed registry takes allowed keys and their successors",
         {{CLOSE},
          {PUBLISH(ALICE, "pdf", "1.0.0"), .refusal = "not_allowed"},
          {ALICE, SW_LOG_ALLOW, .about = ALICE, .refusal = "not_owner"},
          {ALLOW(ALICE)},
          {ROTATE(ALICE, BOB)},
          {PUBLISH(BOB, "pdf", "1.0.0")},
          {DISALLOW(BOB)},
          {BOB, SW_LOG_YANK, "pdf", "1.0.0"},
          {ROTATE(BOB, CAROL)},
          {PUBLISH(CAROL, "pdf", "2.0.0"), .refusal = "not_allowed"}}},
        {"an open registry can shut one key out",
         {{DISALLOW(THIEF)},
          {PUBLISH(THIEF, "pdf", "1.0.0"), .refusal = "not_allowed"},
          {PUBLISH(BOB, "pdf", "1.0.0")}}},
    };
    for (size_t i = 0; i < SW_COUNT(stories); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        play(open_registry(arena), stories[i].label, stories[i].steps);
    }
}

static bool follows(memory_registry *registry, person pinned, const sw_entry *release)
{
    bool answer = false;
    MUST(sw_reader_publisher_follows(read_registry(registry), key_of(registry, pinned), release, &answer, err));
    return answer;
}

static void a_new_publisher_is_followed_only_by_owners_signatures(void **state)
{
    (void)state;
    static const struct {
        const char *label;
        bool followed; /* From Alice to the signer of the last step. */
        step steps[MOST_STEPS];
    } stories[] = {
        {"added", true, {{PUBLISH(ALICE, "pdf", "1.0.0")}, {ADD(ALICE, "pdf", BOB)}, {PUBLISH(BOB, "pdf", "2.0.0")}}},
        {"rotated, and added by the new key",
         true,
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {ROTATE(ALICE, BOB)},
          {ADD(BOB, "pdf", CAROL)},
          {PUBLISH(CAROL, "pdf", "2.0.0")}}},
        {"the owner who added her",
         true,
         {{PUBLISH(BOB, "pdf", "1.0.0")},
          {ADD(BOB, "pdf", ALICE)},
          {PUBLISH(ALICE, "pdf", "2.0.0")},
          {PUBLISH(BOB, "pdf", "3.0.0")}}},
        {"added to the scope by its other owner",
         true,
         {{BOB, SW_LOG_CLAIM, "a/"},
          {ADD(BOB, "a/", ALICE)},
          {PUBLISH(ALICE, "a/pdf", "1.0.0")},
          {ADD(BOB, "a/", CAROL)},
          {PUBLISH(CAROL, "a/pdf", "2.0.0")}}},
        {"assigned by the operator",
         false,
         {{PUBLISH(ALICE, "pdf", "1.0.0")}, {ASSIGN(ONLINE, "pdf", THIEF)}, {PUBLISH(THIEF, "pdf", "2.0.0")}}},
        {"assigned, and then made to look shared",
         false,
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {ASSIGN(ONLINE, "pdf", THIEF)},
          {ADD(THIEF, "pdf", ALICE)},
          {PUBLISH(ALICE, "pdf", "2.0.0")},
          {ADD(THIEF, "pdf", BOB)},
          {PUBLISH(BOB, "pdf", "3.0.0")}}},
        {"added with a key that was then revoked",
         false,
         {{PUBLISH(ALICE, "pdf", "1.0.0")},
          {ADD(ALICE, "pdf", THIEF)},
          {REVOKE_KEY(ALICE, ALICE)},
          {PUBLISH(THIEF, "pdf", "2.0.0")}}},
        {"in a history that she never signed",
         false,
         {{PUBLISH(THIEF, "pdf", "1.0.0")}, {ADD(THIEF, "pdf", ALICE)}, {PUBLISH(THIEF, "pdf", "2.0.0")}}},
    };
    for (size_t i = 0; i < SW_COUNT(stories); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        memory_registry *registry = open_registry(arena);
        if (follows(registry, ALICE, play(registry, stories[i].label, stories[i].steps)) != stories[i].followed)
            fail_msg("%s", stories[i].label);
    }
}

static void a_stolen_online_key_cannot_forge_a_succession(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    play(registry, "forged", (step[MOST_STEPS]){{PUBLISH(THIEF, "pdf", "0.1.0")}, {ADD(THIEF, "pdf", ALICE)}});
    forge(registry, THIEF, ALICE, release_draft("pdf", "1.0.0", "hers"));
    assert_false(follows(registry, ALICE, log_one(registry, THIEF, release_draft("pdf", "2.0.0", "his"))));
}

static void a_client_refuses_a_history_that_breaks_the_rules(void **state)
{
    (void)state;
    static const struct {
        step forged;
        person claimed;
    } cases[] = {
        {{PUBLISH(THIEF, "pdf", "2.0.0"), .refusal = "not_owner"}, THIEF},
        {{ADD(THIEF, "pdf", THIEF), .refusal = "bad_signature"}, ALICE},
        {{PUBLISH(ALICE, "pdf", "1.0.0+again"), .refusal = "malformed"}, ALICE},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        memory_registry *registry = open_registry(arena);
        log_one(registry, ALICE, release_draft("pdf", "1.0.0", "hers"));
        forge(registry, cases[i].forged.who, cases[i].claimed, draft_of(registry, &cases[i].forged));
        sw_entries releases;
        MUST_FAIL(sw_reader_releases(read_registry(registry), "pdf", &releases, err), cases[i].forged.refusal);
    }
}

static void a_request_holds_for_one_registry_one_history_and_one_hour(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    const sw_entry *first = apply(registry, begin(registry), ALICE, release_draft("pdf", "1.0.0", "a"));
    const sw_entry *entry = NULL;
    MUST_FAIL(sw_writer_apply(begin(found_registry(arena, BOB)), first->text, &entry, err), "bad_signature");
    MUST_FAIL(sw_writer_apply(begin(registry), sw_entry_text(arena, NOW + SW_HOUR + 1, first->request), &entry, err),
              "expired");

    sw_writer *writer = begin(registry);
    MUST(sw_writer_apply(writer, first->text, &entry, err));
    MUST_FAIL(sw_writer_apply(writer, first->text, &entry, err), "conflict");
    const sw_entry *second = apply(registry, writer, ALICE, release_draft("pdf", "2.0.0", "b"));
    log_one(registry, ALICE, release_draft("pdf", "1.0.0", "another"));
    MUST_FAIL(sw_writer_apply(begin(registry), second->text, &entry, err), "bad_signature");
}

static void an_entry_says_whether_it_can_be_skipped(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    log_one(registry, ALICE, release_draft("pdf", "1.0.0", "a"));
    const sw_entry *skipped = log_one(registry, BOB, (sw_entry){.kind = SW_LOG_SKIPPABLE, .subject = "pdf"});
    log_one(registry, ALICE, release_draft("pdf", "2.0.0", "b"));
    sw_entries releases;
    MUST(sw_reader_releases(read_registry(registry), "pdf", &releases, err));
    assert_int_equal(releases.count, 2);

    sw_entry *entry = NULL;
    char *text = sw_arena_str(arena, skipped->text);
    *strstr(text, "x-other") = 'y';
    MUST_FAIL(sw_entry_parse(sw_str_from(text), 0, arena, &entry, err), "newer_format");
    memcpy(strstr(text, "y-other"), "x-\n", 3); /* It would be two lines of a shard. */
    MUST_FAIL(sw_entry_parse(sw_str_from(text), 0, arena, &entry, err), "bad_entry");
    MUST_FAIL(sw_entry_parse(SW_STR("2 of a later day"), 0, arena, &entry, err), "newer_format");
}

static void a_release_has_the_state_of_its_version_or_its_key(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    play(registry, "states",
         (step[MOST_STEPS]){{PUBLISH(ALICE, "pdf", "1.0.0+a")},
                            {PUBLISH(ALICE, "pdf", "2.0.0")},
                            {ALICE, SW_LOG_YANK, "pdf", "1.0.0"},
                            {ALICE, SW_LOG_REVOKE, "pdf", "2.0.0"},
                            {REVOKE_KEY(BOB, BOB)}});
    const sw_revocations *list = NULL;
    MUST(sw_reader_revocations(read_registry(registry), &list, err));
    assert_int_equal(sw_revocations_status(list, "pdf", "1.0.0+a", key_of(registry, ALICE)).state, SW_RELEASE_YANKED);
    assert_int_equal(sw_revocations_status(list, "pdf", "1.0.0+a", key_of(registry, BOB)).state, SW_RELEASE_REVOKED);
    assert_string_equal(sw_revocations_status(list, "pdf", "2.0.0", NULL).cause->reason, "why");
    assert_string_equal(sw_release_state_name(sw_revocations_status(list, "csv", "2.0.0", NULL).state), "live");
}

static void a_filling_revocation_list_keeps_its_last_room_for_the_operator(void **state)
{
    (void)state;
    static const struct {
        size_t quarters_used;
        step next;
    } cases[] = {
        {2, {ALICE, SW_LOG_YANK, "pdf", "1.0.0", .refusal = "list_full"}},
        {2, {ALICE, SW_LOG_REVOKE, "pdf", "1.0.0"}},
        {3, {REVOKE_KEY(BOB, BOB), .refusal = "list_full"}},
        {3, {ONLINE, SW_LOG_REVOKE, "pdf", "1.0.0"}},
        {4, {ONLINE, SW_LOG_REVOKE, "pdf", "1.0.0", .refusal = "list_full"}},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    log_one(registry, ALICE, release_draft("pdf", "1.0.0", "a"));
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        const step *next = &cases[i].next;
        const sw_entry draft = draft_of(registry, next), *entry = NULL;
        sw_writer *writer = begin(registry);
        sw_buf *list = &sw_writer_ledger(writer)->authority.revocations->text;
        const size_t used = SW_REVOCATIONS_MAX_BYTES / 4 * cases[i].quarters_used;
        sw_buf_reserve(list, used + SW_ENTRY_MAX_BYTES);
        sw_buf_set_length(list, used);
        SW_AUTO(sw_error) refusal = NULL;
        const bool taken = sw_writer_apply_draft(writer, &draft, registry->keys[next->who], NOW, &entry, &refusal);
        if (!sw_equal(taken ? NULL : refusal->code, next->refusal))
            fail_msg("case %zu gave %s", i + 1, taken ? "success" : sw_error_text(refusal));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_needs_its_right),
        cmocka_unit_test(a_new_publisher_is_followed_only_by_owners_signatures),
        cmocka_unit_test(a_stolen_online_key_cannot_forge_a_succession),
        cmocka_unit_test(a_client_refuses_a_history_that_breaks_the_rules),
        cmocka_unit_test(a_request_holds_for_one_registry_one_history_and_one_hour),
        cmocka_unit_test(an_entry_says_whether_it_can_be_skipped),
        cmocka_unit_test(a_release_has_the_state_of_its_version_or_its_key),
        cmocka_unit_test(a_filling_revocation_list_keeps_its_last_room_for_the_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
