# shellcheck shell=bash
# The packages that the scripts need, and how to install them. CUDA is never installed.
# Those for building have the same names in Debian 12 and 13 and Ubuntu 24.04.

# What libfacetrackd, and so the Python package, is built with. The README lists these too.
readonly CORE_PACKAGES=(
  libcurl4-openssl-dev libeigen3-dev libfmt-dev libhwy-dev libonnx-dev libprotobuf-dev
  libpugixml-dev libspdlog-dev libssl-dev libyaml-cpp-dev opencl-c-headers
)

readonly LIBRARY_PACKAGES=(
  "${CORE_PACKAGES[@]}"
  libavcodec-dev libavformat-dev libavutil-dev libswscale-dev
  libopencv-highgui-dev libopencv-videoio-dev
  libjpeg-dev libturbojpeg0-dev libpng-dev libexif-dev libheif-dev libtiff-dev libwebp-dev
  libcairo2-dev libxcb1-dev
  libmicrohttpd-dev libmosquitto-dev librdkafka-dev libsystemd-dev prometheus-cpp-dev
  libcctz-dev libcsv-dev libsqlitecpp-dev libutf8proc-dev
  libcli11-dev nlohmann-json3-dev
  # The page's charts. It is built into the program.
  libjs-chart.js
)

readonly BUILD_PACKAGES=(
  g++ cmake ninja-build ccache pkg-config "${LIBRARY_PACKAGES[@]}" opencv-data fonts-dejavu-core tzdata
  # For "gst:" sources, which end in this package's videoconvert and appsink.
  gstreamer1.0-plugins-base
)

readonly PACKAGING_PACKAGES=(dpkg-dev file)

# For checking the container image.
readonly IMAGE_PACKAGES=(iproute2 jq)

readonly TEST_LIBRARY_PACKAGES=(
  libgtest-dev libgmock-dev
  # OpenCV's own detector is the peer that ours must equal.
  libopencv-imgcodecs-dev libopencv-imgproc-dev libopencv-objdetect-dev
  # Its trackers are the peers in benchmarks.
  libopencv-contrib-dev
)

readonly TEST_PACKAGES=(
  "${TEST_LIBRARY_PACKAGES[@]}" python3-pytest python3-jsonschema ffmpeg
  # The scorer of tracks in crowds.
  python3-scipy
  # The Python package's arrays, and its peer.
  python3-numpy python3-opencv
  # OpenCL on the CPU.
  ocl-icd-libopencl1 pocl-opencl-icd
  # The RTSP camera.
  python3-gi gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good gstreamer1.0-plugins-bad
  # The preview window.
  xvfb xdotool
  # The broker and the browser.
  mosquitto python3-paho-mqtt openssl chromium chromium-driver python3-selenium
  # Reads from librdkafka's mock cluster.
  kcat
  # The package, its unit and its man page, and the configuration's schema.
  "${PACKAGING_PACKAGES[@]}" systemd man-db python3-yaml
)

readonly SANITIZER_PACKAGES=(clang-22 libclang-rt-22-dev llvm-22)

readonly LINT_PACKAGES=(clang-22 clang-format-22 clang-tidy-22 git mypy python3 shellcheck)

readonly DEBIAN_SAMPLES=/usr/share/doc/opencv-doc/examples/data
readonly SAMPLES=${FACETRACKD_SAMPLES:-$DEBIAN_SAMPLES}

apt_lists_are_fresh=false

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "there is no sudo; run this as root, then try again: $*"
  fi
}

refresh_apt_lists() {
  if ! $apt_lists_are_fresh; then
    # One broken third-party source fails the update, though Debian's own lists may be fine.
    as_root apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
    apt_lists_are_fresh=true
  fi
}

apt_install() {
  refresh_apt_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@" >&2
}

# Prints those of the packages that are not installed, one a line.
missing_packages() {
  local package
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i\ * ]]; then
      echo "$package"
    fi
  done
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian, so nothing is installed; these are needed: $*"
    return
  fi
  local missing
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} > 0)); then
    say "installing ${missing[*]}"
    apt_install "${missing[@]}"
  fi
}

install_build_packages() {
  install_missing "${BUILD_PACKAGES[@]}"
}

install_test_packages() {
  install_missing "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
}

install_lint_packages() {
  install_missing "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${LINT_PACKAGES[@]}"
}

install_sanitizer_packages() {
  install_missing "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${SANITIZER_PACKAGES[@]}"
}

install_image_packages() {
  install_missing "${IMAGE_PACKAGES[@]}"
}

has_test_packages() {
  [[ -z $(missing_packages "${TEST_PACKAGES[@]}") ]]
}

# Only unpacked, since installing its package would start a server on every interface.
install_promtool() {
  local folder=$ROOT/build/tools
  if ! command -v promtool >/dev/null && [[ ! -x $folder/promtool ]]; then
    say "unpacking promtool"
    refresh_apt_lists
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root prometheus >&2)
    dpkg-deb --fsys-tarfile "$folder"/prometheus_*.deb |
      tar -x -C "$folder" --strip-components=3 ./usr/bin/promtool
    rm "$folder"/prometheus_*.deb
  fi
}

# The server for the tests of the restream. Debian has none that takes RTSP, RTMP and SRT.
install_mediamtx() {
  local prefix=$ROOT/build/tools/mediamtx
  if command -v mediamtx >/dev/null || [[ -x $prefix/bin/mediamtx ]]; then
    return
  fi
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge mediamtx=1.17 >&2
  else
    say "neither mediamtx nor micromamba is on the PATH, so the restream is not tested"
  fi
}

# A control plane and helm, for the tests of a cluster. Debian has neither kube-apiserver nor helm.
install_kubernetes() {
  local prefix=$ROOT/build/tools/kubernetes
  if [[ -x $prefix/bin/kube-apiserver ]]; then
    return
  fi
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
      kubernetes-server=1.34 etcd=3 kubernetes-helm=4 >&2
  else
    say "micromamba is not on the PATH, so clusters are tested only if etcd, kube-apiserver and helm are"
  fi
}

# Leaves OpenCV's sample videos and pictures in $SAMPLES.
install_samples() {
  if [[ ! -e $SAMPLES/Megamind.avi && $SAMPLES == "$DEBIAN_SAMPLES" ]]; then
    say "installing opencv-doc, for its samples"
    # Slim images tell dpkg to drop /usr/share/doc, so the package may be there without its files.
    apt_install --reinstall -o "DPkg::Options::=--path-include=/usr/share/doc/opencv-doc*" opencv-doc
  fi
  [[ -e $SAMPLES/Megamind.avi ]] || fail "$SAMPLES does not hold OpenCV's samples"
}
