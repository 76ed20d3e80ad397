#!/usr/bin/env bash
# tools/test.sh [FILTER]
#
# Installs what is missing, then runs the tests, or the files whose names match FILTER. Tests on the
# benchmark sets run if MULTINST_DATA names their folder.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

need_r
need_r_packages Imports LinkingTo Suggests
want_weka
install_multinst
if [ -d "${MULTINST_DATA:-}" ]; then MULTINST_DATA=$(cd "$MULTINST_DATA" && pwd); fi
cd "$root"
NOT_CRAN=true Rscript tools/test.R "$@"
