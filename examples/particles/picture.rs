//! Paints the particles on the device, and writes a PNG.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use soa_gpu::{Atomic, kernel};

use crate::physics::ParticleRef;

/// The width and the height, in pixels.
pub const SIZE: usize = 1024;
/// A larger world is shown in part, so that a particle covers several pixels.
const MOST_SHOWN: f32 = 200.0;

/// Paints a disc whose shade, from 1 to 255, rises with how tightly the particle is bound.
#[kernel]
pub fn paint(_: usize, particle: ParticleRef<'_>, pixels: &[Atomic<u32>], side: f32) {
    let scale = SIZE as f32 / side.min(MOST_SHOWN);
    let (x, y, radius) = (particle.position.x * scale, particle.position.y * scale, 0.55 * scale);
    let shade = (*particle.pull.potential * -90.0).clamp(1.0, 255.0) as u32;
    for row in (y - radius) as usize..SIZE.min((y + radius) as usize + 1) {
        for column in (x - radius) as usize..SIZE.min((x + radius) as usize + 1) {
            if (column as f32 + 0.5 - x).powi(2) + (row as f32 + 0.5 - y).powi(2) < radius * radius
            {
                pixels[row * SIZE + column].fetch_max(shade);
            }
        }
    }
}

/// Free particles are blue, and bound ones yellow.
pub fn write(path: &Path, pixels: &[u32]) -> Result<(), Box<dyn Error>> {
    let colour = |shade: u8| match shade {
        0 => [12, 14, 24],
        _ => [shade.saturating_add(40), 90 + shade / 2, 255 - shade / 4 * 3],
    };
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=255).flat_map(colour).collect::<Vec<_>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.iter().map(|&shade| shade as u8).collect::<Vec<_>>())?;
    Ok(writer.finish()?)
}
