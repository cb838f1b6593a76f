"""The package as users get it: in a new virtual environment, away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.producers.dbt_project import DBT
from tests.support.programs import PROJECT, Daemon, command, http, install

pytestmark = pytest.mark.slow

DBT_PROJECT = {
    "dbt_project.yml": "name: shop\nversion: 1.0.0\nprofile: shop\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}\n",
    "models/orders.sql": "select 1 as id, 7 as customer_id, 20 as amount",
    "models/customers.sql": "select 7 as id, 'NL' as country",
    "models/sales.sql": (
        "select c.country, o.amount from {{ ref('orders') }} o "
        "join {{ ref('customers') }} c on c.id = o.customer_id"
    ),
    "models/revenue.sql": "select country, sum(amount) as total from {{ ref('sales') }} group by 1",
}


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "-o", folder, PROJECT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (PROJECT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize(
    "source", [pytest.param(built_wheel, marks=pytest.mark.also_in_ci), git_url]
)
def test_an_installed_package_runs_the_demo_with_only_python(tmp_path, source):
    program = [install(tmp_path / "venv", source(tmp_path)) / "lineage-backend"]
    arguments = ("serve", "--demo", "--port", 0, "--data-dir", tmp_path / "data")
    with Daemon(*arguments, program=program, env={"PATH": "", "JAVA_HOME": ""}) as server:
        tree = command("lineage", "dwh.mart.revenue", "--url", server.url, program=program)
        page = PROJECT / "lineage_backend/page"
        for file in filter(Path.is_file, page.rglob("*")):
            assert (
                http.get(f"{server.url}/page/{file.relative_to(page)}").content == file.read_bytes()
            )
    assert "shop.public.orders" in tree.stdout


def test_dbt_shows_the_lineage_of_its_models(tmp_path, server):
    tools = install(tmp_path / "venv", *DBT)
    project = tmp_path / "shop"
    (project / "models").mkdir(parents=True)
    for name, text in DBT_PROJECT.items():
        (project / name).write_text(text)
    env = os.environ | {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "OPENLINEAGE_URL": server.url,
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "no_proxy": "127.0.0.1",
    }
    subprocess.run([tools / "dbt-ol", "run"], cwd=project, env=env, check=True)

    tree = command("lineage", "shop.main.revenue", "--url", server.url).stdout
    assert [line.split("  [")[0] for line in tree.splitlines() if "──" in line] == [
        "└── shop.main.sales",
        "    ├── shop.main.customers",
        "    └── shop.main.orders",
    ]
    column = command("lineage", "shop.main.revenue", "--column", "total", "--url", server.url)
    assert "shop.main.orders / amount" in column.stdout
