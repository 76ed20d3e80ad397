# shellcheck shell=bash
# Sourced by the other scripts. Sets `root` and `cache`, and defines the steps that install what is
# missing. System packages come from apt where there is one. Everything else goes into .library/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
cache=${XDG_CACHE_HOME:-$HOME/.cache}/multinst-ci
cores=$(getconf _NPROCESSORS_ONLN)
export MAKEFLAGS=${MAKEFLAGS:--j$cores}

has() { command -v "$1" > /dev/null; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs those of the packages that apt knows. Fails without apt or the right to use it.
apt_install() {
  has apt-get && { [ "$(id -u)" = 0 ] || has sudo; } || return 1
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  if [ -z "${apt_updated:-}" ]; then
    as_root "${apt[@]}" update >&2 || return 1
    apt_updated=true
  fi
  local known=() package
  for package in "$@"; do
    if apt-cache show "$package" 2> /dev/null | grep '^Package:' > /dev/null; then
      known+=("$package")
    fi
  done
  [ ${#known[@]} -gt 0 ] || return 0
  echo "Installing with apt: ${known[*]}" >&2
  as_root "${apt[@]}" install -y --no-install-recommends "${known[@]}" > /dev/null
}

# need_program PROGRAM APT_PACKAGE
need_program() {
  has "$1" || apt_install "$2" || true
  has "$1" || { echo "Please install $1, and run this again." >&2 && return 1; }
}

need_r() {
  need_program Rscript r-base-dev
  need_program make r-base-dev
  need_program "$(R CMD config CXX17 | cut -d' ' -f1)" r-base-dev
  library=$root/.library/R-$(Rscript -e 'cat(format(getRversion()[, 1:2]))')
  mkdir -p "$library"
  export R_LIBS=$library${R_LIBS:+:$R_LIBS}
}

# The arguments are fields of DESCRIPTION or names of packages. apt's come ready built, but only
# for the distribution's own R.
need_r_packages() {
  local kind missing
  for kind in debian-names debian-dependencies; do
    [ "$(R RHOME)" = /usr/lib/R ] || break
    missing=$(Rscript "$root/tools/packages.R" "$kind" "$@")
    # shellcheck disable=SC2086
    [ -z "$missing" ] || apt_install r-base-dev $missing || break
  done
  Rscript "$root/tools/packages.R" install "$@"
}

# The tests that compare with WEKA skip without it.
want_weka() {
  if [ -f "${WEKA_JAR:-/usr/share/java/weka.jar}" ] && has javac; then return 0; fi
  apt_install weka default-jdk-headless || true
}

# make recompiles only what has changed.
install_multinst() {
  echo "Building multinst on $cores cores (the first time takes a few minutes)" >&2
  R CMD INSTALL --library="$library" "$root" > "$library/install.log" 2>&1 ||
    { tail -n 60 "$library/install.log" >&2 && return 1; }
}

# copy_sources FOLDER. The checkout may hold objects from another compiler or other flags, so a
# special build has a copy of its own.
copy_sources() {
  mkdir "$1"
  tar -C "$root" --exclude='*.o' --exclude='*.so' -cf - \
    DESCRIPTION NAMESPACE R bench data inst src tests | tar -C "$1" -xf -
}
