import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters, stdio_client
from seqwarrant_agent.actions import ACTIONS


def test_the_sdks_client_drafts_a_plan_but_neither_runs_it_nor_sees_a_variant(finished):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "seqwarrant", "mcp"],
        cwd=finished.root,
        env=dict(os.environ),
    )
    runs = finished.ledger("started")

    async def talk():
        async with Client(stdio_client(server)) as client:

            async def code(name, **arguments):
                answer = await client.call_tool(name, arguments)
                assert answer.is_error
                return json.loads(answer.content[0].text)["error"]["code"]

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert list(tools) == list(ACTIONS)
            assert tools["query_scores"].annotations.read_only_hint
            assert tools["start_run"].meta["seqwarrant/needs_warrant"]

            # The client checks each result against its output schema.
            for name in ("list_models", "list_resources", "job_status", "count_results"):
                assert not (await client.call_tool(name, {})).is_error
            card = await client.call_tool("describe_model", {"name": "spliceai"})
            assert card.structured_content["threshold"] == 0.5
            sheet = (await client.call_tool("inspect_sheet")).structured_content
            assert [row["sample"] for row in sheet["rows"]] == ["sample_1", "sample_2"]
            drafted = await client.call_tool("propose_plan", {"samples": ["sample_2"]})
            assert drafted.structured_content["outcome"] == "plan"

            assert await code("start_run") == "refused"
            assert await code("query_scores") == "denied"
            assert await code("approve") == "unknown_action"
            assert await code("propose_plan", data_class="public") == "invalid_arguments"

    anyio.run(talk)
    assert finished.ledger("started") == runs
    assert finished.ledger("proposed")[0]["conversation"].startswith("mcp-")
