"""NumPy takes our DLPack tensors."""

import ctypes
import unittest
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from built import BUILT

LIBRARY = ctypes.CDLL(str(BUILT / "libsoa_ecosystem.so"))

NAME = b"dltensor_versioned"
NEW_CAPSULE = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)


class Producer:
    """Hands over one tensor, once."""

    def __init__(self, address: int) -> None:
        self.capsule = NEW_CAPSULE(("PyCapsule_New", ctypes.pythonapi))(address, NAME, None)

    def __dlpack__(self, /, **_: object) -> Any:  # noqa: ANN401 (a capsule has no type before 3.13)
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)


def take(address: int) -> NDArray[np.generic]:
    return np.from_dlpack(Producer(address))


class HostColumns(unittest.TestCase):
    prefix = ""

    def call(self, name: str, *arguments: bytes | int) -> int:
        function = getattr(LIBRARY, self.prefix + name)
        function.restype = ctypes.c_size_t
        return int(function(*arguments))

    def test_each_member_has_its_type_shape_and_values(self) -> None:
        cov = np.arange(30, dtype=np.float64).reshape(5, 3, 2)
        members: dict[str, NDArray[np.generic]] = {
            "id": np.arange(5, dtype=np.uint64),
            "good": np.arange(5) == 1,
            "charge": np.full(5, -1, np.int16),
            "weight": (np.arange(5) / 2).astype(np.float16),
            "samples": np.array([[i, -1] for i in range(5)], np.int8),
            "pos": np.array([[i, 0.5] for i in range(5)], np.float32),
            "pos.x": np.arange(5, dtype=np.float32),
            "cov": cov,
            "cov[2]": cov[:, 2],
        }
        for path, expected in members.items():
            with self.subTest(path):
                found = take(self.call("shared_member", path.encode()))
                assert_array_equal(found, expected, strict=True)

    def test_a_shared_tensor_is_the_column_itself_until_it_is_dropped(self) -> None:
        before = self.call("live_tensors")
        array = take(self.call("shared_member", b"id"))
        self.assertEqual(array.ctypes.data, self.call("shared_id_address"))
        self.assertFalse(array.flags.writeable)
        self.assertEqual(self.call("live_tensors"), before + 1)
        del array
        self.assertEqual(self.call("live_tensors"), before)

    def test_an_owned_tensor_is_writable_and_may_be_empty(self) -> None:
        array = take(self.call("owned_cov", 2))
        array[1] = 0
        self.assertEqual(array.sum(), 15)
        self.assertEqual(take(self.call("owned_cov", 0)).shape, (0, 3, 2))


class DeviceColumns(HostColumns):
    prefix = "device_"
