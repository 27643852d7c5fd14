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

# A program that needs a shared library of the build is a script, which no emulator runs.
configure() {
  if [ -n "$emulator" ]; then
    ./configure --host="$ARCHITECTURE-linux-gnu" --disable-shared "$@"
  else
    ./configure --disable-static "$@"
  fi
}

with_autotools() {
  autoreconf --install
  configure "$@"
  make check LOG_COMPILER="$emulator"
}

brotli() { with_cmake; }
bzip2() { make CC="$CC" check; }
cjson() { with_cmake -DENABLE_CUSTOM_COMPILER_FLAGS=OFF -DENABLE_CJSON_UTILS=ON; }
double-conversion() { with_cmake -DBUILD_TESTING=ON; }
expat() { cd expat; ./buildconf.sh; configure --without-docbook; make check; }
jansson() { with_cmake -DJANSSON_BUILD_DOCS=OFF; }
jimtcl() { ./configure --disable-docs; make; make test; }
libdeflate() { make check; for test in test_*; do "./$test"; done; }
libjpeg-turbo() { with_cmake -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DREQUIRE_SIMD=ON; }
libsodium() { with_autotools; }
libzstd() { make check; }
lz4() { make; make check; }
mawk() { ./configure; make; make check; }
tinyxml2() { with_cmake; }

# Its build for every processor at once has a part for AMD's XOP.
libb2() {
  local flags=-O2
  if [ -z "$emulator" ]; then flags="-O2 -mavx"; fi
  with_autotools --disable-native --disable-openmp CFLAGS="$flags"
}

wavpack() {
  configure
  make all cli/wvtest
  # `make check` runs every combination of these, for many minutes.
  $emulator cli/wvtest --default --short --no-extras --no-speeds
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
