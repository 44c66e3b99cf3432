"""The cases, by subject. A file has a function for each operation, which graphs reuse, then its list."""

from . import (
    arithmetic,
    colour,
    features,
    filters,
    geometry,
    graphs,
    overheads,
    pyramids,
    statistics,
    tensors,
)

_SUBJECTS = {
    "arithmetic": arithmetic.CASES,
    "colour": colour.CASES,
    "filter": filters.CASES,
    "geometry": geometry.CASES,
    "pyramid": pyramids.CASES,
    "statistics": statistics.CASES,
    "feature": features.CASES,
    "tensor": tensors.CASES,
    "graph": graphs.CASES,
    "overhead": overheads.CASES,
}
CASES = {f"{subject}/{case.name}": case for subject, cases in _SUBJECTS.items() for case in cases}
