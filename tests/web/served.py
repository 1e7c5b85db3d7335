"""A real server on a free port, and someone who speaks to it as a script or a page would."""

import re
import socket
import threading
from contextlib import contextmanager

import requests

from thi_platform.web.gate import server_for

PASSWORD = "twelve letters"
MARKUP = "</script><img src=x onerror=alert(1)>&#1 %"


@contextmanager
def serving(gate):
    """Yields the address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = server_for(gate, 0)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


class Visitor(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=60, **options)

    def sign_in(self, name, password=PASSWORD):
        response = self.post("/sign-in", data={"name": name, "password": password})
        if token := re.search(r'"csrf":"(.*?)"', response.text):
            self.headers["X-CSRF-Token"] = token[1]
        return response

    def act(self, action, /, key=None, **fields):
        return self.post(f"/api/actions/{action}", json=fields, headers={"Idempotency-Key": key})

    def rows(self, name, **query):
        response = self.get(f"/api/lists/{name}/rows", params=query)
        assert response.ok, response.text
        return response.json()
