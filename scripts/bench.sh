#!/usr/bin/env bash
# Runs one benchmark of tests/bench/, which shares the end-to-end tests' helpers.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

topic=${1:-install}
shift || true
need build test bench
build_with_vectors
compile build floor
PYTHONPATH=tests/e2e exec "$PYTHON" "tests/bench/$topic.py" "$@"
