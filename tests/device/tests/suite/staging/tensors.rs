//! Loads, stores, gathers and scatters through tensor maps, in and out of range.

use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::staging::{self, Sheet};
use soa_gpu::tensor::Swizzle;
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Device, DeviceArray, Grid, Result};

/// No column's rows come to a multiple of 16 bytes unless each row does.
const ROWS: usize = 203;

/// Where a tensor's elements lie among the collection's bytes.
struct Model {
    start: usize,
    /// For each dimension: its size, its stride in bytes, the tile's size, and the step.
    dimensions: Vec<[usize; 4]>,
}

fn models(sheet: &Collection<Sheet>) -> [Model; 6] {
    fn offset<T>(sheet: &Collection<Sheet>, column: &[T]) -> usize {
        column.as_ptr().addr() - sheet.as_bytes().as_ptr().addr()
    }
    let (c, pitch) = (sheet.columns(), |bytes: usize| (ROWS * bytes).next_multiple_of(128));
    let deep =
        vec![[2, pitch(64), 2, 1], [ROWS, 64, 3, 1], [2, 32, 1, 1], [2, 16, 2, 1], [4, 4, 4, 1]];
    let matrix = vec![[2, 3 * pitch(4), 2, 1], [3, pitch(4), 4, 1], [ROWS, 4, 64, 1]];
    [
        (offset(sheet, c.line), vec![[ROWS, 1, 64, 1]]),
        (offset(sheet, c.matrix[0][0]), matrix),
        (offset(sheet, c.padded), vec![[ROWS, 48, 12, 2], [21, 2, 16, 1]]),
        (offset(sheet, c.wide), vec![[ROWS, 128, 12, 1], [16, 8, 16, 1]]),
        (offset(sheet, c.deep[0].values), deep),
        (offset(sheet, c.narrow), vec![[ROWS, 32, 32, 1], [32, 1, 32, 1]]),
    ]
    .map(|(start, dimensions)| Model { start, dimensions })
}

impl Model {
    fn element_bytes(&self) -> usize {
        self.dimensions.last().unwrap()[1]
    }

    fn tile_len(&self) -> usize {
        self.dimensions.iter().map(|it| it[2]).product()
    }

    /// The bytes of element `k` of a tile, if it is in range.
    fn place(
        &self,
        origin: [i64; 5],
        rows: Option<[i64; 32]>,
        mut k: usize,
    ) -> Option<std::ops::Range<usize>> {
        let mut offset = self.start;
        for (d, &[size, stride, tile, step]) in self.dimensions.iter().enumerate().rev() {
            let at = match rows.filter(|_| d == 0 && self.dimensions.len() == 2) {
                Some(rows) => rows[k],
                None => origin[d] + (k % tile * step) as i64,
            };
            offset += usize::try_from(at).ok().filter(|&at| at < size)? * stride;
            k /= tile;
        }
        Some(offset..offset + self.element_bytes())
    }

    /// Mostly inside or across an edge, and mostly at a multiple of 16 bytes, as the engine needs.
    fn origin(&self, random: &mut impl FnMut(usize) -> usize) -> [i64; 5] {
        let mut origin = [0; 5];
        for (at, &[size, _, tile, _]) in origin.iter_mut().zip(&self.dimensions) {
            *at = match random(24) {
                0 => 1 << 32,
                1 => size as i64 + 16,
                2..=4 => -(random(tile + 1) as i64),
                5..=9 => size as i64 - 1 - random(tile.min(size)) as i64,
                10..=15 => 0,
                _ => random(size) as i64,
            };
        }
        if random(4) > 0 {
            origin[self.dimensions.len() - 1] &= -16 / self.element_bytes() as i64;
        }
        origin
    }
}

pub fn job(device: &Device, path: CopyPath) -> Vec<u8> {
    run(device, path).unwrap()
}

