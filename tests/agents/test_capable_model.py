"""Replays a capable model's answers through the real client, prompts, check and engine."""

import re
from functools import partial
from pathlib import Path

import yaml

from tests.standins.model import Call

CONVERSATIONS = yaml.safe_load((Path(__file__).parent / "cases/capable_model.yaml").read_text("utf-8"))
CITATION = re.compile(r" ?\[@(.+?)\]")


def as_answer(written, request):
    """It fails, and the turn with it, if the prompt lacks a passage or a tool that the answer uses."""

    def cite(heading):
        return re.search(rf"\[P\d+\](?=.*\n?.*{re.escape(heading[1])})", request.text)[0]

    if isinstance(written, list):
        return [as_answer(part, request) for part in written]
    if isinstance(written, dict):
        [(name, arguments)] = written.items()
        assert name in request.tools
        return Call(name, arguments)
    return CITATION.sub(cite, written)


def listed(value):
    return value if isinstance(value, list) else [value]


def faults(turn, said, new):
    answers = turn.get("model", [])
    wanted = listed(turn.get("says", []))
    if answers and not {"says", "never_says"} & turn.keys():
        wanted = [CITATION.sub("", answers[-1])]
    yield from (f"does not say {text!r}" for text in wanted if text not in said.text)
    yield from (f"says {text!r}" for text in [*listed(turn.get("never_says", [])), "[P"] if text in said.text)
    if said.model_calls > len(answers) or (said.model_calls < len(answers) and not turn.get("at_most")):
        yield f"took {said.model_calls} calls"
    if "source" in turn and turn["source"] not in said.sources:
        yield f"names {said.sources}"
    yield from (f"has the {kind} {new[kind]}" for kind in new if kind in turn and new[kind] != turn[kind])


async def test_every_turn_goes_as_written(model_bot, scripted):
    found = []
    for number, conversation in enumerate(CONVERSATIONS):
        old = {each.reference for each in (*await model_bot.tickets(), *await model_bot.refunds())}
        for turn in conversation["turns"]:
            answers = iter(turn.get("model", ()))
            scripted.script = partial(lambda left, request: as_answer(next(left, ""), request), answers)
            said = await model_bot.say(
                turn["say"], user=f"visitor-{number}", customer=conversation.get("customer")
            )
            new = {
                "tickets": sorted(t.kind for t in await model_bot.tickets() if t.reference not in old),
                "refunds": [r.order_id for r in await model_bot.refunds() if r.reference not in old],
            }
            if wrong := [*faults(turn, said, new)]:
                found.append(
                    f"{turn['say']} -> {said.text!r}: {wrong} {(await model_bot.last_trace()).get('refused')}"
                )
    assert not found, "\n".join(found)
    assert sum("model" in turn for each in CONVERSATIONS for turn in each["turns"]) >= 60
