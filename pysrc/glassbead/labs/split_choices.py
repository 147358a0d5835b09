"""The page's controls for the split, which Fit and Classify share."""

from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.tasks.supervised import SupervisedSettings


def list_split_choices(table: Table, target_name: str) -> dict[str, list[str]]:
    """Return the columns that the `group` and `time` settings can name."""
    columns = [column for column in table.columns if column.name != target_name]
    return {
        "group": [column.name for column in columns],
        "time": [column.name for column in columns if column.is_numeric],
    }


def derive_split_settings(settings: SupervisedSettings, changed_names: Collection[str]) -> dict[str, object]:
    """Return the changes that make the other split settings agree with the one that changed."""
    for name, other_name in (("group", "time"), ("time", "group")):
        if name in changed_names and getattr(settings, name):
            return {"split": name, other_name: ""}
    if "split" in changed_names:
        return {name: "" for name in ("group", "time") if name != settings.split}
    return {}
