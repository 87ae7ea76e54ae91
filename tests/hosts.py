"""Servers on loopback: `catwarp serve`, a stand-in for JATOS, and a network that can fail."""

import json
import re
import select
import socket
import socketserver
import subprocess
import sys
import threading
import time
import zipfile
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psutil
from helpers import notes

import catwarp


def wait_for(condition, seconds=60, complaint=lambda: "That never happened."):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, complaint()
        time.sleep(0.02)
    return result


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


class Host:
    """It can be killed and started again, on the same port."""

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Host):
    """`catwarp serve`, in a process of its own."""

    def __init__(self, home, study, *options, robot=True):
        self.home, self.data, self.port = home, home / "data", 0
        self.arguments = ["serve", study, "--data", self.data, *options, *(["--robot"] if robot else [])]
        self.lines = []

    def start(self):
        command = [sys.executable, "-m", "catwarp", *map(str, self.arguments), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        for line in self.process.stdout:
            self.lines.append(line)
            if found := re.search(r":(\d+)/\?practice=(\w+)", line):
                self.port, self.practice_key = int(found[1]), found[2]
                self.reader = threading.Thread(target=self.lines.extend, args=[self.process.stdout])
                self.reader.start()
                return
        raise AssertionError(self.output)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.reader.join()
        self.process.stdout.close()

    @property
    def output(self):
        return "".join(self.lines)

    def path(self, query):
        return f"/?{query}"

    def fill_disk(self, room=40):
        """Each log can then grow by only part of a line."""
        size = max(log.stat().st_size for log in self.data.rglob("*.log")) + room
        self._limit_files(size)

    def free_disk(self):
        self._limit_files(psutil.RLIM_INFINITY)

    def _limit_files(self, size):
        psutil.Process(self.process.pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def collect(self):
        return self.data


class Jatos(Host):
    """Runs an archive as JATOS is documented to. It joins results with nothing between, and without line ends."""

    def __init__(self, home, study, **options):
        self.home, self.study, self.data, self.port = home, study, home / "data", 0
        options = {"robot": True} | options
        with notes(), zipfile.ZipFile(catwarp.pack(study, out=home / "study.jzip", **options)) as archive:
            (jas,) = [name for name in archive.namelist() if "/" not in name]
            self.properties = json.loads(archive.read(jas))["data"]
            folder = self.properties["dirName"] + "/"
            self.assets = {name.removeprefix(folder): archive.read(name) for name in archive.namelist() if name != jas}
        self.runs = []  # the link's parameters, for each time that it was opened
        self.results = defaultdict(list)  # by run: a text for each time that its page was loaded
        self.batch = {"version": 1, "data": {}}
        self.is_full = False
        self.statuses = {}  # of the requests that fail, by name. "batch" stands for the web socket
        self.lock = threading.Lock()

    def start(self):
        server = ThreadingHTTPServer(("127.0.0.1", self.port), JatosHandler)
        server.jatos, self.port = self, server.server_port
        self.serving = running(server)
        self.serving.__enter__()

    def kill(self):
        self.serving.__exit__(None, None, None)

    def path(self, query):
        return f"/publix/code?{query}"

    def fill_disk(self):
        self.is_full = True

    def free_disk(self):
        self.is_full = False

    def export(self):
        with self.lock, zipfile.ZipFile(self.home / "results.jrzip", "w") as archive:
            archive.writestr("metadata.json", "{}")
            for run, texts in self.results.items():
                for number, text in enumerate(texts):
                    archive.writestr(f"study_result_{run}/comp-result_{number}/data.txt", text)
        return self.home / "results.jrzip"

    def collect(self):
        problems = catwarp.unpack(self.study, self.export(), data=self.data, robot=True).problems
        assert not problems, problems
        return self.data


class JatosHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        jatos, link = self.server.jatos, urlsplit(self.path)
        if link.path in ("/publix/code", "/publix/run"):  # the second is that of a "Confirm First" link
            jatos.runs.append(dict(parse_qsl(link.query)))
            self.reply(b"", 303, Location=f"/publix/{len(jatos.runs) - 1}/component/start")
            return
        if not link.path.startswith("/publix/"):
            self.reply(b"The end.")
            return
        _, _, run, _, name = link.path.split("/", 4)
        if name in jatos.statuses:
            self.reply(b"", jatos.statuses[name])
            return
        if name == "start":
            jatos.results[run].append("")
            name = jatos.properties["componentList"][0]["htmlFilePath"]
        own = {
            "jatos.js": (Path(__file__).parent / "jatos.js").read_bytes(),
            "init": json.dumps(jatos.runs[int(run)]).encode(),
            "batch": json.dumps(jatos.batch).encode(),
        }
        self.reply((jatos.assets | own)[name], **{"Content-Type": guess_type(name)[0] or "text/plain"})

    def do_POST(self):
        jatos = self.server.jatos
        _, _, run, _, name = self.path.split("/", 4)
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with jatos.lock:
            if jatos.is_full:
                self.reply(b"", 500)
            elif name in jatos.statuses:
                self.reply(b"", jatos.statuses[name])
            elif name == "resultData":
                jatos.results[run][-1] += body.replace("\n", "")
                self.reply(b"")
            elif name == "end":
                self.reply(b"")
            elif (change := json.loads(body))["version"] == jatos.batch["version"]:
                jatos.batch["data"][change["name"]] = change["value"]
                jatos.batch["version"] += 1
                self.reply(b"")
            else:
                self.reply(b"", 409)

    def reply(self, content, status=200, **headers):
        with suppress(OSError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class RecruitmentSite(JatosHandler):
    def do_GET(self):
        self.reply(b"Credited.")


class Network(socketserver.ThreadingTCPServer):
    """Stands between the browser and a host."""

    daemon_threads = True

    def __init__(self, host):
        super().__init__(("127.0.0.1", 0), Connection)
        self.host = host
        self.is_down = False
        self.loses_replies_to = None  # a method of HTTP
        self.lost_replies = 0

    def link(self, query):
        return f"http://127.0.0.1:{self.server_address[1]}{self.host.path(query)}"


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.host.port)) as host:
            request = b""
            while True:
                for end in select.select([self.request, host], [], [])[0]:
                    content = end.recv(65536)
                    if not content or self.server.is_down:
                        return
                    if end is self.request and content.startswith((b"GET", b"POST")):
                        request = content
                    if end is host and request.partition(b" ")[0] == self.server.loses_replies_to:
                        self.server.lost_replies += 1
                        return
                    (self.request if end is host else host).sendall(content)
