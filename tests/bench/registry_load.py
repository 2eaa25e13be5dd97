"""What the registry's benchmarks share: invented skills, and requests over one kept connection."""

import http.client
import random
import time
from collections.abc import Callable, Iterable
from itertools import product

SYLLABLES = [consonant + vowel for consonant, vowel in product("bfgkpstz", "aeou")]
WORDS = ["".join(parts) for parts in product(SYLLABLES, repeat=3)]
random.Random(1).shuffle(WORDS)
COMMON_WORDS = WORDS[:2000]


def skill_name(number: int) -> str:
    return f"{WORDS[number % len(WORDS)]}-{WORDS[(number * 7 + number // len(WORDS) + 1) % len(WORDS)]}"


def prose(seed: int | str, words: int) -> str:
    return " ".join(random.Random(seed).choices(COMMON_WORDS, k=words))


def send_all(port: int, method: str, requests: Iterable[tuple[str, bytes | None]], **headers: str) -> list[float]:
    """The seconds that each request took."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
    durations = []
    for path, body in requests:
        start = time.perf_counter()
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        answer = connection.getresponse()
        text = answer.read()
        durations.append(time.perf_counter() - start)
        if answer.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer.status} {text[:300]!r}")
    connection.close()
    return durations


def wait_for(port: int, path: str, seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            send_all(port, "GET", [(path, None)])
            return
        except (OSError, RuntimeError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
