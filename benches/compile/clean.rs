//! The CPU time of a small program's first build, with all its dependencies.

use std::fs;
use std::path::Path;

use crate::{Result, cargo, ours};

/// A program that fills a list, updates it and sums a column.
fn program(derive: &str, list: &str, more: &str) -> String {
    format!(
        "{derive}
        pub struct Hit {{ pub x: f32, pub y: f32, pub energy: f32, pub id: u32 }}

        fn main() {{
            let mut hits = {list}::new();
            for id in 0..std::env::args().count() as u32 {{
                hits.push(Hit {{ x: 0.0, y: 1.0, energy: 2.0, id }});
            }}
            hits.iter_mut().for_each(|hit| *hit.energy *= *hit.x + *hit.y);
            {more}
            println!(\"{{}}\", hits.iter().map(|hit| *hit.energy).sum::<f32>());
        }}"
    )
}

const ON_A_DEVICE: &str = "
    #[soa_gpu::kernel]
    fn fill(i: usize, hit: HitMut<'_>) { *hit.energy += i as f32; }

    let mut there = soa_gpu::Device::best().unwrap().upload(&hits).unwrap();
    fill::run(&mut there).unwrap();
    let hits = there.download().unwrap();";

pub fn time(root: &Path) -> Result<()> {
    let with_ours =
        |more| program("#[derive(soa_core::Soa)] #[soa(pod)]", "soa_core::SoaVec", more);
    let peer = |name, version, derive, list| {
        (name, format!("{name} = \"={version}\""), program(derive, list, ""))
    };
    let contenders = [
        ("soa-core", ours("soa-core"), with_ours("")),
        ("soa-gpu", ours("soa-core") + &ours("soa-gpu"), with_ours(ON_A_DEVICE)),
        peer("soa_derive", "0.14.0", "#[derive(soa_derive::StructOfArray)]", "HitVec"),
        peer("soa-rs", "1.0.1", "use soa_rs::Soars; #[derive(Soars)]", "soa_rs::Soa::<Hit>"),
        peer("layout", "0.2.4", "#[derive(layout::SOA)]", "HitVec"),
    ];
    println!("| dependency | debug | release |\n|---|--:|--:|");
    for (name, dependencies, source) in contenders {
        let folder = root.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let package = "[workspace]\n[package]\nname = \"program\"\nedition = \"2024\"";
        fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependencies}"))?;
        fs::write(folder.join("src/main.rs"), source)?;
        cargo(&folder, &["fetch"])?;
        let debug = cargo(&folder, &["build"])?;
        println!("| {name} | {debug:.1} | {:.1} |", cargo(&folder, &["build", "--release"])?);
    }
    Ok(())
}
