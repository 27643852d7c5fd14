#!/bin/bash
# recipes.sh PACKAGE LOG: builds the project in the current folder with $CC and $CXX, and runs its tests.
# ARCHITECTURE is set where that is not the host's.
set -eu
exec >"$2" 2>&1
emulator=${ARCHITECTURE:+qemu-$ARCHITECTURE}

with_cmake() {
  local foreign=()
  if [ -n "$emulator" ]; then
    foreign=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$ARCHITECTURE"
             -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator")
  fi
  cmake -S . -B out -DCMAKE_BUILD_TYPE=Release "${foreign[@]}" "$@"
  cmake --build out
  ctest --test-dir out --no-tests=error --output-on-failure
}

with_autotools() {
  autoreconf --install
  ./configure --disable-static "$@"
  make check
}

brotli() { with_cmake; }
bzip2() { make CC="$CC" check; }
cjson() { with_cmake -DENABLE_CUSTOM_COMPILER_FLAGS=OFF -DENABLE_CJSON_UTILS=ON; }
double-conversion() { with_cmake -DBUILD_TESTING=ON; }
expat() { cd expat; ./buildconf.sh; ./configure --disable-static --without-docbook; make check; }
jansson() { with_cmake -DJANSSON_BUILD_DOCS=OFF; }
jimtcl() { ./configure --disable-docs; make; make test; }
libb2() { with_autotools --disable-native --disable-openmp CFLAGS="-O2 -mavx"; }
libjpeg-turbo() { with_cmake -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DREQUIRE_SIMD=ON -DFLOATTEST=fp-contract; }
libsodium() { with_autotools; }
libzstd() { make check; }
lz4() { make check; }
mawk() { ./configure; make; make check; }
tinyxml2() { with_cmake; }

libdeflate() {
  make test_programs
  # Its script for the tests knows no emulator.
  if [ -z "$emulator" ]; then make check; fi
  for test in test_*; do $emulator "./$test"; done
}

wavpack() {
  ./configure --disable-static
  make all cli/wvtest
  # `make check` runs every combination of these, for many minutes.
  cli/wvtest --default --short --no-extras --no-speeds
}

xxhash() {
  make xxhsum
  make check RUN_ENV="$emulator"
}

zlib() {
  ./configure
  make test QEMU_RUN="$emulator"
}

"$1"
