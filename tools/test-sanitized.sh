#!/usr/bin/env bash
# tools/test-sanitized.sh [--address | --thread | --lto] [FILTER]
#
# Runs the tests with 8 threads on a special build. Any finding stops the run. Needs Linux and g++.
#
#   --address  AddressSanitizer, UBSan and the standard library's assertions (the default)
#   --thread   ThreadSanitizer
#   --lto      link-time optimisation, which must give no warning. It finds two types of one name.
#
# The threads come from RcppParallel's tinythread backend: TBB starts no more of them than there are
# cores, and ThreadSanitizer cannot see how it synchronises them.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

mode=--address
if [[ ${1:-} == --* ]]; then mode=$1 && shift; fi
case $mode in
  --address)
    flags="-Og -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    runtime=libasan.so
    # R never frees everything.
    export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
    ;;
  --thread)
    flags="-Og -fsanitize=thread"
    runtime=libtsan.so
    export TSAN_OPTIONS="halt_on_error=1 report_signal_unsafe=0 suppressions=$root/tools/tsan.supp"
    ;;
  --lto)
    flags="-O1 -flto=auto -Wall -Wextra -Wno-cast-function-type -Wno-ignored-attributes"
    runtime=
    ;;
  *) echo "There is no option '$mode'." >&2 && exit 2 ;;
esac

need_r
need_r_packages Imports LinkingTo Suggests
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/library"
copy_sources "$work/multinst"
cat > "$work/Makevars" << END
CXX17 = $(command -v ccache || true) g++
CXX17FLAGS = $flags -fno-omit-frame-pointer
LDFLAGS += $flags
END
if [ -d "${MULTINST_DATA:-}" ]; then MULTINST_DATA=$(cd "$MULTINST_DATA" && pwd); fi
cd "$work/multinst"
export R_LIBS=$work/library:$R_LIBS CCACHE_DIR=${CCACHE_DIR:-$cache/ccache}
R_MAKEVARS_USER=$work/Makevars R CMD INSTALL --no-docs --no-test-load --no-byte-compile . \
  > "$work/install.log" 2>&1 || { tail -n 60 "$work/install.log" >&2 && exit 1; }
# Everything that the linker says follows the line that calls it.
if [ "$mode" = --lto ] && sed -n '/ -shared /,$p' "$work/install.log" | grep -A8 'warning:'; then
  exit 1
fi

export WEKA_JAR=none NOT_CRAN=true RCPP_PARALLEL_NUM_THREADS=8
export RCPP_PARALLEL_BACKEND=${RCPP_PARALLEL_BACKEND:-tinythread}
# R itself is not instrumented, so the sanitizer's runtime has to be loaded first.
preload=${runtime:+$(g++ -print-file-name="$runtime") $(g++ -print-file-name=libstdc++.so)}
LD_PRELOAD=$preload Rscript "$root/tools/test.R" "$@"
