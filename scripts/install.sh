#!/usr/bin/env bash
# Builds swpm and installs it under a prefix, by default /usr/local.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

# ./dev has moved to the checkout, and a relative prefix is meant from where it was typed.
prefix=${1:-/usr/local}
[[ $prefix == /* ]] || prefix=${SWPM_DEV_CALLER:-$PWD}/$prefix

build_with_vectors
umask 022 # So that every user of the machine can enter the folders.
sudo=()
mkdir -p "$prefix" 2>/dev/null && [[ -w $prefix ]] || sudo=(sudo)
touch build/install_manifest.txt # If root made it, the next installation by its user would fail.
"${sudo[@]}" cmake --install build --prefix "$prefix" >/dev/null
list=$prefix/share/doc/swpm/installed-files
printf '%s\n' "$(<build/install_manifest.txt)" "$list" | "${sudo[@]}" tee "$list" >/dev/null
if [[ $prefix == /usr || $prefix == /usr/local ]]; then "${sudo[@]}" ldconfig; fi

echo "Installed $("$prefix/bin/swpm" --version) in $prefix" >&2
[[ :$PATH: == *":$prefix/bin:"* ]] || echo "hint: add $prefix/bin to PATH" >&2
