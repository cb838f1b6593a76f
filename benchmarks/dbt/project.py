"""A dbt project with every materialization, and seeded changes to it."""

import json
import random
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SOURCES = """
create schema if not exists raw;
create table if not exists raw.orders_v2 (id int, customer int, amount int, status
    text, day date, note text);
create table if not exists raw.customers (id int, name text, country text, score
    int, updated timestamp);
insert into raw.orders_v2 select i, i % 7, 150 * i + i % 11, ['paid', 'open', 'void'][1 + i % 3],
    date '2026-01-01' + (i // 4)::int, 'n' || i from range({0}, {0} + 30) t(i);
delete from raw.customers;
insert into raw.customers select i, 'c' || i, ['NL', 'DE', 'FR'][1 + i % 3], i * 10 + {0} * (i % 2),
    timestamp '2026-01-01' + to_days({0}) from range(6) t(i)"""
_PROFILES = """shop: {target: prod, outputs: {
  prod: {type: duckdb, path: shop.duckdb, schema: analytics},
  ci: {type: duckdb, path: shop.duckdb, schema: pr_42}}}"""


@dataclass
class Model:
    """`columns` has each one's expression by its name. In `body`, `{}` stands for them."""

    columns: dict[str, str]
    body: str
    config: dict[str, Any] = field(default_factory=dict)
    filters: list[str] = field(default_factory=list)
    ending: str = ""

    @property
    def sql(self) -> str:
        listed = ", ".join(e if e.endswith("*") else f"{e} as {n}" for n, e in self.columns.items())
        where = f" where {' and '.join(self.filters)}" if self.filters else ""
        return f"{self.body.replace('{}', listed, 1)}{where}{self.ending}"


def _model(columns: str, body: str, ending: str = "", *filters: str, **config: Any) -> Model:
    named = (each.strip().rpartition("=") for each in columns.split(";"))
    return Model({n or e: e for n, _, e in named}, _with_refs(body), config, list(filters), ending)


def _with_refs(text: str) -> str:
    return " ".join(
        f"{{{{ ref('{w[1:]}') }}}}" if w.startswith("@") else w for w in text.split(" ")
    )


@dataclass
class Project:
    models: dict[str, Model]
    cents: int = 100
    rates: str = "country,rate,region\nNL,2,west\nDE,3,middle\nFR,4,west\n"

    def write(self, folder: Path) -> None:
        tests = {"stg_orders": "order_id", "stg_customers": "name", "by_country": "country"}
        warns = {"config": {"severity": "warn"}}
        described: list[Any] = [
            {"name": name, "columns": [{"name": column, "data_tests": [{"not_null": warns}]}]}
            for name, column in tests.items()
        ]
        types = {"region": "varchar", "total": "double"}
        described.append(
            {
                "name": "by_region",
                "columns": [{"name": n, "data_type": t} for n, t in types.items()],
            }
        )
        tables = [{"name": "orders", "identifier": "orders_v2"}, {"name": "customers"}]
        schema = {"version": 2, "sources": [{"name": "raw", "tables": tables}], "models": described}
        files = {
            "dbt_project.yml": "name: shop\nversion: 1.0.0\nprofile: shop\n",
            "profiles.yml": _PROFILES,
            "models/schema.yml": json.dumps(schema),
            "seeds/rates.csv": self.rates,
            "macros/euros.sql": (
                f"{{% macro euros(x) %}}({{{{ x }}}} / {self.cents}){{% endmacro %}}"
            ),
            "tests/no_refunds.sql": _with_refs(
                "{{ config(severity='warn') }} select 1 from @paid where euros < 0"
            ),
        }
        for name, model in self.models.items():
            settings = ", ".join(f"{key}={value!r}" for key, value in model.config.items())
            text = f"{{{{ config({settings}) }}}}\n{model.sql}" if settings else model.sql
            if "strategy" in model.config:
                files[f"snapshots/{name}.sql"] = (
                    f"{{% snapshot {name} %}}{text}\n{{% endsnapshot %}}"
                )
            else:
                files[f"models/{name}.sql"] = text
        for old in set(folder.glob("models/*.sql")) - {folder / each for each in files}:
            old.unlink()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


