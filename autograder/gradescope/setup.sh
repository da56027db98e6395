#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(dirname "$source_folder")

wanted="python$(cat "$source_folder/python-version")"

is_usable() {
  "$1" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
  for name in "$wanted" python3 python3.13 python3.12 python3.11; do
    if is_usable "$name"; then
      echo "$name"
      return
    fi
  done
  return 1
}

# The default image has Python 3.10.
if ! is_usable "$wanted"; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y python3-venv libseccomp2
  apt-get install -y "$wanted" "$wanted-venv" ||
    echo "WARNING: this image cannot install $wanted, so versions will differ from the course's."
  find_python >/dev/null || apt-get install -y python3.11 python3.11-venv
fi

"$(find_python)" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet -r "$source_folder/requirements.txt"
chmod go-rwx "$source_folder"
