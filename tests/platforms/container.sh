#!/usr/bin/env bash
# container.sh ROOT SHARED_FOLDER... -- COMMAND: run COMMAND with ROOT as /, under `unshare --mount`.
# The system's folders are read-only in it, and /tmp and /dev/shm are its own.
set -euo pipefail
root=$1
shift
for name in /bin /sbin /lib /lib64 /usr /etc; do
  if [ -L $name ]; then
    cp -P --remove-destination $name "$root"
  elif [ -d $name ]; then
    mkdir -p "$root$name"
    mount --bind -o ro $name "$root$name"
  fi
done
mkdir -p "$root"/{proc,dev/shm,tmp}
chmod 1777 "$root"/{dev/shm,tmp}
mount --bind /proc "$root/proc"
for name in /dev/{null,random,urandom}; do
  touch "$root$name"
  mount --bind "$name" "$root$name"
done
while [ "$1" != -- ]; do
  mkdir -p "$root$1"
  mount --bind "$1" "$root$1"
  shift
done
shift
exec chroot "$root" env --chdir=/autograder "$@"
