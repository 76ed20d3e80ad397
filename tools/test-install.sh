#!/usr/bin/env bash
# tools/test-install.sh [ROUTE...]
#
# Installs the last commit as a new user would, outside the checkout and without the machine's R
# packages, and runs the README's example after each route. The routes are: clone and git, by the
# README's own commands, and tarball. The dependencies come from CRAN the first time, and are kept
# in MULTINST_DEPENDENCIES or else in the user's cache.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

routes=${*:-clone git tarball}
for route in $routes; do
  [[ $route =~ ^(clone|git|tarball)$ ]] || { echo "There is no route '$route'." >&2 && exit 2; }
done
need_r
need_program git git
need_program cmake cmake
need_r_packages remotes
dependencies=${MULTINST_DEPENDENCIES:-$cache/dependencies-${library##*/}}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dependencies"
git clone --quiet "$root" "$work/multinst"
cd "$work"

# The packages that install_git() needs are no dependencies of ours, so they are kept apart.
mkdir installer
cp -RL "$(Rscript -e 'cat(find.package("remotes"))')" installer

touch Renviron Makevars
if has ccache; then
  printf 'CXX17 = ccache %s\nCXX17FLAGS = -O2\n' "$(R CMD config CXX17)" > Makevars
fi
export R_MAKEVARS_USER=$work/Makevars CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1

# as_new_user LIBRARIES STEP ARGUMENT... runs a step of test-install.R. R's own library is the only
# other that it sees; an Renviron file could add more.
as_new_user() {
  R_ENVIRON=$work/Renviron R_ENVIRON_USER=$work/Renviron R_LIBS=$1 R_LIBS_USER=$work/none \
    R_LIBS_SITE=$work/none Rscript "$root/tools/test-install.R" "$work/multinst" "${@:2}"
}

quietly() { "$@" > "$work/log" 2>&1 || { tail -n 60 "$work/log" >&2 && return 1; }; }

echo "Installing the dependencies in $dependencies (the first time takes some minutes)"
quietly as_new_user "$dependencies" dependencies

for route in $routes; do
  echo "== $route"
  mkdir "$route"
  # Installing from the clone leaves objects in it.
  git -C multinst clean --quiet -dfx
  own=$work/$route:$dependencies
  case $route in
    clone) quietly as_new_user "$own" clone ;;
    git) quietly as_new_user "$own:$work/installer" git ;;
    tarball)
      # Building the vignettes is the maintainer's job, and takes the suggested packages.
      need_program pandoc pandoc
      need_r_packages Imports LinkingTo Suggests
      quietly R CMD build multinst
      echo "The tarball has $(wc -c < multinst_*.tar.gz) bytes."
      quietly as_new_user "$own" tarball multinst_*.tar.gz
      ;;
  esac
  as_new_user "$own" example "$work/$route"
done
echo "Passed: $routes"
