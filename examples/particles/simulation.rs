//! The particles on a device, in either layout, and one step of them. A step never waits for the device.

use soa_core::SoaVec;
use soa_gpu::algorithms::{Sum, exclusive_scan, histogram, reduce, sort_by_key};
use soa_gpu::{Device, DeviceArray, DeviceCollection, Result};

use crate::physics::{self, CUTOFF, Energy, Particle, Pull, Vec2, World};
use crate::picture;

/// The distance between particles at the start. They attract each other, and gather in drops.
const SPACING: f32 = 1.6;

/// `across` times `across` particles on a lattice, with random velocities.
pub fn lattice(across: u32) -> (World, Vec<Particle>) {
    let side = across as f32 * SPACING;
    let mut random = fastrand::Rng::with_seed(1);
    let particle = |id| Particle {
        position: Vec2 { x: (id % across) as f32 + 0.5, y: (id / across) as f32 + 0.5 } * SPACING,
        velocity: Vec2 { x: random.f32() - 0.5, y: random.f32() - 0.5 },
        pull: Pull::default(),
        mass: 1.0 + random.f32(),
        id,
    };
    (World { side, cells: (side / CUTOFF) as u32 }, (0..across * across).map(particle).collect())
}

#[derive(Clone, Copy)]
pub enum Layout {
    Columns,
    Structs,
}

enum Particles {
    Columns(DeviceCollection<Particle>),
    Structs(DeviceArray<Particle>),
}

/// Kernels and algorithms take both layouts, so the same code serves each.
macro_rules! either {
    ($particles:expr, $rows:ident => $body:expr) => {
        match $particles {
            Particles::Columns($rows) => $body,
            Particles::Structs($rows) => $body,
        }
    };
}

pub struct Simulation {
    world: World,
    particles: Particles,
    /// How many particles each cell has, and where they start. An empty cell at the end closes the last.
    counts: DeviceArray<u32>,
    starts: DeviceArray<u32>,
}

impl Simulation {
    pub fn new(
        device: &Device,
        layout: Layout,
        world: World,
        particles: &[Particle],
    ) -> Result<Self> {
        let particles = match layout {
            Layout::Columns => Particles::Columns(device.upload(&SoaVec::from(particles))?),
            Layout::Structs => Particles::Structs(DeviceArray::upload(device, particles)?),
        };
        let cells = || DeviceArray::zeroed(device, world.cells.pow(2) as usize + 1);
        let mut simulation = Self { world, particles, counts: cells()?, starts: cells()? };
        simulation.find_pulls().map(|()| simulation)
    }

    pub fn step(&mut self) -> Result<()> {
        either!(&mut self.particles, rows => {
            physics::kick::queue(&mut *rows)?;
            physics::drift::queue(rows, self.world)?;
        });
        self.find_pulls()?;
        either!(&mut self.particles, rows => physics::kick::queue(rows))
    }

    /// Bins the particles, sorts them by cell, and sums the pull of each one's neighbours.
    fn find_pulls(&mut self) -> Result<()> {
        let Self { world, particles, counts, starts } = self;
        let cells = either!(&*particles, rows => physics::cell::map(rows, *world))?;
        histogram(&mut *counts, &cells)?;
        exclusive_scan(&mut *starts, &*counts, 0, Sum)?;
        either!(&mut *particles, rows => sort_by_key(rows, &cells))?;
        let pulls = match &*particles {
            Particles::Columns(rows) => physics::pull_of_columns::map(rows, rows, &*starts, *world),
            Particles::Structs(rows) => physics::pull_of_structs::map(rows, rows, &*starts, *world),
        }?;
        either!(particles, rows => physics::set_pull::queue(rows, &pulls))
    }

    /// Waits for the device.
    pub fn energy(&self) -> Result<Energy> {
        reduce(
            &either!(&self.particles, rows => physics::energy::map(rows))?,
            Energy::default(),
            Sum,
        )
    }

    pub fn paint(&self, pixels: &mut DeviceArray<u32>) -> Result<()> {
        either!(&self.particles, rows => picture::paint::run(rows, pixels, self.world.side))
    }

    pub fn download(&self) -> Result<Vec<Particle>> {
        match &self.particles {
            Particles::Columns(rows) => rows.view().to_vec(),
            Particles::Structs(rows) => rows.download(),
        }
    }
}
