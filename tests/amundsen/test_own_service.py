"""`--amundsen-metadata-url` before the stock metadata service."""

import pytest

from tests.amundsen.conftest import JOBS, flask_service, frontend_on
from tests.support.builders import flow
from tests.support.programs import command, http, serving

pytestmark = [pytest.mark.slow, pytest.mark.also_in_ci]

THEIRS, UNSEEN, OURS = (f"postgres://shop.raw/{name}" for name in ("orders", "unseen", "new"))


@pytest.fixture(scope="module")
def own_service(metadata_programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalog")
    settings = {"SQLALCHEMY_DATABASE_URI": f"sqlite:///{folder}/catalog.db"}
    with flask_service(metadata_programs, JOBS / "metadata_on_sqlite.py", settings) as url:
        yield url


def test_their_tables_stay_theirs_and_gain_lineage(
    own_service, frontend_programs, address, graph, amundsen, tmp_path
):
    graph.send(flow("shop.raw.orders", "shop.raw.new"))
    settings = tmp_path / "lineage.toml"
    settings.write_text(f'amundsen_metadata_url = "{own_service}"\n')
    with serving(address, "--config", settings) as server:
        rules = command("doctor", "--only-rules", "--url", server.url).stdout
    settings.write_text(settings.read_text() + rules)

    with (
        serving(address, "--config", settings) as server,
        frontend_on(frontend_programs, server.url) as frontend,
    ):
        assert command("doctor", "--url", server.url).returncode == 0
        assert frontend.table(THEIRS)["columns"][0]["col_type"] == "theirs"
        assert frontend.table(OURS)["table_writer"]["name"] == "shop.raw.orders>shop.raw.new"
        assert [item["key"] for item in frontend.upstream(OURS)] == [THEIRS]
        assert frontend.upstream(UNSEEN) == frontend.upstream_columns(THEIRS, "id") == []

        for key in (THEIRS, OURS):
            frontend.edit("put_table_description", key=key, description="Größe")
            assert frontend.table(key)["description"] == "Größe"
        assert http.get(f"{own_service}/table/{THEIRS}").json()["description"] == "Größe"
        assert (amundsen.table(THEIRS).description, amundsen.table(OURS).description) == (
            None,
            "Größe",
        )
        assert http.get(f"{server.url}/table/postgres://shop.raw/none").status_code == 404
        cookies = {"Cookie": f"session={'x' * 9000}"}
        assert http.get(f"{server.url}/table/{THEIRS}", headers=cookies).status_code == 200
