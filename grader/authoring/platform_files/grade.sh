#!/bin/sh
# Usage: grade.sh PLATFORM ROOT
source=$(cd "$(dirname "$0")" && pwd)
tools=${RUNGRADER_TOOLS:-/opt/rungrader}
export PATH="$tools/bin:$PATH"
[ ! -d "$tools/lib/jvm" ] || export JAVA_HOME="$tools/lib/jvm"
export PYTHONPATH="$source/lib:$tools/packages" PYTHONUTF8=1 XDG_CACHE_HOME="${TMPDIR:-/tmp}/rungrader-cache-$(id -u)"
export JUNIT_HOME="$source/lib/junit"
# The version that the assignment was verified with, or else any that can run the grader.
for fits in '"%d.%d" % sys.version_info[:2] == "@PYTHON@"' 'sys.version_info >= (3, 11)'; do
    for python in "$tools/bin/python3" /usr/bin/python3 python@PYTHON@ python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c "import sys; sys.exit(not ($fits))" 2>/dev/null; then
            exec "$python" -P -m grader.hosted.main "$1" "$source" "$2"
        fi
    done
done
echo "The grader needs Python 3.11 or newer, which this image lacks. This is not your fault: tell your course's staff."
exit 3
