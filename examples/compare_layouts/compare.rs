//! Runs a job on each layout, checks that the results agree, and times it. It suits any `pod` struct.

use std::error::Error;
use std::time::{Duration, Instant};

use soa_core::{AsRowMut, Mut, PartialEqRow, PodRow, SoaVec, Tiled, zip};

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The rows of a tile.
pub const TILE: usize = 32;

/// The nanoseconds that a row takes in each layout.
pub struct Times(pub [f64; 3]);

impl Times {
    pub fn speed_ups(&self) -> [(&'static str, f64); 3] {
        std::array::from_fn(|i| (["AoS", "SoA", "Tiled"][i], self.0[0] / self.0[i]))
    }

    pub fn print(&self, title: &str) {
        let most = self.speed_ups().iter().map(|layout| layout.1).fold(1.0, f64::max);
        println!("\n{title}\nlayout   ns a row  speed-up");
        for ((name, ratio), time) in self.speed_ups().into_iter().zip(self.0) {
            println!(
                "{name:6} {time:10.3} {ratio:8.2}x  {}",
                "#".repeat((40.0 * ratio / most) as usize)
            );
        }
    }
}

/// Runs `job` on `rows` once, and returns what `read` then finds, and the job's median time for a row.
pub fn measure<D, T>(
    mut rows: D,
    mut job: impl FnMut(&mut D) -> Outcome<()>,
    read: impl FnOnce(&D) -> Outcome<Vec<T>>,
) -> Outcome<(Vec<T>, f64)> {
    job(&mut rows)?;
    let result = read(&rows)?;
    // Short jobs are timed several at a time, or the clock would take longer than they do.
    let (mut times, batch, begun) =
        (Vec::new(), 100_000usize.div_ceil(result.len().max(1000)), Instant::now());
    while times.len() < 5 || begun.elapsed() < Duration::from_millis(200) {
        let start = Instant::now();
        (0..batch).try_for_each(|_| job(std::hint::black_box(&mut rows)))?;
        times.push(start.elapsed().as_secs_f64() * 1e9 / (batch * result.len().max(1)) as f64);
    }
    times.sort_by(f64::total_cmp);
    Ok((result, times[times.len() / 2]))
}

/// The times, if the three layouts gave the same rows.
pub fn agree<T: PartialEqRow + PodRow>(runs: [(Vec<T>, f64); 3]) -> Outcome<Times> {
    let times = Times(runs.each_ref().map(|run| run.1));
    let [structs, columns, tiles] = runs.map(|run| SoaVec::from(run.0));
    if structs != columns || structs != tiles {
        return Err("the layouts gave different rows, or a NaN".into());
    }
    Ok(times)
}

/// Times a closure over each row.
#[allow(clippy::redundant_closure)] // A call through `&job` would not be inlined into the loop.
pub fn closure<T>(rows: &[T], job: impl Fn(Mut<'_, T>)) -> Outcome<Times>
where
    T: PodRow + PartialEqRow + Clone + AsRowMut<Row = T>,
{
    let on_structs = |rows: &mut Vec<T>| {
        rows.iter_mut().for_each(|row| job(row.as_row_mut()));
        Ok(())
    };
    let on_columns = |rows: &mut SoaVec<T>| {
        zip(rows).for_each(|row| job(row));
        Ok(())
    };
    let on_tiles = |rows: &mut Tiled<T, TILE>| {
        zip(rows).for_each(|row| job(row));
        Ok(())
    };
    agree([
        measure(rows.to_vec(), on_structs, |rows| Ok(rows.clone()))?,
        measure(rows.into(), on_columns, |rows| Ok(rows.to_vec()))?,
        measure(rows.into(), on_tiles, |rows| Ok(rows.to_vec()))?,
    ])
}

/// Times a launch on a device. It is a macro since `$there` has another type for each layout.
macro_rules! kernel {
    ($device:expr, $rows:expr, |$there:ident| $launch:expr) => {{
        use soa_core::{SoaVec, Tiled};
        use soa_gpu::{DeviceArray, DeviceTiled};
        use $crate::compare::{TILE, agree, measure};

        let (device, rows) = ($device, &$rows[..]);
        let structs = DeviceArray::upload(device, rows)?;
        let columns = device.upload(&SoaVec::from(rows))?;
        let tiles = DeviceTiled::upload(device, &Tiled::<_, TILE>::from(rows))?;
        agree([
            measure(structs, |$there| Ok($launch?), |rows| Ok(rows.download()?))?,
            measure(columns, |$there| Ok($launch?), |rows| Ok(rows.download()?.to_vec()))?,
            measure(tiles, |$there| Ok($launch?), |rows| Ok(rows.download()?.to_vec()))?,
        ])
    }};
}
pub(crate) use kernel;
