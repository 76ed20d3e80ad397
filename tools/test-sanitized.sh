#!/usr/bin/env bash
# tools/test-sanitized.sh [FILTER]
#
# Runs the tests on a build with AddressSanitizer, UBSan and the standard library's assertions. Any
# finding stops the run. Needs Linux and g++.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

need_r
need_r_packages Imports LinkingTo Suggests
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/library"
copy_sources "$work/multinst"
cat > "$work/Makevars" << END
CXX17 = $(command -v ccache || true) g++ -fsanitize=address,undefined -fno-sanitize-recover=all
CXX17FLAGS = -O1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
END
if [ -d "${MULTINST_DATA:-}" ]; then MULTINST_DATA=$(cd "$MULTINST_DATA" && pwd); fi
cd "$work/multinst"
export R_LIBS=$work/library:$R_LIBS
R_MAKEVARS_USER=$work/Makevars R CMD INSTALL --no-docs --no-test-load . > "$work/install.log" 2>&1 ||
  { tail -n 60 "$work/install.log" >&2 && exit 1; }

# R itself is not instrumented, so the runtime has to be loaded first. R never frees everything.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 WEKA_JAR=none NOT_CRAN=true \
  Rscript "$root/tools/test.R" "$@"
