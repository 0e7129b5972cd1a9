//! Devices, copies and launches on `cpu`, and the compilers' time for a first launch.

use std::hint::black_box;

use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use soa_core::{Collection, Soa, SoaVec};
use soa_gpu::{
    Binary, Device, DeviceArray, DeviceCollection, Grid, PinnedCollection, Source, kernel,
};

use crate::Table;

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Track {
    #[soa(flatten)]
    pos: [f32; 3],
    energy: f32,
    time: f64,
    id: u32,
    layer: u16,
    good: bool,
}

#[kernel]
fn scale(_: usize, track: TrackMut<'_>, by: f32) {
    *track.energy *= by;
}

const SCALE: &str = "
    __global__ void scale(soa::ViewMut<Track> tracks, float by) {
        auto i = soa::thread_index();
        if (i < tracks.size()) tracks[i].energy *= by;
    }";

const SCALE_POINTER: &str = "
    __global__ void scale(float* energy, unsigned long long len, float by) {
        auto i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < len) energy[i] *= by;
    }";

fn track(i: usize) -> Track {
    let (id, x) = (i as u32, i as f32);
    Track { pos: [x; 3], energy: x, time: 0.5, id, layer: id as u16, good: id % 3 == 0 }
}

fn source() -> Source {
    Source::new("scale.cu", SCALE).declare::<Track>()
}

pub fn time(table: &mut Table) {
    let device = Device::open("cpu").unwrap();
    let open = || Device::open("cpu").unwrap();
    table.compare(("open cpu", 0, "clone the device"), open, || device.clone());
    let (source, text) = (source(), source().header().to_string());
    table.compare(
        ("write the header", 0, "copy its text"),
        || source.header().to_string(),
        || text.clone(),
    );
    for len in [37, 30_011, 3_000_017] {
        copies(table, &device, len);
    }
    if device.check_compiler().is_ok() {
        launches(table, &device);
    }
    first_launches(table);
}

/// Each is beside the same work on the host's own containers.
fn copies(table: &mut Table, device: &Device, len: usize) {
    let rows = Collection::from_fn(len, (), track);
    let (list, structs) = ((0..len).map(track).collect::<SoaVec<_>>(), rows.to_vec());
    let (there, mut target) = (device.upload(&rows).unwrap(), device.upload(&rows).unwrap());
    let [mut here, mut other] = [(); 2].map(|()| rows.clone());
    let mut bytes = rows.as_bytes().to_vec();
    let mut memcpy = || black_box(&mut bytes).copy_from_slice(rows.as_bytes());
    let line = |work, beside| (work, len, beside);

    table.compare(
        line("zeroed, then written", "the same on a Collection"),
        || DeviceCollection::<Track>::zeroed(device, len)?.copy_from(&there),
        || Collection::<Track>::zeroed(len).copy_from_slice(&rows),
    );
    table.compare(line("upload", "clone"), || device.upload(&rows).unwrap(), || rows.clone());
    table.compare(
        line("upload a SoaVec", "clone"),
        || device.upload(&list).unwrap(),
        || list.clone(),
    );
    table.compare(line("download", "clone"), || there.download().unwrap(), || rows.clone());
    table.compare(
        line("download a view", "clone"),
        || there.view().download().unwrap(),
        || rows.clone(),
    );
    table.compare(line("copy_from", "memcpy"), || target.copy_from(&there).unwrap(), &mut memcpy);
    table.compare(
        line("upload_from", "memcpy"),
        || target.view_mut().upload_from(&rows).unwrap(),
        &mut memcpy,
    );
    table.compare(
        line("download_into", "memcpy"),
        || there.view().download_into(&mut here).unwrap(),
        &mut memcpy,
    );
    table.compare(
        line("download a bool column", "to_vec"),
        || there.column(|c| c.good).unwrap().download().unwrap(),
        || rows.columns().good.to_vec(),
    );
    table.compare(
        line("upload structs", "Collection::from"),
        || device.upload(&structs).unwrap(),
        || Collection::from(&structs[..]),
    );
    table.compare(
        line("upload a DeviceArray", "clone"),
        || DeviceArray::upload(device, &structs).unwrap(),
        || structs.clone(),
    );
    table.compare(line("download structs", "to_vec"), || there.to_vec().unwrap(), || rows.to_vec());

    let pin = || PinnedCollection::from_slice(device, &rows, ()).unwrap();
    table.compare(line("pin", "clone"), pin, || rows.clone());
    let mut pinned = pin();
    table.compare(
        line("pinned round trip", "two memcpys"),
        || {
            target.queue_upload(&pinned).and_then(|()| target.queue_download(&mut pinned)).unwrap();
            pinned.view().unwrap().len()
        },
        || (memcpy(), memcpy()),
    );
    table.compare(
        line("update in chunks", "run"),
        || device.chunks().update(&mut here, |chunk, _| scale::queue(chunk, 1.0)).unwrap(),
        || scale::run(&mut other, 1.0).unwrap(),
    );
}

