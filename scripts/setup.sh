#!/bin/sh
# Installs the Debian packages in packages.txt that are missing. `setup.sh node` leaves out "the rest".
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the equivalents of scripts/packages.txt yourself." >&2
  exit 0
fi

last='$'
[ "${1-}" != node ] || last='/^# The rest/'
missing=
for package in $(sed -n "1,$last{/^#/!p}" "$(dirname "$0")/packages.txt"); do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
$sudo apt-get update
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
