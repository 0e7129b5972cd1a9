//! A layout as a value to query and print.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::{MemberKind, Plan};
use crate::{Error, PodRow, ScalarsOf};

/// Where everything lies in the buffer of a [`Collection`](crate::Collection). It prints as a table.
///
/// ```
/// use soa_core::{Layout, Soa};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32, layer: u8 }
///
/// let layout = Layout::of::<Hit, ()>(100)?;
/// let layer = layout.member("layer").unwrap();
/// assert_eq!((layer.offset, layer.size, layer.padding), (512, 100, 28));
/// assert_eq!(layout.bytes(), 640);
/// println!("{layout}");
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    rows: usize,
    align: usize,
    bytes: usize,
    members: Vec<Member>,
}

/// One column or scalar of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its path in the struct, such as `energy`, `pos.x` or `cov[0][1]`.
    pub name: String,
    /// Whether it is a column or a scalar.
    pub kind: MemberKind,
    /// The Rust type of one value, with no module paths.
    pub type_name: String,
    /// Its distance from the start of the buffer, in bytes.
    pub offset: usize,
    /// The bytes that its values take.
    pub size: usize,
    /// The zero bytes that follow them.
    pub padding: usize,
}

impl Layout {
    /// The layout of `len` rows of `T` with the scalars `S`, which is `()` for none.
    ///
    /// # Errors
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    pub fn of<T: PodRow, S: ScalarsOf<T>>(len: usize) -> Result<Self, Error> {
        Plan::<T, S>::new(len).map(Self::from)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The alignment of the buffer and of each member.
    pub fn align(&self) -> usize {
        self.align
    }

    /// The size of the buffer.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The columns and scalars, in the order of the buffer.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The member with this [name](Member::name). A column wins over a scalar of the same name.
    pub fn member(&self, name: &str) -> Option<&Member> {
        let named = self.members.iter().filter(|member| member.name == name);
        named.min_by_key(|member| member.kind == MemberKind::Scalar)
    }
}

impl<T: PodRow, S: ScalarsOf<T>> From<Plan<T, S>> for Layout {
    fn from(plan: Plan<T, S>) -> Self {
        let mut members = Vec::new();
        plan.for_each(|slot| {
            let (name, column) = Plan::<T, S>::describe(slot);
            members.push(Member {
                name: name.to_string(),
                kind: slot.kind,
                type_name: without_paths(column.shape.type_name()),
                offset: slot.offset,
                size: slot.size,
                padding: slot.padding,
            });
        });
        Self { rows: plan.rows(), align: T::ALIGN, bytes: plan.bytes(), members }
    }
}

/// `DevicePtr<f64>` for `soa_core::device_ptr::DevicePtr<f64>`.
fn without_paths(type_name: &str) -> String {
    let paths = type_name.split_inclusive(['<', '>', '[', ']', '(', ')', ',', ';', ' ']);
    paths.filter_map(|path| path.rsplit("::").next()).collect()
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table =
            Vec::from([["member", "kind", "type", "offset", "size", "padding"].map(String::from)]);
        table.extend(self.members.iter().map(|member| {
            let kind = match member.kind {
                MemberKind::Column => "column",
                MemberKind::Scalar => "scalar",
            };
            let [offset, size, padding] =
                [member.offset, member.size, member.padding].map(|n| n.to_string());
            [member.name.clone(), kind.into(), member.type_name.clone(), offset, size, padding]
        }));
        let [w0, w1, w2, w3, w4, w5] = core::array::from_fn(|i| {
            table.iter().map(|line| line[i].chars().count()).max().unwrap_or(0)
        });
        for [name, kind, ty, offset, size, padding] in &table {
            writeln!(
                f,
                "{name:w0$}  {kind:w1$}  {ty:w2$}  {offset:>w3$}  {size:>w4$}  {padding:>w5$}"
            )?;
        }
        write!(f, "{} rows in {} bytes, aligned to {}", self.rows, self.bytes, self.align)
    }
}
