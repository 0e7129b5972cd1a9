//! The twins of the methods of containers, proxies and the like. `translate::builtins` has the device side.

use soa_core::{AsRow, AsRowMut, CloneRow, Columns, DevicePtr, Mut, PodRow, Ref, Soa, View};

use super::twins::twins;
use super::{At, Builtin, Called, Cause, builtin};
use crate::atomic::{Atomic, AtomicNumber};
use crate::{Appender, AssociationView, ChainView};

twins! {
    PointerMethods [] [] : [Sized] for [T] DevicePtr<T> {};
    {
        add(self, count: usize) -> Self;
        address(self) -> u64;
        is_null(self) -> bool;
    }
}

twins! {
    OptionMethods [T] [] for [T] Option<T> {};
    {
        is_some(&self) -> bool = Ok(self.is_some());
        is_none(&self) -> bool = Ok(self.is_none());
        unwrap(self) -> T = self.ok_or(Cause::UNWRAP);
        unwrap_or(self, otherwise: T) -> T;
    }
}

twins! {
    SliceMethods [T] [] for [T] [T] {};
    {
        len(&self) -> usize = Ok(self.len());
        is_empty(&self) -> bool = Ok(self.is_empty());
        get(&self, i: usize) -> Option<&'_ T> = Ok(self.get(i));
        swap(&mut self, a: usize, b: usize) -> () = At(a).check(self.len()).and(At(b).check(self.len())).map(|_| self.swap(a, b));
    }
}

twins! {
    ViewMethods [] [type Row; type Columns;] for
        ['a, T: Soa] View<'a, T> { type Row = Ref<'a, T>; type Columns = Columns<'a, T>; };
    {
        len(&self) -> usize = Ok(self.len());
        is_empty(&self) -> bool = Ok(self.is_empty());
        at(&self, i: usize) -> Self::Row = At(i).check(self.len()).map(|i| self.at(i));
        get(&self, i: usize) -> Option<Self::Row> = Ok(self.get(i));
        columns(&self) -> Self::Columns = Ok(self.columns());
    }
}

twins! {
    AssociationMethods [] [type Rows; type Offsets;] for
        ['a, T: PodRow] AssociationView<'a, T> { type Rows = View<'a, T>; type Offsets = &'a [u32]; };
    {
        key_count(&self) -> usize = Ok(self.key_count());
        offsets(&self) -> Self::Offsets = Ok(self.offsets());
        content(&self) -> Self::Rows = self.checked_content();
        at(&self, key: usize) -> Self::Rows = self.checked_at(key);
        get(&self, key: usize) -> Option<Self::Rows> = self.checked_get(key);
    }
}

twins! {
    ChainMethods [] [type Row;] for ['a, T: PodRow] ChainView<'a, T> { type Row = Ref<'a, T>; };
    {
        len(&self) -> usize = Ok(self.len());
        is_empty(&self) -> bool = Ok(self.is_empty());
        at(&self, i: usize) -> Self::Row = self.get(i).ok_or(Cause::Index { index: i, len: self.len() });
        get(&self, i: usize) -> Option<Self::Row> = Ok(self.get(i));
        locate(&self, i: usize) -> Option<(usize, usize)> = Ok(self.locate(i));
    }
}

twins! {
    AtomicMethods [T] [] for [T: AtomicNumber] Atomic<T> {};
    {
        load(&self) -> T = Ok(self.load());
        store(&self, value: T) -> () = { self.store(value); Ok(()) };
        fetch_add(&self, value: T) -> T = Ok(self.fetch_add(value));
        fetch_sub(&self, value: T) -> T = Ok(self.fetch_sub(value));
        fetch_min(&self, value: T) -> T = Ok(self.fetch_min(value));
        fetch_max(&self, value: T) -> T = Ok(self.fetch_max(value));
        compare_exchange(&self, expected: T, new: T) -> T = Ok(self.compare_exchange(expected, new));
    }
}

twins! {
    AppenderMethods [T] [] for [T: PodRow] Appender<'_, T> {};
    {
        // SAFETY: only the native copy of a kernel has an appender, and it starts no threads.
        push(&self, row: T) -> Option<usize> = Ok(unsafe { self.push_from_kernel(row) });
    }
}

twins! {
    RowMethods [] [] : [AsRow] for [R: AsRow<Row: CloneRow>] R {};
    {
        to_row(&self) -> Self::Row = Ok(self.to_row());
        as_row(&self) -> Ref<'_, Self::Row> = Ok(self.as_row());
    }
}

twins! {
    RowMutMethods [] [] : [AsRowMut] for [R: AsRowMut] R {};
    {
        as_row_mut(&mut self) -> Mut<'_, Self::Row> = Ok(self.as_row_mut());
        set_row(&mut self, row: Self::Row) -> () = { self.set_row(row); Ok(()) };
        replace_row(&mut self, row: Self::Row) -> Self::Row = Ok(self.replace_row(row));
    }
}
