//! The tuned loops, at every level of vector instructions that the processor has.

use std::cell::Cell;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex, PoisonError};

use soa_core::{Collection, RowIndex, SimdLevel, Soa, SoaVec, try_zip, zip};

const LENGTHS: [usize; 12] = [0, 1, 2, 3, 15, 16, 17, 63, 65, 100, 1024, 5003];

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
struct Particle {
    x: f32,
    v: f32,
    age: u8,
    id: u64,
}

fn particles(len: usize) -> Vec<Particle> {
    (0..len)
        .map(|i| Particle { x: i as f32 / 3.0, v: 0.1 + i as f32, age: i as u8, id: 0 })
        .collect()
}

fn at_each_level(test: impl Fn(usize)) {
    static LEVEL: Mutex<()> = Mutex::new(());
    let _only_us = LEVEL.lock().unwrap_or_else(PoisonError::into_inner);
    for level in [SimdLevel::Portable, SimdLevel::Avx2, SimdLevel::Avx512] {
        assert!(SimdLevel::limit_to(level) <= level);
        LENGTHS.into_iter().for_each(&test);
    }
}

#[test]
fn results_equal_those_of_a_plain_loop_bit_for_bit() {
    at_each_level(|len| {
        let mut expected = particles(len);
        let (mut grown, mut fixed) = (SoaVec::from(&expected[..]), Collection::from(&expected[..]));
        expected.iter_mut().for_each(|p| (p.x, p.age) = (p.x + p.v * 0.3, p.age.wrapping_mul(7)));
        let step = |p: ParticleMut<'_>| (*p.x, *p.age) = (*p.x + *p.v * 0.3, p.age.wrapping_mul(7));
        grown.for_each_mut(step);
        fixed.par_for_each_mut(step);
        assert_eq!((grown.to_vec(), fixed.to_vec()), (expected.clone(), expected));
    });
}

#[test]
fn a_sub_range_leaves_its_neighbours_alone() {
    at_each_level(|len| {
        let mut rows = SoaVec::from(particles(len + 5));
        rows.slice_mut(3..len + 3).for_each_mut(|p| *p.id = 1);
        assert_eq!(rows.columns().id, [vec![0; 3], vec![1; len], vec![0; 2]].concat());
    });
}

#[test]
fn every_kind_of_operand_lines_up() {
    at_each_level(|len| {
        let from = Collection::from(&particles(len)[..]);
        let gains: Vec<u64> = (0..len as u64).map(|i| 3 * i).collect();
        for parallel in [false, true] {
            let (mut a, mut b, mut sums) = (SoaVec::from(&*from), from.clone(), vec![0; len]);
            let rows = zip((&mut a, RowIndex, &from, (&gains[..], &mut sums), b.view_mut()));
            type Item<'a> =
                (ParticleMut<'a>, usize, ParticleRef<'a>, (&'a u64, &'a mut u64), ParticleMut<'a>);
            let body = |(a, i, from, (gain, sum), b): Item<'_>| {
                (*a.id, *b.x, *sum) = (i as u64, *from.v, *sum + gain + i as u64);
            };
            if parallel {
                rows.par_for_each(body)
            } else {
                rows.for_each(body)
            }
            assert!(a.columns().id.iter().copied().eq(0..len as u64));
            assert!(sums.into_iter().eq((0..len as u64).map(|i| 4 * i)));
            assert_eq!(b.columns().x, from.columns().v);
        }
    });
}

#[test]
fn rows_come_in_order_and_can_be_kept() {
    at_each_level(|len| {
        let mut rows = SoaVec::from(particles(len));
        let mut kept = Vec::new();
        rows.for_each_mut(|p| kept.push(p.id));
        kept.into_iter().zip(0..).for_each(|(id, i)| *id = i);
        assert!(rows.columns().id.iter().copied().eq(0..len as u64));
    });
}

#[test]
fn any_number_of_columns_is_right() {
    #[derive(Soa, Clone)]
    #[soa(pod)]
    struct Wide<const N: usize>(#[soa(flatten)] [u32; N]);

    fn check<const N: usize>(len: usize) {
        let len = len.min(100);
        let (mut rows, mut lasts) = (SoaVec::from(vec![Wide([1; N]); len]), vec![0; len]);
        zip((RowIndex, &mut rows, &mut lasts)).for_each(|(i, row, last)| {
            *row.0[N - 1] += *row.0[0] + i as u32;
            *last = *row.0[N - 1];
        });
        assert_eq!(rows.columns().0[N - 1], lasts);
        assert!(lasts.into_iter().eq(2..len as u32 + 2));
    }
    at_each_level(|len| {
        [
            check::<15>,
            check::<16>,
            check::<63>,
            check::<64>,
            check::<255>,
            check::<256>,
            check::<300>,
        ]
        .iter()
        .for_each(|check| check(len));
    });
}

#[test]
fn shared_cells_may_overlap() {
    #[derive(Soa)]
    struct Counter(Cell<u32>);

    at_each_level(|len| {
        let rows: SoaVec<Counter> = (0..=len).map(|_| Counter(Cell::new(1))).collect();
        zip((rows.slice(..len), rows.slice(1..))).for_each(|(a, b)| b.0.set(a.0.get() + b.0.get()));
        assert_eq!(rows.at(len).0.get(), len as u32 + 1);
    });
}

#[test]
fn unequal_lengths_are_refused_before_any_row_runs() {
    let (mut rows, gains) = (SoaVec::from(particles(5)), [1.0; 4]);
    let expected = "operand 2 of the loop has 4 rows, but those before it have 5";
    assert_eq!(try_zip((RowIndex, &mut rows, &gains)).err().unwrap().to_string(), expected);
    let panic = catch_unwind(AssertUnwindSafe(|| {
        zip((RowIndex, &mut rows, &gains)).for_each(|_| unreachable!())
    }));
    assert_eq!(panic.unwrap_err().downcast_ref::<String>().unwrap(), expected);
}

#[test]
fn two_long_rows_run_on_two_threads() {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let (both, threads) = (Barrier::new(2), Mutex::new(HashSet::new()));
    pool.install(|| {
        SoaVec::from(particles(2)).par_for_each_mut(|_| {
            both.wait();
            threads.lock().unwrap().insert(std::thread::current().id());
        });
    });
    assert_eq!(threads.into_inner().unwrap().len(), 2);
}

#[test]
fn a_shared_loop_visits_each_row_once() {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    for len in LENGTHS {
        let mut rows = SoaVec::from(particles(len));
        pool.install(|| {
            zip((RowIndex, &mut rows)).par_for_each(|(i, p)| {
                // The sample is taken at one end, so slow rows there make the loop worth sharing.
                if i == 0 || i + 1 == len {
                    std::thread::sleep(std::time::Duration::from_millis(1));
                }
                *p.id += i as u64 + 1;
            });
        });
        assert!(rows.columns().id.iter().copied().eq(1..=len as u64));
    }
}

#[test]
fn a_panic_reaches_the_caller() {
    let mut rows = SoaVec::from(particles(100_000));
    let run = || zip((RowIndex, &mut rows)).par_for_each(|(i, _)| assert_ne!(i, 77_777));
    assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    assert_eq!(rows.to_vec(), particles(100_000));
}

#[test]
fn a_loop_long_enough_to_try_two_levels_visits_each_row_once_in_order() {
    let (mut values, mut next) = (vec![1u32; (1 << 20) + 77], 0);
    zip((RowIndex, &mut values)).for_each(|(i, value)| {
        assert_eq!(i, next);
        next += 1;
        *value += i as u32;
    });
    assert!(values.into_iter().eq(1..(1 << 20) + 78));
}
