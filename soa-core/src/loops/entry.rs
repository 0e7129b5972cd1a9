//! The loop itself, in a form that the compiler vectorises.
//!
//! Three things have to hold.
//!
//! - **The columns must be known not to overlap.** LLVM learns that only from function arguments, and
//!   gives up on run-time checks at about two dozen columns. So each exclusive column is passed as a
//!   `&mut` argument of its own. Shared columns stay raw pointers, since they may hold a `Cell`.
//! - **The loop is compiled once for each [`SimdLevel`]**, as a function with those target features.
//! - **The closure must be inlined into each copy.** See [`late`].

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::SimdLevel;
use super::rows::Rows;

type Bytes = [MaybeUninit<u8>];

/// The level for a loop over `R`.
#[inline(always)]
pub(super) fn level<R: Rows>() -> SimdLevel {
    if !cfg!(target_arch = "x86_64") {
        return SimdLevel::Portable;
    }
    // With AVX-512 the compiler would gather and scatter the fields of structs, which is slower than
    // scalar code.
    if R::STRIDED { SimdLevel::current().min(SimdLevel::Avx2) } else { SimdLevel::current() }
}

/// Calls `body` with each of the first `len` items of `rows`, in order.
///
/// # Safety
///
/// Each operand that has a length has the length `len`.
#[inline(always)]
pub(super) unsafe fn run<R: Rows, F: FnMut(R::Item)>(rows: R, len: usize, body: &mut F) {
    let level = level::<R>();
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if len >= super::race::LEAST_ROWS
        && R::TILE <= super::race::TRIAL_ROWS
        && level == SimdLevel::Avx512
    {
        // SAFETY: the caller's promise, and the processor has the current level.
        return unsafe { super::race::run(rows, len, body) };
    }
    // SAFETY: as above.
    unsafe { run_at(level, rows, len, body) }
}

/// # Safety
///
/// As for [`run`], and the processor has `level`.
#[inline(always)]
pub(super) unsafe fn run_at<R: Rows, F: FnMut(R::Item)>(
    level: SimdLevel,
    rows: R,
    len: usize,
    body: &mut F,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { R::EXCLUSIVE <= 2 } {
            narrowest::run(level, rows, len, body);
        } else if const { R::EXCLUSIVE <= 16 } {
            narrow::run(level, rows, len, body);
        } else if const { R::EXCLUSIVE <= 64 } {
            wide::run(level, rows, len, body);
        } else {
            widest::run(level, rows, len, body);
        }
    }
}

/// Exclusive column `k`, or an empty slice if there are not so many.
///
/// # Safety
///
/// `rows` has `len` rows, and is rebound to the result before it is used again.
#[inline(always)]
unsafe fn column<'a, R: Rows>(rows: &R, len: usize, k: usize) -> &'a mut Bytes {
    if k >= R::EXCLUSIVE {
        return &mut [];
    }
    let (start, bytes) = rows.exclusive(k, len);
    // SAFETY: the column has that many bytes, and is borrowed exclusively.
    unsafe { NonNull::slice_from_raw_parts(start.cast(), bytes).as_mut() }
}

/// Returns `function`, in a way that LLVM sees through only after its first round of inlining.
///
/// LLVM inlines a large closure only if it has one caller. A direct call of the `#[inline(always)]`
/// loop from each level would copy the loop first, and leave the closure with three. Called through
/// this, the loop first takes in its closure, and is then copied whole. It also keeps the loop from
/// rustc's own inliner, which would drop what the `&mut` arguments say. Should a compiler never see
/// through it, each level calls the portable loop, which is still right.
#[inline(always)]
fn late<P: Copy>(function: P) -> P {
    let mut choices = [None; 2];
    let mut i = 0;
    while i < 2 {
        choices[i] = Some(function);
        i += 1;
    }
    choices[1].unwrap_or(function)
}

