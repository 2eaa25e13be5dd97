"""A TCP relay on loopback that makes each round trip take longer, and optionally a connection's handshake too."""

import asyncio
import multiprocessing
import time
from contextlib import contextmanager, suppress

LIFETIME_SECONDS = 900


async def _carry(reader, writer, one_way, not_before):
    queue = asyncio.Queue()

    async def receive():
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                queue.put_nowait((max(time.monotonic(), not_before) + one_way, data))
        queue.put_nowait((0, b""))

    receiving = asyncio.create_task(receive())
    while (item := await queue.get())[1]:
        await asyncio.sleep(item[0] - time.monotonic())
        writer.write(item[1])
    await receiving
    writer.close()


async def _serve(port, target_port, round_trip, handshake, ready):
    async def relay(client_reader, client_writer):
        connected = time.monotonic() + round_trip * handshake
        reader, writer = await asyncio.open_connection("127.0.0.1", target_port)
        await asyncio.gather(
            _carry(client_reader, writer, round_trip / 2, connected), _carry(reader, client_writer, round_trip / 2, 0)
        )

    async with await asyncio.start_server(relay, "127.0.0.1", port, backlog=1024):
        ready.set()
        await asyncio.sleep(LIFETIME_SECONDS)


@contextmanager
def delayed(port, target_port, round_trip, handshake):
    ready = multiprocessing.Event()
    process = multiprocessing.Process(
        target=lambda: asyncio.run(_serve(port, target_port, round_trip, handshake, ready))
    )
    process.start()
    try:
        assert ready.wait(30)
        yield
    finally:
        process.kill()
        process.join()
