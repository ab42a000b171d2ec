"""Answers quoted from the shop's documents, admitting that there is none, and rating them."""

from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dialogue.commands import AskQuestion, SetSlots, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Choice, Result, ToolCall, ask_about_person
from huoji.agents.responses.hours import Hours
from huoji.agents.responses.parts import Message, Part, ShopName, Verbatim
from huoji.agents.understanding.intents.labels import Intent
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.questions import RecordQuestion
from huoji.shop.options import WEEKDAYS
from huoji.shop.tickets.service import Tickets
from huoji.store.transcript import RateAnswer
from huoji.text.language import detect_language
from huoji.text.masking import mask


def answered(context: Context, question: str, say: Sequence[Part], sources: Sequence[Hit]) -> Result:
    """An answer with its sources and the buttons that rate it, whoever worded it."""
    question, answer = mask(question), context.message_id
    ratings = [
        Choice(
            Message(f"button.{'helpful' if helpful else 'unhelpful'}"),
            StartFlow(flow=Feedback.name, text=question[:200], slots={"answer": answer, "helpful": helpful}),
            "feedback",
            group=str(answer),
        )
        for helpful in (True, False)
    ]
    calls = [ToolCall("search_knowledge", {"query": question})]
    facts = context.facts.with_question(question)
    return Result(say, choices=ratings, sources=sources, calls=calls, facts=facts, intent=Intent.FAQ)


def unanswered(
    context: Context, question: str, near: Sequence[Hit] = (), *, off_topic: bool = False
) -> Result:
    """Admits it, records the question for the owner, and offers a person."""
    question = mask(question)
    misses = context.facts.misses + (not any(result.missed for result in context.results))
    say: list[Part] = [Message("chat.out_of_scope", shop=ShopName())] if off_topic else []
    if misses > 1:
        say.append(Message("answer.again"))
    elif not off_topic:
        one_of_several = any(
            question in (whole := mask(each.text)) and len(whole) > len(question) + 3
            for each in context.messages
        )
        say.append(Message("answer.unknown_part" if one_of_several else "answer.unknown", question=question))
    choices = [
        Choice(Verbatim(hit.label), AskQuestion(text=hit.label, slots={"passage": hit.id})) for hit in near
    ]
    return Result(
        [*say, Message("answer.near")] if choices else say,
        ask=ask_about_person(question) if misses > 1 or not off_topic else None,
        choices=choices,
        effects=[RecordQuestion(context.conversation.key, question)],
        facts=(context.facts if off_topic else context.facts.with_question(question)).but(misses=misses),
        intent=Intent.OUT_OF_SCOPE if off_topic else Intent.FAQ,
        missed=True,
    )


class Question(Flow):
    """Answers a question about the shop from its documents."""

    name = "question"
    intent = Intent.FAQ
    read_only = True

    def __init__(self, knowledge: KnowledgeBase, tickets: Tickets) -> None:
        self._knowledge = knowledge
        self._tickets = tickets

    async def run(self, context: Context) -> Result:
        frame, question = context.frame, context.frame.story
        if passage := frame.text("passage"):
            hit = self._knowledge.hit(passage)
            return self.quote(context, question, hit) if hit else Result([Message("chat.stale_button")])
        if frame.slots.get("off_topic"):
            return unanswered(context, question, off_topic=not (await context.search(question)).question)
        found = await context.search(question)
        if found.question == "staff_hours" and not self._documents_know_the_hours(found):
            return answered(context, question, [Hours(self._tickets.hours)], [])
        if flow := frame.text("for_ticket"):
            recorded = RecordQuestion(context.conversation.key, mask(question))
            passed_on = SetSlots(flow=flow, text=question)
            return Result([Message("answer.for_staff")], effects=[recorded], then=[passed_on])
        if not found.answerable and frame.slots.get("aside"):
            return Result()
        if not found.answerable or frame.slots.get("unanswered"):
            return unanswered(context, question, found.near)
        quoted = self.quote(context, question, found.hits[0])
        # What the bot looked up of its own accord does not change the subject.
        return replace(quoted, facts=None) if frame.slots.get("aside") else quoted

    def _documents_know_the_hours(self, found: Findings) -> bool:
        """The setting decides when staff are in. A document is quoted only while it says the same."""
        options = self._tickets.hours.options
        if not options.model_fields_set & {"hours", "workdays"}:
            return True
        if not found.answerable:
            return False
        hit, usual_week = found.hits[0], len(options.workdays) == len(WEEKDAYS) and not options.holidays
        times = [time.lstrip("0") for shift in options.hours for time in shift.split("-")]
        return hit.pinned or hit.notice or (usual_week and all(time in hit.text for time in times))

    def quote(self, context: Context, question: str, hit: Hit) -> Result:
        sentences = self._knowledge.extract(question, hit)
        foreign = detect_language(sentences, context.language) != context.language
        quotation = Message("answer.other_language", text=sentences) if foreign else Verbatim(sentences)
        return answered(context, question, [quotation], [hit])


class Feedback(Flow):
    """Records whether an answer helped."""

    name = "feedback"
    intent = Intent.CHITCHAT

    async def run(self, context: Context) -> Result:
        frame, key = context.frame, context.conversation.key
        helpful = bool(frame.slots.get("helpful"))
        rating = RateAnswer(key, int(frame.text("answer")), helpful=helpful)
        if helpful:
            return Result([Message("answer.helpful")], effects=[rating])
        return Result(
            [Message("answer.unhelpful")],
            ask=ask_about_person(frame.story),
            effects=[rating, RecordQuestion(key, frame.story, "thumbs_down")],
            facts=context.facts.but(misses=context.facts.misses + 1),
            missed=True,
        )
