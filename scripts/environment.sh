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
    stamp=".venv/installed-${1:-plain}"
    if ! cmp -s pyproject.toml "$stamp"; then
        echo "Installing into .venv ..." >&2
        .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
        cp pyproject.toml "$stamp"
    fi
    PATH="$PWD/.venv/bin:$PATH"
}