fn run(device: &Device, path: CopyPath) -> Result<Vec<u8>> {
    let kernel = device.compile(&staging::tensors().copy_path(path), "tensors")?;
    let mut state = 7u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 33) as usize % below
    };
    let size = Collection::<Sheet>::zeroed(ROWS).as_bytes().len();
    let noise: Vec<_> = (0..size).map(|_| 1 + random(255) as u8).collect();
    let sheet = Collection::<Sheet>::from_bytes(&noise, ROWS)?;
    let (models, mut produced) = (models(&sheet), Vec::new());

    for round in 0..60 {
        let origins: [_; 12] = std::array::from_fn(|k| models[k % 6].origin(&mut random));
        let mut rows: [i64; 32] = std::array::from_fn(|k| (k * 7 + round) as i64 % 230 - 9);
        rows.swap(2, 29);
        rows[[3, 25][round % 2]] = 1 << 32;
        let picks = round % 3 == 0;

        let mut there = device.upload(&sheet)?;
        let mut seen =
            DeviceArray::<u64>::zeroed(device, models.iter().map(Model::tile_len).sum())?;
        let mut c = there.view_mut().split();
        let mut line = c.tensor_mut(|c| c.line)?.tile([64])?;
        let mut matrix = c.tensor_mut(|c| c.matrix)?.tile([2, 4, 64])?;
        let mut padded =
            c.tensor_mut(|c| c.padded)?.crop([ROWS, 21])?.steps([2, 1]).tile([12, 16])?;
        let swizzle =
            [Swizzle::Bytes64, Swizzle::Bytes128, Swizzle::None, Swizzle::Bytes32][round % 4];
        let mut wide = c.column_mut(|c| c.wide)?.tensor().swizzle(swizzle).tile([12, 16])?;
        let deep = c.tensor_mut(|c| c.deep.map(|it| it.values))?;
        let mut deep = deep.reshape([2, 4])?.tile([2, 3, 1, 2, 4])?;
        let mut narrow = c.tensor_mut(|c| c.narrow)?.swizzle(swizzle).tile([32, 32])?;
        assert_eq!(
            [line.swizzle(), matrix.swizzle(), padded.swizzle()].map(Swizzle::bytes),
            [0, 128, 32]
        );

        let (grid, out) = (Grid::new(1, [1, 48][round % 2]), seen.as_mut_slice().base());
        let shared_bytes = wide.shared_bytes();
        assert_eq!(shared_bytes, 3 << 10);
        let (a, b, c, d, e) = (&mut line, &mut matrix, &mut padded, &mut wide, &mut deep);
        if round == 0 {
            let arguments =
                (&mut *a, &mut *b, &mut *c, &*d, &mut *e, &mut narrow, origins, picks, rows, out);
            let expected =
                "parameter 4 is TensorMut<f64, 12, 16>, but the argument is Tensor<f64, 12, 16>";
            // SAFETY: it is refused before it runs.
            assert_fails(unsafe { kernel.launch(grid, arguments) }, expected);
        }
        let arguments = (a, b, c, d, e, &mut narrow, origins, picks, rows, out);
        // SAFETY: there is one block, `seen` has room for every tile, and scattered rows differ.
        unsafe { kernel.launch_shared(grid, shared_bytes, arguments) }?;

        let (mut bytes, mut listed) = (sheet.as_bytes().to_vec(), Vec::new());
        let mut backwards = rows;
        backwards.reverse();
        for (m, model) in models.iter().enumerate() {
            for k in 0..model.tile_len() {
                let place = model.place(origins[m], picks.then_some(rows), k).unwrap_or(0..0);
                listed
                    .push(bytes[place].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
            for k in 0..model.tile_len() {
                if let Some(place) = model.place(origins[6 + m], picks.then_some(backwards), k) {
                    bytes[place].copy_from_slice(&(k + 1).to_le_bytes()[..model.element_bytes()]);
                }
            }
        }
        let (seen, after) = (seen.download()?, there.download()?);
        assert!(seen == listed, "loads of round {round}: {origins:?}");
        assert!(after.as_bytes() == bytes, "stores of round {round}: {origins:?}");
        produced.extend(
            seen.iter().flat_map(|word| word.to_le_bytes()).chain(after.as_bytes().iter().copied()),
        );
    }
    Ok(produced)
}
