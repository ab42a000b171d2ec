"""Runs a `huoji` command in a process forked from one that has done the imports, which take seconds."""

import multiprocessing
import os
import sys

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["pytest", "huoji.bot.cli", "huoji.bot.app", "huoji.bot.find_shop"])


def start(arguments, streams, cwd, environment):
    """`streams` are the paths of its standard input, output and error."""
    process = _context.Process(target=_main, args=(arguments, streams, cwd, environment))
    process.start()
    return process


def _main(arguments, streams, cwd, environment):
    from huoji.bot.cli import app

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), number)
    sys.stdin = open(0, encoding="utf-8")  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    app(arguments, prog_name="huoji")
