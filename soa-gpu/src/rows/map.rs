//! Runs a function with a result as a row kernel, which stores that result for each row.

use soa_core::__private::kernel::{KernelType, RawView, Type, fields_mut, kind};
use soa_core::{AsRow, Mut};

use super::feed::Row;
use super::list::{List, bind};
use super::native::Outcome;
use super::program::{Program, launch};
use super::survey::Survey;
use super::tree::{Callee, Expr, Function, Pattern, Variable};
use crate::borrows::OnDevice;
use crate::vec::Storage;
use crate::{Backend, Mapped, Result};

/// `fn(_: usize, result: Mut<R>, arguments..) { result.set_row(callee(arguments..)) }`
pub fn kernel(callee: Callee, parameters: Vec<&'static Type>, result: &'static Type) -> Function {
    let types = [vec![usize::TYPE, result], parameters].concat();
    let bind = |k| Pattern::Bind {
        variable: Variable(k, ""),
        borrows: false,
        copies: false,
        inner: Pattern::Any.into(),
    };
    let local = |k| Expr::Local(Variable(k, ""));
    let value = Expr::Call(callee, "", (2..types.len()).map(local).collect());
    let builtin = Callee { output: <()>::TYPE, marked: None };
    Function {
        patterns: (0..types.len()).map(bind).collect(),
        types,
        output: <()>::TYPE,
        body: Expr::Method(builtin, "set_row", local(1).into(), vec![value]),
    }
}

/// # Safety
///
/// `program` maps to `R`, the arguments are of the kinds of its other parameters, and `body` is its
/// native copy.
#[inline]
pub unsafe fn map<'a, R: Row + 'a, L: List<'a>>(
    program: &'static Program,
    arguments: L,
    body: impl Fn(Mut<'_, R>, L::Parameters) -> Outcome<()> + Sync,
) -> Result<Mapped<R>>
where
    Mut<'a, R>: AsRow<Row = R>,
{
    const {
        assert!(
            R::SHAPE.is_zeroable(),
            "`map` needs a variant with the value 0 in each enum that it returns, for rows that fail"
        );
    }
    let can_fail = !program.for_columns()?.sites.is_empty();
    let agreed = Survey::new(program, 1, true, None).of(&arguments)?;
    let Some(device) = agreed.device else {
        let reason = "`map` keeps its results on a device, and no argument is on one; upload them";
        return Err(program.refuse(reason.into()));
    };
    // Rust must not so much as borrow an invalid value.
    let zeroed =
        can_fail || device.backend() == Backend::Cpu && !const { R::SHAPE.takes_any_bytes() };
    let storage = Storage::<R>::new(device, agreed.count, zeroed)?;
    let length = agreed.live.then(|| storage.empty_length()).transpose()?;
    let results =
        bind::<kind::Row<R, true>, _>(OnDevice::<_, true> { form: storage.rows(), device });
    // SAFETY: `R` is zeroable, as asserted above.
    let body = |_, (result, parameters)| unsafe { store::<R>(result, |row| body(row, parameters)) };
    // SAFETY: the caller's promise; the new storage has a row for each index, and nothing else uses it.
    unsafe { launch(program, agreed, 0, true, length, (results, arguments), body) }?;
    Ok(Mapped { storage, length })
}

/// Has `set` work on a row of zeros, and writes that to `result`. Setting a row reads the old one, and
/// memory from the pool may be uninitialised where it once held the padding of a struct.
///
/// # Safety
///
/// Zeros are a valid `R`.
#[inline(always)]
unsafe fn store<'a, R: Row + 'a>(
    result: Mut<'a, R>,
    set: impl FnOnce(Mut<'_, R>) -> Outcome<()>,
) -> Outcome<()>
where
    Mut<'a, R>: AsRow<Row = R>,
{
    // SAFETY: the caller's promise, and `result` holds its row exclusively.
    unsafe {
        let mut row: R = std::mem::zeroed();
        set(fields_mut(&mut row)).map(|()| RawView::<R>::of_proxy(result).write(0, row))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_map_never_sees_what_its_memory_held() {
        let mut result = 7;
        let add_one = |row: &mut u32| {
            *row += 1;
            Ok(())
        };
        // SAFETY: zero is a `u32`.
        assert!(unsafe { super::store::<u32>(&mut result, add_one) }.is_ok());
        assert_eq!(result, 1);
    }
}
