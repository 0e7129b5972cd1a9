//! Building an association on its device, by count and fill.

use soa_core::__private::assert_zeroable;
use soa_core::PodRow;

use super::DeviceAssociation;
use crate::algorithms::{
    Call, Form, Rows, Sum, Table, Unsigned, argsort_in, gather, group, histogram_in, inclusive_scan,
};
use crate::borrows::{OnDevice, Span};
use crate::vec::Length;
use crate::{
    Device, DeviceArray, DeviceCollection, DeviceVec, DeviceVecMut, DeviceView, Live, LiveView,
    Result,
};

/// The last offset is the live length of the rows, and a live length leaves its top bit free.
const MOST_ROWS: usize = i32::MAX as usize;

impl<T: PodRow + Send + Sync> DeviceAssociation<T> {
    /// Gives each of the keys `0..keys` the rows that `key_of` assigns to it, in their order. It is
    /// queued, and does not wait. The arguments are those of an [algorithm](crate::algorithms).
    ///
    /// # Errors
    ///
    /// At once, if the arguments are on different devices, have fixed lengths that differ, or have
    /// room for 2^31 rows or more. A key out of range, or live lengths that differ, surface at the next
    /// wait or download, and leave every key with no rows; if both arguments are on the host, at once.
    pub fn from_pairs<'a, K: Unsigned>(
        keys: usize,
        key_of: impl Rows<'a, K>,
        rows: impl Rows<'a, T>,
    ) -> Result<Self> {
        // The last two names are those of the sort, which also checks the live lengths.
        let mut call = Call::new("from_pairs", &["key_of", "rows", "order", "key_of"]);
        let (key_of, rows) = (Table::of(key_of), Table::of(rows));
        call.matched(&key_of)?;
        call.matched(&rows)?;
        let (device, capacity, integers) = (&call.device()?, call.most(), key_of.integers());
        let (key_of, rows) = (columns(&call, key_of, device)?, columns(&call, rows, device)?);
        let all = Self::with_room(&call, device, keys, capacity, false)?;
        if call.on_device().is_none() {
            let to = (all.form.offsets.part(1, keys), all.form.rows);
            // SAFETY: the call has these arguments, and nothing else has the new room for its rows.
            return unsafe { group(&call, to, (integers, rows.room.form)) }.map(|()| all);
        }

        // A step that fails leaves its output as it was. Each starts empty, so the next does nothing,
        // and the offsets never count a row that was not written.
        let mut order = DeviceVec::<u32>::with_capacity(device, capacity)?;
        argsort_in(call, &mut order, key_of)?;

        let filled = DeviceArray::<u64>::zeroed(device, 1)?;
        let length = Length::own(filled.as_slice().form.address());
        let content = DeviceVecMut { room: OnDevice { form: all.form.rows, device }, length };
        gather(content, rows, &order)?;

        let mut counts = DeviceCollection::<u32>::zeroed(device, keys)?;
        let key_of = Live { room: key_of.room.slice(..capacity), length: Some(length) };
        histogram_in(Call::new("from_pairs", &["counts", "key_of"]), &mut counts, key_of)?;
        all.counted(counts.view())
    }

    /// Gives each key as many rows of zeros as its count says, for a C++ kernel to fill. It is queued,
    /// and does not wait. It does not compile if an enum in `T` has no variant with the value 0.
    ///
    /// # Errors
    ///
    /// At once, if `counts` has a live length, or `capacity` is 2^31 or more. Counts that come to more
    /// than `capacity` are an error in whatever then reaches past it, and in a download.
    pub fn with_counts<'a>(counts: impl Rows<'a, u32>, capacity: usize) -> Result<Self> {
        const { assert_zeroable::<T, ()>() };
        let (mut call, counts) = (Call::new("with_counts", &["counts"]), Table::of(counts));
        call.matched(&counts)?;
        if counts.length.is_some() {
            return Err(
                call.refuse("the host must know the number of keys; call `fixed` on `counts`")
            );
        }
        let device = &call.device()?;
        let counts = columns(&call, counts, device)?.room;
        Self::with_room(&call, device, counts.len(), capacity, true)?.counted(counts)
    }

    fn with_room(
        call: &Call<'_>,
        device: &Device,
        keys: usize,
        capacity: usize,
        zeroed: bool,
    ) -> Result<Self> {
        if capacity > MOST_ROWS {
            return Err(call.refuse(format!("it takes fewer than 2^31 rows, not {capacity}")));
        }
        Self::allocate(device, keys, capacity, zeroed)
    }

    /// Sets the offsets. The rows that `counts` come to are valid, as far as there is room for them.
    fn counted(self, counts: DeviceView<'_, u32>) -> Result<Self> {
        let (ends, device) = (self.form.offsets.part(1, self.key_count()), &self.device);
        inclusive_scan(OnDevice::<_, true> { form: ends, device }, counts, Sum)?;
        Ok(self)
    }
}

/// An argument of `call`, whose device is `device`. Memory of the host is that of `cpu` too.
fn columns<'a, T: PodRow>(
    call: &Call<'_>,
    rows: Table<'a, T>,
    device: &'a Device,
) -> Result<LiveView<'a, T>> {
    let Form::Columns(form) = rows.form else {
        return Err(call.refuse("it takes columns, not an array of structs"));
    };
    Ok(Live { room: OnDevice { form, device }, length: rows.length })
}
