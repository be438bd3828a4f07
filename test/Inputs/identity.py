"""Passes arguments through dtype-run, to a function that returns them.

An argument is a pair of an MLIR type and a word of the command line.
"""

import json
import subprocess


def call(arguments, flags):
    types = ", ".join(spelling for spelling, _ in arguments)
    names = ", ".join(f"%a{i}" for i in range(len(arguments)))
    signature = ", ".join(f"%a{i}: {spelling}" for i, (spelling, _) in enumerate(arguments))
    program = f"func.func @identity({signature}) -> ({types}) {{ return {names} : {types} }}"
    command = ["dtype-run", "-", "--json", *flags, *(word for _, word in arguments)]
    return subprocess.run(command, input=program, text=True, capture_output=True)


def echo(arguments, *flags):
    """Returns the values that come back."""
    run = call(arguments, flags)
    assert run.returncode == 0, run.stderr
    return [output.get("value") for output in json.loads(run.stdout)["outputs"]]


def refusal(arguments, *flags):
    """Returns the message with which the arguments are refused."""
    run = call(arguments, flags)
    assert run.returncode == 1 and not run.stdout, (arguments, run)
    return run.stderr
