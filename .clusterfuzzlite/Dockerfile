FROM gcr.io/oss-fuzz-base/base-builder-rust

# The image's own nightly is older than this crate's `rust-version`. Coverage reports need one whose
# LLVM the image's tools can read, so the date is fixed, and they show the source of `std`.
ENV RUSTUP_TOOLCHAIN=nightly-2026-05-20
RUN rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src --no-self-update

COPY . $SRC/pathwarden
WORKDIR $SRC/pathwarden
COPY .clusterfuzzlite/build.sh $SRC/
