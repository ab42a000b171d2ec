"""Whether a question leans on the one before it."""

import re

from huoji.knowledge_base.lexicon import ASPECT, SUBJECT, Bag
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import NO_OPINION, SURE, Recognition, recogniser
from huoji.text.normalizing import normalize, words

LONGEST, BRIEF, FEW_WORDS = 12, 5, 3
_OF_THE_PARCEL = {"dispatch", "delivery", "postage"}
_WITH_OWN_TIMES = {"returns", "refunds", "aftersales", "invoices", "membership", "offers", "products"}
# The standard questions that are asked again with another name of a kind.
_ASKED_OF = {
    "country": {"international_shipping", "customs", "delivery_area", "delivery_time", "shipping_cost"},
    "place": {"delivery_area", "delivery_time", "shipping_cost", "free_shipping", "remote_surcharge"},
    "courier": {"courier", "choose_courier", "return_courier"},
    "payment": {"payment_methods", "instalments", "cash_on_delivery"},
}
_ASKED_OF_A_DAY = {"self_pickup", "physical_store"}
_ASKED_OF_ANY_NAME = _ASKED_OF["payment"] | _ASKED_OF["courier"]
_DAY = re.compile(
    r"(?:周|星期|礼拜)[一二三四五六日天末]|[今明后]天|\b(?:\w+day|weekend|tomorrow|evening)s?\b"
)
_PLACES = {"place", "country"}
ANY_OF_THEM = 0.25
_OPENING = re.compile(
    r"那|还有|然后|如果|要是|(?:and|so|then|but|also|what about|how about|what if|same for)\b"
)
_POINTERS = {"它", "它们", "这个", "那个", "这款", "这种", "这样"}
_POINTERS |= {"it", "its", "that", "this", "they", "them", "those"}


def has_subject(terms: Bag) -> bool:
    return any(term.startswith(SUBJECT) for term in terms)


def is_follow_up(question: str, terms: Bag) -> bool:
    said = words(question)
    if not said or len(said) > LONGEST:
        return False
    without_subject = any(term.startswith(ASPECT) for term in terms) and not has_subject(terms)
    points_back = said[-1] == "呢" or not _POINTERS.isdisjoint(said)
    return without_subject or points_back or bool(_OPENING.match(normalize(question)))


def with_another_name(question: str, alone: Recognition, earlier: str) -> Recognition | None:
    """After a question about Spain, "Portugal then?" is the same question."""
    before, length = recogniser().recognise(earlier), len(words(question))
    # So is "Sunday?" after one about collecting, and an unknown word after one about ways to pay.
    names_a_day = (
        before.question in _ASKED_OF_A_DAY and _DAY.search(normalize(question)) and length <= 2 * FEW_WORDS
    )
    is_a_name = (
        before.question in _ASKED_OF_ANY_NAME
        and length == 1
        and question.endswith(("?", "？"))
        and not alone.sure
    )
    if before.sure and (names_a_day or is_a_name):
        return before
    if alone.sure or length > LONGEST or not (names := names_in(question)):
        return None
    kinds = {kind for kind, _ in names}
    again = {each for kind in kinds for each in _ASKED_OF[kind]}
    if before.sure and before.question in again:
        return before
    is_of_places = _PLACES & kinds and _PLACES & {kind for kind, _ in names_in(earlier)}
    if is_of_places:  # Whatever the shop says of this place answers.
        return Recognition("delivery_area", SURE, dict.fromkeys(_ASKED_OF["place"] | again, ANY_OF_THEM))
    # Whatever came before, a way to pay that is asked after in a few words is asked about as one.
    is_of_paying = kinds == {"payment"} and len(words(question)) <= FEW_WORDS
    return Recognition("payment_methods", 1, {"payment_methods": 1}) if is_of_paying else None


def in_context(question: str, terms: Bag, alone: Recognition, earlier: str) -> Recognition:
    """After a question about returns, "and the postage?" asks about return postage.

    So the two are read together, unless that only finds the earlier question again.
    """
    before, together = (recogniser().recognise(each) for each in (earlier, f"{earlier} {question}"))
    is_narrower = has_subject(terms) or _group(together) == _group(before)
    if together.sure and together.question != before.question and is_narrower:
        return together
    # "And tomorrow?" only adds a condition, which the same passage is likely to cover.
    goes_on = before.sure and together.question == before.question and _group(before) in _OF_THE_PARCEL
    if goes_on and not alone.sure and len(words(question)) <= BRIEF:
        return before
    # "How long?" is about delivery, unless the subject has times of its own.
    is_kin = _group(alone) == _group(before) or _group(before) not in _WITH_OWN_TIMES
    return alone if has_subject(terms) or (alone.sure and is_kin and before.question) else NO_OPINION


def _group(asked: Recognition) -> str:
    return questions()[asked.question].group if asked.question else ""
