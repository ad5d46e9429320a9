# Finds the programs that development needs, and installs the missing ones where it can. Sourced from the project's root.

say() { echo "dev: $*" >&2; }
fail() { say "$@"; exit 2; }
has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo "$@"; fi
}

# Installs the Debian packages that are not there yet. Fails where there is no apt or no right to use it.
apt_install() {
  has apt-get || return 1
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  say "installing ${missing[*]}"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; } >&2
}

# conda_install PROGRAM SPECS: puts conda-forge's PROGRAM first on the PATH, from a folder of its own under .cache/.
conda_install() {
  local prefix=$PWD/.cache/$1
  if [ ! -x "$prefix/bin/$1" ]; then
    has micromamba || return 1
    say "installing ${*:2} from conda-forge"
    micromamba create -q -y -p "$prefix" -c conda-forge "${@:2}" >&2 || return 1
  fi
  PATH=$prefix/bin:$PATH
}

need_rust() {
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo || fail "install Rust 1.95 or later: https://rustup.rs"
  has cc || apt_install build-essential || fail "install a C compiler, which Rust needs for linking"
  local archive
  archive=$(scripts/v8/archive.sh)
  if [ -n "$archive" ]; then export RUSTY_V8_ARCHIVE=$archive; fi
  export FEATURES=
  if [ "$(uname)" = Linux ]; then FEATURES='--features desktop'; fi
}

has_browser() {
  local name
  for name in chromium chromium-browser google-chrome google-chrome-stable microsoft-edge \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium; do
    has "$name" && return
  done
  [ -n "${TABSHELL_CHROME:-}" ]
}

# Only warns, since much of tabshell works without a browser and it explains a missing one itself.
need_browser() {
  has_browser || apt_install chromium fonts-dejavu-core ||
    say "install Chrome or Chromium, or set TABSHELL_CHROME to its executable"
}

# It only saves time, so the tests do without where it cannot be had.
need_headless_shell() {
  apt_install chromium-headless-shell || true
}

# A display with a window manager and its buses, and the applications that the tests drive there.
need_desktop() {
  local packages=(xvfb openbox metacity dbus-daemon at-spi2-core libglib2.0-bin xdotool fonts-dejavu-core)
  packages+=(zenity mousepad featherpad gnome-text-editor xterm i3lock python3-dbusmock)
  [ "$(uname)" != Linux ] || apt_install "${packages[@]}" || fail "install these, as Debian names them: ${packages[*]}"
}

# The applications of tests/desktop/jobs.js.
need_office() {
  local packages=(libreoffice-calc libreoffice-writer libreoffice-gtk3 gnumeric geany thunar pcmanfm-qt)
  packages+=(sqlitebrowser meld idle)
  [ "$(uname)" != Linux ] || apt_install "${packages[@]}" || fail "install these, as Debian names them: ${packages[*]}"
}

need_node() {
  has node && node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' && return
  conda_install node 'nodejs>=22' || fail "install Node.js 22 or later: https://nodejs.org"
}

# need_packages FOLDER: installs that folder's npm packages when its lock file has changed.
need_packages() {
  need_node
  # A linked folder belongs to another checkout, which npm would empty.
  [ -L "$1/node_modules" ] && return
  local stamp=$1/node_modules/.installed-lock.json
  cmp -s "$1/package-lock.json" "$stamp" && return
  npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --no-update-notifier >&2
  cp "$1/package-lock.json" "$stamp"
}

# Real MCP hosts, for tests only, and the tools that keep them off the network.
need_hosts() {
  [ "$(uname)" = Linux ] || return 0
  has ip || apt_install iproute2 || fail "install iproute2"
  has bwrap || apt_install bubblewrap || fail "install bubblewrap"
  need_packages tests/hosts
}

need_python_docs() {
  [ -f "${PYTHON_DOCS:-/usr/share/doc/python3.11/html}/library/json.html" ] || apt_install python3.11-doc ||
    fail "install Debian's python3.11-doc, or set PYTHON_DOCS to a folder with Python 3.11's HTML documentation"
}

# A Selenium Grid, for tests only. Just the jar is taken, since the package that carries it has many dependencies.
need_grid() {
  has java || apt_install default-jre-headless || fail "install Java 11 or later"
  has chromedriver || apt_install chromium-driver || fail "install the chromedriver of your browser"
  local folder=.cache/selenium jar=selenium-server-4.20.0.jar archive
  [ -f "$folder/$jar" ] && return
  need_node
  mkdir -p "$folder"
  archive=$(npm pack --silent --pack-destination "$folder" @nightwatch/selenium-server@4.20.0)
  tar -xzf "$folder/$archive" -C "$folder" --strip-components 2 "package/lib/$jar"
}
