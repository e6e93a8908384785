# Sourced by the other scripts: makes .venv, with the project and the given extras, and puts it on the PATH.
use_environment() {
    cd "$(dirname "$0")/.."
    if [ ! -x .venv/bin/pip ]; then
        for python in python3 python3.14 python3.13 python3.12 python3.11 python ""; do
            [ -n "$python" ] || { echo "Python 3.11 or newer is needed." >&2; exit 2; }
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -m venv .venv || { echo "On Debian or Ubuntu, install python3-venv first." >&2; exit 2; }
    fi
    extras=$(echo "${1:-plain}" | tr , ' ')
    is_stale=false
    for extra in $extras; do
        cmp -s pyproject.toml ".venv/installed-$extra" || is_stale=true
    done
    if $is_stale; then
        echo "Installing into .venv ..." >&2
        .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
        for extra in $extras; do
            cp pyproject.toml ".venv/installed-$extra"
        done
    fi
    PATH="$PWD/.venv/bin:$PATH"
}
