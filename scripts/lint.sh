#!/usr/bin/env bash
# Checks the given files, or all: clang-format and clang-tidy, shellcheck, flake8, and mypy on what is not a test.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

need build test lint
[[ -f build/build.ninja ]] || compile build
compile build build.ninja
status=0
sources_matching '\.[ch]$' "$@" | xargs -r clang-format --dry-run -Werror || status=1
sources_matching '\.c$' "$@" | xargs -r -n 4 -P "$(nproc)" clang-tidy -p build --quiet 2> >(grep -v ' generated\.$' >&2) || status=1
sources_matching '\.sh$|^dev$|^\.ci/run$' "$@" | xargs -r shellcheck -x || status=1
sources_matching '\.py$' "$@" | xargs -r "$PYTHON" -m flake8 || status=1
# Each skill is a program of its own, and module names repeat between them.
mapfile -t typed < <(sources_matching '\.py$' "$@" | grep -Ev '^tests/|(^|/)(test_[^/]*|conftest)\.py$')
for program in $(printf '%s\n' "${typed[@]}" | sed -E 's#^(skills/[^/]+|[^/]+)/.*#\1#' | sort -u); do
    printf '%s\n' "${typed[@]}" | grep "^$program/" | MYPYPATH=$program:swpm/run/host:python xargs "$PYTHON" -m mypy || status=1
done
exit "$status"
