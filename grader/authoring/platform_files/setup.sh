#!/bin/sh
# Gradescope runs this when it builds the image. It installs only what is missing.
set -eu
source=${AUTOGRADER:-/autograder}/source
install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}
sh "$source/grade.sh" >/dev/null || install python3.11
needs=@NEEDS@
for need in $needs; do
    command -v "${need#*:}" >/dev/null || install "${need%:*}"
done
set -- @PACKAGES@
if [ $# -gt 0 ]; then
    python=$(sh "$source/grade.sh")
    "$python" -m pip --version >/dev/null 2>&1 || install python3-pip
    "$python" -m pip install --target /opt/rungrader-packages "$@"
fi
