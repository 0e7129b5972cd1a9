//! Each operation, as each contender's best user would write it.

use std::mem::{needs_drop, take};

/// Every operation, in the order of the tables.
pub const OPERATIONS: [&str; 13] = [
    "update",
    "iterate",
    "push",
    "extend",
    "collect",
    "AoS to SoA",
    "SoA to AoS",
    "clone",
    "retain",
    "sort",
    "gather",
    "scatter",
    "random row",
];

/// A value that is being moved out of its column.
#[inline(always)]
pub fn moved<F: Clone + Default>(value: &mut F) -> F {
    if needs_drop::<F>() { take(value) } else { value.clone() }
}

/// `len` random indices below `len`.
pub fn indices(len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..len).map(|_| rng.u32(..len as u32)).collect()
}

/// Declares a module whose `run` times every operation on a struct with these fields. It has `x`,
/// `vx` and `key` among them. `update` adds to each position in `moves` its velocity.
macro_rules! suite {
    ($name:ident, pod, $($rest:tt)*) => {
        suite!(@module $name, soa(pod), cfg(true), $($rest)*);
    };
    ($name:ident, owning, $($rest:tt)*) => {
        suite!(@module $name, soa(derive(Clone)), cfg(false), $($rest)*);
    };
    (@module $name:ident, $ours:meta, $pod:meta, moves [$($p:ident $v:ident),*], $($field:ident: $ty:ty),*) => {
        #[allow(clippy::clone_on_copy)]
        mod $name {
            use std::hint::black_box;

            use fastrand::Rng;
            use soa_core::{AsRow, SoaVec};

            use crate::cell::*;
            use crate::contenders::contenders;
            use crate::operations::{indices, moved};

            contenders!(#[$ours] $($field: $ty),*);

            type Tiled = soa_core::Tiled<ours::Row, 64>;
            #[$pod]
            type Collection = soa_core::Collection<ours::Row>;

            /// An owned row from a peer's proxy.
            macro_rules! owned {
                ($peer:ident, $row:expr) => {{
                    let row = $row;
                    $peer::Row { $($field: row.$field.clone()),* }
                }};
            }

            /// Runs `$run` with each kind of container that has `push`, as `$rows`.
            macro_rules! each_list {
                (|$who:ident, $module:ident, $rows:ident| $run:expr) => {
                    each_list!(@one $who $module $rows $run; SOA_VEC ours ours::Rows);
                    each_list!(@one $who $module $rows $run; TILED ours Tiled);
                    each_list!(@one $who $module $rows $run; DERIVE derive derive::Rows);
                    each_list!(@one $who $module $rows $run; RS rs rs::Rows);
                    each_list!(@one $who $module $rows $run; LAYOUT lay lay::Rows);
                    each_list!(@one $who $module $rows $run; STRUCTS ours Vec<ours::Row>);
                };
                (@one $who:ident $module:ident $rows:ident $run:expr; $side:ident $of:ident $container:ty) => {{
                    use $of as $module;
                    type $rows = $container;
                    let $who = $side;
                    $run;
                }};
            }

            /// Runs `$run` with each of our containers, and `$make`, which fills one with `$len` rows.
            macro_rules! each_of_ours {
                ($len:ident, |$who:ident, $make:ident| $run:expr) => {
                    let ($who, $make) = (SOA_VEC, || ours::rows($len));
                    $run;
                    let ($who, $make) = (TILED, || Tiled::from(ours::rows($len)));
                    $run;
                    #[$pod]
                    {
                        let ($who, $make) = (COLLECTION, || Collection::from(&ours::rows($len)));
                        $run;
                    }
                };
            }

            fn structs<R>(len: usize, row: fn(usize) -> R) -> Vec<R> {
                (0..len).map(row).collect()
            }

            pub fn run(results: &mut Results, size: crate::Size) {
                // The text of a `String` takes about 32 bytes more.
                let heap = if std::mem::needs_drop::<ours::Row>() { 32 } else { 0 };
                let len = match size {
                    crate::Size::Rows(rows) => rows,
                    crate::Size::Tier(_, bytes) => bytes / (size_of::<ours::Row>() + heap),
                };
                let operations: [fn(&mut Cell, usize); 13] = [
                    update, iterate, push, extend, collect, to_columns, to_structs, clone, retain, sort,
                    gather, scatter, random_row,
                ];
                for (operation, name) in operations.into_iter().zip(crate::operations::OPERATIONS) {
                    operation(&mut results.cell(stringify!($name), name, size, len), len);
                }
            }

            fn update(cell: &mut Cell, len: usize) {
                let dt = black_box(0.01f32);
                each_of_ours!(len, |who, make| cell.repeat(who, make, |rows| {
                    rows.for_each_mut(|row| { $(*row.$p += *row.$v * dt;)* })
                }));
                macro_rules! peer {
                    ($who:ident, $peer:ident) => {
                        cell.repeat($who, || $peer::rows(len), |rows| {
                            rows.iter_mut().for_each(|row| { $(*row.$p += *row.$v * dt;)* })
                        })
                    };
                }
                peer!(DERIVE, derive);
                peer!(RS, rs);
                peer!(LAYOUT, lay);
                cell.repeat(BY_COLUMN, || derive::rows(len), |rows| {
                    $(rows.$p.iter_mut().zip(&rows.$v).for_each(|(p, v)| *p += v * dt);)*
                });
                cell.repeat(STRUCTS, || structs(len, ours::row), |rows| {
                    rows.iter_mut().for_each(|row| { $(row.$p += row.$v * dt;)* })
                });
            }

            /// Counts the rows that pass a test of two fields.
            fn iterate(cell: &mut Cell, len: usize) {
                each_of_ours!(len, |who, make| cell.repeat(who, make, |rows| {
                    rows.iter().map(|row| u32::from(row.x * row.vx > 9.0)).sum::<u32>()
                }));
                each_list!(|who, of, Rows| if who.0 == Side::Peer || who == STRUCTS {
                    cell.repeat(who, || Rows::from_iter(structs(len, of::row)), |rows| {
                        rows.iter().map(|row| u32::from(row.x.clone() * row.vx.clone() > 9.0)).sum::<u32>()
                    });
                });
            }

            fn push(cell: &mut Cell, len: usize) {
                each_list!(|who, of, Rows| cell.repeat(who, || structs(len, of::row), |source| {
                    let mut rows = Rows::new();
                    for row in source.iter() {
                        rows.push(row.clone());
                    }
                    rows
                }));
            }

            /// Refills a list that has the room, from a slice.
            fn extend(cell: &mut Cell, len: usize) {
                macro_rules! refill {
                    ($who:ident, $of:ident, $container:ty, |$rows:ident, $source:ident| $extend:expr) => {
                        cell.repeat($who, || (<$container>::new(), structs(len, $of::row)), |($rows, $source)| {
                            $rows.clear();
                            $extend
                        })
                    };
                }
                refill!(SOA_VEC, ours, ours::Rows, |rows, source| rows.extend_from_slice(source));
                refill!(TILED, ours, Tiled, |rows, source| rows.extend_from_slice(source));
                refill!(STRUCTS, ours, Vec<_>, |rows, source| rows.extend_from_slice(source));
                refill!(DERIVE, derive, derive::Rows, |rows, source| rows.extend(source.iter().cloned()));
                refill!(RS, rs, rs::Rows, |rows, source| rows.extend(source.iter().cloned()));
                refill!(LAYOUT, lay, lay::Rows, |rows, source| rows.extend(source.iter().cloned()));
                refill!(BY_COLUMN, derive, derive::Rows, |rows, source| {
                    $(rows.$field.extend(source.iter().map(|row| row.$field.clone()));)*
                });
                cell.memcpy(size_of::<ours::Row>());
            }

            /// Collects rows that an iterator computes.
            fn collect(cell: &mut Cell, len: usize) {
                each_list!(|who, of, Rows| cell.repeat(who, || len, |&mut len| (0..len).map(of::row).collect::<Rows>()));
                #[$pod]
                cell.repeat(COLLECTION, || len, |&mut len| Collection::from_fn(len, (), ours::row));
            }

            fn to_columns(cell: &mut Cell, len: usize) {
                cell.repeat(SOA_VEC, || structs(len, ours::row), |rows| SoaVec::from(&rows[..]));
                cell.repeat(TILED, || structs(len, ours::row), |rows| Tiled::from(&rows[..]));
                #[$pod]
                cell.repeat(COLLECTION, || structs(len, ours::row), |rows| Collection::from(&rows[..]));
                cell.repeat(RS, || structs(len, rs::row), |rows| rs::Rows::from(&rows[..]));
                cell.repeat(DERIVE, || structs(len, derive::row), |source| {
                    let mut rows = derive::Rows::with_capacity(source.len());
                    rows.extend(source.iter().cloned());
                    rows
                });
                cell.repeat(LAYOUT, || structs(len, lay::row), |rows| lay::Rows::from_iter(rows.iter().cloned()));
                cell.repeat(BY_COLUMN, || structs(len, derive::row), |rows| derive::Rows {
                    $($field: rows.iter().map(|row| row.$field.clone()).collect()),*
                });
                cell.memcpy(size_of::<ours::Row>());
            }

            fn to_structs(cell: &mut Cell, len: usize) {
                each_of_ours!(len, |who, make| cell.repeat(who, make, |rows| rows.to_vec()));
                macro_rules! peer {
                    ($who:ident, $peer:ident) => {
                        cell.repeat($who, || $peer::rows(len), |rows| Vec::from_iter(rows.iter().map(|row| owned!($peer, row))))
                    };
                }
                peer!(DERIVE, derive);
                peer!(RS, rs);
                peer!(LAYOUT, lay);
                cell.repeat(BY_COLUMN, || derive::rows(len), |rows| {
                    $(let $field = &rows.$field[..len];)*
                    Vec::from_iter((0..len).map(move |i| derive::Row { $($field: $field[i].clone()),* }))
                });
                cell.memcpy(size_of::<ours::Row>());
            }

            fn clone(cell: &mut Cell, len: usize) {
                each_list!(|who, of, Rows| cell.repeat(who, || Rows::from_iter(structs(len, of::row)), |rows| rows.clone()));
                #[$pod]
                cell.repeat(COLLECTION, || Collection::from(&ours::rows(len)), |rows| rows.clone());
                cell.memcpy(size_of::<ours::Row>());
            }

            /// Times `$pass` on rows with new random keys.
            macro_rules! with_new_keys {
                ($cell:ident, $who:expr, $make:expr, |$rows:ident| $pass:expr) => {
                    $cell.afresh($who, $make, |rows, rng: &mut Rng| rows.iter_mut().for_each(|row| {
                        #[allow(unused_mut)]
                        let mut row = row;
                        row.key.clone_from(&rng.u32(..))
                    }), |$rows| $pass)
                };
            }

            /// Keeps a random half.
            fn retain(cell: &mut Cell, len: usize) {
                with_new_keys!(cell, SOA_VEC, || ours::rows(len), |rows| rows.retain(|row| row.key % 2 == 0));
                with_new_keys!(cell, TILED, || Tiled::from(ours::rows(len)), |rows| rows.retain(|row| row.key % 2 == 0));
                with_new_keys!(cell, DERIVE, || derive::rows(len), |rows| rows.retain(|row| row.key % 2 == 0));
                with_new_keys!(cell, LAYOUT, || lay::rows(len), |rows| rows.retain(|row| row.key % 2 == 0));
                with_new_keys!(cell, STRUCTS, || structs(len, ours::row), |rows| rows.retain(|row| row.key % 2 == 0));
                with_new_keys!(cell, BY_COLUMN, || derive::rows(len), |rows| {
                    let (mut kept, mut count) = (vec![0u32; len], 0);
                    for (i, key) in (0..).zip(&rows.key) {
                        kept[count] = i;
                        count += usize::from(key % 2 == 0);
                    }
                    $(
                        let column = &mut rows.$field[..];
                        for (to, &from) in kept[..count].iter().enumerate() {
                            column[to] = moved(&mut column[from as usize]);
                        }
                        rows.$field.truncate(count);
                    )*
                });
            }

            /// A stable sort by a random `u32`.
            fn sort(cell: &mut Cell, len: usize) {
                each_of_ours!(len, |who, make| with_new_keys!(cell, who, make, |rows| rows.sort_by_key(|row| *row.key)));
                with_new_keys!(cell, DERIVE, || derive::rows(len), |rows| rows.as_mut_slice().sort_by_key(|row| *row.key));
                with_new_keys!(cell, LAYOUT, || lay::rows(len), |rows| rows.as_mut_slice().sort_by_key(|row| *row.key));
                with_new_keys!(cell, STRUCTS, || structs(len, ours::row), |rows| rows.sort_by_key(|row| row.key));
                with_new_keys!(cell, BY_COLUMN, || derive::rows(len), |rows| {
                    let mut order: Vec<(u32, u32)> = rows.key.iter().copied().zip(0..).collect();
                    order.sort_unstable_by_key(|&(key, i)| u64::from(key) << 32 | u64::from(i));
                    $(
                        let column = &mut rows.$field[..];
                        rows.$field = order.iter().map(|&(_, i)| moved(&mut column[i as usize])).collect();
                    )*
                });
            }

            fn gather(cell: &mut Cell, len: usize) {
                each_of_ours!(len, |who, make| cell.repeat(who, || (make(), indices(len)), |(rows, at)| rows.gather(at)));
                cell.repeat(BY_COLUMN, || (derive::rows(len), indices(len)), |(rows, at)| derive::Rows {
                    $($field: {
                        let column = &rows.$field[..];
                        at.iter().map(|&i| column[i as usize].clone()).collect()
                    }),*
                });
                cell.repeat(RS, || (rs::rows(len), indices(len)), |(rows, at)| {
                    rs::Rows::from_iter(at.iter().map(|&i| owned!(rs, rows.idx(i as usize))))
                });
                cell.repeat(STRUCTS, || (structs(len, ours::row), indices(len)), |(rows, at)| {
                    Vec::from_iter(at.iter().map(|&i| rows[i as usize].clone()))
                });
            }

            fn scatter(cell: &mut Cell, len: usize) {
                each_of_ours!(len, |who, make| {
                    cell.repeat(who, || (make(), ours::rows(len), indices(len)), |(rows, new, at)| rows.scatter(at, new))
                });
                cell.repeat(BY_COLUMN, || (derive::rows(len), derive::rows(len), indices(len)), |(rows, new, at)| {
                    $(
                        let column = &mut rows.$field[..];
                        at.iter().zip(&new.$field).for_each(|(&i, new)| column[i as usize] = new.clone());
                    )*
                });
                let both = || (structs(len, ours::row), structs(len, ours::row), indices(len));
                cell.repeat(STRUCTS, both, |(rows, new, at)| {
                    at.iter().zip(new).for_each(|(&i, new)| rows[i as usize] = new.clone())
                });
            }

            /// Copies out whole rows, one at a time.
            fn random_row(cell: &mut Cell, len: usize) {
                macro_rules! read {
                    ($who:expr, $make:expr, |$rows:ident, $i:ident| $row:expr) => {
                        cell.repeat($who, || ($make, indices(len)), |($rows, at)| {
                            at.iter().map(|&i| i as usize).for_each(|$i| _ = black_box(&$row))
                        })
                    };
                }
                each_of_ours!(len, |who, make| read!(who, make(), |rows, i| rows.at(i).to_row()));
                read!(DERIVE, derive::rows(len), |rows, i| owned!(derive, rows.index(i)));
                read!(RS, rs::rows(len), |rows, i| owned!(rs, rows.idx(i)));
                read!(LAYOUT, lay::rows(len), |rows, i| owned!(lay, rows.index(i)));
                read!(STRUCTS, structs(len, ours::row), |rows, i| rows[i].clone());
            }
        }
    };
}
pub(crate) use suite;
