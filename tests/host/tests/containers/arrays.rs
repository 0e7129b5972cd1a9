//! `SoaArray`.

use soa_core::{Soa, SoaArray, zip};

use crate::ledger::{BLOWN, Row, attempt, live_rows, row};
use crate::{Plain, plain};

#[test]
fn it_behaves_as_an_array_does() {
    fn check<const N: usize>() {
        let mut model: [Plain; N] = std::array::from_fn(plain);
        let mut ours = SoaArray::new(model);
        assert_eq!((ours.len(), ours.is_empty()), (N, N == 0));
        model.sort_unstable();
        ours.view_mut().sort_unstable();
        model.iter_mut().for_each(|row| row.long += 3);
        ours.for_each_mut(|row| *row.long += 1);
        zip(&mut ours).for_each(|row| *row.long += 1);
        ours.columns_mut().long.iter_mut().for_each(|long| *long += 1);
        assert_eq!(
            format!("{:?}", (&ours, ours.get(2), ours.get(1..))),
            format!("{:?}", (model, model.get(2), model.get(1..)))
        );
        assert_eq!(ours.clone().into_array(), model);
        assert_eq!(SoaArray::<Plain, N>::default(), [Plain::default(); N]);
    }
    check::<0>();
    check::<1>();
    check::<3>();
    check::<33>();
}

#[test]
fn it_is_only_its_columns() {
    #[derive(Soa)]
    struct Padded(u64, u8);
    assert_eq!((size_of::<SoaArray<Padded, 16>>(), size_of::<[Padded; 16]>()), (144, 256));
}

#[test]
fn each_row_is_dropped_once_whichever_callback_panics() {
    let finished = (0..).find(|&fuse| {
        let outcome = attempt(Some(fuse), || {
            let rows = Box::new(SoaArray::<Row, 3>::from_fn(|i| row(i as u32)));
            let mut copy = rows.clone().into_iter();
            assert_eq!(copy.next_back(), Some(row(2)));
            assert_eq!(Vec::from_iter(rows.iter().map(|row| row.value())), [0, 1, 2]);
        });
        assert_eq!(live_rows(), 0);
        outcome.inspect_err(|message| assert_eq!(message, BLOWN)).is_ok()
    });
    assert!(finished > Some(18));
}
