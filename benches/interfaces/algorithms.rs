//! Row kernels and algorithms on `cpu`, beside a `Vec` of structs with plain loops or rayon.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use soa_core::{AsRow, Soa, SoaVec, View};
use soa_gpu::algorithms::{self as on, Sum};
use soa_gpu::{
    Appender, AssociationView, Atomic, ChainView, Device, DeviceArray, DeviceAssociation,
    DeviceChain, DeviceVec, Result, kernel,
};

use crate::Table;

/// Rayon keeps fewer rows than twice this on the calling thread.
const PIECE: usize = 1 << 14;

#[derive(Soa, Clone, Copy, Default)]
#[soa(pod)]
struct Hit {
    x: f32,
    y: f32,
    energy: f32,
    cell: u32,
    time: f64,
    other: u32,
    layer: u8,
}

#[kernel]
fn shift(_: usize, hit: HitMut<'_>, by: f32) {
    *hit.x += by * *hit.y;
}

#[kernel]
fn calibrate(_: usize, hit: HitMut<'_>, gains: &[f32]) {
    *hit.x = *hit.y * gains[*hit.layer as usize];
}

#[kernel]
fn follow(_: usize, out: &mut f32, hit: HitRef<'_>, all: View<'_, Hit>) {
    *out = *all.at(*hit.other as usize).energy;
}

#[kernel]
fn follow_chain(_: usize, out: &mut f32, hit: HitRef<'_>, all: ChainView<'_, Hit>) {
    *out = *all.at(*hit.other as usize).energy;
}

#[kernel]
fn count(_: usize, hit: HitRef<'_>, counts: &[Atomic<u32>]) {
    counts[*hit.cell as usize].fetch_add(1);
}

#[kernel]
fn select(_: usize, hit: HitRef<'_>, out: Appender<'_, Hit>) {
    if *hit.energy > 0.7 {
        out.push(hit.to_row());
    }
}

#[kernel]
fn total(cell: usize, out: &mut f32, energies: AssociationView<'_, f32>) {
    let mut sum = 0.0;
    for energy in energies.at(cell) {
        sum += *energy;
    }
    *out = sum;
}

#[kernel(map)]
fn moment(hit: HitRef<'_>) -> f32 {
    hit.energy * hit.x
}

#[kernel(map)]
fn is_hot(hit: HitRef<'_>) -> bool {
    *hit.energy > 0.7
}

fn all<T: Sync>(rows: &[T]) -> impl IndexedParallelIterator<Item = &T> {
    rows.par_iter().with_min_len(PIECE)
}

fn all_mut<T: Send>(rows: &mut [T]) -> impl IndexedParallelIterator<Item = &mut T> {
    rows.par_iter_mut().with_min_len(PIECE)
}

pub fn time(table: &mut Table) {
    for len in [1000, 70_000, 2_000_000] {
        time_rows(table, len).expect("`cpu` runs them all");
    }
}