fn launches(table: &mut Table, device: &Device) {
    let kernel = device.compile(&source(), "scale").unwrap();
    let work = ("compile a C++ kernel again", 0, "clone the kernel");
    table.compare(work, || device.compile(&source(), "scale").unwrap(), || kernel.clone());
    for len in [0, 37, 1009, 300_007] {
        let [mut ours, mut theirs] =
            [(); 2].map(|()| DeviceCollection::<Track>::zeroed(device, len).unwrap());
        // With no rows nothing runs, which leaves the checks that a GPU's launch makes too.
        // SAFETY: each thread writes only its own row.
        let launch =
            || unsafe { kernel.launch(Grid::for_rows(len), (ours.view_mut(), 1.0f32)) }.unwrap();
        table.compare(("launch C++ on a view", len, "the row kernel"), launch, || {
            scale::run(&mut theirs, 1.0).unwrap()
        });
    }
}

fn first_launches(table: &mut Table) {
    if Device::open("emulator").is_ok() {
        let rows = || DeviceCollection::<Track>::zeroed(&Device::open("emulator")?, 37);
        table.compare(
            ("emulator: first launch of a row kernel", 37, "that of C++"),
            || scale::run(&mut rows().unwrap(), 1.0).unwrap(),
            || {
                let mut rows = rows().unwrap();
                let kernel = rows.device().compile(&source(), "scale").unwrap();
                // SAFETY: each thread writes only its own row.
                unsafe { kernel.launch(Grid::for_rows(37), (&mut rows, 1.0f32)) }.unwrap();
            },
        );
    }
    if scale::compile("sm_90").is_ok() {
        let options = || CompileOptions { arch: Some("sm_90"), ..Default::default() };
        let bare = || compile_ptx_with_opts(SCALE_POINTER, options()).unwrap();
        let beside = "pointers, no header";
        table.compare(
            ("NVRTC: C++ kernel", 0, beside),
            || Binary::compile(&source(), "scale", "sm_90").unwrap(),
            bare,
        );
        let others: String =
            (1..20).map(|k| SCALE.replace("scale", &format!("scale{k}"))).collect();
        let file = Source::new("many.cu", others + SCALE).declare::<Track>();
        table.compare(
            ("NVRTC: one of 20 kernels", 0, beside),
            || Binary::compile(&file, "scale", "sm_90").unwrap(),
            bare,
        );
        table.compare(("NVRTC: row kernel", 0, beside), || scale::compile("sm_90").unwrap(), bare);
    }
    if scale::compile("gfx942").is_ok() {
        let cpp = || Binary::compile(&source(), "scale", "gfx942").unwrap();
        table.compare(
            ("hipRTC: row kernel", 0, "the C++ kernel"),
            || scale::compile("gfx942").unwrap(),
            cpp,
        );
    }
}
