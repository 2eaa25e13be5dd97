# shellcheck shell=bash
# What the tasks of ./dev share. They run from the top of the checkout.

# Debian's own, which sees the python3-* packages.
export PYTHON=/usr/bin/python3

# need GROUP...: installs what scripts/packages/GROUP*.txt list and the machine lacks.
need() {
    local group lists=() missing sudo=() services service
    for group; do lists+=(scripts/packages/"$group"*.txt); done
    mapfile -t missing < <(comm -23 <(sed 's/#.*//' "${lists[@]}" | xargs -n 1 | sort -u) \
        <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    # The web servers are for tests to start. None may come up as a service, now or at the next boot.
    services=$(ls /etc/init.d)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 RUNLEVEL=1 \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    for service in apache2 fcgiwrap lighttpd nginx; do
        if [[ -e /etc/init.d/$service ]] && ! grep -qx "$service" <<<"$services"; then
            "${sudo[@]}" /usr/sbin/update-rc.d "$service" disable
        fi
    done
}

# compile FOLDER [TARGET...]: the folder's name chooses the kind of build.
compile() {
    local folder=$1 options=()
    shift
    case $folder in
    build-asan) options=(-DSWPM_SANITIZE=ON) ;;
    build-fuzz) options=(-DSWPM_SANITIZE=ON -DSWPM_FUZZ=ON -DCMAKE_C_COMPILER=clang) ;;
    build-coverage) options=(-DSWPM_COVERAGE=ON) ;;
    esac
    if command -v ccache >/dev/null; then options+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache); fi
    [[ -f $folder/build.ninja ]] || cmake -S . -B "$folder" -G Ninja --log-level=WARNING "${options[@]}" >/dev/null
    local quiet=()
    [[ -t 1 ]] || quiet=(--quiet)
    ninja -C "$folder" -j "$(nproc)" -k 20 "${quiet[@]}" "$@" >&2
}

# Any npm will do, so Debian's is installed only where there is none.
need_npm() {
    command -v npm >/dev/null || need npm
}

build_with_vectors() {
    need build
    compile build
    if [[ ! -f build/share/swpm/word-vectors ]]; then
        need_npm
        bash scripts/vectors.sh || echo "warning: no word vectors were made, so \`swpm find\` matches keywords only" >&2
    fi
}

# sources_matching REGEX [FILE...]: those of the files, or of the whole checkout, whose path matches.
sources_matching() {
    local pattern=$1
    shift
    if (($#)); then printf '%s\n' "$@"; else git ls-files --cached --others --exclude-standard; fi |
        { grep -E "$pattern" || true; } | while read -r file; do if [[ -f $file ]]; then echo "$file"; fi; done
}
