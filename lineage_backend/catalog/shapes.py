"""Values with the field names of Amundsen's models, so each is its own reply."""

from msgspec import Struct


class Tag(Struct, frozen=True):
    tag_name: str
    tag_type: str


class Badge(Struct, frozen=True):
    badge_name: str
    category: str


class ProgrammaticDescription(Struct, frozen=True):
    source: str
    text: str


class User(Struct, frozen=True):
    user_id: str | None = None
    email: str | None = None
    first_name: str | None = None
    last_name: str | None = None
    full_name: str | None = None
    display_name: str | None = None
    is_active: bool = True
    github_username: str | None = None
    team_name: str | None = None
    slack_id: str | None = None
    employee_type: str | None = None
    manager_fullname: str | None = None
    manager_email: str | None = None
    manager_id: str | None = None
    role_name: str | None = None
    profile_url: str | None = None
    other_key_values: dict[str, str] | None = {}


class Stat(Struct, frozen=True):
    stat_type: str
    stat_val: str | None
    start_epoch: int | None
    end_epoch: int | None
    is_metric: bool | None = None


class TypeMetadata(Struct, frozen=True):
    kind: str
    name: str
    key: str
    description: str | None
    data_type: str
    sort_order: int
    badges: list[Badge]
    children: "list[TypeMetadata]"


class Column(Struct, frozen=True):
    name: str
    key: str
    description: str | None
    col_type: str
    sort_order: int
    stats: list[Stat]
    badges: list[Badge]
    type_metadata: TypeMetadata | None


class TableSummary(Struct, frozen=True):
    database: str
    cluster: str
    schema: str
    name: str
    description: str | None = None


class Application(Struct, frozen=True):
    id: str
    name: str
    kind: str
    description: str | None
    application_url: str | None


class DashboardSummary(Struct, frozen=True):
    uri: str
    cluster: str
    group_name: str
    group_url: str
    product: str
    name: str
    url: str
    description: str | None
    last_successful_run_timestamp: int | None
    chart_names: list[str]


def badges_of(categories: dict[str, str]) -> list[Badge]:
    return [Badge(*badge) for badge in sorted(categories.items())]


def tags_of(types: dict[str, str]) -> list[Tag]:
    return [Tag(*tag) for tag in sorted(types.items())]
