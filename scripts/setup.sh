# Sourced by the other scripts: `set_up EXTRAS DEBIAN_PACKAGES...` makes .venv and puts it on the PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

install_debian_packages() {
    local missing=() sudo=()
    for package in "$@"; do
        # Newer Debian releases renamed some libraries with the suffix t64.
        { dpkg-query -W -f='${Status}\n' "$package" "${package}t64" 2>/dev/null || true; } |
            grep 'ok installed' >/dev/null || missing+=("$package")
    done
    [ ${#missing[@]} -eq 0 ] && return
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian. Install the equivalents of these yourself: ${missing[*]}" >&2
        return
    fi
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

set_up() {
    local extras=$1 python=${PYTHON:-python3}
    shift
    "$python" -c 'import ensurepip' 2>/dev/null || set -- "$@" python3-venv
    install_debian_packages "$@"
    [ -x .venv/bin/pip ] || "$python" -m venv .venv
    export PATH="$PWD/.venv/bin:$PATH"
    local installed=".venv/installed$extras"
    if ! cmp -s pyproject.toml "$installed"; then
        echo "Installing catwarp$extras in .venv"
        pip install --quiet --disable-pip-version-check --editable ".$extras"
        cp pyproject.toml "$installed"
    fi
}