/// Visits the first `each` rows of `count` runs, from run `first` on. For the whole runs, `each` is a
/// constant.
#[inline(always)]
unsafe fn runs<R: Rows, F: FnMut(R::Item)>(
    rows: &R,
    first: usize,
    count: usize,
    each: usize,
    body: &mut F,
) {
    let mut run = first;
    while run < first + count {
        let mut i = 0;
        while i < each {
            // SAFETY: the caller's promise.
            body(unsafe { rows.run_item(run * R::RUN, i) });
            i += 1;
        }
        run += 1;
    }
}

/// Declares a module whose loop takes as many exclusive columns as it is given names.
macro_rules! entry {
    ($module:ident: $($column:ident)*) => {
        #[allow(clippy::too_many_arguments)]
        mod $module {
            use super::*;

            #[allow(non_camel_case_types)]
            enum Position { $($column),* }

            #[inline(always)]
            #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
            pub unsafe fn run<R: Rows, F: FnMut(R::Item)>(level: SimdLevel, rows: R, len: usize, body: &mut F) {
                // SAFETY: `each_row` rebinds the columns, and the processor has the level.
                unsafe {
                    $(let $column = column(&rows, len, Position::$column as usize);)*
                    #[cfg(target_arch = "x86_64")]
                    match level {
                        SimdLevel::Avx512 => return avx512(rows, len, body, $($column),*),
                        SimdLevel::Avx2 => return avx2(rows, len, body, $($column),*),
                        SimdLevel::Portable => {}
                    }
                    portable(rows, len, body, $($column),*)
                }
            }

            #[inline(always)]
            unsafe fn each_row<R: Rows, F: FnMut(R::Item)>(
                mut rows: R, len: usize, body: &mut F, $($column: &mut Bytes),*
            ) {
                // SAFETY: the arguments are the columns of `rows`, and each index comes once.
                unsafe {
                    rows.rebind(&[$(NonNull::from_mut($column).cast()),*]);
                    if const { R::RUN > 0 } {
                        let runs = late(runs::<R, F> as unsafe fn(&R, _, _, _, &mut F));
                        runs(&rows, 0, len / R::RUN, R::RUN, body);
                        return runs(&rows, len / R::RUN, 1, len % R::RUN, body);
                    }
                    let mut i = 0;
                    while i < len {
                        body(rows.item(i));
                        i += 1;
                    }
                }
            }

            entry!(@level #[inline] portable $($column)*);
            entry!(@level
                #[cfg(target_arch = "x86_64")]
                #[inline]
                #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
                avx2 $($column)*
            );
            entry!(@level
                #[cfg(target_arch = "x86_64")]
                #[inline]
                #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
                avx512 $($column)*
            );
        }
    };
    (@level $(#[$attribute:meta])* $name:ident $($column:ident)*) => {
        $(#[$attribute])*
        unsafe fn $name<R: Rows, F: FnMut(R::Item)>(rows: R, len: usize, body: &mut F, $($column: &mut Bytes),*) {
            let each_row = late(each_row::<R, F> as unsafe fn(_, _, _, $(entry!(@infer $column)),*));
            // SAFETY: the caller's promise.
            unsafe { each_row(rows, len, body, $($column),*) }
        }
    };
    (@infer $column:ident) => { _ };
}

entry!(narrowest: a0 a1);
entry!(narrow: a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 aa ab ac ad ae af);
entry!(wide:
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 aa ab ac ad ae af
    b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 ba bb bc bd be bf
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 ca cb cc cd ce cf
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 da db dc dd de df
);
entry!(widest:
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 aa ab ac ad ae af
    b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 ba bb bc bd be bf
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 ca cb cc cd ce cf
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 da db dc dd de df
    e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 ea eb ec ed ee ef
    g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 ga gb gc gd ge gf
    h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 ha hb hc hd he hf
    j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 ja jb jc jd je jf
    k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 ka kb kc kd ke kf
    l0 l1 l2 l3 l4 l5 l6 l7 l8 l9 la lb lc ld le lf
    m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 ma mb mc md me mf
    n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 na nb nc nd ne nf
    o0 o1 o2 o3 o4 o5 o6 o7 o8 o9 oa ob oc od oe of
    p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 pa pb pc pd pe pf
    q0 q1 q2 q3 q4 q5 q6 q7 q8 q9 qa qb qc qd qe qf
    r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 ra rb rc rd re rf
);
