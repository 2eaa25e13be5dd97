#!/usr/bin/env bash
# Runs clang's static analyzer on the given files, or on all but the tests, and prints the findings that are new.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

# Left out: advice on padding, and the demand for Annex K functions.
checks='-*,clang-analyzer-*,-clang-analyzer-optin.*,-clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling'
need build test lint
compile build build.ninja
log=build/analyzer.log
# One file a process: with more, clang 14 loses track of va_start.
sources_matching '^(format|keys|swpm|registry-server|skills)/.*\.c$' "$@" |
    xargs -r -n 1 -P "$(nproc)" clang-tidy -p build --quiet --checks="$checks" --warnings-as-errors='-*' >"$log" 2>/dev/null

findings=$(sed -nE "s|^$PWD/([^:]+):[0-9:]+ warning: (.*) \[clang-analyzer.*|\1: \2|p" "$log" | sort -u)
if grep -vxFf scripts/analyzer-known.txt <<<"$findings"; then
    echo "$log has the path to each. Mend it, or add its line and why it cannot happen to scripts/analyzer-known.txt." >&2
    exit 1
fi
