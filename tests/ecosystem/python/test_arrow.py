"""Both directions against pyarrow, with data as pandas, Polars and Parquet give it."""

import datetime as dt
import decimal
import io
import subprocess
import unittest

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from built import BUILT


def required(name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, nullable=False)


POINT = pa.struct([required("x", pa.float32()), required("y", pa.float32())])
PAIR = pa.list_(required("item", pa.float64()), 2)
SCHEMA = pa.schema(
    [
        required("id", pa.uint32()),
        required("energy", pa.float32()),
        required("good", pa.bool_()),
        required("name", pa.string()),
        pa.field("layer", pa.uint8()),
        required("charge", pa.dictionary(pa.int32(), pa.string())),
        required("samples", pa.list_(required("item", pa.int16()), 3)),
        required("pos", POINT),
        required("cov", pa.list_(required("item", PAIR), 2)),
        pa.field("seed", POINT),
        required("tags", pa.list_(pa.string())),
    ]
)
ROWS = [
    {
        "id": i,
        "energy": i / 4,
        "good": i % 2 == 0,
        "name": f"a name longer than a view holds, n°{i % 3}",
        "layer": None if i % 3 == 1 else i,
        "charge": "Negative" if i % 3 == 2 else "Positive",
        "samples": [i, -1, 300],
        "pos": {"x": float(i), "y": i + 0.5},
        "cov": [[float(i), 0.1], [0.2, float(-i)]],
        "seed": {"x": 1.0, "y": float(i)} if i % 2 == 1 else None,
        "tags": [None if tag == 1 else str(tag) for tag in range(i % 4)],
    }
    for i in range(20)
]
# Every field is nullable, every number has 64 bits, and every array is a list.
INFERRED = pa.Table.from_pylist(ROWS)


def exchange(*arguments: str, given: bytes = b"") -> pa.Table:
    command = [str(BUILT / "exchange"), *arguments]
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr.decode())
    table = pa.ipc.open_stream(done.stdout).read_all()
    table.validate(full=True)
    return table


def through_rust(table: pa.Table) -> pa.Table:
    stream = io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)
    return exchange(given=stream.getvalue())


def through_parquet(table: pa.Table, store_schema: bool) -> pa.Table:
    file = io.BytesIO()
    pq.write_table(table, file, store_schema=store_schema)
    return pq.read_table(file)


def changed(name: str, column: pa.ChunkedArray) -> pa.Table:
    return INFERRED.set_column(INFERRED.column_names.index(name), name, column)


class Arrow(unittest.TestCase):
    def test_pyarrow_reads_our_schema_and_rows(self) -> None:
        table = exchange("20")
        self.assertEqual(table.schema, SCHEMA)
        self.assertEqual(table.to_pylist(), ROWS)
        self.assertEqual(exchange("0").schema, SCHEMA)

    def test_we_read_what_each_library_saves(self) -> None:
        frame = pd.DataFrame(ROWS, index=range(40, 0, -2)).astype({"name": "category"})
        polars = pl.DataFrame(ROWS).cast({"charge": pl.Categorical})
        tables = {
            "our schema": pa.Table.from_pylist(ROWS, SCHEMA),
            "inferred": INFERRED,
            "reordered": INFERRED.select(INFERRED.column_names[::-1]),
            "pandas": pa.Table.from_pandas(frame),
            "Polars": polars.to_arrow(),
            "Polars with views": polars.to_arrow(compat_level=pl.CompatLevel.newest()),
            "Parquet with no Arrow schema": through_parquet(INFERRED, store_schema=False),
            "decimal": changed("energy", INFERRED["energy"].cast(pa.decimal128(10, 2))),
            "half": changed("energy", INFERRED["energy"].cast(pa.float16())),
            "run ends": changed("layer", pc.run_end_encode(INFERRED["layer"])),
            "dictionary with nulls": changed("layer", pc.dictionary_encode(INFERRED["layer"])),
            "list view": changed(
                "samples", pa.array(INFERRED["samples"].to_pylist(), pa.list_view(pa.int32()))
            ),
        }
        for name, table in tables.items():
            with self.subTest(name):
                self.assertEqual(through_rust(table).to_pylist(), ROWS)
                self.assertEqual(through_rust(table.slice(3, 9)).to_pylist(), ROWS[3:12])

    def test_columns_that_no_field_names_may_have_any_type(self) -> None:
        extra = {
            "when": dt.datetime(2024, 2, 29, tzinfo=dt.UTC),
            "day": dt.date(2024, 2, 29),
            "took": dt.timedelta(seconds=3),
            "raw": b"\xff\x00",
            "price": decimal.Decimal("1.10"),
            "nothing": None,
        }
        rows = [{**extra, **row} for row in ROWS]
        maps = pa.array([[("a", 1)]] * len(ROWS), pa.map_(pa.string(), pa.int64()))
        tables = {"pyarrow": pa.Table.from_pylist(rows).append_column("notes", maps)}
        tables["Parquet"] = through_parquet(tables["pyarrow"], store_schema=True)
        by_time = pd.DataFrame(rows).set_index("when")
        tables["pandas"] = pq.read_table(io.BytesIO(by_time.to_parquet()))
        file = io.BytesIO()
        pl.DataFrame(rows).write_parquet(file)
        tables["Polars"] = pq.read_table(file)
        for name, table in tables.items():
            with self.subTest(name):
                self.assertLessEqual(extra.keys(), set(table.column_names))
                self.assertEqual(through_rust(table).to_pylist(), ROWS)

    def test_a_column_of_no_values_has_no_type(self) -> None:
        table = pa.Table.from_pylist([ROWS[4]])
        self.assertEqual(table["seed"].type, pa.null())
        self.assertEqual(through_rust(table).to_pylist(), [ROWS[4]])

    def test_a_bad_column_is_named(self) -> None:
        cases: dict[str, object] = {
            "id": -1,
            "energy": 0.1,
            "good": None,
            "charge": "Neutral",
            "samples": [1, 2],
            "pos": {"x": 1.0},
        }
        for name, value in cases.items():
            table = pa.Table.from_pylist([ROWS[0], {**ROWS[1], name: value}])
            with self.subTest(name), self.assertRaisesRegex(ValueError, f"`{name}.*` in row 1 "):
                through_rust(table)
