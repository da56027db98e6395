"""How pandas's values cross: column by column, with their index and types."""

from importlib import import_module
from typing import Any

import numpy as np

from autograder.sandbox.wire.arrays import Packed
from autograder.sandbox.wire.forms import Form, Immutable, Mutable, Parts, same_data
from autograder.sandbox.wire.limits import MAX_BYTES, TOO_LARGE, CodecError
from autograder.sandbox.wire.numpy_forms import contents
from autograder.sandbox.wire.standard_forms import DICT


class _Pandas:
    """pandas is optional and slow to import, so that waits until one of its values turns up."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("pandas"), name)


pd = _Pandas()


def _column_parts(column: Any) -> Parts:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return Parts(["numpy", contents(np.ascontiguousarray(column))])
    array = getattr(column, "array", column)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = contents(array.codes.copy())
        return Parts(["category", codes, _index_parts(dtype.categories), dtype.ordered])
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Parts(["zoned", contents(np.array(array.tz_convert(None))), dtype.tz])
    return Parts(["extension", Parts(array.tolist()), str(dtype)])


def _column(parts: Any) -> Any:
    match parts:
        case ["numpy", Packed() as packed]:
            return packed.unpack()
        case ["numpy", items]:
            return np.fromiter(items, object, len(items))
        case ["category", codes, categories, ordered]:
            return pd.Categorical.from_codes(codes.unpack(), _index(categories), ordered)
        case ["zoned", times, zone] if not isinstance(zone, str):  # a name could be a file's
            return pd.array(times.unpack()).tz_localize("UTC").tz_convert(zone)
        case ["extension", items, str(dtype)] if "dateutil" not in dtype:
            return pd.array(list(items), dtype=dtype)
    raise ValueError("not a column")


def _index_parts(index: Any) -> Parts:
    if isinstance(index, pd.RangeIndex):
        return Parts(["range", index.start, index.stop, index.step, index.name])
    if isinstance(index, pd.MultiIndex):
        levels = Parts(map(_index_parts, index.levels))
        codes = Parts(contents(np.array(level)) for level in index.codes)
        return Parts(["levels", levels, codes, Parts(index.names)])
    is_regular = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.freq
    return Parts(["labels", _column_parts(index), index.name, index.freqstr if is_regular else ""])


def _index(parts: Any) -> Any:
    match parts:
        case ["range", start, stop, step, name]:
            if len(range(start, stop, step)) > MAX_BYTES:
                raise CodecError(TOO_LARGE)
            return pd.RangeIndex(start, stop, step, name=name)
        case ["levels", levels, codes, names]:
            codes = [level.unpack() for level in codes]
            return pd.MultiIndex([*map(_index, levels)], codes, names=list(names))
        case ["labels", column, name, frequency]:
            labels = _column(column)
            index = pd.Index(labels, dtype=labels.dtype, name=name, tupleize_cols=False)
            return type(index)(index, freq=frequency) if frequency else index
    raise ValueError("not an index")


def _series(column: Any, index: Any = None, name: Any = None) -> Any:
    values = _column(column)
    return pd.Series(values, index, values.dtype, name)


def _notes(table: Any) -> Parts:
    return Parts(DICT.state(table.attrs))


def _frame_state(frame: Any) -> list[Any]:
    columns = (_column_parts(column) for _, column in frame.items())
    return [_index_parts(frame.index), _index_parts(frame.columns), _notes(frame), *columns]


def _fill_frame(frame: Any, state: list[Any]) -> None:
    index, labels, notes, *columns = state
    rows = _index(index)
    new = pd.DataFrame(dict(enumerate(map(_series, columns))), pd.RangeIndex(len(rows)))
    new.index, new.columns = rows, _index(labels)
    frame._update_inplace(new)  # pandas has no public way to replace all of a table
    DICT.fill(frame.attrs, notes)


def _series_state(series: Any) -> list[Any]:
    return [_index_parts(series.index), series.name, _notes(series), _column_parts(series)]


def _fill_series(series: Any, state: list[Any]) -> None:
    index, name, notes, column = state
    series._update_inplace(_series(column, _index(index)))
    series.name = name
    DICT.fill(series.attrs, notes)


def _timestamp(moment: np.datetime64, zone: Any) -> Any:
    if isinstance(zone, str):
        raise ValueError("not a time zone")
    stamp = pd.Timestamp(moment)
    return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(zone)


FORMS: dict[str, Form] = {
    "pandas.DataFrame": Mutable(
        lambda: pd.DataFrame(), _frame_state, _fill_frame, is_same=same_data
    ),
    "pandas.Series": Mutable(
        lambda: pd.Series(dtype=float),
        _series_state,
        _fill_series,
        is_same=same_data,
    ),
    "pandas.Index": Immutable(lambda index: [_index_parts(index)], _index),
    "pandas.ExtensionArray": Immutable(lambda array: [_column_parts(array)], _column),
    "pandas.ExtensionDtype": Immutable(
        lambda dtype: [_column_parts(pd.array([], dtype=dtype))], lambda empty: _column(empty).dtype
    ),
    "pandas.NAType": Immutable(lambda missing: [], lambda: pd.NA),
    "pandas.NaTType": Immutable(lambda missing: [], lambda: pd.NaT),
    "pandas.Timestamp": Immutable(lambda stamp: [stamp.to_datetime64(), stamp.tz], _timestamp),
    "pandas.Timedelta": Immutable(
        lambda span: [span.to_timedelta64()], lambda span: pd.Timedelta(span)
    ),
    "pandas.Period": Immutable(
        lambda period: [period.ordinal, period.freqstr],
        lambda ordinal, frequency: pd.Period(ordinal=ordinal, freq=frequency),
    ),
    "pandas.Interval": Immutable(
        lambda span: [span.left, span.right, span.closed], lambda *parts: pd.Interval(*parts)
    ),
}
