# shellcheck shell=sh
# Sourced by the scripts that build b2cu on a fresh machine. They set $root, the top of the repository, first.

build=${B2CU_BUILD_DIR:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)}

has() {
    command -v "$1" >/dev/null 2>&1
}

# Usage: require_tools PROGRAM:PACKAGE...
# Installs the Debian package of each missing program where apt is there, and elsewhere stops and names them.
require_tools() {
    missing=
    for tool; do
        has "${tool%%:*}" || missing="$missing ${tool#*:}"
    done
    # shellcheck disable=SC2086
    [ -z "$missing" ] || install_packages $missing
}

install_packages() {
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if ! has apt-get || ! has "${as_root:-env}"; then
        echo "These are missing: $*. Install them with your package manager, then run this again." >&2
        exit 1
    fi
    echo "These are missing: $*. Installing them with ${as_root:+sudo }apt-get."
    $as_root apt-get update -qq || echo "apt-get update failed; trying with the package lists at hand." >&2
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# Usage: configure_build [CMAKE_OPTION...]
configure_build() {
    require_tools cc:gcc c++:g++ make:make cmake:cmake bison:bison flex:flex
    if ! cmake --version | awk -F '[ .]' 'NR == 1 { exit !($3 > 3 || ($3 == 3 && $4 >= 25)) }'; then
        echo "b2cu needs CMake 3.25 or later, but this is $(cmake --version | head -n 1)." >&2
        echo "Get a newer one from https://cmake.org/download/, then run this again." >&2
        exit 1
    fi
    cmake -S "$root" -B "$build" --log-level=WARNING "$@"
}
