#!/usr/bin/env bash
# Makes .venv with plbert and the right build of torch, and installs espeak-ng. Running it again is cheap.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=.venv/bin

has() { command -v "$1" >/dev/null 2>&1; }
give_up() { printf '%s Run this, then try again:\n  %s\n' "$1" "$2" >&2; exit 1; }
announce() { echo "About to run: $*"; "$@"; }

make_environment() {
  for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11; do
    if has "$python" && "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'; then
      announce "$python" -m venv .venv || give_up "Python can't make a virtual environment." "sudo apt-get install python3-venv"
      return
    fi
  done
  give_up "plbert needs Python 3.11 to 3.14." "make setup PYTHON=/path/to/python3.11"
}

install_espeak() {
  local as_root=()
  if [ "$(id -u)" != 0 ]; then
    if [ -t 0 ]; then as_root=(sudo); else as_root=(sudo -n); fi
  fi
  if has apt-get; then
    announce ${as_root[@]+"${as_root[@]}"} sh -c 'apt-get update -qq; apt-get install -y -qq espeak-ng' && return
  elif has brew; then
    announce brew install espeak-ng && return
  fi
  local line="sudo apt-get install espeak-ng"
  has dnf && line="sudo dnf install espeak-ng"
  has pacman && line="sudo pacman -S espeak-ng"
  [ "$(uname)" = Darwin ] && line="brew install espeak-ng"
  give_up "Can't install espeak-ng." "$line"
}

# PyPI's torch is built for CUDA 13, which needs driver 580 and has no kernels for cards older than Turing (7.5).
torch_build() {
  [ "$(uname)" = Linux ] || { echo pypi; return; }
  { nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null || true; } | awk -F', ' '
    $2 + 0 > 0 { cards++; driver = $1 + 0; if ($2 + 0 < 7.5) old = 1; if ($2 + 0 >= 10) blackwell = 1 }
    END {
      if (!cards) print "cpu"; else if (driver < 525) print "none"; else if (driver >= 580 && !old) print "pypi"
      else if (blackwell) print "cu128"; else print "cu126"
    }'
}

# The version that the tests have run with, or else the last one that was built for CUDA 12.8.
torch_version() { if [ "$1" = cu128 ]; then echo 2.11.0; else echo 2.13.0; fi; }

install_torch() {
  local build torch
  build=$(torch_build)
  torch=torch==$(torch_version "$build")
  if [ "$build" = none ] || { [ "$build" = cpu ] && nvidia-smi -L 2>/dev/null | grep GPU >/dev/null; }; then
    give_up "The NVIDIA driver is older than 525, which torch needs." "sudo ubuntu-drivers install  # or your system's way"
  elif [ "$build" = pypi ]; then
    announce $bin/pip install -q "$torch"
  else
    echo "Installing torch's $build build, which suits this machine."
    # pip finds such a build only where it is set up to; uv knows where PyTorch publishes it.
    $bin/pip install -q "$torch+$build" 2>/dev/null ||
      { $bin/pip install -q uv && announce $bin/uv pip install -q --python $bin/python --torch-backend "$build" "$torch"; }
  fi
}

[ "${1:-}" != --torch-build ] || { build=$(torch_build); echo "$(torch_version "$build") $build"; exit; }
[ -x $bin/pip ] || make_environment
has espeak-ng || install_espeak
if ! cmp -s pyproject.toml .venv/installed.toml; then
  $bin/pip show -q torch 2>/dev/null || install_torch
  announce $bin/pip install -q -e '.[dev]'
  # The tests compare plbert with these packages. Their dependencies would replace phonemizer with a fork.
  announce $bin/pip install -q --no-deps --ignore-requires-python kokoro 'kokoro-onnx>=0.6' loguru
  cp pyproject.toml .venv/installed.toml
  echo "Ready. To use plbert in this shell: source .venv/bin/activate"
fi
