"""The examples run, and other programs read their files."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import polars as pl

from built import BUILT


class Examples(unittest.TestCase):
    def run_example(self, name: str) -> tuple[Path, str]:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / name
        return path, subprocess.check_output([BUILT / "examples" / name, path], text=True)

    def test_polars_queries_the_parquet_file(self) -> None:
        path, _ = self.run_example("parquet")
        query = (
            pl.scan_parquet(path)
            .filter(pl.col("track").is_not_null() & (pl.col("pos").struct.field("x") < 5000))
            .group_by(pl.col("region").cast(pl.String))
            .agg(pl.col("energy").sum(), pl.col("samples").arr.get(1).max())
            .sort("region")
        )
        kept = [i for i in range(5000) if i % 5 != 0]
        expected = [
            ("Barrel", sum(i % 8 / 2 for i in kept if i % 4 != 0), 99),
            ("Endcap", sum(i % 8 / 2 for i in kept if i % 4 == 0), 96),
        ]
        self.assertEqual(query.collect().rows(), expected)

    def test_the_mapped_file_has_the_stated_format(self) -> None:
        path, output = self.run_example("mapped")
        rows, layer_offset, run_offset = 100_000, 400_000, 500_096
        energy = np.fromfile(path, np.float32, rows)
        layer = np.fromfile(path, np.uint8, rows, offset=layer_offset)
        run = np.fromfile(path, np.uint32, 1, offset=run_offset)[0]
        self.assertEqual((run, energy[layer == 0].sum()), (7, 100_000))
        self.assertEqual(output, "run 7: layer 0 has the energy 100000\n")
