"""An OpenAI-style embeddings endpoint on the loopback address, which can be made to hang or fail."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOPICS = [{"dog", "puppy"}, {"car", "vehicle"}]


class Endpoint(ThreadingHTTPServer):
    """A text's vector says which topics it names. A text that names none points away from all of them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.asked, self.keys, self.status, self.longest = [], set(), 200, 8000
        self._hang_on, self._may_go = None, threading.Event()

    @contextmanager
    def hanging(self, on=""):
        """Until the block ends, give no answer to a request with this word in a text."""
        self._hang_on, self._may_go = on, threading.Event()
        try:
            yield
        finally:
            self._hang_on = None
            self._may_go.set()

    def answer(self, request):
        texts = request["input"]
        if max(map(len, texts)) > self.longest:
            return 413, {"error": texts}
        self.asked += [(request["model"], text) for text in texts]
        if self._hang_on is not None and any(self._hang_on in text for text in texts):
            self._may_go.wait()
        rows = [[len(topic & set(text.lower().split())) or -0.1 for topic in TOPICS] for text in texts]
        items = [{"index": n, "embedding": row} for n, row in enumerate(rows)]
        return self.status, {"data": items[::-1]} if self.status == 200 else {"error": texts}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/embeddings"
        self.server.keys.add(self.headers["Authorization"])
        status, reply = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running():
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()
