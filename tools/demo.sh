#!/usr/bin/env bash
# tools/demo.sh [FILE [ID LABEL]]
#
# Installs what is missing, then cross-validates MILES, SimpleMI and MIWrapper (10 x 10) on musk1 or
# on FILE. ID and LABEL are column names or positions, for a file that does not say which they are.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

if [ $# -gt 0 ] && [ ! -e "$1" ]; then
  echo "There is no file '$1'. Usage: tools/demo.sh [FILE [ID LABEL]]" >&2
  exit 2
fi
need_r
need_r_packages Imports LinkingTo
case $(echo "${1:-}" | tr '[:upper:]' '[:lower:]') in
  *.xls | *.xlsx) need_r_packages readxl ;;
  *.mat) need_r_packages R.matlab ;;
esac
install_multinst
Rscript "$root/tools/demo.R" "$@"
