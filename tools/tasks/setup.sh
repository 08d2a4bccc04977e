# shellcheck shell=bash disable=SC2034
# Packages and builds, for tools/run and its tasks.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
cores=$(getconf _NPROCESSORS_ONLN)

# As Debian 12 names them.
mipfield_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev libxxhash-dev)
tsbm_packages=("${mipfield_packages[@]}" libstb-dev libdeflate-dev libisal-dev libopenexr-dev
  libtiff-dev libzip-dev libzstd-dev libcpp-httplib-dev pkgconf)
test_packages=("${tsbm_packages[@]}" doctest-dev libpng-dev libjpeg-dev python3 scdoc xxhash
  strace mono-mcs python3-numpy)
geo_packages=("${tsbm_packages[@]}" libgdal-dev)
# The tests of ground and shapes, and those that compare with GDAL, are skipped without these.
gdal_packages=(libgdal-dev gdal-bin python3-gdal)
browser_packages=(chromium-headless-shell)
clang_packages=(clang-19 libclang-rt-19-dev)
peer_packages=(libopencv-imgproc-dev libnoise-dev libpng-dev libvips-tools imagemagick netpbm time
  gdal-bin libembree-dev)
windows_packages=(g++-mingw-w64-x86-64-posix cmake ninja-build make nasm dpkg-dev libz-mingw-w64-dev
  libxxhash-dev libstb-dev doctest-dev python3)
mingw_toolchain=$root/lib/cmake/mingw.cmake

say() { echo "tools/run: $*" >&2; }

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Prints those of the packages that are not installed.
missing() {
  local present package
  # shellcheck disable=SC2016
  present=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $'\n'$present$'\n' == *$'\n'"$package installed"$'\n'* ]] || echo "$package"
  done
}

# Installs what is missing, or fails having said what that is.
need() {
  needed=("$@")
  has_apt || return 0
  local absent as_root=()
  mapfile -t absent < <(missing "$@")
  ((${#absent[@]})) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      say "there is no sudo here; as root, run: apt-get install ${absent[*]}"
      return 1
    fi
  fi
  say "installing ${absent[*]}"
  # One unreachable source fails an update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq </dev/null >&2 || true
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -o DPkg::Lock::Timeout=600 -y -qq --no-install-recommends "${absent[@]}" ||
    { say "could not install ${absent[*]}" && return 1; }
}

# The flags with which clang reads code for Windows, using MinGW's headers.
mingw_clang_flags() {
  local headers
  headers=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
  echo "--target=x86_64-w64-mingw32 -isystem $headers -isystem $headers/x86_64-w64-mingw32"
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" </dev/null 2>&1) || { echo "$output" >&2 && return 1; }
}

# configure FOLDER [CMAKE-ARGUMENT...]
configure() {
  local folder=$1 at_first=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]]; then
    # Compiling each target as one file takes a third of the time.
    at_first=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
    if command -v ninja >/dev/null; then at_first+=(-G Ninja); fi
  fi
  if [[ -n ${CI:-} ]]; then set -- "$@" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON; fi
  quietly cmake -S "$root" -B "$folder" "${at_first[@]}" "$@" && return
  has_apt || say "install your system's equivalents of these Debian packages: ${needed[*]}"
  return 1
}

# compile FOLDER TARGET...; says nothing if there is nothing to do.
compile() {
  local folder=$1
  shift
  if [[ -f $folder/build.ninja && $(ninja -C "$folder" -n "$@" 2>&1) == *"no work to do"* ]]; then
    return
  fi
  local run=(cmake --build "$folder" --parallel "$cores" --target "$@")
  if [[ -t 2 ]]; then "${run[@]}" </dev/null >&2; else quietly "${run[@]}"; fi
}

# build_main "PART..." TARGET... builds in build/, with those TSBM_BUILD_ options on. So is every
# other whose packages are here, so that one command does not undo another's configuration.
build_main() {
  local wanted=" $1 " flags=() part packages
  shift
  for part in TSBM:tsbm GEO:geo MIPFIELD:mipfield TESTS:test; do
    packages="${part#*:}_packages[@]"
    if [[ $wanted == *" ${part%:*} "* ]] || { has_apt && [[ -z $(missing "${!packages}") ]]; }; then
      flags+=("-DTSBM_BUILD_${part%:*}=ON")
    else
      flags+=("-DTSBM_BUILD_${part%:*}=OFF")
    fi
  done
  mkdir -p "$build"
  (
    if command -v flock >/dev/null; then flock 9; fi # Two of us may start in one pipeline.
    if [[ ! -f $build/configured ]]; then say "building in $build; the first time takes a while"; fi
    if [[ $wanted == *" BENCH "* ]]; then
      configure "$build" "${flags[@]}" -DTSBM_BUILD_BENCH=ON
    elif [[ $(cat "$build/configured" 2>/dev/null) != "${flags[*]}" || $1 == all ]]; then
      configure "$build" "${flags[@]}"
    fi
    echo "${flags[*]}" >"$build/configured"
    compile "$build" "$@"
  ) 9>"$build/lock"
}

# The benchmark skips the rows of a peer that this cannot get.
fetch_peers() {
  need "${peer_packages[@]}" || true
  local vma=(micromamba create -y -p "$build/peers" -c conda-forge vulkan-memory-allocator
    vulkan-headers)
  [[ ! -d $build/peers/include/vma ]] || return 0
  if command -v micromamba >/dev/null; then
    say "fetching VMA from conda-forge into $build/peers"
    quietly "${vma[@]}" && return
  fi
  say "no VMA, so no pages/* comparisons; to get it: ${vma[*]}"
}

# run_tests FOLDER [CTEST-ARGUMENT...]
run_tests() {
  local folder=$1
  shift
  if [[ -n ${TSBM_CORPUS:-} ]]; then TSBM_CORPUS=$(cd "$TSBM_CORPUS" && pwd); fi
  ctest --test-dir "$folder" --parallel "$cores" --output-on-failure --no-tests=error "$@"
}

# run_fuzzers FOLDER SECONDS [NAME...] runs those named, or all, and keeps inputs in FOLDER/NAME.
run_fuzzers() {
  local folder=$1 seconds=$2 name
  shift 2
  (($#)) || set -- "$folder"/bin/fuzz_*
  for name in "${@##*/fuzz_}"; do
    say "fuzzing $name for $seconds seconds"
    mkdir -p "$folder/$name"
    quietly "$folder/bin/fuzz_$name" -max_total_time="$seconds" -max_len=8192 -timeout=20 -verbosity=0 \
      -print_funcs=0 ${CI:+-seed=1} -artifact_prefix="$folder/$name-" "$folder/$name" \
      "$root/samples" "$root/tests/frozen"
  done
}
