#!/usr/bin/env bash
# tools/demo.sh [FILE [ID LABEL [TABLE GROUP]]]
#
# Installs what is missing, then cross-validates three learners on musk1 or on FILE, which may be a
# folder with a file per bag. ID and LABEL are column names or positions, for a file that does not
# say which they are, or for a TABLE of labels. Bags and rows of TABLE without a partner are left
# out. Bags that agree in the column GROUP, such as a patient's, stay in the same fold.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

fail() { echo "$1 Usage: tools/demo.sh [FILE [ID LABEL [TABLE GROUP]]]" >&2 && exit 2; }
[ $# -le 5 ] || fail "There are too many arguments."
[ $# -eq 0 ] || [ -e "$1" ] || fail "There is no file '$1'."
[ $# -lt 4 ] || [ -e "$4" ] || [ -e "$1/$4" ] || fail "There is no table '$4'."

need_r
need_r_packages Imports LinkingTo
files=$({ [ $# -eq 0 ] || ls -- "$1"; } && echo "${4:-}")
need_for() { if grep -qiE "[.]($1)$" <<< "$files"; then need_r_packages "$2"; fi; }
need_for 'xls[xm]?' readxl
need_for mat R.matlab
need_for 'h5|hdf5|h5ad' hdf5r
need_for 'parquet|pq' nanoparquet
need_for 'zip|pt|npz' zip
install_multinst
Rscript "$root/tools/demo.R" "$@"
