"""What a whole text puts into one table.

>>> def rows(text): return meaning_of(MeaningQuestion(text, "", ("t",), {})).rows.digest
>>> rows("with o as (select * from a) select x from o") == rows("SELECT a.x -- Why\\nFROM a")
True
"""

from sqlglot import exp, parse

from ..meaning import Computed, Meaning, MeaningQuestion
from .digests import Digests, Relation, combined
from .expressions import shown_text


def meaning_of(asked: MeaningQuestion) -> Meaning:
    statements = [each for each in parse(asked.text, asked.dialect) if each]
    digests = Digests(asked)
    found = _of_script(statements, asked, digests)
    first_build = _of_script(statements, asked, Digests(asked, ignores_target=True))
    columns = dict(found.columns) | ({"*": found.rest} if found.rest else {})
    return Meaning(columns, found.rows, first_build.rows.digest, frozenset(digests.ungrouped))


def _of_script(statements: list[exp.Expr], asked: MeaningQuestion, digests: Digests) -> Relation:
    """The last query that fills the table gives its columns. The rest bears on its rows."""
    temporary, others, found = dict[str, Relation](), list[Computed](), None
    for each in statements:
        into = (
            each.this
            if isinstance(each, exp.Create | exp.Insert | exp.Update | exp.Delete | exp.Merge)
            else None
        )
        table = into.this if isinstance(into, exp.Schema) else into
        name = table.name.lower() if isinstance(table, exp.Table) else None
        query = each if isinstance(each, exp.Query) else each.args.get("expression")
        is_query = isinstance(query, exp.Query) and not (
            each is not query and each.args.get("with_")
        )
        if (
            query
            and is_query
            and isinstance(each, exp.Create)
            and name
            and each.find(exp.TemporaryProperty)
        ):
            temporary[name] = _in_columns(digests.relation(query, temporary), into)
        elif query and is_query and (name == asked.target[-1] or each is query):
            others += [found.whole] if found else []
            found = _in_columns(digests.relation(query, temporary), into)
            said = (
                each.key,
                each.args.get("overwrite"),
                str(each.args.get("partition") or ""),
                str(each.args.get("conflict") or ""),
            )
            others += [combined(said, [])] if isinstance(each, exp.Insert) else []
        elif name in (None, asked.target[-1], *temporary):
            reads = [
                temporary[t.name.lower()].whole
                for t in each.find_all(exp.Table)
                if t.name.lower() in temporary
            ]
            text = each.sql(asked.dialect, comments=False, normalize=True)
            others.append(combined(text, reads, shown_text(each, asked.dialect)))
    found = found or Relation(Computed(""), [])
    return found._replace(rows=combined("script", [found.rows, *others])) if others else found


def _in_columns(rows: Relation, into: exp.Expr | None) -> Relation:
    """An INSERT with no list goes by position, so there the order of the columns counts."""
    names = [each.name.lower() for each in into.expressions] if isinstance(into, exp.Schema) else []
    if names and len(names) == len(rows.columns) and not rows.rest:
        return rows._replace(
            columns=[(n, each) for n, (_, each) in zip(names, rows.columns, strict=True)]
        )
    if names or (into and isinstance(into.parent, exp.Insert)):
        return Relation(combined(names, [rows.whole]), [])
    return rows
