#!/usr/bin/env bash
# Runs the unit and end-to-end tests on the optimised build, then on one with ASan and UBSan.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

builds=(build build-asan)
marks="not slow"
while [[ ${1:-} == --slow || ${1:-} == --sanitized-only ]]; do
    if [[ $1 == --slow ]]; then marks=""; else builds=(build-asan); fi
    shift
done

need build test
need_npm
build_with_vectors
for build in "${builds[@]}"; do
    if [[ $build != build ]]; then
        compile "$build"
        cp -n build/share/swpm/*vectors* "$build/share/swpm/" 2>/dev/null || true
    fi
    if (($#)); then
        SWPM_TEST_BUILD=$PWD/$build exec "$PYTHON" -m pytest -m "$marks" "$@"
    fi
    echo "Testing $build"
    compile "$build" unit-tests
    ctest --test-dir "$build" --output-on-failure -j "$(nproc)" --progress
    SWPM_TEST_BUILD=$PWD/$build "$PYTHON" -m pytest -m "$marks" -n "$(($(nproc) + 1))" --dist loadfile
done
