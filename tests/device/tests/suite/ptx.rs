//! Ready-made PTX, and CMS's own kernel on our buffer.

use libtest_mimic::Trial;
use soa_device_tests::fill::{self, Row, Scalars};
use soa_device_tests::{assert_fails, raw_fill};
use soa_gpu::{Backend, Device, DeviceCollection, Grid, Kernel};

/// Names a file with the PTX of CMS's `fillSoA`.
const CMS_PTX: &str = "SOA_FILL_PTX";

const IDLE: &str = ".version 7.2\n.target sm_75\n.address_size 64\n\
    .visible .entry idle(.param .u32 n, .param .align 8 .b8 view[16]) { ret; }";

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    let cuda = device.backend() == Backend::Cuda;
    let given = cuda && std::env::var_os(CMS_PTX).is_some();
    let mut trials =
        crate::trials!(device, compiles; a_kernel_with_the_parameter_of_cms_fills_our_buffer);
    trials.extend(crate::trials!(device, cuda; ptx_loads_and_its_arguments_are_checked));
    trials.extend(crate::trials!(device, !cuda; only_cuda_takes_ptx));
    trials.extend(crate::trials!(device, given; the_ptx_of_cms_loads_and_takes_our_parameter));
    trials.extend(
        crate::trials!(device, given && !crate::fakes::loaded(); the_ptx_of_cms_fills_our_buffer),
    );
    trials
}

/// CMS's view: the buffer, the row count, the alignment, and the address of each member.
fn cms_view(there: &DeviceCollection<Row, Scalars>) -> [u64; 10] {
    let (layout, base) = (there.layout(), there.base().address());
    let mut words = vec![base, there.len() as u64, layout.align() as u64];
    words.extend(layout.members().iter().map(|member| base + member.offset as u64));
    words.try_into().unwrap()
}

fn fill_and_verify(device: &Device, kernel: &Kernel) {
    for len in [100, 70_001] {
        let there = DeviceCollection::zeroed(device, len).unwrap();
        // SAFETY: each thread writes its own row of a collection that nothing else is using.
        unsafe { kernel.launch(Grid::for_rows(len), (cms_view(&there),)) }.unwrap();
        fill::verify(&there.download().unwrap().to_vec(), there.column_base(|c| c.y), 1).unwrap();
    }
}

fn load_cms_kernel(device: &Device) -> Kernel {
    let ptx = std::fs::read_to_string(std::env::var_os(CMS_PTX).unwrap()).unwrap();
    let entry = ptx.split_once(".entry ").unwrap().1.split_once('(').unwrap().0;
    device.load_ptx(&ptx, entry).unwrap()
}

fn a_kernel_with_the_parameter_of_cms_fills_our_buffer(device: &Device) {
    fill_and_verify(device, &device.compile(&raw_fill(), "fill_words").unwrap());
}

fn the_ptx_of_cms_fills_our_buffer(device: &Device) {
    fill_and_verify(device, &load_cms_kernel(device));
}

fn the_ptx_of_cms_loads_and_takes_our_parameter(device: &Device) {
    let (kernel, view) =
        (load_cms_kernel(device), cms_view(&DeviceCollection::zeroed(device, 0).unwrap()));
    // SAFETY: a grid with no blocks runs nothing.
    unsafe {
        kernel.launch(Grid::for_rows(0), (view,)).unwrap();
        assert_fails(kernel.launch(Grid::for_rows(0), ([0u64; 9],)), "parameter 1 is 80 bytes");
    }
}

fn ptx_loads_and_its_arguments_are_checked(device: &Device) {
    let kernel = device.load_ptx(IDLE, "idle").unwrap();
    // SAFETY: a grid with no blocks runs nothing.
    unsafe {
        kernel.launch(Grid::new(0, 1), (1u32, [0u64; 2])).unwrap();
        assert_fails(
            kernel.launch(Grid::new(0, 1), (1u64, [0u64; 2])),
            "parameter 1 is 4 bytes, but the argument is 8",
        );
    }
    assert_fails(device.load_ptx(IDLE, "busy"), "its entries are [idle]");
    assert_fails(device.load_ptx(".entry idle() { ret; }", "idle"), "cuModuleLoadDataEx failed");
}

fn only_cuda_takes_ptx(device: &Device) {
    assert_fails(device.load_ptx(IDLE, "idle"), "cannot run PTX");
}
