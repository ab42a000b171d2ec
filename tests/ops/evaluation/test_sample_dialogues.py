"""Every shipped dialogue passes with no model."""

import pytest

from huoji.bot.evaluation import open_evaluation
from huoji.bot.new_shop import SAMPLES
from huoji.ops.evaluation.files import read_cases
from huoji.ops.evaluation.runs import run_dialogue
from tests.shops import open_shop


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*/dialogues/*.yaml")), ids=lambda file: file.stem)
async def test_dialogues(file, tmp_path, loaded_encoder):
    async with open_shop(tmp_path, file.parent.parent.name) as app:
        directory = app.directory
    dialogues, failures = read_cases(file, directory.config).dialogues, []
    assert dialogues
    async with open_evaluation(directory) as evaluation:
        for located in dialogues:
            run = await run_dialogue(evaluation, located.dialogue)
            if run.faults:
                failures += [f"{located.dialogue.name} ({located.place})", *run.transcript(), ""]
    assert not failures, "\n".join(failures)
