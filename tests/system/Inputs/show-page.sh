#!/bin/sh
# show-page.sh FILE: prints a page's document once its scripts have run in headless Chromium.
set -eu
sandbox=
[ "$(id -u)" != 0 ] || sandbox=--no-sandbox # Chromium does not start as root without it
exec timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync $sandbox \
    --user-data-dir="$1.profile" --dump-dom "file://$1" 2> /dev/null
