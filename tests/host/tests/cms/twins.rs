//! Rust twins of ten layouts from CMS's software, at three alignments.

/// Declares the twins at one alignment, and `layout(name, len)` to look one up.
macro_rules! twins {
    ($module:ident, $align:literal) => {
        #[allow(non_snake_case)]
        pub mod $module {
            use soa_core::{DevicePtr, Layout, Soa};

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct TestSoaGpu {
                pub x: f64,
                pub y: f64,
                pub z: f64,
                pub colour: u16,
                pub value: i32,
                pub py: DevicePtr<f64>,
            }

            #[derive(Soa)]
            #[soa(pod, scalars_of = TestSoaGpu)]
            pub struct TestSoaGpuScalars {
                pub description: u64,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct HostDevice {
                pub x: f64,
                pub y: f64,
                pub z: f64,
                #[soa(flatten)]
                pub a: [f64; 3],
                #[soa(flatten)]
                pub b: [f64; 3],
                #[soa(flatten)]
                pub r: [f64; 3],
            }

            #[derive(Soa)]
            #[soa(pod, scalars_of = HostDevice)]
            pub struct HostDeviceScalars {
                pub description: u64,
                pub someNumber: u32,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct DeviceOnly {
                pub color: u16,
                pub value: f64,
                pub py: DevicePtr<f64>,
                pub count: u32,
                pub anotherCount: u32,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct ScalarsOnly {}

            #[derive(Soa)]
            #[soa(pod, scalars_of = ScalarsOnly)]
            pub struct ScalarsOnlyScalars {
                pub r: f64,
                pub r2: f64,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct Interleaved {
                pub f1: f32,
                pub f2: f32,
                pub i1: i8,
                #[soa(flatten)]
                pub candidateDirection: [f64; 3],
                pub i2: i64,
            }

            #[derive(Soa)]
            #[soa(pod, scalars_of = Interleaved)]
            pub struct InterleavedScalars {
                #[soa(before = f1)]
                pub s1: i8,
                #[soa(before = candidateDirection)]
                pub s2: f32,
                pub s3: i64,
                pub s4: f64,
                pub s5: u64,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct PortableTest {
                pub x: f64,
                pub y: f64,
                pub z: f64,
                pub id: i32,
                pub flags: [i16; 4],
                #[soa(flatten)]
                pub m: [[f64; 3]; 6],
            }

            #[derive(Soa)]
            #[soa(pod, scalars_of = PortableTest)]
            pub struct PortableTestScalars {
                #[soa(before = flags)]
                pub r: f64,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct PixelDigis {
                pub clus: i32,
                pub pdigi: u32,
                pub rawIdArr: u32,
                pub adc: u16,
                pub xx: u16,
                pub yy: u16,
                pub moduleId: u16,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct PixelClusters {
                pub moduleStart: u32,
                pub clusInModule: u32,
                pub moduleId: u32,
                pub clusModuleStart: u32,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct HcalRechits {
                pub detId: u32,
                pub energy: f32,
                pub chi2: f32,
                pub energyM0: f32,
                pub timeM0: f32,
            }

            #[derive(Soa)]
            #[soa(pod, align = $align)]
            pub struct PfClusters {
                pub depth: i32,
                pub seedRHIdx: i32,
                pub topoId: i32,
                pub rhfracSize: i32,
                pub rhfracOffset: i32,
                pub energy: f32,
                pub x: f32,
                pub y: f32,
                pub z: f32,
                pub topoRHCount: i32,
            }

            #[derive(Soa)]
            #[soa(pod, scalars_of = PfClusters)]
            pub struct PfClustersScalars {
                pub nTopos: i32,
                pub nSeeds: i32,
                pub nRHFracs: i32,
                pub size: i32,
            }

            pub fn layout(name: &str, len: usize) -> Layout {
                let layout = match name {
                    "test_soa_gpu" => Layout::of::<TestSoaGpu, TestSoaGpuScalars>(len),
                    "host_device" => Layout::of::<HostDevice, HostDeviceScalars>(len),
                    "device_only" => Layout::of::<DeviceOnly, ()>(len),
                    "scalars_only" => Layout::of::<ScalarsOnly, ScalarsOnlyScalars>(len),
                    "interleaved" => Layout::of::<Interleaved, InterleavedScalars>(len),
                    "portable_test" => Layout::of::<PortableTest, PortableTestScalars>(len),
                    "pixel_digis" => Layout::of::<PixelDigis, ()>(len),
                    "pixel_clusters" => Layout::of::<PixelClusters, ()>(len),
                    "hcal_rechits" => Layout::of::<HcalRechits, ()>(len),
                    "pf_clusters" => Layout::of::<PfClusters, PfClustersScalars>(len),
                    _ => panic!("no twin of the layout `{name}`"),
                };
                layout.unwrap()
            }
        }
    };
}

twins!(align_64, 64);
twins!(align_128, 128);
twins!(align_256, 256);

pub fn layout(name: &str, align: usize, len: usize) -> soa_core::Layout {
    match align {
        64 => align_64::layout(name, len),
        128 => align_128::layout(name, len),
        256 => align_256::layout(name, len),
        _ => panic!("no twins at the alignment {align}"),
    }
}
