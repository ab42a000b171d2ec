"""The usual design: python-telegram-bot's Application, a model call to classify, retrieval, an agent.

It has Huoji's encoder and documents, handles updates concurrently, and keeps its history in memory.
"""

import os
from collections import defaultdict

import numpy as np
from langchain.agents import create_agent
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from telegram.ext import Application, MessageHandler, filters

from huoji.bot.new_shop import DEFAULT_SAMPLE, SAMPLES
from huoji.knowledge_base.encoders import load_local_encoder

CLASSIFY = "Classify the message as faq, order_query, refund or transfer_human."


@tool
async def order_query(order_id: str) -> str:
    """Look up an order."""
    return f"{order_id}: shipped"


model = ChatOpenAI(model="m", api_key="none", use_responses_api=False)
agent = create_agent(model, [order_query])
histories = defaultdict(list)
pages = (SAMPLES / DEFAULT_SAMPLE / "knowledge").glob("*.md")
passages = [section for page in pages for section in page.read_text().split("\n## ")]


async def index(application):
    encoder = await load_local_encoder()
    application.bot_data.update(encoder=encoder, vectors=await encoder.embed(passages))


async def answer(update, context):
    text, history = update.message.text, histories[update.effective_chat.id]
    intent = (await model.ainvoke([("system", CLASSIFY), ("user", text)])).text
    (query,) = await context.bot_data["encoder"].embed([text])
    found = "\n".join(passages[n] for n in np.argsort(-context.bot_data["vectors"] @ query)[:3])
    result = await agent.ainvoke(
        {"messages": [("system", f"{intent}\n{found}"), *history[-10:], ("user", text)]}
    )
    history += [("user", text), ("assistant", result["messages"][-1].text)]
    await update.message.reply_text(history[-1][1])


if __name__ == "__main__":
    builder = Application.builder().token(os.environ["TELEGRAM_BOT_TOKEN"]).post_init(index)
    application = builder.base_url(f"{os.environ['TELEGRAM_API_URL']}/bot").concurrent_updates(True).build()
    application.add_handler(MessageHandler(filters.TEXT, answer))
    application.run_polling()
