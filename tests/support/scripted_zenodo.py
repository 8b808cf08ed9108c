"""A scripted stand-in for Zenodo on loopback, which it is not.

Deposits and buckets follow developers.zenodo.org; records follow the serializer in the source of
zenodo-rdm, and the redirect of a concept's id that of invenio-rdm-records.
"""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

TOKEN = "scripted-token"
CONCEPT, VERSION = 40, 42
REQUIRED = ("upload_type", "title", "creators", "description")


def md5(content):
    return f"md5:{hashlib.md5(content).hexdigest()}"


@contextmanager
def serve_zenodo():
    """`published` has the files of the record; `garble` alters every file in transit."""
    state = SimpleNamespace(published={}, requests=[], drafts=[], stored={}, garble=lambda b: b)

    def record():
        files = [
            {"key": key, "size": len(content), "checksum": md5(content)}
            | {"links": {"self": f"{state.site}/api/records/{VERSION}/files/{key}/content"}}
            for key, content in state.published.items()
        ]
        dois = {"doi": f"10.5072/zenodo.{VERSION}", "conceptdoi": f"10.5072/zenodo.{CONCEPT}"}
        return {"id": VERSION, "conceptrecid": str(CONCEPT), "files": files} | dois

    def deposit(metadata):
        if lacking := [key for key in REQUIRED if not metadata.get(key)]:
            errors = [{"field": f"metadata.{key}", "message": "Required."} for key in lacking]
            return 400, {"message": "Validation error", "status": 400, "errors": errors}
        state.drafts.append(metadata)
        links = {"bucket": state.bucket, "html": f"{state.site}/deposit/7"}
        links["publish"] = f"{state.site}/api/deposit/depositions/7/actions/publish"
        return 201, {"id": 7, "state": "unsubmitted", "submitted": False, "links": links}

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            state.requests.append((self.command, self.path))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            asked = f"{self.command} {unquote(self.path)}"
            if self.headers["User-Agent"].startswith("python-requests"):
                return 403, b"<html>Blocked due to unusual traffic</html>"
            if asked == f"GET /api/records/{CONCEPT}":
                return 302, {}
            if asked == f"GET /api/records/{VERSION}":
                return 200, record()
            if file := re.fullmatch(f"GET /api/records/{VERSION}/files/(.+)/content", asked):
                return 200, state.garble(state.published[file[1]])
            if self.command != "GET" and self.headers["Authorization"] != f"Bearer {TOKEN}":
                return 401, {"message": "Not authorized.", "status": 401}
            if asked == "POST /api/deposit/depositions":
                return deposit(json.loads(body)["metadata"])
            if file := re.fullmatch("PUT /api/files/bucket-7/(.+)", asked):
                state.stored[file[1]] = state.garble(body)
                return 201, {"key": file[1], "checksum": md5(state.stored[file[1]])}
            return 404, {"message": "The persistent identifier does not exist.", "status": 404}

        def reply(self):
            status, content = self.answer()
            self.send_response(status)
            if status == 302:
                self.send_header("Location", f"/api/records/{VERSION}")
            self.end_headers()
            self.wfile.write(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )

        do_GET = do_POST = do_PUT = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.site = f"http://127.0.0.1:{server.server_port}"
        state.bucket = f"{state.site}/api/files/bucket-7"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()
