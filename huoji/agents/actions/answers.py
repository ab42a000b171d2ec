"""Answers quoted from the shop's documents, and admitting that there is none."""

from collections.abc import Sequence

from huoji.agents.state import Awaited, Offer, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.questions import RecordQuestion
from huoji.store.transcript import RateAnswer
from huoji.text.language import detect_language
from huoji.text.masking import mask


async def search(turn: Turn, question: str) -> Findings:
    if question not in turn.findings:
        earlier = turn.heard[-1].message.quoted or _last_subject(turn)
        turn.findings[question] = await turn.kit.knowledge.search(question, context=earlier)
    return turn.findings[question]


def _last_subject(turn: Turn) -> str:
    if turn.state.proposed and not turn.state.proposed.lapsed:
        return turn.words("refund.subject")
    return next(reversed(turn.state.questions), "")


def quote(turn: Turn, question: str, hit: Hit) -> None:
    sentences = turn.kit.knowledge.extract(question, hit)
    if detect_language(sentences, turn.language) != turn.language:
        sentences = f"{turn.words('answer.other_language')}\n{sentences}"
    turn.say_text(sentences)
    credit(turn, question, [hit])


def credit(turn: Turn, question: str, hits: Sequence[Hit]) -> None:
    """Code names the sources, whoever worded the answer."""
    turn.intent = turn.intent or Intent.FAQ
    turn.state.note_question(mask(question))
    turn.sources += hits
    if turn.first_time("search"):
        turn.note_call("search_knowledge", query=mask(question))
        rated = str(turn.heard[-1].receipt.id)
        asked = Request(label=Label.FAQ, text=turn.state.questions[-1])
        turn.offer(Offer(label=turn.words("button.helpful"), does="helpful", ref=rated), "feedback")
        unhelpful = Offer(label=turn.words("button.unhelpful"), does="unhelpful", ref=rated, request=asked)
        turn.offer(unhelpful, "feedback")


def admit_ignorance(turn: Turn, request: Request, near: Sequence[Hit] = ()) -> None:
    question = mask(request.text)
    if turn.first_time("miss"):
        turn.state.misses += 1
    turn.effects.append(RecordQuestion(turn.conversation.key, question))
    again = turn.state.misses > 1
    if request.label == Label.OUT_OF_SCOPE:
        turn.say("chat.out_of_scope", shop=turn.kit.persona.shop)
        if not again:
            return
    else:
        turn.state.note_question(question)
        for hit in near:
            turn.offer(Offer(label=hit.label, does="passage", ref=hit.id, request=request))
        if not again:
            turn.say("answer.unknown")
    if again:
        turn.say("answer.again")
    if any(button.kind == "choice" for button in turn.buttons):
        turn.say("answer.near")
    await_yes_to_person(turn, question)


def await_yes_to_person(turn: Turn, about: str) -> None:
    if turn.state.awaited is None and "proposal" not in turn.done:
        turn.state.awaited = Awaited(
            what="yes_to_person", request=Request(label=Label.TRANSFER_HUMAN, text=about)
        )
    turn.offer_person(about)


def rate(turn: Turn, offer: Offer) -> None:
    key = turn.conversation.key
    turn.effects.append(RateAnswer(key, int(offer.ref), helpful=offer.does == "helpful"))
    turn.say(f"answer.{offer.does}")
    if offer.request:
        turn.done.add("miss")
        turn.state.misses += 1
        turn.effects.append(RecordQuestion(key, offer.request.text, "thumbs_down"))
        await_yes_to_person(turn, offer.request.text)
