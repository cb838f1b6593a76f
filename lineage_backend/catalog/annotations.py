"""Descriptions, tags, badges and owners. Edits win over loads, and loads over events."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.amundsen.resources import Edit, Link, linked
from lineage_backend.naming.names import column_identity

DEFAULT_TAG = "default"
# As in Amundsen's own service.
_TOP_READERS = 5


class Annotations(Struct, frozen=True):
    """`tags` gives each one's type, `badges` each one's category, and `reads` each user's count."""

    description: str | None = None
    tags: dict[str, str] = {}
    badges: dict[str, str] = {}
    owners: frozenset[str] = frozenset()
    followers: frozenset[str] = frozenset()
    reads: dict[str, int] = {}

    @property
    def shown_tags(self) -> dict[str, str]:
        """Amundsen keeps tags of other types for programs."""
        return {name: kind for name, kind in self.tags.items() if kind == DEFAULT_TAG}

    @property
    def top_readers(self) -> list[str]:
        return sorted(self.reads, key=lambda user: (-self.reads[user], user))[:_TOP_READERS]

    def over(self, other: "Annotations") -> "Annotations":
        return replace(
            self,
            description=self.description or other.description,
            tags=other.tags | self.tags,
            badges=other.badges | self.badges,
            owners=other.owners | self.owners,
            reads=other.reads | self.reads,
        )

    def edited(self, edits: Iterable[Edit], column: str | None = None) -> "Annotations":
        """`edits` has the latest last. Taking a description away shows the one beneath it."""
        identity = column and column_identity(column)
        latest = {(edit.field, edit.name): edit.value for edit in edits if edit.column == identity}
        if not latest:
            return self

        def changed(field: str, known: dict[str, str]) -> dict[str, str]:
            merged = known | {name: value for (of, name), value in latest.items() if of == field}
            return {name: value for name, value in merged.items() if value is not None}

        return replace(
            self,
            description=changed("description", {}).get("", self.description),
            tags=changed("tag", self.tags),
            badges=changed("badge", self.badges),
            owners=frozenset(changed("owner", dict.fromkeys(self.owners, ""))),
            followers=frozenset(changed("follow", {})),
        )


def loaded_annotations(links: list[Link]) -> Annotations:
    if not links:
        return Annotations()
    described = linked(links, "DESCRIPTION", "Description")
    # A dashboard's model links its tags the other way, and gives them a type of its own.
    tags = linked(links, "TAGGED_BY", "Tag") + linked(links, "TAG", "Tag")
    types = {tag.key: tag.properties.text("tag_type") for tag in tags if tag.key}
    return Annotations(
        description=next(filter(None, (d.properties.text("description") for d in described)), None),
        tags={
            t: kind if kind and kind != "dashboard" else DEFAULT_TAG for t, kind in types.items()
        },
        badges={b.key: b.properties.text("category") or "" for b in linked(links, "HAS_BADGE")},
        owners=frozenset(user.key for user in linked(links, "OWNER", "User") if user.key.strip()),
        reads={
            link.to.key: max(link.properties.number("read_count") or 0, 0)
            for link in links
            if link.type == "READ_BY" and link.to.key.strip()
        },
    )
