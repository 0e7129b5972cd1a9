//! All the arguments of a launch, each with the kind of its parameter.

#![allow(missing_docs)]

use std::marker::PhantomData;
use std::rc::Rc;

use soa_core::__private::kernel::Repeat;
use soa_core::Operand;

use super::KernelArgument;
use super::feed::{Feed, Parameter, Role};
use super::words::Words;
use crate::vec::{Close, Length};
use crate::{Device, Result};

/// An argument, with the kind of its parameter.
pub struct Bound<'a, K, F> {
    form: F,
    device: Option<&'a Device>,
    length: Option<Length>,
    kind: PhantomData<K>,
}

#[doc(hidden)]
#[inline]
pub fn bind<'a, K: Parameter<'a>, A: KernelArgument<'a, K>>(argument: A) -> Bound<'a, K, A::Form> {
    let length = argument.length();
    let (form, device) = argument.locate();
    Bound { form, device, length, kind: PhantomData }
}

/// What the checks before a launch know of an argument.
pub struct Seen<'a> {
    pub role: Role,
    pub device: Option<&'a Device>,
    /// Its length, if that lies on the device, and its capacity.
    pub live: Option<(Length, usize)>,
}

/// The arguments of a launch, as nested pairs that end in `()`.
///
/// The unsafe methods need every argument to be in host memory.
#[allow(clippy::missing_safety_doc)]
pub trait List<'a> {
    type Operand: Operand<Rows: Send>;
    type Parameters;

    #[inline]
    fn survey(&self, _visit: &mut impl FnMut(Seen<'a>)) {}

    fn encode(&self, _to: &mut Words, _device: &Device) -> Result<()> {
        Ok(())
    }

    /// Leaves each argument the rows that it has now. `count` is what `live_count` found.
    unsafe fn cut(&mut self, _count: usize) {}

    /// Collects the counts of what is appended, which must outlive the operand.
    #[inline]
    unsafe fn tally(&mut self, _in_batches: bool, _tallies: &mut Vec<Rc<dyn Close + 'a>>) {}

    unsafe fn operand(self) -> Self::Operand;
    fn parameters(items: <Self::Operand as Operand>::Item) -> Self::Parameters;
}

impl List<'_> for () {
    type Operand = Repeat<()>;
    type Parameters = ();

    #[inline]
    unsafe fn operand(self) -> Self::Operand {
        Repeat(())
    }

    #[inline(always)]
    fn parameters((): ()) {}
}

impl<'a, K: Parameter<'a>, F: Feed<'a, K>, Rest: List<'a>> List<'a> for (Bound<'a, K, F>, Rest) {
    type Operand = (F::Operand, Rest::Operand);
    type Parameters = (K::Type, Rest::Parameters);

    #[inline]
    fn survey(&self, visit: &mut impl FnMut(Seen<'a>)) {
        let Bound { form, device, length, .. } = &self.0;
        let live = length.map(|length| (length, form.rows()));
        visit(Seen { role: form.role(), device: *device, live });
        self.1.survey(visit);
    }

    fn encode(&self, to: &mut Words, device: &Device) -> Result<()> {
        // SAFETY: it is asked to upload only if it is on the host, where `bind` borrowed it.
        unsafe { self.0.form.encode(to, self.0.device.is_none().then_some(device)) }?;
        if let Some(length) = self.0.length {
            to.variant.live |= 1 << to.argument;
            to.words.extend([length.word(), self.0.form.rows() as u64]);
        }
        to.argument += 1;
        self.1.encode(to, device)
    }

    unsafe fn cut(&mut self, count: usize) {
        let Bound { form, length, .. } = &mut self.0;
        // SAFETY: the caller's promise.
        unsafe {
            match (form.role(), length) {
                (Role::Rows { per_index, .. }, _) => form.cut(count * per_index),
                (_, Some(length)) => form.cut(length.on_host(form.rows()).unwrap_or(0)),
                _ => {}
            }
            self.1.cut(count);
        }
    }

    #[inline]
    unsafe fn tally(&mut self, in_batches: bool, tallies: &mut Vec<Rc<dyn Close + 'a>>) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(tally) = self.0.form.tally(in_batches) {
                tallies.push(tally);
            }
            self.1.tally(in_batches, tallies);
        }
    }

    #[inline]
    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the caller's promise, and `bind` borrowed it as its kind needs.
        unsafe { (self.0.form.operand(), self.1.operand()) }
    }

    #[inline(always)]
    fn parameters((item, rest): <Self::Operand as Operand>::Item) -> Self::Parameters {
        (F::parameter(item), Rest::parameters(rest))
    }
}
