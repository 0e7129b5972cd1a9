//! Lennard-Jones particles in a periodic square, in reduced units. Every function runs on the device.

use std::ops::{Add, Mul, Sub};

use soa_core::{AsRow, AsRowMut, Soa, View};
use soa_gpu::kernel;

/// Particles that are further apart do not interact, so no cell is narrower.
pub const CUTOFF: f32 = 2.5;
const TIME_STEP: f32 = 0.004;

#[derive(Soa, Clone, Copy, Default, PartialEq)]
#[soa(pod)]
pub struct Vec2 {
    pub x: f32,
    pub y: f32,
}

#[kernel]
impl Vec2 {
    pub fn square(self) -> f32 {
        self.x * self.x + self.y * self.y
    }
}

#[kernel]
impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[kernel]
impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

#[kernel]
impl Mul<f32> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// What its neighbours do to a particle.
#[derive(Soa, Clone, Copy, Default, PartialEq)]
#[soa(pod)]
pub struct Pull {
    #[soa(flatten)]
    pub force: Vec2,
    pub potential: f32,
}

#[derive(Soa, Clone, Copy, PartialEq)]
#[soa(pod)]
pub struct Particle {
    #[soa(flatten)]
    pub position: Vec2,
    #[soa(flatten)]
    pub velocity: Vec2,
    #[soa(flatten)]
    pub pull: Pull,
    pub mass: f32,
    pub id: u32,
}

/// The square, and how many cells lie along each side.
#[derive(Soa, Clone, Copy)]
#[soa(pod)]
pub struct World {
    pub side: f32,
    pub cells: u32,
}

#[kernel]
impl World {
    /// The row or the column of cells that a coordinate lies in.
    fn cell(self, x: f32) -> u32 {
        ((x * (self.cells as f32 / self.side)) as u32).min(self.cells - 1)
    }

    /// A row or column that is at most one turn too high.
    fn wrap_cell(self, cell: u32) -> u32 {
        if cell < self.cells { cell } else { cell - self.cells }
    }

    /// The first and the end of the sorted particles in each of the nine cells around a position.
    fn around(self, position: Vec2, starts: &[u32]) -> [(usize, usize); 9] {
        let (x, y, mut ranges) = (self.cell(position.x), self.cell(position.y), [(0, 0); 9]);
        let steps = [self.cells - 1, 0, 1];
        for k in 0..9 {
            let cell =
                self.wrap_cell(y + steps[k / 3]) * self.cells + self.wrap_cell(x + steps[k % 3]);
            ranges[k] = (starts[cell as usize] as usize, starts[cell as usize + 1] as usize);
        }
        ranges
    }

    /// A distance, to the nearest image of the other particle.
    fn nearest(self, d: f32) -> f32 {
        if d.abs() > 0.5 * self.side { d - self.side.copysign(d) } else { d }
    }

    /// `pull`, and that of a particle at the distance `d`. The potential is shifted to zero at the
    /// cutoff, and each particle of a pair has half of it.
    fn add_pair(self, pull: Pull, d: Vec2) -> Pull {
        const SIXTH: f32 = 1.0 / (CUTOFF * CUTOFF * CUTOFF * CUTOFF * CUTOFF * CUTOFF);
        let d = Vec2 { x: self.nearest(d.x), y: self.nearest(d.y) };
        // A particle finds itself among its neighbours.
        if d.square() >= CUTOFF * CUTOFF || d.square() == 0.0 {
            return pull;
        }
        let inverse = d.square().recip();
        let sixth = inverse * inverse * inverse;
        Pull {
            force: pull.force + d * (24.0 * inverse * sixth * (2.0 * sixth - 1.0)),
            potential: pull.potential + 2.0 * (sixth * (sixth - 1.0) - SIXTH * (SIXTH - 1.0)),
        }
    }
}

const NO_PULL: Pull = Pull { force: Vec2 { x: 0.0, y: 0.0 }, potential: 0.0 };

#[kernel(map)]
pub fn cell(particle: ParticleRef<'_>, world: World) -> u32 {
    world.cell(*particle.position.y) * world.cells + world.cell(*particle.position.x)
}

#[kernel(map)]
pub fn pull_of_columns(
    particle: ParticleRef<'_>,
    all: View<'_, Particle>,
    starts: &[u32],
    world: World,
) -> Pull {
    let (own, positions, mut pull) = (particle.position.to_row(), all.columns().position, NO_PULL);
    for (start, end) in world.around(own, starts) {
        for (&x, &y) in positions.x[start..end].iter().zip(&positions.y[start..end]) {
            pull = world.add_pair(pull, own - Vec2 { x, y });
        }
    }
    pull
}

#[kernel(map)]
pub fn pull_of_structs(
    particle: ParticleRef<'_>,
    all: &[Particle],
    starts: &[u32],
    world: World,
) -> Pull {
    let (own, mut pull) = (particle.position.to_row(), NO_PULL);
    for (start, end) in world.around(own, starts) {
        for other in &all[start..end] {
            pull = world.add_pair(pull, own - other.position);
        }
    }
    pull
}

#[kernel]
pub fn set_pull(_: usize, mut particle: ParticleMut<'_>, pull: PullRef<'_>) {
    particle.pull.set_row(pull.to_row());
}

/// Half a step of the velocity. Velocity Verlet takes one before it moves a particle, and one after.
#[kernel]
pub fn kick(_: usize, mut particle: ParticleMut<'_>) {
    let change = particle.pull.force.to_row() * (0.5 * TIME_STEP / *particle.mass);
    let velocity = particle.velocity.to_row() + change;
    particle.velocity.set_row(velocity);
}

#[kernel]
pub fn drift(_: usize, mut particle: ParticleMut<'_>, world: World) {
    let inside =
        |x: f32| if (0.0..world.side).contains(&x) { x } else { x - world.side.copysign(x) };
    let moved = particle.position.to_row() + particle.velocity.to_row() * TIME_STEP;
    particle.position.set_row(Vec2 { x: inside(moved.x), y: inside(moved.y) });
}

#[derive(Soa, Clone, Copy, Default)]
#[soa(pod)]
pub struct Energy {
    pub kinetic: f64,
    pub potential: f64,
}

#[kernel(map)]
pub fn energy(particle: ParticleRef<'_>) -> Energy {
    let kinetic = 0.5 * *particle.mass * particle.velocity.to_row().square();
    Energy { kinetic: f64::from(kinetic), potential: f64::from(*particle.pull.potential) }
}
