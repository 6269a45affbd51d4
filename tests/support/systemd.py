"""systemd's side of a service: a datagram socket that takes its notices."""

import contextlib
import socket
import threading
import uuid


class Notices:
    def __init__(self):
        self.address = f"@dialproof-test-{uuid.uuid4().hex}"
        self.environment = {"NOTIFY_SOCKET": self.address, "WATCHDOG_USEC": "400000"}
        self.all = []

    def having(self, name, text="", since=0):
        return [n for n in self.all[since:] if name in n and text in n[name]]


@contextlib.contextmanager
def notices():
    heard = Notices()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(heard.address.replace("@", "\0"))

        def listen():
            while data := receiver.recv(65536):
                heard.all.append(dict(line.split("=", 1) for line in data.decode().split("\n")))

        (thread := threading.Thread(target=listen, daemon=True)).start()
        try:
            yield heard
        finally:
            receiver.sendto(b"", receiver.getsockname())
            thread.join()
