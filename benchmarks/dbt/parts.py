"""How right `check` is, and how fast. DBT_PYTHON is a Python that has dbt-duckdb."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import Size, Table, Target
from benchmarks.programs import running, scratch_folder
from .judge import Dbt, Judge, Verdict, dbt_in
from .project import SHOP, Model, Project


@contextmanager
def _set_up() -> Iterator[tuple[Dbt, Path, Callable[..., str]]]:
    with (
        scratch_folder() as folder,
        running("serve", folder, "--port", "0") as program,
        dbt_in(os.environ["DBT_PYTHON"]) as dbt,
    ):
        ending = "--url", f"http://127.0.0.1:{program.port('http')}"
        command = sys.executable, "-m", "lineage_backend"
        yield (
            dbt,
            folder.with_name("project"),
            lambda *own: subprocess.check_output([*command, *own, *ending], text=True),
        )


def dbt_check(size: Size) -> None:
    """With RECCE_PYTHON, Recce classifies the same changes."""
    table = Table(
        "`check` against dbt",
        "Tool",
        "Changes that break: stopped",
        "Others: stopped",
        "Changed columns: missed",
        "Changes of data: found",
        "Harmless changes: said to change data",
    )
    if "DBT_PYTHON" not in os.environ:
        return
    with _set_up() as (dbt, folder, command):
        judge, verdicts = Judge(dbt, folder, command), list[Verdict]()
        for seed in range(2000, 2000 + size.of(200)):
            verdicts.append(own := judge.verdict(seed))
            if own.breaks != own.is_stopped or own.missed:
                print(
                    seed, own.change, own.breaks, own.reply["verdict"], own.missed, file=sys.stderr
                )
    broken, others = ([each for each in verdicts if each.breaks is side] for side in (True, False))
    of_data, harmless = (
        [each for each in others if bool(each.columns) is side] for side in (True, False)
    )

    def share(some: list[Verdict], holds: Callable[[Verdict], object]) -> str:
        return f"{sum(bool(holds(each)) for each in some)} of {len(some)}"

    def changes_data(each: Verdict) -> bool:
        return any(
            change["rows"] or change["values"] or change["reaches"]
            for change in each.reply["changes"]
        )

    missed = (
        f"{sum(len(each.missed) for each in others)} of {sum(len(each.columns) for each in others)}"
    )
    stopped = (share(some, lambda each: each.is_stopped) for some in (broken, others))
    table.row(
        "this service",
        *stopped,
        missed,
        share(of_data, changes_data),
        share(harmless, changes_data),
    )
    if python := os.environ.get("RECCE_PYTHON"):
        asked = json.dumps([(*pair, judge.schema) for each in verdicts for pair in each.rewrites])
        said = iter(
            subprocess.check_output(
                [python, "-P", Path(__file__).with_name("ask_recce.py")], input=asked, text=True
            ).split()
        )
        flagged = {id(e) for e in verdicts if {next(said) for _ in e.rewrites} - {"non_breaking"}}
        shares = [
            share(some, lambda each: id(each) in flagged)
            for some in (broken, others, of_data, harmless)
        ]
        table.row("Recce", *shares[:2], "", *shares[2:])


def dbt_speed(size: Size) -> None:
    table = Table(
        "One changed model", "Models", "`dbt compile`, s", "`check`, s", "Ratio", "Target"
    )
    if "DBT_PYTHON" not in os.environ:
        return
    columns, count = {f"c{n}": f"a.c{n} + b.c{n}" for n in range(10)}, size.of(2000, least=20)
    models = {f"m{n}": Model(dict.fromkeys(columns, "1"), "select {}") for n in range(10)}
    for n in range(10, count):
        refs = (f"{{{{ ref('m{each}') }}}}" for each in (n // 2, n // 3))
        models[f"m{n}"] = Model(
            dict(columns), "select {{}} from {} a join {} b using (c0)".format(*refs)
        )
    with _set_up() as (dbt, folder, command):
        (project := Project(SHOP.models | models)).write(folder)
        assert dbt(folder, "compile")
        command("load", str(folder / "target"), "--namespace", "duckdb://shop.duckdb")
        command("status")
        models["m10"].columns["c1"] += " + 1"
        project.write(folder)
        times = [time.perf_counter()]
        assert dbt(folder, "compile", "--target", "ci")
        times.append(time.perf_counter())
        assert "Numbers change in 1 table" in command("check", str(folder / "target"))
        compiling, checking = times[1] - times[0], time.perf_counter() - times[1]
    ratio = checking / compiling
    table.row(
        f"{count:,}",
        f"{compiling:.1f}",
        f"{checking:.1f}",
        f"{ratio:.2f}",
        Target(1).verdict(ratio),
    )
