"""A shop's own tool. Copy this beside huoji.toml, and add there: tools = "weather_tools.py"."""

from urllib.parse import quote

import aiohttp
from langchain.tools import tool

SERVICE = "https://wttr.in"


@tool
async def weather(city: str) -> str:
    """The weather in a city now. Use it when a customer asks about the weather."""
    url, timeout = f"{SERVICE}/{quote(city, safe='')}", aiohttp.ClientTimeout(total=5)
    async with aiohttp.request("GET", url, params={"format": "3"}, timeout=timeout) as response:
        response.raise_for_status()
        return await response.text()
