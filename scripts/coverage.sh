#!/usr/bin/env bash
# Runs the tests on a build that counts lines, and prints the share that ran in each top folder.
# Arguments choose end-to-end tests, as for pytest. build-coverage/coverage.txt lists each file's missed lines.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

build="build-coverage"
folders=(format keys swpm registry-server)

need build test coverage
build_with_vectors
compile "$build"
cp -n build/share/swpm/word-vectors "$build/share/swpm/" 2>/dev/null || true
find "$build" -name '*.gcda' -delete

# A failing test still counts its lines, so the report comes first and the failure after it.
status=0
if (($# == 0)); then
    compile "$build" unit-tests
    ctest --test-dir "$build" --output-on-failure -j "$(nproc)" --progress >&2 || status=1
fi
SWPM_TEST_BUILD=$PWD/$build "$PYTHON" -m pytest -m "not slow and not unsanitized" -n "$(nproc)" --dist loadfile "$@" >&2 || status=1

gcovr --root . -j "$(nproc)" "${folders[@]/#/--filter=}" --gcov-ignore-parse-errors \
    --txt "$build/coverage.txt" --csv "$build/coverage.csv" "$build"
echo '| Folder | Lines | Run | Coverage |'
echo '|---|---|---|---|'
for folder in "${folders[@]}"; do
    awk -F , -v folder="$folder/" 'index($1, folder) == 1 { lines += $2; run += $3 }
        END { printf "| `%s` | %d | %d | %.1f%% |\n", folder, lines, run, 100 * run / lines }' "$build/coverage.csv"
done
exit "$status"