_NEWER = (
    "{% if is_incremental() %} day >= (select max(day) from {{ this }}) {% else %} true {% endif %}"
)
_TABLE = {"materialized": "table"}
SHOP = Project(
    {
        "stg_orders": _model(
            "order_id=id; customer_id=customer; euros={{ euros('amount') }}; status; day; note",
            "with src as (select * from {{ source('raw', 'orders') }}) select {} from src",
        ),
        "stg_customers": _model(
            "customer_id=id; name; country; score=score + 1; updated",
            "select {} from {{ source('raw', 'customers') }}",
        ),
        "settled": _model(
            "order_id; customer_id; euros; day; fee=euros / 10",
            *("select {} from @stg_orders", "", "status = 'paid'"),
            materialized="ephemeral",
        ),
        "paid": _model("*", "select {} from @settled", **_TABLE),
        "enriched": _model(
            "order_id; country; region; local=euros * rate; place=rank() over (order by euros)",
            "with src as (select * from @paid ) select {} from src join @stg_customers c "
            "using (customer_id)"
            " left join @rates r using (country)",
            **_TABLE,
        ),
        "by_country": _model(
            "country; total=sum(local) + 1; orders=count(*)",
            "select {} from @enriched",
            " group by country",
        ),
        "by_region": _model(
            "region; total=sum(local)::double",
            "select {} from @enriched",
            " group by region",
            contract={"enforced": True},
            **_TABLE,
        ),
        "daily": _model(
            "day; takings=sum(euros) * 2; biggest=max(euros)",
            *("select {} from @paid", " group by day", _NEWER),
            materialized="incremental",
            unique_key="day",
        ),
        "history": _model(
            "customer_id; score; country",
            "select {} from @stg_customers",
            strategy="check",
            check_cols=["score"],
            unique_key="customer_id",
        ),
        "current_scores": _model(
            "customer_id; points=score * 3", "select {} from @history", "", "dbt_valid_to is null"
        ),
        "open_orders": _model(
            "id=order_id; euros; fee=euros / 20",
            "select {} from @stg_orders",
            "",
            "status = 'open'",
        ),
        "void_orders": _model(
            "id=order_id; euros; fee=euros / 30",
            "select {} from @stg_orders",
            "",
            "status = 'void'",
        ),
        "unpaid": _model(
            "*", "select * from @open_orders union all select {} from @void_orders", **_TABLE
        ),
        "best_days": _model(
            "day; takings", "select {} from @daily", " order by takings desc limit 3"
        ),
    }
)


def changed(seed: int) -> tuple[Project, str]:
    """Return the project with one change, or sometimes two, and what those are."""
    dice, project, said = random.Random(seed), deepcopy(SHOP), list[str]()
    while len(said) < 1 + (seed % 5 == 0):
        change, name = dice.choice(_CHANGES), dice.choice(list(project.models))
        before, model = deepcopy(project), project.models[name]
        change(dice, project, model, dice.choice(list(model.columns)))
        said += [f"{change.__name__.strip('_')} in {name}"] * (project != before)
    return project, " and ".join(said)


def _drop(_: random.Random, __: Project, model: Model, column: str) -> None:
    if len(model.columns) > 1:
        del model.columns[column]


def _rename(_: random.Random, __: Project, model: Model, column: str) -> None:
    model.columns = {f"{n}_2" if n == column else n: e for n, e in model.columns.items()}


def _add(dice: random.Random, _: Project, model: Model, column: str) -> None:
    model.columns.setdefault(dice.choice(["extra", "extra", "name", "rate", "euros"]), "7")


def _mistype(_: random.Random, __: Project, model: Model, column: str) -> None:
    model.columns[column] = "no_such_column"


def _other_number(_: random.Random, __: Project, model: Model, column: str) -> None:
    if model.columns[column][-1].isdigit():
        model.columns[column] += "5"


def _retype(dice: random.Random, _: Project, model: Model, column: str) -> None:
    if column in ("euros", "fee", "score", "local", "total", "takings", "points"):
        model.columns[column] = f"({model.columns[column]})::{dice.choice(['bigint', 'varchar'])}"


def _filter(_: random.Random, __: Project, model: Model, column: str) -> None:
    if "(" not in (value := model.columns[column]) and value != "*":
        model.filters.append(f"hash({value}) % 2 = 0")


def _no_filter(_: random.Random, __: Project, model: Model, ___: str) -> None:
    model.filters = [each for each in model.filters if each == _NEWER]


def _other_join(_: random.Random, __: Project, model: Model, ___: str) -> None:
    model.body = model.body.replace("src join", "src left join").replace("union all", "union")


def _reorder(_: random.Random, __: Project, model: Model, ___: str) -> None:
    model.columns = dict(reversed(model.columns.items()))


def _reword(_: random.Random, __: Project, model: Model, ___: str) -> None:
    model.body = "-- Tidied.\n" + model.body.replace("src", "given").replace(
        "select ", "SELECT\n  "
    )


def _other_macro(_: random.Random, project: Project, __: Model, ___: str) -> None:
    project.cents = 1000


def _other_seed(dice: random.Random, project: Project, _: Model, __: str) -> None:
    project.rates = project.rates.replace(*dice.choice([("3", "9"), ("middle", "east")]))


def _delete(_: random.Random, project: Project, model: Model, __: str) -> None:
    leaves = ("unpaid", "best_days", "current_scores")
    project.models = {n: m for n, m in project.models.items() if m is not model or n not in leaves}


_CHANGES: list[Callable[[random.Random, Project, Model, str], None]] = [
    *(_drop, _drop, _rename, _add, _add, _mistype, _reorder, _reword),
    *(_other_number, _retype) * 4,
    *(_filter, _no_filter, _other_join, _other_macro, _other_seed, _delete),
]
