import re
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from random import Random

import pytest
from huggingface_hub import try_to_load_from_cache

from ddizoo import Document, Mention, Relation

needs_flan_t5 = pytest.mark.skipif(
    not try_to_load_from_cache("google/flan-t5-small", "config.json"),
    reason="run `hf download google/flan-t5-small` to test the prompted example",
)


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


def abstracts(relevant, irrelevant):
    """A made-up pool in which relevant abstracts favour a few words."""
    random = Random(0)
    topic = ["toxicity", "coadministered", "inhibitor", "interaction", "adverse", "dose"]
    common = ["soil", "rain", "bridge", "dose", *(f"word{n}" for n in range(40))]
    kinds = ["positive"] * relevant + ["negative", "random"] * (irrelevant // 2)
    texts = (
        random.choices(common, k=10) + random.sample(topic, 4 if k == "positive" else n % 2)
        for n, k in enumerate(kinds)
    )
    both = enumerate(zip(kinds, texts, strict=True))
    return [Document(id=f"{kind}-{n}", text=" ".join(words), meta={"pool": kind}) for n, (kind, words) in both]


def tiny_encoder_of(kind):
    """Untrained, 64 wide, and with no dropout."""
    from transformers import AutoConfig, AutoModel

    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}
    config = AutoConfig.for_model(kind, hidden_dropout_prob=0, attention_probs_dropout_prob=0, vocab_size=9, **shape)
    return AutoModel.from_config(config, add_pooling_layer=False)
