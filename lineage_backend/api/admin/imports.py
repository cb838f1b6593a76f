"""The route behind `import amundsen`."""

from functools import partial

from lineage_backend.amundsen.imported_edits import EditsTaken, ImportedEdits
from lineage_backend.amundsen.resources import Edit
from lineage_backend.catalog.editing import EditTarget, write_if_unedited
from lineage_backend.core.errors import BadInput, UnknownName
from ..body import read_request
from ..routes import Routes
from ..service import service

routes = Routes("Import", "docs/guides/moving-in.md", "/api/v1/import")


@routes.endpoint("/edits", methods=["POST"])
def import_edits() -> EditsTaken:
    """Take up to 100 `edits`. None replaces an edit that is already there."""
    taken = EditsTaken(0, [])
    for each in read_request(ImportedEdits).edits:
        target, edit = (
            EditTarget(each.label, each.key, each.column),
            Edit(each.field, each.name, each.value),
        )
        try:
            taken.new += service().edit(partial(write_if_unedited, target, edit))
        except (BadInput, UnknownName) as error:
            taken.refused.append(f"{each.field} {each.name!r} of {each.key}: {error}")
    return taken
