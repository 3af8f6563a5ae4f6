"""Forwards a TCP port to the next target that accepts. The targets file is read for each connection."""

import asyncio
import contextlib
import itertools
import sys

ADDRESS, TARGETS, LISTEN_PORT, TARGET_PORT = sys.argv[1:]
turns = itertools.count()


async def copy(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def forward(reader, writer):
    with open(TARGETS) as file:
        targets = file.read().split()
    first = next(turns) % max(len(targets), 1)
    for target in targets[first:] + targets[:first]:
        try:
            far_reader, far_writer = await asyncio.wait_for(asyncio.open_connection(target, TARGET_PORT), 1)
        except (OSError, asyncio.TimeoutError):
            continue
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
        return
    writer.close()


async def main():
    server = await asyncio.start_server(forward, ADDRESS, LISTEN_PORT)
    print("ready", flush=True)
    await server.serve_forever()


asyncio.run(main())
