"""What models are told. No promise rests on their obeying it."""

from collections.abc import Sequence

from huoji.knowledge_base.findings import Hit

LANGUAGE_NAMES = {"zh": "Chinese", "en": "English"}

TRIAGE = """\
Sort a customer's complaint by the shop's procedure below. Reply with JSON only:
{{"category": one of [{categories}], "priority": "low", "normal", "high" or "urgent", \
"refund": whether the procedure says to file a refund request}}

{procedure}"""


def passages(hits: Sequence[Hit]) -> str:
    def heading(hit: Hit) -> str:
        path = " > ".join(dict.fromkeys((hit.title, *hit.headings)))
        return f"[Notice: {path}]" if hit.notice else f"[{path}]"

    return "\n\n".join(f"{heading(hit)}\n{hit.text}" for hit in hits) or "(none)"
