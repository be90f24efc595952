"""A bad network, between processes that the test itself started."""

import selectors
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import redis


class Proxy:
    """Forwards a loopback port. `go_silent` swallows open connections without closing them."""

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._target[1]}/", f":{self._listener.getsockname()[1]}/")
        self._peer_of = {}
        self._silent = set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def go_silent(self):
        self._silent |= set(self._peer_of.copy())

    def close(self):
        self._closing.set()
        self._thread.join()
        for end in (self._listener, *self._peer_of):
            end.close()

    def _serve(self):
        with selectors.DefaultSelector() as self._selector:
            self._selector.register(self._listener, selectors.EVENT_READ)
            while not self._closing.is_set():
                for key, _ in self._selector.select(0.2):
                    if key.fileobj is self._listener:
                        self._accept()
                    elif key.fileobj in self._peer_of:
                        self._forward(key.fileobj)

    def _accept(self):
        near = self._listener.accept()[0]
        try:
            far = socket.create_connection(self._target)
        except OSError:
            near.close()
            return
        for end, peer in ((near, far), (far, near)):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._peer_of[end] = peer
            self._selector.register(end, selectors.EVENT_READ)

    def _forward(self, end):
        peer = self._peer_of[end]
        with suppress(OSError):
            if data := end.recv(65536):
                if end not in self._silent:
                    peer.sendall(data)
                return
        for closed in (end,) if end in self._silent else (end, peer):
            self._selector.unregister(closed)
            del self._peer_of[closed]
            closed.close()


class Echo:
    """Makes Redis deliver every job's message twice, for as long as it is open."""

    def __init__(self, url):
        self.copies = 0
        self._url = url
        self._closing = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._closing.set()

    def _serve(self):
        while not self._closing.wait(0.1):
            with suppress(redis.RedisError), redis.Redis.from_url(self._url) as client:
                self._copy_pushes(client)

    def _copy_pushes(self, client):
        with client.monitor() as monitor:
            while not self._closing.is_set():
                command = monitor.next_command()["command"]
                if command.startswith("LPUSH wikiwright.to."):
                    # RPUSH, so that the copy isn't itself copied.
                    client.rpush(*command.split(" ", 2)[1:])
                    self.copies += 1
