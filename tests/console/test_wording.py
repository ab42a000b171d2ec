import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

from huoji import console
from huoji.agents.memory.profile import Kind
from huoji.agents.understanding.intents.labels import Intent
from huoji.console.display import TEMPLATES
from huoji.console.repository.threads import DeliveryState
from huoji.console.wording import WORDING
from huoji.shop.options import Priority
from huoji.shop.orders.model import OrderStatus
from huoji.shop.refunds import model as refunds
from huoji.shop.refusal import RefusalCode
from huoji.shop.tickets import model as tickets

FOLDER = Path(console.__file__).parent
CODES = {
    "refusal": get_args(RefusalCode),
    "refund_status": get_args(refunds.RefundStatus),
    "refund_next": set(get_args(refunds.RefundStatus)) - set(refunds.FINAL),
    "refund_kind": get_args(refunds.RefundKind),
    "refund_change": get_args(refunds.RefundChange),
    "review": get_args(refunds.ReviewReason),
    "ticket_kind": get_args(tickets.TicketKind),
    "ticket_status": get_args(tickets.TicketStatus) + get_args(tickets.Ending),
    "priority": get_args(Priority),
    "order_status": get_args(OrderStatus),
    "delivery": get_args(DeliveryState),
    "profile": get_args(Kind),
    "intent": list(Intent),
}


def test_both_languages_have_the_same_entries_and_blanks():
    def blanks(language):
        entries = WORDING.entries[language].items()
        return {key: {name for _, name, _, _ in Formatter().parse(text) if name} for key, text in entries}

    assert blanks("zh") == blanks("en")


@pytest.mark.parametrize("table", CODES)
def test_every_code_has_its_words(table):
    assert [code for code in CODES[table] if f"{table}.{code}" not in WORDING.entries["en"]] == []


def test_every_key_that_the_console_names_is_there():
    source = "\n".join(
        path.read_text("utf-8") for kind in ("py", "html") for path in FOLDER.rglob(f"*.{kind}")
    )
    named = set(re.findall(r"""\bt\(["'](\w+\.\w*[a-z])["']""", source))
    named |= {f"problem.{key}" for key in re.findall(r'Problem\("(\w+)"', source)}
    named |= {f"field.{key}" for key in re.findall(r'ui\.fact\("(\w+)"', source)}
    assert len(named) > 100
    assert named - set(WORDING.entries["en"]) == set()


def test_a_models_markdown_brings_no_link_picture_or_html():
    text = r"**Yes** \#1 [a](https://a.example) ![b](https://b.example) <script>"
    assert TEMPLATES.from_string("{{ text | markdown }}").render(text=text).strip() == (
        "<p><strong>Yes</strong> #1 [a](https://a.example) ![b](https://b.example) &lt;script&gt;</p>"
    )
