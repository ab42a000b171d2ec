import pytest

from huoji.config.errors import SetupError

TURNS = "- name: a\n  turns:\n    - say: 你好\n"
ROW = '{"text": "你好，请问包邮吗", "intent": "faq"}\n'
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_rows_are_told_apart_however_they_were_saved(read, encoding):
    assert read(f"\r\n{ROW}\r\n", "a.jsonl", encoding).intents[0].text == "你好，请问包邮吗"
    assert read('{"query": "包邮吗", "expect": null}', "a.jsonl", encoding).retrieval[0].query == "包邮吗"


def test_a_pasted_dialogue_reads_like_a_typed_one(read):
    typed = TURNS + "      intent: faq\n"
    assert read(typed.replace(" ", "\xa0").replace("faq", "ＦＡＱ")) == read(typed)


def test_what_a_customer_says_stays_text(read):
    [filed] = read("name: a\nturns: [{say: yes}, {say: 0001}, {say: 12:30}]", "A.YML").dialogues
    assert [turn.say for turn in filed.dialogue.turns] == ["yes", "0001", "12:30"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TURNS + "      sais: x\n", "line 4: sais: there is no such key"),
        (TURNS + "      say: x\n", "line 4: `say` is given twice"),
        (TURNS + "      intent: shopping\n", "line 4: intent: .*'faq'"),
        (TURNS + "    - says: x\n", "line 4: .*exactly one of say"),
        (TURNS + "    - say: a: b\n", "line 4: not valid YAML"),
        (TURNS + "  refund_rules: {limit: 5}\n", "line 4: limit: there is no such key"),
        (TURNS + "  orders: {order_id: A-1, amount: much, status: pending}\n", "line 4: orders: .*much"),
        (TURNS + "- name: b\n", "line 4: turns: it is missing"),
        ("# nothing\n", "holds no dialogues"),
        ("[" * 5000, "nested too deeply"),
        ("&a [*a]", "nested too deeply"),
        (ALIASES, "holds too much"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_dialogue_is_named(read, text, message):
    with pytest.raises(SetupError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not valid JSON"),
        ("[1]", "a row is one object"),
        ('{"text": "a"}', "intent: it is missing"),
        ('{"text": " ", "intent": "faq"}', "text: it is empty"),
        ('{"query": "a", "expect": null}', "text: it is missing"),
    ],
)
def test_a_bad_row_is_named(read, line, message):
    with pytest.raises(SetupError, match=f"line 3: {message}"):
        read(f"{ROW}\n{line}", "a.jsonl")
