//! The CPU time that `cargo check` takes for 50 structs of 12 fields, beside soa-rs.
//!
//! It writes one crate for each contender, builds the dependencies, and then checks each crate in
//! turn, several times.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::{Result, cargo, ours};

const STRUCTS: usize = 50;
const FIELDS: [&str; 12] =
    ["f32", "f32", "f32", "f64", "f64", "u8", "u16", "u32", "u64", "i32", "i64", "bool"];
const ROUNDS: usize = 9;

struct Contender {
    name: &'static str,
    imports: &'static str,
    attributes: &'static str,
}

/// The last one is the reference.
const CONTENDERS: [Contender; 4] = [
    Contender { name: "no-derive", imports: "", attributes: "" },
    Contender { name: "ours", imports: "use soa_core::Soa;", attributes: "#[derive(Soa)]" },
    Contender {
        name: "ours-pod",
        imports: "use soa_core::Soa;",
        attributes: "#[derive(Soa)] #[soa(pod)]",
    },
    Contender {
        name: "with-soa-rs",
        imports: "use soa_rs::Soars;",
        attributes: "#[derive(Soars)]",
    },
];

impl Contender {
    /// Writes the crate. That also marks it as changed, so that cargo checks it again.
    fn write(&self, root: &Path) -> Result<()> {
        let mut source = format!("{}\n", self.imports);
        for row in 0..STRUCTS {
            writeln!(source, "{}\npub struct Row{row} {{", self.attributes)?;
            for (i, ty) in FIELDS.iter().enumerate() {
                writeln!(source, "    pub field{i}: {ty},")?;
            }
            writeln!(source, "}}")?;
        }
        let manifest = format!(
            "[package]\nname = {:?}\nedition = \"2024\"\n\n\
             [dependencies]\n{}soa-rs = \"=1.0.1\"\n",
            self.name,
            ours("soa-core")
        );
        let folder = root.join(self.name);
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(fs::write(folder.join("src/lib.rs"), source)?)
    }

    /// The CPU seconds of one check.
    fn check(&self, root: &Path) -> Result<f64> {
        self.write(root)?;
        cargo(root, &["check", "--package", self.name])
    }
}

pub fn time(root: &Path) -> Result<()> {
    CONTENDERS.iter().try_for_each(|contender| contender.write(root))?;
    let members = CONTENDERS.map(|contender| contender.name);
    fs::write(
        root.join("Cargo.toml"),
        format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n"),
    )?;

    let mut times = CONTENDERS.map(|_| Vec::new());
    for _ in 0..=ROUNDS {
        for (contender, times) in CONTENDERS.iter().zip(&mut times) {
            times.push(contender.check(root)?);
        }
    }
    // The first round also built the dependencies.
    let medians =
        times.map(|mut times| *times[1..].select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!("| crate | CPU seconds | against soa-rs |\n|---|---|---|");
    for (name, median) in members.iter().zip(medians) {
        println!("| {name} | {median:.3} | {:.2} |", median / medians[medians.len() - 1]);
    }
    Ok(())
}
