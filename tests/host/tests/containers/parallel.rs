//! The feature `rayon`.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use soa_core::{AsRow, AsRowMut, Collection, Soa, SoaArray, SoaVec};

use crate::{plain, twins};

const LENGTHS: [usize; 4] = [0, 1, 37, if cfg!(miri) { 50 } else { 5003 }];

/// Runs `test` for each length on four threads, however many cores there are.
fn on_four_threads(test: impl Fn(usize) + Sync) {
    static POOL: LazyLock<rayon::ThreadPool> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap());
    POOL.install(|| LENGTHS.into_iter().for_each(&test));
}

#[test]
fn iterators_are_indexed() {
    on_four_threads(|len| {
        let (mut model, mut ours) = twins(len);
        model.iter_mut().rev().enumerate().for_each(|(i, row)| row.long += i as u64);
        ours.par_iter_mut()
            .rev()
            .enumerate()
            .with_max_len(7)
            .for_each(|(i, row)| *row.long += i as u64);
        assert!(ours.par_iter().zip_eq(&model).all(|(ours, model)| ours.to_row() == *model));
        let fixed = Collection::from(&ours);
        assert_eq!(fixed.par_iter().map(|row| row.to_row()).collect::<Vec<_>>(), model);
        assert_eq!(ours.slice(len / 2..).into_par_iter().len(), len - len / 2);
        assert_eq!(ours.par_drain(len / 2..).collect::<Vec<_>>(), model.split_off(len / 2));
        assert_eq!(ours.into_par_iter().collect::<Vec<_>>(), model);

        let mut array = SoaArray::<_, 9>::from_fn(plain);
        array.par_iter_mut().for_each(|mut row| row.set_row(plain(len)));
        assert_eq!(array, [plain(len); 9]);
    });
}

#[test]
fn chunks_and_windows_agree_with_those_of_a_slice() {
    on_four_threads(|len| {
        let (mut model, mut ours) = twins(len);
        macro_rules! agree {
            ($($shared:ident $($mutable:ident)?,)*) => {$(
                let found: Vec<_> = ours.$shared(5).with_max_len(3).map(|rows| rows.to_vec()).collect();
                assert_eq!(found, model.$shared(5).collect::<Vec<_>>());
                $(
                    model.$mutable(5).enumerate().for_each(|(i, rows)| rows.rotate_left(i % rows.len()));
                    ours.$mutable(5).enumerate().for_each(|(i, mut rows)| {
                        let mid = i % rows.len();
                        rows.rotate_left(mid);
                    });
                    assert_eq!(ours, model);
                )?
            )*};
        }
        agree! {
            par_chunks par_chunks_mut,
            par_rchunks par_rchunks_mut,
            par_chunks_exact par_chunks_exact_mut,
            par_rchunks_exact par_rchunks_exact_mut,
            par_windows,
        }
        assert_eq!(ours.par_chunks_exact(5).remainder(), model.par_chunks_exact(5).remainder());
        assert_eq!(ours.par_rchunks_exact_mut(5).take_remainder(), model[..len % 5]);
    });
}

#[test]
fn sorts_agree_with_those_of_a_slice() {
    on_four_threads(|len| {
        let (mut model, mut ours) = twins(len);
        macro_rules! agree {
            ($($sort:ident($($argument:expr)?);)*) => {$(
                model.$sort($($argument)?);
                ours.$sort($($argument)?);
                assert_eq!(ours, model);
            )*};
        }
        agree! {
            par_sort_by_key(|row| *row.as_row().key);
            par_sort_by(|a, b| b.odd[0].cmp(&a.odd[0]));
            par_sort_by_cached_key(|row| row.odd[2] / 8);
            par_sort();
            par_sort_unstable_by_key(|row| *row.as_row().long);
            par_sort_unstable_by(|a, b| b.as_row().id.cmp(a.as_row().id));
            par_sort_unstable();
        }
    });
}

#[test]
fn collect_and_extend_keep_the_order() {
    on_four_threads(|len| {
        let rows = || (0..len).into_par_iter().map(plain);
        let (mut model, mut ours): (Vec<_>, SoaVec<_>) = (rows().collect(), rows().collect());
        model.par_extend(rows().filter(|row| row.key < 3));
        ours.par_extend(rows().filter(|row| row.key < 3));
        ours.par_extend(&model);
        assert_eq!(ours, model.repeat(2));
    });
}

#[test]
fn a_panic_or_an_early_end_drops_each_row_once() {
    #[derive(Soa)]
    struct Held(usize, Arc<()>);

    on_four_threads(|len| {
        let count = Arc::new(());
        let new = || (0..len).into_par_iter().map(|i| Held(i, count.clone()));
        let stop = |i| {
            if i == len / 2 {
                std::panic::resume_unwind(Box::new(()))
            }
        };
        let panics = |body: &mut dyn FnMut()| {
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err()
        };

        let mut rows: SoaVec<_> = new().collect();
        assert_eq!(panics(&mut || rows.par_sort_by_key(|row| stop(*row.0))), len > 1);
        assert_eq!(panics(&mut || rows.par_extend(new().inspect(|row| stop(row.0)))), len > 0);
        assert_eq!(Arc::strong_count(&count), 1 + len);
        assert_eq!(panics(&mut || rows.par_drain(len / 3..).for_each(|row| stop(row.0))), len > 0);
        assert_eq!(rows.columns().0, Vec::from_iter(0..len / 3));
        assert_eq!(rows.into_par_iter().skip(2).find_any(|_| true).is_some(), len / 3 > 2);
        assert_eq!(Arc::strong_count(&count), 1);
    });
}

#[test]
fn generic_code_bounds_the_proxy_or_takes_chunks() {
    fn count<'a, T: Soa + Sync>(rows: &'a SoaVec<T>) -> usize
    where
        soa_core::Ref<'a, T>: Send,
    {
        rows.par_iter().count()
    }
    fn count_chunks<T: Soa + Send>(rows: &mut SoaVec<T>) -> usize {
        rows.par_chunks_mut(8).map(|chunk| chunk.len()).sum()
    }
    on_four_threads(|len| {
        let (_, mut ours) = twins(len);
        assert_eq!((count(&ours), count_chunks(&mut ours)), (len, len));
    });
}
