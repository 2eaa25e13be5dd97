#!/usr/bin/env bash
# Runs one libFuzzer target, or all, under ASan and UBSan. Inputs that break one are left in build-fuzz/findings/.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

mapfile -t targets < <(basename -s _fuzz.c tests/fuzz/*_fuzz.c)
if [[ ${1:-} != all ]]; then
    if [[ ! -f tests/fuzz/${1:-}_fuzz.c ]]; then
        echo "error: name \`all\`, or one of: ${targets[*]}" >&2
        exit 2
    fi
    targets=("$1")
fi
seconds=${2:-600}
length=-max_total_time=$seconds
((seconds)) || length=-runs=0 # Only the inputs that are kept.

need build fuzz
compile build-fuzz "${targets[@]/%/_fuzz}"
status=0
for target in "${targets[@]}"; do
    corpora=("build-fuzz/corpus/$target")
    [[ ! -d tests/fuzz/corpus/$target ]] || corpora+=("tests/fuzz/corpus/$target")
    mkdir -p "${corpora[0]}" build-fuzz/findings
    log=build-fuzz/$target.log
    if "build-fuzz/fuzz/${target}_fuzz" "$length" -print_final_stats=1 \
        -artifact_prefix="build-fuzz/findings/$target-" "${corpora[@]}" &>"$log"; then
        echo "$target: $(grep -E '^Done ' "$log")"
    else
        status=1
        tail -n 60 "$log"
    fi
done
exit "$status"
