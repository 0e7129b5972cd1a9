//! Projections, blocks, segments, associations, chains and member walks.

use std::hint::black_box;

use soa_core::members::Visitor;
use soa_core::shape::ColumnName;
use soa_core::{Association, Blocks, Chain, Collection, Projector, Soa, SoaVec, View};

use crate::Table;

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Hit {
    #[soa(flatten)]
    pos: [f32; 3],
    energy: f32,
    time: f64,
    id: u32,
    layer: u8,
}

#[derive(Soa)]
struct Part {
    id: u32,
    #[soa(flatten)]
    pos: [f32; 3],
}

fn hit(i: usize) -> Hit {
    Hit { pos: [i as f32; 3], energy: 0.5, time: 1.0, id: i as u32, layer: i as u8 }
}

fn sum(ids: &[u32]) -> u32 {
    ids.iter().fold(0, |sum, &id| sum.wrapping_add(id))
}

pub fn time(table: &mut Table) {
    views(table);
    for (len, keys) in [(150, 19), (300_007, 41_000)] {
        let mut random = fastrand::Rng::with_seed(4);
        let key_of: Vec<u32> = (0..len).map(|_| random.u32(..keys as u32)).collect();
        groups(table, &key_of, keys);
        chains(table, len, &mut random);
    }
}

/// Work whose time does not depend on the number of rows.
fn views(table: &mut Table) {
    struct Bytes(usize);

    impl<F> Visitor<F> for Bytes {
        fn visit(&mut self, _: ColumnName, column: &[F]) {
            self.0 += size_of_val(black_box(column));
        }
    }

    let hits = Collection::from_fn(150, (), hit);
    let by_hand = || {
        let HitColumns { id, pos, .. } = black_box(&hits).columns();
        View::<Part>::from_columns(PartColumns { id, pos }).unwrap()
    };
    let project = || black_box(&hits).project::<Part>().unwrap();
    table.compare(("project", 150, "`View::from_columns`"), project, by_hand);
    let lend = || Projector::new().with(black_box(&hits)).view::<Part>().unwrap();
    table.compare(("Projector", 150, "`View::from_columns`"), lend, by_hand);

    let blocks = Blocks::<(Collection<Hit>, Collection<Hit>)>::from_collections((&hits, &hits));
    table.compare(
        ("Blocks::blocks", 150, "two `view`s"),
        || black_box(&blocks).blocks(),
        || (black_box(&hits).view(), black_box(&hits).view()),
    );
    table.compare(
        ("visit_columns", 150, "a call for each column"),
        || black_box(&hits).visit_columns(&mut Bytes(0)),
        || {
            let HitColumns { pos: [x, y, z], energy, time, id, layer } = black_box(&hits).columns();
            let floats = [x, y, z, energy].map(|column| size_of_val(black_box(column)));
            (floats, black_box(time).len(), black_box(id).len(), black_box(layer).len())
        },
    );
}

fn groups(table: &mut Table, key_of: &[u32], keys: usize) {
    let len = key_of.len();
    let build = || {
        let pairs = black_box(key_of).iter().map(|&key| key as usize).zip(0..);
        Association::<u32>::from_pairs(keys, pairs).unwrap()
    };
    let counting_sort = || {
        let (mut offsets, mut rows) = (vec![0_u32; keys + 2], vec![0_u32; len]);
        black_box(key_of).iter().for_each(|&key| offsets[key as usize + 2] += 1);
        let mut total = 0;
        for offset in &mut offsets {
            total += *offset;
            *offset = total;
        }
        for (&key, row) in key_of.iter().zip(0..) {
            let next = &mut offsets[key as usize + 1];
            rows[*next as usize] = row;
            *next += 1;
        }
        (offsets, rows)
    };
    table.compare(("Association::from_pairs", len, "a counting sort"), build, counting_sort);

    let (grouped, hits) = (build(), SoaVec::from_iter((0..len).map(hit)));
    let (offsets, rows) = (grouped.offsets(), grouped.content().columns());
    let run = |key: usize| &rows[offsets[key] as usize..offsets[key + 1] as usize];
    table.compare(
        ("Association::at", len, "offsets into a `Vec`"),
        || key_of.iter().map(|&key| sum(grouped.at(key as usize).columns())).max(),
        || key_of.iter().map(|&key| sum(run(key as usize))).max(),
    );
    table.compare(
        ("split_by_offsets", len, "`windows` of the offsets"),
        || hits.split_by_offsets(black_box(offsets)).unwrap().map(|it| sum(it.columns().id)).max(),
        || {
            let ids = hits.columns().id;
            black_box(offsets).windows(2).map(|it| sum(&ids[it[0] as usize..it[1] as usize])).max()
        },
    );
}

fn chains(table: &mut Table, len: usize, random: &mut fastrand::Rng) {
    let hits = SoaVec::from_iter((0..len).map(hit));
    let starts = [0, len / 7, len / 3, len / 2, len - 9, len];
    let chain: Chain<_> = hits.split_by_offsets(&starts).unwrap().collect();
    let parts: Vec<&[u32]> = chain.views().iter().map(|view| view.columns().id).collect();
    let (starts, indices) =
        (starts.to_vec(), Vec::from_iter((0..len).map(|_| random.usize(..len))));
    let find = |index| {
        let part = starts.partition_point(|&start| start <= index) - 1;
        parts[part][index - starts[part]]
    };
    table.compare(
        ("Chain::at", len, "a search among slices"),
        || black_box(&indices).iter().map(|&index| *chain.at(index).id).fold(0, u32::wrapping_add),
        || black_box(&indices).iter().map(|&index| find(index)).fold(0, u32::wrapping_add),
    );
    table.compare(
        ("Chain::iter", len, "a loop for each slice"),
        || black_box(&chain).iter().map(|hit| *hit.id).fold(0, u32::wrapping_add),
        || black_box(&parts).iter().map(|ids| sum(ids)).fold(0, u32::wrapping_add),
    );
}
