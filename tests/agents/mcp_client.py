"""Talking to the MCP server through the SDK's client and a real process."""

import asyncio
import os

from mcp import Client, StdioServerParameters
from support import COMMAND, rows


class Session:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, *, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        assert result.structured_content is None and "internal error" not in content.text
        return content.text

    async def read(self, name):
        return (await self.client.read_resource(f"memory://{name}")).contents[0].text

    async def prompt(self, name):
        return (await self.client.get_prompt(name)).messages[0].content.text


def talk(cwd, conversation, *arguments, **env):
    async def run():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp", *arguments], cwd=cwd, env={**os.environ, **env}
        )
        async with Client(server, read_timeout_seconds=120) as client:
            return await conversation(Session(client))

    return asyncio.run(run())


def table(text):
    return rows("".join(line for line in text.splitlines(keepends=True) if not line.startswith("# ")))
