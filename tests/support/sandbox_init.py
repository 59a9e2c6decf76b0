"""A sandbox's first process. It serves requests on standard input; when that closes, everything inside ends."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def bring_up_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def mount(root, mounts):
    for inside, outside in mounts.items():
        target = root / inside.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        if Path(outside).is_dir():
            target.mkdir(exist_ok=True)
        else:
            target.touch()
        subprocess.run(["mount", "--rbind", outside, target], check=True)


def serve(channel, root):
    processes = {}
    while message := channel.recv(1 << 16):
        request = json.loads(message)
        if request["do"] == "socket":
            with socket.socket() as made:
                socket.send_fds(channel, [b"null"], [made.fileno()])
        elif request["do"] == "start":
            variables = [f"{name}={value}" for name, value in request["environment"].items()]
            command = ["unshare", f"--root={root}", "env", "--ignore-environment", *variables, *request["command"]]
            with open(request["log"], "wb") as log:
                processes[request["log"]] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            channel.send(b"null")
        elif request["do"] == "ended":
            ended = [log for log, process in processes.items() if process.poll() is not None]
            channel.send(json.dumps(ended).encode())


if __name__ == "__main__":
    bring_up_loopback()
    mount(Path(sys.argv[1]), json.loads(sys.argv[2]))
    serve(socket.socket(fileno=sys.stdin.fileno()), Path(sys.argv[1]))
