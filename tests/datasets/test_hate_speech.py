import hashlib
import http.server
import socket
import threading
import traceback

import numpy as np
import pooch
import pytest

from mtcontrol.datasets import hate_speech
from mtcontrol.datasets.hate_speech import load_hate_speech
from tests.support.tweets import invented_tweets

TEXT = invented_tweets()


def saved(folder, text=TEXT, encoding="utf-8"):
    (folder / "labeled_data.csv").write_bytes(text.encode(encoding))
    return folder / "labeled_data.csv"


def test_features_are_sparse_unit_rows_of_the_training_parts_words(tmp_path):
    X, y, X_test, y_test = load_hate_speech(saved(tmp_path)).split(rng=0)
    assert [(y > 0).sum(), (y < 0).sum(), (y_test > 0).sum(), (y_test < 0).sum()] == [12, 36, 3, 9]
    # Eight weather words in one case, and each training tweet's own word: no stop word, nothing
    # from the test part, and nothing from the class "neither".
    assert X.format == X_test.format == "csr" and X.shape[1] == X_test.shape[1] == 8 + 48
    np.testing.assert_allclose((X * X).sum(axis=1), 1)
    np.testing.assert_array_equal(np.sign(X_test @ (X.T @ y)), y_test)
    assert np.count_nonzero(np.diff(y)) > 1


def test_classes_can_be_balanced(tmp_path):
    split = load_hate_speech(saved(tmp_path).parent).split(balanced=True, rng=0)
    assert (len(split.y), len(split.y_test), split.y.sum(), split.y_test.sum()) == (24, 6, 0, 0)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT.replace("\n", "\r\n"), "utf-8-sig"),
        (TEXT.replace(",", ";"), "utf-16"),
        (TEXT.replace(",3,1,", ",3,1.0,").replace("class,tweet", "Class, Tweet"), "utf-8"),
    ],
    ids=["windows", "semicolons", "retyped"],
)
def test_a_resaved_file_gives_the_same_features(tmp_path, text, encoding):
    clean = load_hate_speech(saved(tmp_path)).split(rng=0)
    again = load_hate_speech(saved(tmp_path, text, encoding)).split(rng=0)
    np.testing.assert_array_equal(again.X.toarray(), clean.X.toarray())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.partition("\n")[2], "must have a header"),
        (TEXT.replace("class,tweet", "tweet,class"), "line 2: class must be 0"),
        (TEXT.replace("\n1,3,0,", "\n1,3,7,"), "line 4: class must be 0"),
        (TEXT + "99,3\n", "line 132: it has 2"),
        (invented_tweets((2, 20, 0)), "has 2 tweets of class 0"),
        ("class,tweet\n" + "0,\n1,\n" * 5, "'tweet' is empty"),
    ],
    ids=["no header", "swapped", "unknown class", "cut short", "too few", "no text"],
)
def test_a_bad_file_is_named_and_never_quoted(tmp_path, text, message):
    with pytest.raises(ValueError, match=message) as caught:
        load_hate_speech(saved(tmp_path, text))
    assert "place0" not in "".join(traceback.format_exception(caught.value))


def test_the_real_file(data_folder):
    content = (data_folder / "hate-speech" / "labeled_data.csv").read_bytes()
    assert hashlib.sha256(content).hexdigest() == hate_speech._SHA256
    tweets = load_hate_speech(data_folder)
    assert repr(tweets) == "<HateSpeech: 1430 hate speech, 19190 offensive>"
    assert tweets.split(rng=0).X.shape == (16_496, 1000)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server in place of the real address, and an empty cache."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(self.server.status)
            self.send_header("Content-Length", str(len(TEXT)))
            self.end_headers()
            self.wfile.write(self.server.body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body, server.requests = 200, TEXT.encode(), 0
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setattr(hate_speech, "_URL", f"http://127.0.0.1:{server.server_port}/file")
        monkeypatch.setattr(hate_speech, "_SHA256", hashlib.sha256(server.body).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_file_is_fetched_once_and_again_if_it_is_damaged(server, tmp_path):
    assert len(load_hate_speech().labels) == len(load_hate_speech().labels) == 60
    assert server.requests == 1
    (tmp_path / "cache/hate-speech/labeled_data.csv").write_text(TEXT[:-9])
    assert len(load_hate_speech().labels) == 60 and server.requests == 2


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, TEXT.swapcase(), "does not match the known hash"),
        (200, TEXT[:100], "IncompleteRead"),
        (404, TEXT, "404"),
    ],
    ids=["another file", "cut short", "missing"],
)
def test_a_failed_download_keeps_nothing(server, tmp_path, status, body, message):
    server.status, server.body = status, body.encode()
    with pytest.raises(OSError, match=f"{message}.*--data"):
        load_hate_speech()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_offline_the_message_says_what_to_do(server, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(hate_speech, "_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        with pytest.raises(OSError, match=r"cannot download.*offline.*--data"):
            load_hate_speech()
