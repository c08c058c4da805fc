#!/bin/sh
# setup.sh TIER... installs the missing packages of those tiers of packages.txt, or of all tiers.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the equivalents of scripts/packages.txt yourself." >&2
  exit 0
fi

packages=$(awk -v tiers=" $* " -F '[][]' '
  /^\[/ { wanted = tiers == "  " || index(tiers, " " $2 " ") }
  /^[a-z]/ && wanted' "$(dirname "$0")/packages.txt")
missing=
for package in $packages; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
$sudo apt-get update
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
