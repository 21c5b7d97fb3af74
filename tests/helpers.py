import re
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from ddizoo import Document, Mention, Relation


def marked(text, *relations, **fields):
    """A document from text with [brackets] round its mentions, and relations as (head, tail, type)."""
    plain, mentions = "", []
    for index, part in enumerate(re.split(r"[\[\]]", text)):
        if index % 2:
            mentions.append(Mention(id=f"m{len(mentions)}", spans=[(len(plain), len(plain) + len(part))]))
        plain += part
    linked = [Relation(head=f"m{head}", tail=f"m{tail}", type=kind) for head, tail, kind in relations]
    return Document(**{"id": "d", "text": plain, "mentions": mentions, "relations": linked, **fields})


@contextmanager
def serving(handler):
    """Yield the URL of a server on the loopback interface."""
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
