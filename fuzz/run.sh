#!/usr/bin/env bash
# Usage: fuzz/run.sh SECONDS [TARGET...]
# Fuzzes each target from its seeds. An input that fails is saved under fuzz/artifacts/.
set -eu
cd "$(dirname "$0")"
seconds=$1
shift
[ $# -gt 0 ] || set -- json request block query engines turn

# A second Cargo.toml with binaries in the repository would stop `cargo install --git`.
cp -p manifest.toml Cargo.toml
# The fuzzer then meets the versions that users get.
[ Cargo.lock -nt ../Cargo.lock ] || cp ../Cargo.lock Cargo.lock

# Sanitizers need a nightly compiler, and our code has no `unsafe` for them to check.
cargo fuzz build --dev --sanitizer none
for target; do
    # The engines are slow for each byte, and many small inputs find more than a few large ones.
    [ "$target" = engines ] && bytes=1024 || bytes=16384
    mkdir -p "corpus/$target"
    cargo fuzz run --dev --sanitizer none "$target" "corpus/$target" "seeds/${target/turn/engines}" -- \
        -max_total_time="$seconds" -max_len="$bytes" -timeout=10 -dict=words.dict -print_final_stats=1
done
