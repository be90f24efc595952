import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wikiwright.errors import BadAnswerError, EngineUnavailableError, ModelLoadError
from wikiwright.inference.engine import Chat, Classify, Generate
from wikiwright.inference.loading import load_engine

CHAT = Chat("Answer.", (("Up?", "yes"),), "A private question?")
YES_OR_NO = Classify(CHAT, ("yes", "no"))


def completion(text, finish="stop", tokens=None):
    choice = {"message": {"content": text}, "finish_reason": finish, "logprobs": None}
    if tokens:
        choice["logprobs"] = {
            "content": [
                {
                    "token": max(top, key=top.get),
                    "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in top.items()],
                }
                for top in tokens
            ]
        }
    usage = {"prompt_tokens": 30, "completion_tokens": 2}
    return {"choices": [choice], "usage": usage | {"prompt_tokens_details": {"cached_tokens": 20}}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.key = self.headers["Authorization"]
        status = 400 if server.unknown & server.body.keys() else server.status
        reply = json.dumps(server.reply).encode()
        self.send_response(status if self.path == "/v1/chat/completions" else 404)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.reply, server.unknown = 200, completion("Yes"), set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def engine(server):
    return load_engine(None, "served", server.url, "secret")


def test_generate_sends_the_chat_and_reports_usage(server, engine):
    server.reply = completion("<think>\n</think>\n\nOne.\nTwo.", "length")

    [answer] = engine.generate([Generate(CHAT, 9, stop=("\n",))])

    assert (answer.text, answer.truncated) == ("One.", False)
    assert (answer.usage.prompt_tokens, answer.usage.cached_tokens) == (30, 20)
    assert (server.body["messages"], server.body["max_tokens"]) == (CHAT.messages(), 9)
    assert server.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert server.key == "Bearer secret"


@pytest.mark.parametrize(
    "message", [{"content": "<think>"}, {"content": "", "reasoning_content": "So"}]
)
def test_a_thought_without_an_answer_is_not_an_empty_answer(server, engine, message):
    server.reply = {"choices": [{"message": message, "finish_reason": "stop"}]}

    with pytest.raises(BadAnswerError, match="thinks aloud"):
        engine.generate([Generate(CHAT, 9, stop=("\n",))])


def test_a_server_without_logprobs_is_named_at_start(server, caplog):
    load_engine("http", "served", server.url)

    assert "gives no logprobs" in caplog.text


def test_a_runaway_answer_is_marked(server, engine):
    server.reply = completion("and and and", "length")

    assert engine.generate([Generate(CHAT, 3)])[0].truncated


def test_classify_sums_the_spellings_of_each_option(server, engine):
    top = {"Yes": 0.4, " yes": 0.2, "no": 0.2, "not": 0.1, "Maybe": 0.1}
    server.reply = completion("**Yes", tokens=[{"**": 0.9}, top])

    assert engine.classify([YES_OR_NO])[0].probabilities == pytest.approx((0.75, 0.25))


def test_a_server_that_refuses_logprobs_is_read_literally(server):
    server.unknown = {"logprobs", "reasoning_effort"}
    engine = load_engine("http", "served", f"{server.url}/v1/")
    server.reply = completion('"No."')

    assert engine.classify([YES_OR_NO])[0].probabilities == (0.0, 1.0)


@pytest.mark.parametrize(
    "reply",
    [
        completion("Nobody knows"),
        completion("<think>yes", "length"),
        completion("<think>", "length", tokens=[{"<think>": 0.999, "yes": 1e-9, "no": 1e-8}]),
        completion("yes", "content_filter"),
        completion(None),
        {"choices": []},
        "A private question?",
    ],
)
def test_an_unusable_reply_is_a_bad_answer(server, engine, reply):
    server.reply = reply

    with pytest.raises(BadAnswerError) as raised:
        engine.classify([YES_OR_NO])
    assert "private" not in str(raised.value)


@pytest.mark.parametrize(
    ("status", "error"),
    [(400, BadAnswerError), (429, EngineUnavailableError), (503, EngineUnavailableError)],
)
def test_only_passing_faults_are_retried_and_none_quotes_the_prompt(server, engine, status, error):
    server.status, server.reply = status, {"error": CHAT.question}

    with pytest.raises(error, match=f"HTTP {status}") as raised:
        engine.generate([Generate(CHAT, 3)])
    assert "private" not in str(raised.value)


@pytest.mark.parametrize(("status", "remedy"), [(401, "ENGINE_KEY"), (404, "has the model served")])
def test_a_wrong_key_or_model_fails_at_load(server, status, remedy):
    server.status = status

    with pytest.raises(ModelLoadError, match=remedy):
        load_engine("http", "served", server.url)


def test_a_stopped_server_is_a_passing_fault(server, engine):
    server.shutdown()
    server.server_close()

    with pytest.raises(EngineUnavailableError, match="Start it"):
        engine.classify([YES_OR_NO])


def test_an_address_without_a_scheme_is_explained():
    with pytest.raises(ModelLoadError, match="isn't a web address"):
        load_engine("http", "served", "no-scheme")


def test_the_environments_proxy_is_not_used(server, monkeypatch):
    # A proxied request would reach the mock with a full URL for its path, and get a 404.
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)

    assert load_engine("http", "served", server.url).generate([Generate(CHAT, 3)])[0].text == "Yes"
