"""YAML, with errors that name their line."""

from typing import Any

import yaml

from lineage_backend.core.errors import BadInput


def yaml_in(data: bytes | str) -> Any:
    try:
        return yaml.load(data, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(f"line {line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(str(error).partition("\n")[0]) from None
