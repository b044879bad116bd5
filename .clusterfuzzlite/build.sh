#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, each with its seeds, dictionary and flags, as ClusterFuzzLite
# and OSS-Fuzz expect them. It runs at the top of the repository. $TARGETS names only some.
set -euo pipefail

# In a coverage build the image stands in for this command, and leaves its results in the same place.
cargo fuzz build -O --debug-assertions
programs=fuzz/target/$(rustc --print host-tuple)/release

for target in ${TARGETS:-$(basename -s .rs fuzz/fuzz_targets/*.rs)}; do
  cp "$programs/$target" "$OUT/"
  if [[ -d corpus/$target ]]; then
    python3 -m zipfile -c "$OUT/${target}_seed_corpus.zip" "corpus/$target"/*
  fi

  read -r -a flags <<<"$(sed -n "s/^$target //p" fuzz/flags.txt)"
  echo "[libfuzzer]" >"$OUT/$target.options"
  for flag in "${flags[@]}"; do
    case $flag in
      # A dictionary is found by its name.
      -dict=*) cp "${flag#-dict=}" "$OUT/$target.dict" ;;
      *) echo "${flag#-}" >>"$OUT/$target.options" ;;
    esac
  done
done
