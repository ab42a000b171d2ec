"""The staff assistant, in a listed person's private chat."""

import asyncio
from dataclasses import dataclass

import structlog

from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import Language
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.staff.posts import Post, clip
from huoji.staff.telegram.commands import StaffCommand
from huoji.staff.telegram.poster import Poster
from huoji.staff.wording import WORDING
from huoji.text.language import detect_language

MARK = "🔎"
"""Opens every part of an answer, which could otherwise begin like a ticket's post."""
PART_LENGTH, MOST_PARTS = 4000, 3
ANSWER_SECONDS = 45

log = structlog.get_logger()


@dataclass(frozen=True)
class QuestionHandler:
    """Answers a question from staff. The answer is never stored, so /forget need not find it."""

    config: Live[ShopConfig]
    assistant: StaffAssistant
    poster: Poster

    async def handle(self, command: StaffCommand) -> None:
        options, usual = self.config.current.staff, self.config.current.language
        if command.user not in (*options.telegram_ids, *options.telegram_admin_ids):
            return
        language = detect_language(command.text, usual) or usual
        answer = clip(await self._answer(command.text, language), PART_LENGTH * MOST_PARTS)
        for start in range(0, len(answer), PART_LENGTH):
            while wait := await self.poster.pace(command.chat):  # noqa: ASYNC110
                await asyncio.sleep(wait)
            await self.poster.send(command.chat, Post(f"{MARK} {answer[start : start + PART_LENGTH]}"))

    async def _answer(self, question: str, language: Language) -> str:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return (await self.assistant.ask(question, language)).as_text()
        except Exception:
            log.exception("The staff assistant failed")
            return WORDING.text(language, "answer.no_answer")
