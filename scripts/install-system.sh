#!/bin/sh
# Installs what pip cannot: `postgresql` (its programs only, with no system service) or a `browser` for the tests.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
is_root() { [ "$(id -u)" = 0 ]; }
as_root() { if is_root; then "$@"; else sudo "$@"; fi; }
can_use() { has "$1" && { is_root || has sudo; }; }

apt_install() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

postgresql_from_apt() {
    # Debian's package would also create and start a cluster of its own.
    hold=/etc/postgresql-common/createcluster.d/thi.conf
    as_root mkdir -p "${hold%/*}"
    echo "create_main_cluster = false" | as_root tee "$hold" >/dev/null
    trap 'as_root rm -f "$hold"' EXIT
    apt_install postgresql
}

postgresql() {
    echo "Installing PostgreSQL's programs."
    conda=$(command -v micromamba || command -v mamba || command -v conda || true)
    if is_root && has apt-get; then
        postgresql_from_apt
    elif [ -n "$conda" ]; then
        # Under root the server runs as another user, who may be unable to enter the checkout.
        if is_root; then prefix=/opt/thi-postgres; else prefix=$PWD/.postgres; fi
        "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge postgresql
    elif has brew; then
        brew install postgresql@17
    elif can_use apt-get; then
        postgresql_from_apt
    elif can_use dnf; then
        # RHEL 8 and 9 default to PostgreSQL 10 and 13. Fedora and RHEL 10 have no modules, and a newer default.
        if dnf -q module list postgresql:16 >/dev/null 2>&1; then as_root dnf module enable -y postgresql:16; fi
        as_root dnf install -y postgresql-server
    fi
    .venv/bin/python -m thi_platform.hosting.binaries
}

browser() {
    if has chromium || has chromium-browser || has google-chrome; then
        return
    elif [ -e /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release && can_use apt-get; then
        echo "Installing Chromium, for the test of the UI."
        apt_install chromium
    else
        .venv/bin/python -m playwright install --no-shell chromium ||
            echo "Could not install a browser. The test of the UI will be skipped."
    fi
}

case "${1:-}" in
postgresql | browser) "$1" ;;
*) echo "usage: $0 postgresql|browser" >&2 && exit 2 ;;
esac
