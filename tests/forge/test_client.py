"""The HTTP client, against a server that answers from a script."""

import time
from contextlib import contextmanager

import pytest

from sublet.base.findings import Failure
from sublet.forge.client import Client
from tests.support.forges import answering

FINE = 200, {}, {"fine": True}


@contextmanager
def scripted(*answers):
    """The client, how long it waited, and the headers of each request."""
    waits, requests = [], []

    def answer(method, path, headers, body):
        requests.append(headers)
        return answers[min(len(requests), len(answers)) - 1]

    with answering(answer) as address:
        yield Client(address, {"Authorization": "secret"}, waits.append), waits, requests


@pytest.mark.parametrize(
    "answers, expected",
    [
        ([(429, {"Retry-After": "7"}, b"")], [7]),
        ([(403, {"Retry-After": "7"}, b"")], [7]),
        ([(403, {}, b"You have exceeded a secondary rate limit")] * 2, [60, 120]),
        ([(502, {}, b"")] * 3, [1, 2, 4]),
    ],
)
def test_it_waits_as_long_as_the_forge_says(answers, expected):
    with scripted(*answers, FINE) as (client, waits, _):
        assert (client.get("x"), waits) == ({"fine": True}, expected)


@pytest.mark.parametrize("prefix", ["x-ratelimit", "RateLimit"])
def test_it_waits_for_a_spent_limit_unless_that_is_long(prefix):
    def spent(seconds):
        return 403, {f"{prefix}-remaining": "0", f"{prefix}-reset": int(time.time()) + seconds}, b""

    with scripted(spent(200), FINE, spent(3000)) as (client, waits, _):
        client.get("x")
        with pytest.raises(Failure, match="rate limited"):
            client.get("x")
    assert waits == [pytest.approx(180, abs=25)]


@pytest.mark.parametrize(
    "method, status, tries", [("PUT", 500, 5), ("POST", 500, 1), ("POST", 429, 5), ("PUT", 403, 1)]
)
def test_it_gives_up_and_never_posts_twice(method, status, tries):
    with scripted((status, {"Retry-After": "1"} if status == 429 else {}, b"")) as (client, _, requests):
        with pytest.raises(Failure, match=str(status)):
            client.send(method, "x")
        assert len(requests) == tries


def test_only_not_found_reads_as_absent():
    with scripted((404, {}, b""), (403, {}, b"")) as (client, *_):
        assert client.find("x") is None
        with pytest.raises(Failure):
            client.find("x")


def test_the_token_stays_with_its_host():
    with scripted((200, {}, [2])) as (other, _, elsewhere):
        onward = [(302, {"Location": other.address}, b""), (200, {"Link": f'<{other.address}>; rel="next"'}, [1])]
        with scripted(*onward) as (client, _, at_home):
            assert (client.get("x"), list(client.pages("x"))) == ([2], [1, 2])
    assert [headers["Authorization"] for headers in (*at_home, *elsewhere)] == ["secret", "secret", None, None]


def test_a_redirect_to_a_file_is_not_followed(tmp_path):
    (tmp_path / "own").write_text("{}")
    answer = 302, {"Location": (tmp_path / "own").as_uri()}, b""
    with scripted(answer) as (client, *_), pytest.raises(Failure, match="https"):
        client.get("x")
