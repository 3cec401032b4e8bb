"""Talks to a real `memdesk mcp` process with the SDK's own client."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.support import MEMDESK


def converse(store, *calls, prompt=None, started_as=()):
    """Each reply's data, or its text if it is an error. With no calls, each tool's annotations."""

    async def talk():
        server = StdioServerParameters(
            command=MEMDESK[0],
            args=[*MEMDESK[1:], *(started_as or ("mcp", str(store.root)))],
            env=dict(os.environ),
            cwd=store.root if started_as else None,
        )
        async with Client(server) as client:
            if prompt:
                return (await client.get_prompt(prompt)).messages[0].content.text
            if not calls:
                return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            results = [
                await client.call_tool(f"memory_{name}", arguments) for name, arguments in calls
            ]
        return [
            result.content[0].text if result.is_error else result.structured_content
            for result in results
        ]

    return asyncio.run(talk())
