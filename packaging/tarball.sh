#!/usr/bin/env bash
# Packs the binary of a wheel with its completions and man pages, laid out as under /usr/local, beside the wheel.
# Usage: packaging/tarball.sh WHEEL
set -euo pipefail
wheel=$1
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m zipfile --extract "$wheel" "$work/wheel"
wring=$(echo "$work"/wheel/*.data/scripts/wring)
chmod 755 "$wring"
name=tokenwring-$("$wring" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
share=$work/$name/share

mkdir -p "$work/$name/bin" "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/tokenwring}
cp "$wring" "$work/$name/bin"
"$wring" completions bash >"$share/bash-completion/completions/wring"
"$wring" completions zsh >"$share/zsh/site-functions/_wring"
"$wring" completions fish >"$share/fish/vendor_completions.d/wring.fish"
"$wring" man "$share/man/man1"
cp -R "$root"/{README.md,CHANGELOG.md,LICENSE-APACHE,LICENSE-MIT,docs} "$share/doc/tokenwring"

# Without the variable, macOS's tar adds a hidden file of attributes for each file.
COPYFILE_DISABLE=1 tar -C "$work" -czf "$(dirname "$wheel")/$name.tar.gz" "$name"
echo "Built $(dirname "$wheel")/$name.tar.gz"
