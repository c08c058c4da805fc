#!/usr/bin/env bash
# Checks that every relative link in the Markdown files leads to a file and a heading that exist, and
# that every page of the manual that the sources name exists.
set -euo pipefail
cd "$(dirname "$0")/.."

prose() { awk '/^```/ { fenced = !fenced } !fenced' "$1"; }

anchors() { # as GitHub makes them from headings
  prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'
}

broken_links() {
  local page link target
  git ls-files --cached --others --exclude-standard '*.md' | while read -r page; do
    prose "$page" | { grep -oP '\]\(\K(?![a-z]+:)[^)]+' || true; } | while read -r link; do
      target=$(dirname "$page")/${link%%#*}
      [[ $link != \#* ]] || target=$page
      if [[ ! -e $target ]]; then
        echo "$page: $link: no such file"
      elif [[ $link == *\#* ]] && ! grep -qxF -- "${link#*#}" <<<"$(anchors "$target")"; then
        echo "$page: $link: no such heading"
      fi
    done
  done
  git grep -oE '\bdocs/[a-z0-9/-]+\.md' | while IFS=: read -r page target; do
    [[ -e $target ]] || echo "$page: $target: no such page"
  done
}

! broken_links | grep . >&2
