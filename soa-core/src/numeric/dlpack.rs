#![doc = include_str!("dlpack.md")]

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr::NonNull;

pub use super::strided::MemberError;
use super::strided::{Element, OneBuffer, Strided};
use crate::PodRow;
use crate::kernel::RawView;
use crate::shape::{LeafType, Number};

const HOST: (i32, i32) = (1, 0);
const READ_ONLY: u64 = 1;

/// `DLDataType`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

/// `DLManagedTensorVersioned`, with the fields of its `DLTensor` in line.
#[repr(C)]
struct Managed {
    version: [u32; 2],
    context: *mut c_void,
    deleter: unsafe extern "C" fn(*mut Managed),
    flags: u64,
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    rank: i32,
    data_type: DataType,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

/// The allocation that a consumer's pointer leads to.
#[repr(C)]
struct Held {
    managed: Managed,
    shape: Vec<i64>,
    strides: Vec<i64>,
    _owner: Box<dyn Send>,
}

unsafe extern "C" fn delete(managed: *mut Managed) {
    // SAFETY: the consumer passes, once, the pointer that `into_raw` made from a box.
    drop(unsafe { Box::from_raw(managed.cast::<Held>()) });
}

/// A member of a container, ready for another library. It keeps the container alive.
pub struct Tensor(Box<Held>);

// SAFETY: its pointers lead into what it owns, and the owner is `Send`.
unsafe impl Send for Tensor {}

impl Tensor {
    /// The member at `path`, such as `energy`, `cov` or `pos.x`, marked read-only.
    ///
    /// # Errors
    ///
    /// If there is no such member, or its elements are not all one number type or `bool`. An enum
    /// counts as its integer.
    pub fn shared<B>(rows: &Arc<B>, path: &str) -> Result<Self, MemberError>
    where
        B: OneBuffer + Send + Sync + 'static,
    {
        let member = Unowned::new(RawView::<B::Row>::of(rows), path, HOST)?;
        Ok(Self::new(member, READ_ONLY, Box::new(rows.clone())))
    }

    /// As [`shared`](Self::shared), but the consumer gets the container and may write to it.
    ///
    /// # Errors
    ///
    /// As for `shared`. The container comes back with the error.
    pub fn owned<B>(rows: B, path: &str) -> Result<Self, (B, MemberError)>
    where
        B: OneBuffer + Send + 'static,
    {
        // The box comes first, so that nothing moves once the address is known.
        let rows = Box::new(rows);
        match Unowned::new(RawView::<B::Row>::of(&rows), path, HOST) {
            Ok(member) => Ok(Self::new(member, 0, rows)),
            Err(error) => Err((*rows, error)),
        }
    }

    fn new(
        Unowned { member, data_type, device }: Unowned,
        flags: u64,
        owner: Box<dyn Send>,
    ) -> Self {
        let widen = |all: &[usize]| all.iter().map(|&n| n as i64).collect::<Vec<_>>();
        let (shape, strides) = (widen(&member.sizes), widen(&member.strides));
        // The standard asks for a null pointer where there are no elements.
        let data = if shape.contains(&0) { core::ptr::null_mut() } else { member.start.as_ptr() };
        let managed = Managed {
            version: [1, 0],
            context: core::ptr::null_mut(),
            deleter: delete,
            flags,
            data: data.cast(),
            device_type: device.0,
            device_id: device.1,
            rank: shape.len() as i32,
            data_type,
            shape: shape.as_ptr(),
            strides: strides.as_ptr(),
            byte_offset: 0,
        };
        Self(Box::new(Held { managed, shape, strides, _owner: owner }))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[i64] {
        &self.0.shape
    }

    /// The stride of each axis, in elements.
    pub fn strides(&self) -> &[i64] {
        &self.0.strides
    }

    /// The `DLDeviceType` and the number of its device, which Python's `__dlpack_device__` returns.
    pub fn device(&self) -> (i32, i32) {
        (self.0.managed.device_type, self.0.managed.device_id)
    }

    /// A `DLManagedTensorVersioned*`, whose receiver must call its deleter once.
    ///
    /// For Python, put it in a capsule named `dltensor_versioned`.
    #[must_use = "the container leaks unless the deleter is called"]
    pub fn into_raw(self) -> NonNull<c_void> {
        NonNull::from(Box::leak(self.0)).cast()
    }
}

debug_as!([] Tensor, "Tensor", |this| this.shape());

/// A tensor before anything keeps its memory alive.
#[doc(hidden)]
pub struct Unowned {
    member: Strided,
    data_type: DataType,
    device: (i32, i32),
}

impl Unowned {
    pub fn new<T: PodRow>(
        rows: RawView<T>,
        path: &str,
        device: (i32, i32),
    ) -> Result<Self, MemberError> {
        let member = Strided::of(rows, path)?;
        let code = type_code(member.element);
        let code = code.ok_or_else(|| member.wrong_type(path, "a number or `bool`"))?;
        let bits = 8 * member.element.ty.size() as u8;
        Ok(Self { member, data_type: DataType { code, bits, lanes: 1 }, device })
    }

    /// # Safety
    ///
    /// The rows lie in one allocation on that device, which `owner` keeps borrowed: exclusively if
    /// `writable`.
    pub unsafe fn owned_by(self, owner: Box<dyn Send>, writable: bool) -> Tensor {
        Tensor::new(self, if writable { 0 } else { READ_ONLY }, owner)
    }
}

/// The `DLDataTypeCode`.
fn type_code(element: Element) -> Option<u8> {
    match *element.ty {
        LeafType::Number(number) | LeafType::Enum { repr: number, .. } => Some(match number {
            Number::Signed(_) => 0,
            Number::Unsigned(_) => 1,
            Number::Float(_) => 2,
            Number::BrainFloat(_) => 4,
        }),
        LeafType::Bool => Some(6),
        _ => None,
    }
}
