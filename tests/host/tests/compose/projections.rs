//! Columns viewed as another struct.

use soa_core::{Collection, Projector, Soa, SoaVec};

use crate::{Point, hits, named, refusal};

#[derive(Soa)]
#[soa(pod)]
struct OnlyY {
    y: f32,
}

#[derive(Soa)]
#[soa(pod)]
struct Part {
    id: u32,
    #[soa(flatten)]
    pos: OnlyY,
    #[soa(flatten)]
    pair: [u16; 2],
}

#[derive(Soa)]
struct Place {
    #[soa(flatten)]
    pos: Point,
}

#[derive(Soa)]
struct Id {
    id: u32,
}

#[test]
fn a_projection_borrows_columns_by_path_and_can_be_copied() {
    let hits = hits(4);
    let part = hits.slice(1..).project::<Part>().unwrap();
    assert!(std::ptr::eq(part.columns().id, &hits.columns().id[1..]));
    assert!(std::ptr::eq(part.columns().pos.y, &hits.columns().pos.y[1..]));
    let own = Collection::from(part);
    assert_eq!(own.columns().pair, [[1, 2, 3], [9, 9, 9]]);
}

#[test]
fn disjoint_mutable_projections_are_used_together() {
    let mut hits = hits(3);
    let mut columns = Projector::new().with_mut(&mut hits);
    let (mut places, mut ids) =
        (columns.view_mut::<Place>().unwrap(), columns.view_mut::<Id>().unwrap());
    for (place, id) in places.iter_mut().zip(ids.iter_mut()) {
        *id.id += 10;
        *place.pos.y = *id.id as f32;
    }
    hits.project_mut::<Id>().unwrap().reverse();
    assert_eq!(hits.columns().pos.y, [10.0, 11.0, 12.0]);
    assert_eq!(hits.columns().id, [12, 11, 10]);
}

#[test]
fn a_column_is_never_both_shared_and_mutable() {
    let message = "cannot project column `id`: it would be both shared and mutable";
    let mut hits = hits(3);
    assert_eq!(refusal(Projector::new().with(&hits).view_mut::<Id>()), message);

    let mut columns = Projector::new().with_mut(&mut hits);
    assert!(columns.view::<Id>().is_ok() && columns.view::<Id>().is_ok());
    assert_eq!(refusal(columns.view_mut::<Part>()), message);
    // The refusal took nothing.
    assert!(columns.view_mut::<Place>().is_ok());
    assert!(refusal(columns.view::<Place>()).contains("`pos.x`"));
    assert!(refusal(columns.view_mut::<Place>()).contains("`pos.x`"));
}

#[test]
fn columns_come_from_several_containers() {
    #[derive(Soa)]
    struct Labelled {
        name: String,
        #[soa(flatten)]
        pos: Point,
    }
    let (hits, mut names) = (hits(2), named(2));
    let both = Projector::new().with(&hits).with(&names).view::<Labelled>().unwrap();
    assert_eq!((both.at(1).name.as_str(), *both.at(1).pos.x), ("1", 1.0));

    let ambiguous = refusal(Projector::new().with(&hits).with(&names).view::<Id>());
    assert!(ambiguous.contains("`id`: more than one source"), "{ambiguous}");
    names.pop();
    let unequal = refusal(Projector::new().with(&hits).with(&names).view::<Labelled>());
    assert!(unequal.contains("Named` has 1 rows, but those before it have 2"), "{unequal}");
}

#[test]
fn a_missing_or_mistyped_column_is_named() {
    #[derive(Soa)]
    struct Signed {
        id: i32,
    }
    #[derive(Soa)]
    struct Triple {
        #[soa(flatten)]
        pair: [u16; 3],
    }
    let hits = hits(1);
    assert!(refusal(hits.project::<OnlyY>()).contains("`y`: no source"));
    assert!(refusal(hits.project::<Triple>()).contains("`pair[2]`: no source"));
    assert!(refusal(hits.project::<Signed>()).contains("`id` as `i32`: it holds `u32`"));
}

#[test]
fn structs_too_wide_to_match_at_compile_time_are_projected_too() {
    #[derive(Soa)]
    struct Wide<F, const N: usize> {
        #[soa(flatten)]
        cells: [F; N],
        id: u32,
    }
    let mut rows = SoaVec::from([Wide { cells: std::array::from_fn::<_, 130, _>(|i| i), id: 7 }]);
    assert_eq!(rows.project::<Id>().unwrap().columns().id, [7]);
    let part = rows.project_mut::<Wide<usize, 40>>().unwrap();
    assert_eq!((*part.at(0).cells[39], *part.at(0).id), (39, 7));
    assert!(refusal(part.project::<Wide<isize, 2>>()).contains("`cells[0]` as `isize`"));
}
