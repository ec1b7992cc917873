"""session.py PROGRAM COMMAND... runs a Linux program under QEMU and gives the commands to gdb."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

program, *commands = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    socket = Path(folder) / "gdb"
    with subprocess.Popen(["timeout", "60", "qemu-arm", "-g", socket, program]) as emulator:
        while not socket.exists() and emulator.poll() is None:
            time.sleep(0.02)
        script = [word for command in [f"target remote {socket}", *commands, "kill"] for word in ("-ex", command)]
        subprocess.run(["gdb-multiarch", "-quiet", "-batch", "-nx", program, *script], check=True, timeout=60)
