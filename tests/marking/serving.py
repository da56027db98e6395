"""Runs `grader mark` as staff do, in a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import psutil


@dataclass
class Server:
    process: subprocess.Popen
    address: str  # with the token

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    def stop(self, kill=False):
        """Returns once all its processes have ended, and gives what they wrote to stderr."""
        self.process.kill() if kill else self.process.terminate()
        return self.process.communicate(timeout=120)[1]

    def listens_on(self):
        connections = psutil.Process(self.process.pid).net_connections()
        return {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}


@contextmanager
def serving(root, *names):
    root.chmod(0o700)  # or the command says that it has closed the course
    script = "from grader_cli.main import main; main()"
    command = [sys.executable, "-c", script, "-C", root, "mark", *names, "--port=0", "--no-browser"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        server = Server(process, re.search(r"http://\S+", process.stdout.readline())[0])
        yield server
        if process.returncode is None:
            assert (server.stop(), process.returncode) == ("", 0)
    finally:
        process.kill()
