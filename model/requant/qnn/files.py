"""Read a file of encodings, whichever tool wrote it."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from requant.qnn import aimet, converter
from requant.qnn.tensor import Tensor

MAX_BYTES = 512 << 20


def read_encodings(path: str | os.PathLike[str], *, axis: int | None = None) -> dict[str, Tensor]:
    """Each tensor of an AIMET encodings file or a converter's `*_net.json`, by name.

    AIMET 0.6.1 and 1.0.0 do not say which axis holds the channels. `axis` does; without it they
    get axis 0, and refuse an array in which another axis would fit as well. Their symmetric
    tensors come back signed with offset 0, as 2.0.0 writes them.

    Anything wrong with the file is a ValueError that names the file and the tensor.
    """
    place = str(path)
    tensors: dict[str, Tensor] = {}
    try:
        entries, parse = _layout(_load(Path(path)), axis)
        for name, entry in list(entries):
            place = f"{path}: tensor {name!r}"
            if not isinstance(name, str):
                raise ValueError("its name must be text")
            if tensors.setdefault(name, tensor := parse(entry)) != tensor:
                raise ValueError("it appears twice, with different encodings")
    except KeyError as error:
        raise ValueError(f"{place}: the field {error} is missing") from None
    except AttributeError as error:  # a list or a number where the format has an object
        raise ValueError(f"{place}: expected a JSON object, not {error.obj!r:.60}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None
    if not tensors:
        raise ValueError(f"{path}: it lists no tensors")
    return tensors


def _load(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES or not path.is_file():
        raise ValueError(f"it must be an ordinary file of at most {MAX_BYTES >> 20} MiB")
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_object)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"it is not JSON in UTF-8 or UTF-16: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two equal keys, and lose the other without a word."""
    if len(found := dict(pairs)) < len(pairs):
        name, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"{name!r} appears twice in one object")
    return found


def _layout(
    document: Any, axis: int | None
) -> tuple[Iterable[tuple[str, Any]], Callable[[Any], Tensor]]:
    """The file's named entries, and what reads one. Hand-written files may lack a version."""
    if "graph" in document.keys():  # noqa: SIM118 (a list must fail here)
        return document["graph"]["tensors"].items(), converter.tensor
    version = str(document.get("version", ""))
    if version.partition(".")[0] not in ("", "0", "1", "2"):
        raise ValueError(f"version is {version:.60}; AIMET 0.6.1, 1.0.0 and 2.0.0 are supported")
    if "encodings" in document or version.startswith("2"):
        return aimet.entries_1(document), aimet.tensor_2
    if not document.keys() & aimet.SECTIONS:
        raise ValueError(f"it has none of graph, encodings, {', '.join(aimet.SECTIONS)}")
    if any(isinstance(each := document.get(name), list) and each for name in aimet.SECTIONS):
        return aimet.entries_1(document), lambda entry: aimet.tensor_1(entry, axis)
    return aimet.entries_0(document), lambda entry: aimet.tensor_0(entry, axis, bool(version))
