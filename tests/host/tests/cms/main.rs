//! `Collection` against what CMS's own macros give.
//!
//! Some figures are built in. The full set is read from the folder that `SOA_CMS_DATA` names, and
//! those tests are ignored without it.

mod figures;
mod twins;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use sha2::{Digest, Sha256};
use soa_core::{Collection, DevicePtr, Layout};
use twins::align_128::{PortableTest, PortableTestScalars, TestSoaGpu, TestSoaGpuScalars};

fn main() {
    let folder = std::env::var_os("SOA_CMS_DATA").map(PathBuf::from);
    let built_in = |name, test: fn()| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let from_files = |name, test: fn(&Path)| {
        let (ignored, folder) = (folder.is_none(), folder.clone());
        let run = move || {
            test(&folder.ok_or("set SOA_CMS_DATA")?);
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(ignored)
    };
    let trials = vec![
        built_in("offsets_match_cms", offsets_match_cms),
        built_in("filled_buffers_hash_as_those_of_cms", filled_buffers_hash_as_those_of_cms),
        from_files("every_recorded_layout_matches", every_recorded_layout_matches),
        from_files("recorded_buffers_open_and_match", recorded_buffers_open_and_match),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// The offset of each member as CMS counts them, where a matrix is one member.
fn offsets(layout: &Layout) -> Vec<usize> {
    let firsts = layout.members().iter().filter(|m| !m.name.replace("[0]", "").contains('['));
    firsts.map(|member| member.offset).collect()
}

fn offsets_match_cms() {
    for &(name, align, len, expected, bytes) in figures::OFFSETS {
        let layout = twins::layout(name, align, len);
        assert_eq!((&offsets(&layout)[..], layout.bytes()), (expected, bytes), "{name}\n{layout}");
    }
}

fn fill_soa() -> Collection<TestSoaGpu, TestSoaGpuScalars> {
    Collection::from_fn(33, TestSoaGpuScalars { description: 0 }, |i| TestSoaGpu {
        x: 11.0 * i as f64,
        y: 22.0 * i as f64,
        z: 33.0 * i as f64,
        colour: i as u16,
        value: 0x10001 * i as i32,
        py: DevicePtr::new(384).add(i),
    })
}

fn portable_test() -> Collection<PortableTest, PortableTestScalars> {
    let mut all = Collection::<PortableTest, PortableTestScalars>::zeroed(33);
    *all.scalars_mut().r = 400_001.0;
    for (i, row) in all.iter_mut().enumerate() {
        let value =
            |member: usize, r: usize, c: usize| 1 + i + 100 * r + 10_000 * c + 100_000 * member;
        [*row.x, *row.y, *row.z] = [0, 1, 2].map(|member| value(member, 0, 0) as f64);
        *row.id = value(3, 0, 0) as i32;
        *row.flags = std::array::from_fn(|r| value(5, r, 0) as i16);
        for (c, column) in row.m.into_iter().enumerate() {
            for (r, component) in column.into_iter().enumerate() {
                *component = value(6, r, c) as f64;
            }
        }
    }
    all
}

fn filled_buffers_hash_as_those_of_cms() {
    assert_eq!(format!("{:x}", Sha256::digest(fill_soa().as_bytes())), figures::FILL_SOA);
    assert_eq!(format!("{:x}", Sha256::digest(portable_test().as_bytes())), figures::PORTABLE_TEST);
}

fn every_recorded_layout_matches(folder: &Path) {
    let file = std::fs::read(folder.join("cms-layouts.json")).unwrap();
    let layouts: Vec<Value> = serde_json::from_slice(&file).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let mut cases = 0;
    for recorded in &layouts {
        for case in recorded["cases"].as_array().unwrap() {
            let name = recorded["name"].as_str().unwrap();
            let layout = twins::layout(name, number(&case["align"]), number(&case["len"]));
            assert_eq!(layout.bytes(), number(&case["bytes"]), "{name} {case}");

            // Every plane of a matrix is checked, through the recorded stride.
            let mut ours = layout.members().iter();
            for (k, member) in recorded["members"].as_array().unwrap().iter().enumerate() {
                let matrix = member["kind"] == "matrix";
                let planes =
                    if matrix { number(&member["rows"]) * number(&member["cols"]) } else { 1 };
                let bits: usize = member["type"].as_str().unwrap()[1..].parse().unwrap();
                for plane in 0..planes {
                    let offset = number(&case["offsets"][k])
                        + plane * number(&case["strides"][k]) * bits / 8;
                    let found = ours.next().unwrap();
                    let found = (found.name.split('[').next(), found.offset);
                    assert_eq!(found, (member["name"].as_str(), offset), "{name} {case}");
                }
            }
            assert_eq!(ours.next(), None);
            cases += 1;
        }
    }
    assert!(cases >= 450, "only {cases} cases were found");
}

fn recorded_buffers_open_and_match(folder: &Path) {
    let bytes = std::fs::read(folder.join("test_soa_gpu.bin")).unwrap();
    let opened = Collection::<TestSoaGpu, TestSoaGpuScalars>::from_bytes(&bytes, 33).unwrap();
    assert_eq!((*opened.at(32).z, *opened.at(2).value), (33.0 * 32.0, 0x20002));
    assert_eq!(fill_soa().as_bytes(), bytes);

    let bytes = std::fs::read(folder.join("portable_test.bin")).unwrap();
    let opened = Collection::<PortableTest, PortableTestScalars>::from_bytes(&bytes, 33).unwrap();
    assert_eq!((*opened.scalars().r, *opened.at(7).m[5][2]), (400_001.0, 650_208.0));
    assert_eq!(portable_test().as_bytes(), bytes);
}
