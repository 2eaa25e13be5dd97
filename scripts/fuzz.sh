#!/usr/bin/env bash
# Runs one libFuzzer target under ASan and UBSan. Inputs that break it are left in build-fuzz/findings/.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

target=${1:?name a target of tests/fuzz/}
need build fuzz
compile build-fuzz "${target}_fuzz"
corpora=("build-fuzz/corpus/$target")
[[ ! -d tests/fuzz/corpus/$target ]] || corpora+=("tests/fuzz/corpus/$target")
mkdir -p "${corpora[0]}" build-fuzz/findings
log=build-fuzz/$target.log
status=0
"build-fuzz/fuzz/${target}_fuzz" -max_total_time="${2:-600}" -print_final_stats=1 \
    -artifact_prefix="build-fuzz/findings/$target-" "${corpora[@]}" 2>"$log" || status=$?
if ((status)); then tail -n 60 "$log"; else grep -E '^Done ' "$log"; fi
exit "$status"
