#!/usr/bin/env bash
# Makes the Debian packages swpm, libswpm0 and libswpm-dev, in build/packages/ or the folder given.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

need package
build_with_vectors
if [[ ! -f build/share/swpm/word-vectors ]]; then
    echo "error: a package needs the word vectors; run scripts/vectors.sh to see why they cannot be made" >&2
    exit 1
fi

umask 022
out=${1:-build/packages}
[[ $# == 0 || $out == /* ]] || out=${SWPM_DEV_CALLER:-$PWD}/$out
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$(build/bin/swpm --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The swpm contributors} <${DEBEMAIL:-swpm@example.org}>"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH

# libraries KIND: the Debian packages that hold the libraries which the build links statically, or loads on demand.
libraries() {
    sed -n "s/^SWPM_$1_[^:]*:FILEPATH=//p" build/CMakeCache.txt | xargs realpath | xargs dpkg-query -S | cut -d : -f 1 | sort -u
}

# needed_by FILE...: what they link or load.
needed_by() {
    mkdir -p "$work/debian"
    touch "$work/debian/control"
    (cd "$work" && dpkg-shlibdeps -O "$@") | sed 's/^shlibs:Depends=//' | tr -d '\n'
    libraries LAZY | xargs printf ', %s'
}

stage() {
    cmake --install build --prefix "$work/$1/usr" --component "$2" >/dev/null
    local docs=$work/$1/usr/share/doc/$1
    mkdir -p "$docs" "$work/$1/DEBIAN"
    rm -f "$docs/LICENSE"
    cp LICENSE "$docs/copyright"
    printf '%s (%s) stable; urgency=medium\n\n  * See CHANGELOG.md in the documents of swpm.\n\n -- %s  %s\n' swpm "$version" \
        "$maintainer" "$(date -Rud "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$docs/changelog.gz"
}

# pack NAME SECTION, with the rest of its control file on standard input.
pack() {
    local root=$work/$1
    {
        printf 'Package: %s\nSource: swpm\nVersion: %s\nArchitecture: %s\n' "$1" "$version" "$architecture"
        printf 'Maintainer: %s\nSection: %s\nPriority: optional\n' "$maintainer" "$2"
        printf 'Installed-Size: %s\n' "$(du -sk --apparent-size "$root/usr" | cut -f 1)"
        cat
    } >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$root" "$out/${1}_${version}_$architecture.deb" >/dev/null
    echo "$out/${1}_${version}_$architecture.deb"
}

mkdir -p "$out"
stage swpm programs
usr=$work/swpm/usr
strip --remove-section=.comment "$usr"/bin/*
gzip -9n "$usr"/share/man/man?/*
mv "$usr/share/zsh/site-functions" "$usr/share/zsh/vendor-completions" # Where Debian's zsh looks.
# The licences of what is linked in, or derived from, ask for their notices to travel with it.
{
    printf '\nshare/swpm/word-vectors is derived from GloVe (Pennington, Socher and Manning, 2014),\n'
    printf 'which is in the public domain under the PDDL 1.0.\n'
    libraries STATIC | while read -r library; do
        printf '\n==== %s, which is linked into the programs ====\n\n' "$library"
        cat "/usr/share/doc/$library/copyright"
    done
} >"$usr/share/doc/swpm/THIRD-PARTY"
install -D -m 644 scripts/swpm.lintian-overrides "$usr/share/lintian/overrides/swpm"
# shellcheck disable=SC2016 # These are dpkg-query's variables.
pack swpm utils <<CONTROL
Depends: $(needed_by "$usr"/bin/*), ca-certificates, git, python3
Recommends: python3-pip, python3-venv, python3-yaml
Suggests: lighttpd, python3-pytest
Built-Using: $(libraries STATIC | xargs dpkg-query -W -f '${source:Package} (= ${source:Version}), ' | sed 's/, $//')
Description: package manager and signed registry for AI agents' skills
 swpm installs, pins, audits and runs skills: signed by their authors, logged
 by a registry, checked on disk and confined when they run. swpm-registry
 serves a registry from any web server.
CONTROL

stage libswpm0 library
strip --strip-unneeded --remove-section=.comment "$work"/libswpm0/usr/lib/libswpm.so.0
echo 'activate-noawait ldconfig' >"$work/libswpm0/DEBIAN/triggers"
echo "libswpm 0 libswpm0 (>= $version)" >"$work/libswpm0/DEBIAN/shlibs"
pack libswpm0 libs <<CONTROL
Depends: $(needed_by "$work"/libswpm0/usr/lib/libswpm.so.0), swpm (= $version)
Description: library to find, declare and call AI agents' skills
 libswpm gives a program the skills that swpm has installed, in its own process.
CONTROL

stage libswpm-dev development
pack libswpm-dev libdevel <<CONTROL
Depends: libswpm0 (= $version)
Description: library to find, declare and call AI agents' skills (development)
 The header and the pkg-config file for building programs with libswpm.
CONTROL
