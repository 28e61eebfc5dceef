"""Git's smart HTTP protocol on loopback, served by the real `git http-backend`."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        server = self.server
        if server.stalled:
            server.closing.wait(30)
            return
        if server.login and self.headers["Authorization"] != f"Basic {server.login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        _, _, path, query, _ = urlsplit(self.path)  # a proxy is sent the whole URL
        cgi = {
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "agent",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        length = int(self.headers.get("Content-Length", 0))
        cut = server.cut if path.endswith("/git-receive-pack") else None
        body = self.rfile.read(length // 2 if cut == "request" else length)
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env=server.env | cgi, capture_output=True
        ).stdout
        if cut:
            server.cuts += 1
            server.closing.wait(30 if server.hangs else 0)
            return
        head, _, content = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = serve

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(repository, login=None):
    """Set `cut` to break off a push: half way through its "request", or before its "reply".

    The connection then drops, or stays open and silent if `hangs`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.root = repository.parent
        server.env = dict(os.environ)  # a command under test changes this process's
        server.login = login and base64.b64encode(login.encode()).decode()
        server.stalled, server.closing = False, threading.Event()
        server.cut, server.hangs, server.cuts = None, False, 0
        server.url = f"http://127.0.0.1:{server.server_port}/{repository.name}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
