//! Sums, extremes and map-reduce.

use soa_core::bulk::{max, min, par_max, par_min, par_sum, sum};
use soa_core::{RowIndex, Soa, SoaVec, Tiled, zip};

use crate::ledger::panic_of;

const LENGTHS: [usize; 9] = [0, 1, 5, 31, 33, 4096, 4097, 3 * 4096, 45_000];

/// The order that the documentation states, written plainly.
fn stated_sum(values: &[f32]) -> f32 {
    let block = |values: &[f32]| {
        let mut lanes = vec![-0.0; 32];
        values.iter().enumerate().for_each(|(i, x)| lanes[i % 32] += x);
        while lanes.len() > 1 {
            let upper = lanes.split_off(lanes.len() / 2);
            lanes.iter_mut().zip(upper).for_each(|(low, high)| *low += high);
        }
        lanes[0]
    };
    let mut sums: Vec<f32> = values.chunks(4096).map(block).collect();
    while sums.len() > 1 {
        sums = sums.chunks(2).map(|pair| pair.iter().sum()).collect();
    }
    sums.first().copied().unwrap_or(-0.0)
}

#[derive(Soa)]
#[soa(pod)]
struct Body {
    x: f32,
    mass: f32,
}

#[test]
fn floats_are_added_in_the_stated_order_by_every_interface() {
    crate::at_each_level(|rng| {
        for len in LENGTHS {
            let bodies: SoaVec<Body> =
                (0..len).map(|_| Body { x: rng.f32() - 0.5, mass: 1e3 * rng.f32() }).collect();
            let BodyColumns { x, mass } = bodies.columns();
            let moments: Vec<f32> = x.iter().zip(mass).map(|(x, mass)| x * mass).collect();
            let expected = (stated_sum(&moments), stated_sum(mass));
            assert_eq!((sum(&moments), par_sum(mass)), expected);

            let map = |body: BodyRef<'_>| (body.x * body.mass, *body.mass);
            let add = |a: (f32, f32), b: (f32, f32)| (a.0 + b.0, a.1 + b.1);
            assert_eq!(bodies.map_reduce((0.0, 0.0), map, add), expected);
            assert_eq!(bodies.par_map_reduce((0.0, 0.0), map, add), expected);
            assert_eq!(Tiled::<Body, 8>::from(&bodies).map_reduce((0.0, 0.0), map, add), expected);
            assert_eq!(
                Tiled::<Body, 64>::from(&bodies).par_map_reduce((0.0, 0.0), map, add),
                expected
            );
        }
    });
}

#[test]
fn a_slow_reduction_is_shared_among_threads_and_keeps_its_order() {
    let values: Vec<f32> = (0..45_000).map(|i| (i as f32).sin()).collect();
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let map = |(i, &x): (usize, &f32)| {
        if i % 4096 == 0 {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        (x, 1 << rayon_core::current_thread_index().unwrap())
    };
    let reduce = |a: (f32, u8), b: (f32, u8)| (a.0 + b.0, a.1 | b.1);
    let found = pool.install(|| zip((RowIndex, &values)).par_map_reduce((0.0, 0), map, reduce));
    assert_eq!(found, (stated_sum(&values), 0b11));
}

#[test]
fn integers_are_exact() {
    crate::at_each_level(|rng| {
        macro_rules! check {
            ($($ty:ident $range:expr),*) => {$(
                for len in [0, 1, 100, 9000] {
                    let values: Vec<$ty> = (0..len).map(|_| rng.$ty($range)).collect();
                    let expected: i128 = values.iter().map(|&x| x as i128).sum();
                    assert_eq!([sum(&values), par_sum(&values)].map(i128::from), [expected; 2]);
                    assert_eq!([min(&values), par_min(&values)], [values.iter().copied().min(); 2]);
                    assert_eq!([max(&values), par_max(&values)], [values.iter().copied().max(); 2]);
                }
            )*};
        }
        check!(u8 250.., u16 65_000.., u32 .., u64 ..1 << 50, i8 ..-100, i16 .., i32 .., i64 -1 << 49..1 << 49);
    });
    assert_eq!(sum(&[i64::MAX, 1, i64::MIN]), 0);
    assert_eq!(
        panic_of(|| sum(&[u64::MAX, 1])),
        "the sum 18446744073709551616 does not fit in a `u64`"
    );
}

#[test]
fn extremes_of_floats_skip_nan_and_tell_the_zeros_apart() {
    crate::at_each_level(|_| {
        let mut values = vec![f64::NAN; 5000];
        values[7] = -f64::NAN;
        assert!(min(&values).unwrap().is_nan() && max(&values).unwrap().is_nan());
        (values[100], values[4999]) = (0.0, -0.0);
        assert_eq!([min(&values), max(&values)].map(|x| x.unwrap().to_bits()), [1 << 63, 0]);
        (values[0], values[4500]) = (f64::NEG_INFINITY, 2.5);
        assert_eq!((min(&values), max(&values)), (Some(f64::NEG_INFINITY), Some(2.5)));
    });
}
