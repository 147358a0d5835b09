"""PyScript's entry point. It unpacks the shell, which is fetched as one file to save round trips, and starts it."""

import asyncio
import json
import os

import js


async def main() -> None:
    sources = json.loads(await js.glassbead.shellSources)
    for directory in sorted({path.rpartition("/")[0] for path in sources}):
        os.mkdir(directory)
    for path, source in sources.items():
        with open(path, "w") as file:
            file.write(source)
    from shell.app import App

    App().start()


asyncio.create_task(main())  # noqa: RUF006
