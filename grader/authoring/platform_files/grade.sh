#!/bin/sh
# Usage: grade.sh PLATFORM ROOT. With no arguments, it prints the Python that it would use.
source=$(cd "$(dirname "$0")" && pwd)
for python in /usr/bin/python3 python3.14 python3.13 python3.12 python3.11 python3; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        [ $# -gt 0 ] || { command -v "$python"; exit; }
        export PYTHONPATH="$source/lib:/opt/rungrader-packages" PYTHONUTF8=1 XDG_CACHE_HOME="${TMPDIR:-/tmp}/rungrader-cache-$(id -u)"
        export JUNIT_HOME="$source/lib/junit"
        exec "$python" -P -m grader.classroom.hosted "$1" "$source" "$2"
    fi
done
echo "The grader needs Python 3.11 or newer, which this image lacks. This is not your fault: tell your course's staff."
exit 3
