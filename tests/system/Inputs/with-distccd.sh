#!/bin/bash
# with-distccd.sh COMMAND...: runs a command whose distcc calls must all go to a new distccd on the loopback interface.
set -eu

# distccd gives up root's rights, so it gets a copy of the compiler that anyone may run.
folder=$(mktemp -d -p /tmp)
chmod 755 "$folder"
cp "$(command -v thimble)" "$folder/thimble-cc"
echo "$folder/thimble-cc" > "$folder/allowed"

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
TMPDIR=/tmp DISTCC_CMDLIST=$folder/allowed distccd --daemon --no-detach --log-stderr --jobs 1 \
    --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" >&2 &
trap 'kill $!; rm -r "$folder"' EXIT
for _ in $(seq 100); do
    (: < "/dev/tcp/127.0.0.1/$port") 2> /dev/null && break
    sleep 0.1
done

DISTCC_DIR=$PWD/distcc DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 "$@"
