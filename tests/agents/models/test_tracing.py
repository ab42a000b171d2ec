import asyncio
import os
import sys

from aiohttp import web
from aiohttp.test_utils import RawTestServer

# In a process of its own: LangSmith reads its variables once.
TURN = """
import asyncio, sys
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.langchain import wait_for_all_tracers
from huoji.agents.models import Endpoint, Models
from huoji.agents.models.tracing import mask_traces
from huoji.messages import Reply

async def main():
    mask_traces()
    models = Models(Endpoint("main", sys.argv[1], "sk-secret"))
    async def turn(state):
        await models.complete("system", state["message"].text)
        return state
    await RunnableLambda(turn).ainvoke({"message": Reply(text="SF1234567890, phone 13800138000")})
    await models.close()

asyncio.run(main())
wait_for_all_tracers()
"""


async def test_langsmith_is_sent_masked_traces_and_no_key(provider):
    received = []

    async def langsmith(request):
        received.append((await request.read()).decode(errors="replace"))
        return web.json_response({})

    async with RawTestServer(langsmith) as server:
        variables = {
            "LANGSMITH_TRACING": "true",
            "LANGSMITH_ENDPOINT": str(server.make_url("")),
            "LANGSMITH_API_KEY": "test",
            "LANGSMITH_DISABLE_RUN_COMPRESSION": "true",
        }
        turn = await asyncio.create_subprocess_exec(
            sys.executable, "-c", TURN, provider.url, env=os.environ | variables
        )
        assert await turn.wait() == 0
    sent = "".join(received)
    assert "SF1234567890, phone [phone]" in sent
    assert "13800138000" not in sent
    assert "sk-secret" not in sent
