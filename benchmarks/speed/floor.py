"""The least that a bot can do: one model call, one reply. Nothing is stored, and a crash loses messages."""

import asyncio
import os

import aiohttp

TELEGRAM = f"{os.environ['TELEGRAM_API_URL']}/bot{os.environ['TELEGRAM_BOT_TOKEN']}"
MODEL = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"


async def post(http, url, **body):
    async with http.post(url, json=body) as response:
        return await response.json()


async def answer(http, message):
    completion = await post(http, MODEL, model="m", messages=[{"role": "user", "content": message["text"]}])
    text = completion["choices"][0]["message"]["content"]
    await post(http, f"{TELEGRAM}/sendMessage", chat_id=message["chat"]["id"], text=text)


async def main():
    offset = 0
    async with (
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
        asyncio.TaskGroup() as tasks,
    ):
        while True:
            for update in (await post(http, f"{TELEGRAM}/getUpdates", offset=offset, timeout=30))["result"]:
                offset = update["update_id"] + 1
                tasks.create_task(answer(http, update["message"]))


if __name__ == "__main__":
    asyncio.run(main())
