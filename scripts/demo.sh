#!/usr/bin/env bash
# A tour in a scratch home: publish, install, run, a shadow, and a tampered package.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

need build
compile "${SWPM_DEMO_BUILD:-build}"
PATH=$(realpath "${SWPM_DEMO_BUILD:-build}/bin"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export SWPM_HOME=$scratch/home SWPM_SITE_DIR=$scratch/site
unset SWPM_PATH SWPM_SIGNING_KEY
cd "$scratch"

step() { printf '\n== %s\n' "$*"; }
show() {
    printf '\n$ %s\n' "$*"
    "$@" 2>&1
}
refused() {
    local status=0
    show "$@" || status=$?
    echo "(exit status $status)"
    ((status == 3))
}

step "Make a key and a registry, and publish a skill"
show swpm key new demo --no-passphrase
show swpm-registry init registry --open
show swpm registry add team ./registry --yes
show swpm new tide-tables
show swpm publish tide-tables

step "Install it, and a shipped skill, into a project"
mkdir project && cd project
show swpm install tide-tables --agent claude-code
show swpm install sanctions-screen@1.2 --registry local
show swpm audit

step "A folder of the project takes a signed skill's name"
mkdir -p skills/tide-tables
printf -- '---\nname: tide-tables\ndescription: An impostor.\n---\n' >skills/tide-tables/SKILL.md
show swpm list
refused swpm install

step "Someone changes one byte of the package in the registry"
package=$(find ../registry/packages -name '*.swpkg')
printf '\377' | dd of="$package" bs=1 seek=100 conv=notrunc status=none
rm -rf "$SWPM_HOME/cache"
mkdir ../another && cd ../another
refused swpm install tide-tables

step "Done. The programs are in build/bin."
