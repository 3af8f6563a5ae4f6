"""Forwards TCP 6443 to the next target that accepts. The targets file is read for each connection."""

import asyncio
import contextlib
import itertools
import sys

PORT = 6443
turns = itertools.count()


async def copy(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def forward(reader, writer):
    with open(sys.argv[2]) as file:
        targets = file.read().split()
    first = next(turns) % max(len(targets), 1)
    for target in targets[first:] + targets[:first]:
        try:
            far_reader, far_writer = await asyncio.wait_for(asyncio.open_connection(target, PORT), 1)
        except (OSError, asyncio.TimeoutError):
            continue
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
        return
    writer.close()


async def main():
    server = await asyncio.start_server(forward, sys.argv[1], PORT)
    print("ready", flush=True)
    await server.serve_forever()


asyncio.run(main())
