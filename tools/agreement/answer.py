"""Puts the requests of `run` to the Python package, one JSON line for each."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import dstlua


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()


def perform(request: dict[str, Any]) -> Any:
    os.chdir(request["folder"])
    name, path = snake_case(request["operation"]), Path(request["path"])
    options: Any = {snake_case(name): value for name, value in request["options"].items()}
    options.update(dry_run=True, on_warning=len)
    arguments = [*request["ids"], *filter(None, [request["values"]])]
    if name in ("run", "info", "patch"):
        result = getattr(dstlua, name)(
            path.read_bytes() if request["is_source"] else path, *arguments, **options
        )
        return {str(path): result} if name == "patch" else result
    server = dstlua.Server(path, game=request["game"] or None)
    if name == "choose_mod_options":
        arguments[0] = server.mod_info(arguments[0])
    result = getattr(server, name)(*arguments, **options)
    return result.rows if isinstance(result, dstlua.Answer) else result


for line in sys.stdin:
    try:
        print(json.dumps({"result": perform(json.loads(line))}, default=bytes.decode))
    except dstlua.DstluaError as error:
        print(json.dumps({"error": error.kind}))
