import json

import pytest
from typer.testing import CliRunner

from huoji.bot import logs
from huoji.bot.cli import app
from huoji.bot.new_shop import create_shop


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    create_shop(tmp_path / "shop", None)
    (tmp_path / "shop/knowledge/own.md").write_text("# Parking\n\nParking is free.")
    monkeypatch.setenv("HUOJI_SHOP", str(tmp_path / "shop"))
    monkeypatch.setenv("HUOJI_ENCODER", "off")
    monkeypatch.setattr(logs, "configure_logs", lambda **_: None)

    def evaluate(name, text, *options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return CliRunner().invoke(app, ["eval", str(tmp_path / name), *options], catch_exceptions=False)

    return evaluate


def test_retrieval_takes_the_documents_beside_the_file(evaluate, tmp_path):
    def hit_at_1(*options):
        result = evaluate("a.jsonl", '{"query": "parking", "expect": "is free"}', "--json", *options)
        return json.loads(result.stdout.splitlines()[-1])["hit_at_1"]

    assert hit_at_1() == 1
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb/other.md").write_text("# Parking\n\nParking costs money.")
    assert hit_at_1() == 0
    assert hit_at_1("--knowledge", str(tmp_path / "shop/knowledge")) == 1


def test_intents_list_their_misses(evaluate):
    rows = '{"text": "转人工", "intent": "transfer_human"}\n{"text": "你好", "intent": "refund"}'
    scores = json.loads(evaluate("a.jsonl", rows, "--json").stdout.splitlines()[-1])
    assert (scores["accuracy"], scores["macro_f1"]) == (0.5, 0.5)
    assert scores["misses"] == [{"text": "你好", "expected": "refund", "got": "chitchat"}]


@pytest.mark.parametrize(("intent", "status"), [("chitchat", 0), ("refund", 1)])
def test_the_exit_status_follows_the_dialogues(evaluate, intent, status):
    result = evaluate("a.yaml", f"name: a\nturns: [{{say: 你好, intent: {intent}}}]", "--repeats", "2")
    assert result.exit_code == status
    assert f"pass^2 {1 - status}.000" in result.stdout
