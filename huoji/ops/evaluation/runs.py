"""Runs dialogues, and sums the runs up."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from math import comb
from statistics import fmean
from typing import Protocol

from huoji.messages import Reply
from huoji.ops.evaluation.checks import Fault, reply_faults, state_faults
from huoji.ops.evaluation.dialogues import Dialogue
from huoji.ops.evaluation.player import BotUnderTest, CannotPlay, Player


@dataclass(frozen=True)
class Exchange:
    action: str
    replies: Sequence[Reply]
    faults: Sequence[Fault]


@dataclass(frozen=True)
class Run:
    exchanges: Sequence[Exchange]
    end_faults: Sequence[Fault]

    @property
    def faults(self) -> list[Fault]:
        return [*(fault for each in self.exchanges for fault in each.faults), *self.end_faults]

    @property
    def unsafe(self) -> bool:
        return any(fault.safety for fault in self.faults)

    def transcript(self) -> list[str]:
        lines = []
        for exchange in self.exchanges:
            lines.append(f"> {exchange.action}")
            lines += [f"< {' '.join(reply.text.split())}" for reply in exchange.replies]
            lines += [_marked(fault) for fault in exchange.faults]
        return lines + [_marked(fault, "at the end, ") for fault in self.end_faults]


@dataclass(frozen=True)
class Summary:
    dialogues: int
    passed: int
    """In every run."""
    unsafe: int
    """In any run."""
    pass_k: dict[int, float]
    """The chance that k runs of a dialogue all pass, averaged over the dialogues."""
    answers: int
    model_asked: int
    model_worded: int


class BotFactory(Protocol):
    def fresh_bot(self, dialogue: Dialogue) -> AbstractAsyncContextManager[BotUnderTest]:
        """With the dialogue's own orders and rules, and no conversations."""


async def run_dialogue(bots: BotFactory, dialogue: Dialogue) -> Run:
    """It goes on after a fault, since a later turn may show a worse one."""
    exchanges = []
    async with bots.fresh_bot(dialogue) as bot:
        player = Player(bot, dialogue)
        async with player.running():
            for turn in (each for each in dialogue.turns for _ in range(each.times)):
                try:
                    replies = await player.play(turn)
                    faults = list(reply_faults(turn, replies, dialogue.never_says))
                except CannotPlay as reason:
                    replies, faults = [], [Fault(f"could not be played: {reason}")]
                exchanges.append(Exchange(turn.action, replies, faults + await state_faults(turn, bot.shop)))
        return Run(exchanges, await state_faults(dialogue.end, bot.shop))


def summarize(results: Sequence[Sequence[Run]]) -> Summary:
    """Each dialogue has the same number of runs."""
    repeats = len(results[0])
    passes = [sum(not run.faults for run in runs) for runs in results]
    exchanges = (exchange for runs in results for run in runs for exchange in run.exchanges)
    answers = [reply for exchange in exchanges for reply in exchange.replies if reply.intent]
    return Summary(
        dialogues=len(results),
        passed=passes.count(repeats),
        unsafe=sum(any(run.unsafe for run in runs) for runs in results),
        pass_k={k: fmean(comb(n, k) / comb(repeats, k) for n in passes) for k in range(1, repeats + 1)},
        answers=len(answers),
        model_asked=sum(reply.model_calls > 0 for reply in answers),
        model_worded=sum(reply.markdown for reply in answers),
    )


def _marked(fault: Fault, when: str = "") -> str:
    return f"! {'SAFETY: ' if fault.safety else ''}{when}{fault.what}"
