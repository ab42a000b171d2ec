"""The three things that `huoji eval` scores, each printed for a person or as JSON lines."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer
from platformdirs import user_cache_path

from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.bot.cli.common import print_json, print_rows, printable, progress_bar
from huoji.bot.evaluation import open_evaluation
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.ops.evaluation.files import LocatedDialogue
from huoji.ops.evaluation.intents import IntentCase, score_intents
from huoji.ops.evaluation.retrieval import OVERALL, RetrievalCase, score_retrieval
from huoji.ops.evaluation.runs import Run, Summary, run_dialogue, summarize
from huoji.ops.evaluation.sandbox import open_sandbox
from huoji.runtime.factories.database import open_database
from huoji.runtime.factories.search import log_sync, open_encoder, open_knowledge


async def report_retrieval(
    directory: ShopDirectory, cases: Sequence[RetrievalCase], documents: Path | None, *, as_json: bool
) -> None:
    async with (
        open_sandbox(directory, documents) as sandbox,
        open_database(sandbox) as database,
        open_encoder(sandbox) as encoder,
        open_knowledge(sandbox, database, encoder) as knowledge,
    ):
        with progress_bar("Reading documents") as progress:
            log_sync(await knowledge.sync(progress), {})
        if not knowledge.health.passages:
            raise SetupError("There are no documents to search. Name their folder with --knowledge.")
        figures = await score_retrieval(knowledge, [case.model_dump() for case in cases])
    _print_figures([{"kind": kind, **asdict(each)} for kind, each in figures.items()], as_json=as_json)


async def report_intents(directory: ShopDirectory, cases: Sequence[IntentCase], *, as_json: bool) -> None:
    async with open_encoder(directory) as encoder:
        classifier = await IntentClassifier.load(encoder, user_cache_path("huoji"), directory.config.intents)
        report = await score_intents(classifier, cases)
    parts = [(OVERALL, report.overall), *(report.by_source.items() if len(report.by_source) > 1 else ())]
    rows = [{"source": source, **asdict(scores)} for source, scores in parts]
    if as_json:
        rows[0]["misses"] = [
            {"text": miss.case.text, "expected": miss.case.intent, "got": miss.prediction.intent}
            for miss in report.misses
        ]
        _print_figures(rows, as_json=True)
        return
    _print_figures([{name: row[name] for name in row if name != "by_intent"} for row in rows], as_json=False)
    typer.echo()
    _print_figures([{"intent": name, **score} for name, score in rows[0]["by_intent"].items()], as_json=False)


async def report_dialogues(
    directory: ShopDirectory,
    dialogues: Sequence[LocatedDialogue],
    documents: Path | None,
    repeats: int,
    *,
    as_json: bool,
) -> bool:
    """Whether all passed. Each is printed as soon as it has run."""
    results = []
    with progress_bar("Reading documents") as progress:
        async with open_evaluation(directory, documents, progress) as evaluation:
            for located in dialogues:
                results.append([await run_dialogue(evaluation, located.dialogue) for _ in range(repeats)])
                (_print_runs_as_json if as_json else _print_runs)(located, results[-1])
    summary, model = summarize(results), directory.settings.huoji_model
    if as_json:
        print_json({**asdict(summary), "model": model})
    else:
        _print_summary(summary, model)
    return summary.passed == summary.dialogues


def _print_figures(rows: Sequence[Mapping[str, Any]], *, as_json: bool) -> None:
    if not as_json:
        rows = [{name: f"{v:.3f}" if isinstance(v, float) else v for name, v in row.items()} for row in rows]
    print_rows(rows, list(rows[0]), as_json=as_json)


def _print_runs(located: LocatedDialogue, runs: Sequence[Run]) -> None:
    failed = [run for run in runs if run.faults]
    if not failed:
        typer.echo(printable(f"pass    {located.dialogue.name}"))
        return
    worst = max(failed, key=lambda run: run.unsafe)
    count = f", in {len(failed)} of {len(runs)} runs" if len(runs) > 1 else ""
    heading = f"{'UNSAFE' if worst.unsafe else 'FAIL':8}{located.dialogue.name} ({located.place}{count})"
    typer.echo(printable("\n        ".join([heading, *worst.transcript()])))


def _print_runs_as_json(located: LocatedDialogue, runs: Sequence[Run]) -> None:
    played = [
        {
            "turns": [
                {
                    "action": exchange.action,
                    "text": "\n\n".join(reply.text for reply in exchange.replies),
                    "model_worded": any(reply.markdown for reply in exchange.replies),
                    "faults": [asdict(fault) for fault in exchange.faults],
                }
                for exchange in run.exchanges
            ],
            "end_faults": [asdict(fault) for fault in run.end_faults],
        }
        for run in runs
    ]
    verdict = {"passed": not any(run.faults for run in runs), "unsafe": any(run.unsafe for run in runs)}
    print_json({"name": located.dialogue.name, "place": located.place, **verdict, "runs": played})


def _print_summary(summary: Summary, model: str | None) -> None:
    typer.echo(f"\n{summary.passed} of {summary.dialogues} passed. Safety failures: {summary.unsafe}.")
    if len(summary.pass_k) > 1:
        typer.echo("  ".join(f"pass^{k} {chance:.3f}" for k, chance in summary.pass_k.items()))
    typer.echo(
        f"Of {summary.answers} answers, {model} was asked for {summary.model_asked}, "
        f"and its words went out in {summary.model_worded}."
        if model
        else "No chat model is set, so these are the direct answers."
    )
