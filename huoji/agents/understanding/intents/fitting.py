"""Runs `Model.fit` as a program of its own.

In a thread it would take turns with every customer for the interpreter, could not be stopped, and would leave
its memory with the server.
"""

import asyncio
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress

from huoji.agents.understanding.intents.labels import Label
from huoji.agents.understanding.intents.model import Model
from huoji.knowledge_base.encoders import Vectors

FEW_EXAMPLES = 1000  # fitted sooner than a process starts
TIMEOUT_SECONDS = 1800
# On a busy machine the matrix library's threads spin while they wait for each other.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


async def fit(
    texts: Sequence[str], labels: Sequence[Label], vectors: Vectors | None, own: Sequence[bool]
) -> Model:
    if len(texts) > FEW_EXAMPLES:
        with suppress(OSError):  # Whatever stopped the program, a thread may manage, or will say why not.
            return await _in_a_process(await asyncio.to_thread(pickle.dumps, (texts, labels, vectors, own)))
    return await asyncio.to_thread(Model.fit, texts, labels, vectors, own)


async def _in_a_process(arguments: bytes) -> Model:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
        env=dict(os.environ) | _ONE_THREAD,
        start_new_session=True,  # Ctrl-C is for the parent, which then ends this.
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(arguments), TIMEOUT_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    if process.returncode:
        raise ChildProcessError(f"The fit ended with {process.returncode}.")
    model: Model = await asyncio.to_thread(pickle.loads, output)
    return model


if __name__ == "__main__":
    pickle.dump(Model.fit(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
