use soa_core::{Blocks, Collection, Soa};

#[derive(Soa)]
#[soa(pod, align = 32)]
struct Narrow {
    id: u32,
}

const _: usize = Blocks::<(Collection<Narrow>, Collection<u32>)>::ALIGN;

fn main() {}
