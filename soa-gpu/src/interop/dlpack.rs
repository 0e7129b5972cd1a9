//! Device columns as DLPack tensors.

use std::sync::Arc;

use soa_core::dlpack::{Tensor, Unowned};
use soa_core::{PodRow, ScalarsOf};

use crate::{Backend, Device, DeviceCollection, DeviceVec, DeviceView, Error, Result};

/// What a tensor keeps alive.
struct Lent<B> {
    device: Device,
    _rows: B,
}

impl<B> Drop for Lent<B> {
    // A consumer lets go while its kernels are still queued, on streams that are not known here.
    fn drop(&mut self) {
        self.device.runtime().settle_all_streams();
    }
}

/// Waits for the rows, so that any stream can use them, and describes a member.
fn describe<T: PodRow>(rows: DeviceView<'_, T>, path: &str) -> Result<Unowned> {
    if rows.device.hardware().contains('@') {
        let operation = "export a tensor, since a consumer would use the primary context";
        return Err(Error::Unsupported { device: rows.device.name().into(), operation });
    }
    // The codes are those of `DLDeviceType`.
    let code = match rows.device.backend() {
        Backend::Cpu | Backend::Emulator => 1,
        Backend::Cuda => 2,
        Backend::Hip => 10,
    };
    let member = Unowned::new(rows.form, path, (code, rows.device.runtime().ordinal()))?;
    rows.device.wait().map(|()| member)
}

macro_rules! export {
    ($([$($generics:tt)*] $ty:ty => |$it:ident| $rows:expr;)*) => {$(
        impl<T: PodRow + 'static, $($generics)*> $ty {
            /// Waits for queued kernels, and lends the member at `path` as a read-only tensor, with no
            /// copy. It needs the feature `dlpack`.
            ///
            /// The tensor is as [`Tensor::shared`] gives it on the host, and any stream can read it.
            /// Its deleter waits for all work on the device.
            ///
            /// # Errors
            ///
            /// If a queued kernel failed, and as for [`Tensor::shared`].
            pub fn to_dlpack(self: &Arc<Self>, path: &str) -> Result<Tensor> {
                let $it = self;
                let member = describe($rows?, path)?;
                let owner = Lent { device: self.device().clone(), _rows: self.clone() };
                // SAFETY: the owner keeps the rows where they are, and shared.
                Ok(unsafe { member.owned_by(Box::new(owner), false) })
            }

            /// As [`to_dlpack`](Self::to_dlpack), but the consumer gets the rows and may write to them.
            ///
            /// # Errors
            ///
            /// As for `to_dlpack`. The rows come back with the error.
            #[allow(clippy::result_large_err)]
            pub fn into_dlpack(self, path: &str) -> Result<Tensor, (Self, Error)> {
                let $it = &self;
                match $rows.and_then(|rows| describe(rows, path)) {
                    Ok(member) => {
                        let owner = Lent { device: self.device().clone(), _rows: self };
                        // SAFETY: the owner keeps the rows where they are, and nothing else has them.
                        Ok(unsafe { member.owned_by(Box::new(owner), true) })
                    }
                    Err(error) => Err((self, error)),
                }
            }
        }
    )*};
}

export! {
    [S: ScalarsOf<T> + 'static] DeviceCollection<T, S> => |rows| Ok::<_, Error>(rows.view());
    [] DeviceVec<T> => |rows| rows.view().fixed();
}