fn time_rows(table: &mut Table, len: usize) -> Result<()> {
    let (cpu, cells, mut random) = (Device::open("cpu")?, len / 10, fastrand::Rng::with_seed(1));
    let hit = |_| Hit {
        y: random.f32(),
        energy: random.f32(),
        cell: random.u32(..cells as u32),
        other: random.u32(..len as u32),
        layer: random.u8(..40),
        ..Hit::default()
    };
    let mut structs: Vec<Hit> = (0..len).map(hit).collect();
    let mut hits = cpu.upload(&SoaVec::from(&structs[..]))?;
    let (mut rows, mut spare) = (DeviceVec::<Hit>::with_capacity(&cpu, len)?, structs.clone());
    let (mut floats, mut out) = (DeviceArray::<f32>::zeroed(&cpu, len)?, vec![0.0; len]);
    let (mut counts, mut tally) = (DeviceArray::<u32>::zeroed(&cpu, cells)?, vec![0_u32; cells]);
    let atomics: Vec<_> = (0..cells).map(|_| AtomicU32::new(0)).collect();
    let (gains, mut pairs) = (vec![1.5; 40], Vec::new());

    macro_rules! compare {
        ($($work:literal: $ours:expr, $beside:literal: $baseline:expr;)*) => {$(
            table.compare(($work, len, $beside), || $ours.unwrap(), || $baseline);
        )*};
    }
    compare! {
        "kernel": shift::run(&mut hits, 0.5),
            "rayon": all_mut(&mut structs).for_each(|it| it.x += 0.5 * it.y);
        "kernel with a table": calibrate::run(&mut hits, &gains),
            "rayon": all_mut(&mut structs).for_each(|it| it.x = it.y * gains[it.layer as usize]);
    }

    let (cell, other) = (hits.column(|c| c.cell)?, hits.column(|c| c.other)?);
    let (energy, mut copy) = (hits.column(|c| c.energy)?, cpu.upload(&hits.download()?)?);
    let each = len / 8;
    let chain =
        DeviceChain::new(&cpu, (0..8).map(|k| hits.view().slice(k * each..(k + 1) * each)))?;
    let (parts, starts): (Vec<_>, Vec<_>) = structs.chunks(each).zip((0..).step_by(each)).unzip();
    let order = |pairs: &mut Vec<u64>, key: fn(&Hit) -> u32| {
        let pair = |(i, it)| u64::from(key(it)) << 32 | i as u64;
        all(&structs).enumerate().map(pair).collect_into_vec(pairs);
        if len < PIECE { pairs.sort_unstable() } else { pairs.par_sort_unstable() }
    };
    let group = || {
        let (mut ends, mut energies) = (vec![0u32; cells + 1], vec![0.0; len]);
        structs.iter().for_each(|it| ends[it.cell as usize + 1] += 1);
        (0..cells).for_each(|cell| ends[cell + 1] += ends[cell]);
        let mut next = ends.clone();
        for it in &structs {
            energies[next[it.cell as usize] as usize] = it.energy;
            next[it.cell as usize] += 1;
        }
        (ends, energies)
    };
    let (grouped, (ends, energies)) =
        (DeviceAssociation::from_pairs(cells, cell, energy)?, group());
    let mut sorted = structs.clone();
    sorted.sort_by_key(|it| it.cell);
    let runs = cpu.upload(&SoaVec::from(&sorted[..]))?;
    let (run_cells, run_energies) = (runs.column(|c| c.cell)?, runs.column(|c| c.energy)?);
    let (mut keys, mut sums) =
        (DeviceVec::with_capacity(&cpu, len)?, DeviceVec::with_capacity(&cpu, len)?);
    let (bins, mut others) = (cell.download()?, tally.clone());
    let hot = |it: &&Hit| it.energy > 0.7;

    compare! {
        "kernel with random reads": follow::run(&mut floats, &hits, &hits),
            "rayon": all_mut(&mut out).zip(&structs).for_each(|(out, it)| *out = structs[it.other as usize].energy);
        "kernel reading a chain": follow_chain::run(&mut floats, &hits, &chain),
            "rayon": all_mut(&mut out).zip(&structs).for_each(|(out, it)| {
                let part = starts.partition_point(|&start| start <= it.other as usize) - 1;
                *out = parts[part][it.other as usize - starts[part]].energy;
            });
        "kernel reading an association": total::run(floats.as_mut_slice().slice(..cells), &grouped),
            "rayon": all_mut(&mut out[..cells]).zip(ends.par_windows(2)).for_each(|(out, ends)| {
                *out = energies[ends[0] as usize..ends[1] as usize].iter().sum();
            });
        "kernel with atomics": count::run(&hits, &mut counts),
            "rayon": all(&structs).for_each(|it| _ = atomics[it.cell as usize].fetch_add(1, Relaxed));
        "kernel that appends": rows.clear().and_then(|()| select::run(&hits, &mut rows)),
            "a loop": { sorted.clear(); sorted.extend(structs.iter().filter(hot)) };
        "map": moment::map(&hits),
            "rayon": all(&structs).map(|it| it.energy * it.x).collect_into_vec(&mut out);
        "map and reduce": moment::map(&hits).and_then(|it| on::reduce(&it, 0.0, Sum)),
            "rayon": all(&structs).map(|it| it.energy * it.x).sum::<f32>();
        "map and filter": is_hot::map(&hits).and_then(|it| on::filter(&mut rows, &hits, &it)),
            "a loop": { sorted.clear(); sorted.extend(structs.iter().filter(hot)) };
        "reduce": on::reduce(energy, 0.0, Sum),
            "rayon, on a column": all(&energies).sum::<f32>();
        "scan": on::inclusive_scan(&mut floats, energy, Sum),
            "a loop, on a column": out.iter_mut().zip(&energies).fold(0.0, |sum, (out, it)| { *out = sum + it; *out });
        "fill": on::fill(&mut copy, Hit::default()),
            "rayon": all_mut(&mut spare).for_each(|it| *it = Hit::default());
        "gather": on::gather(&mut rows, &hits, other),
            "rayon": all(&structs).map(|it| structs[it.other as usize]).collect_into_vec(&mut spare);
        "scatter": on::scatter(&mut copy, other, &hits),
            "a loop": structs.iter().for_each(|it| spare[it.other as usize] = *it);
        "histogram": on::histogram(&mut counts, cell),
            "a loop": { tally.fill(0); structs.iter().for_each(|it| tally[it.cell as usize] += 1) };
        "histogram of a host slice": on::histogram(&mut tally, &bins),
            "a loop, on a column": { others.fill(0); bins.iter().for_each(|&it| others[it as usize] += 1) };
        "argsort": on::argsort(&mut keys, energy),
            "rayon, on packed keys": order(&mut pairs, |it| it.energy.to_bits());
        "sort": on::sort_by_key(&mut copy, cell),
            "that and a gather": {
                order(&mut pairs, |it| it.cell);
                all(&pairs).map(|&pair| structs[pair as u32 as usize]).collect_into_vec(&mut spare);
            };
        "build an association": DeviceAssociation::from_pairs(cells, cell, energy),
            "a counting sort": group();
    }
    spare.sort_by_key(|it| it.cell);
    let sum = |run: &[Hit]| (run[0].cell, run.iter().map(|it| it.energy).sum::<f32>());
    let mut results = Vec::new();
    compare! {
        "reduce by key": on::reduce_by_key(&mut keys, &mut sums, run_cells, run_energies, Sum),
            "a loop": { results.clear(); results.extend(spare.chunk_by(|a, b| a.cell == b.cell).map(sum)) };
    }
    Ok(())
}
