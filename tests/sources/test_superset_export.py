"""Superset's export as people pack it again. `test_superset.py` reads those of a real Superset."""

import io
from zipfile import ZipFile

import pytest

from lineage_backend.sources.dashboards.superset_export import Export

FILES = {
    "metadata.yaml": "type: Dashboard",
    "dashboards/Sales_1.yaml": """{uuid: sales, dashboard_title: Sales,
        position: {a: {type: CHART, meta: {uuid: revenue}}}}""",
    "charts/Revenue_1.yaml": """{uuid: revenue, slice_name: Revenue, dataset_uuid: orders,
        params: {groupby: [day]}}""",
    "datasets/db/orders.yaml": """{uuid: orders, table_name: orders, schema: mart,
        database_uuid: db, columns: [{column_name: day}]}""",
    "databases/db.yaml": "{uuid: db, sqlalchemy_uri: 'postgresql://db:5432/shop'}",
}


def read(files):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return Export(packed, None)


def under(folder, files=FILES):
    return {folder + name: text for name, text in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        under("export/"),
        under(""),
        under("downloads/export/"),
        {name.replace("/", "\\"): text for name, text in under("export/").items()},
        under("export/") | {"__MACOSX/export/._metadata.yaml": "\0\5"},
        under("export/") | {"export/charts/._Revenue_1.yaml": "\0\5"},
        under("export/") | {"export/datasets/db/metadata.yaml": "{uuid: a_table_so_called}"},
    ],
)
def test_it_reads_alike_however_it_is_packed(files):
    export = read(files)
    [chart] = export.dashboards[1].charts
    assert (chart.title, chart.namespace, export.faults) == ("Revenue", "postgres://db:5432", [])


def test_a_file_that_is_empty_is_reported():
    export = read(under("export/", FILES | {"dashboards/Sales_1.yaml": ""}))
    assert [each.fault for each in export.faults] == [
        "export/dashboards/Sales_1.yaml: it has no `uuid`"
    ]
