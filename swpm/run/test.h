/* Runs a skill's `examples` and its `test_skill.py`: offline, in the sandbox, with no grants and no lasting state. */
#pragma once
#include "swpm/project/project.h"

typedef enum { SW_TEST_PASSED, SW_TEST_FAILED, SW_TEST_SKIPPED, SW_TEST_CANNOT_START } sw_test_outcome;

typedef struct {
    const char *name; /* "example 2", "test_skill.py::test_reset" */
    sw_test_outcome outcome;
    const char *detail; /* Why it did not pass, or NULL. Not yet safe for a terminal. */
} sw_test_case;

typedef struct {
    const char *skill;
    SW_VEC(sw_test_case) cases; /* Empty for a skill that has no tests. */
    size_t passed, failed, skipped, cannot_start;
} sw_test_report;

typedef struct {
    const char *folder; /* The skill in this folder, */
    const char *name;   /* or else the installed one of this name. */
    bool unconfined;
} sw_test_options;

/* `project` supplies dependencies and Python packages. The report lives in `arena`. A failing test is no error. */
SW_MUST_CHECK bool sw_test_skill(sw_project *project, const sw_test_options *options, sw_arena *arena,
                                 sw_test_report *out, sw_error **err);
