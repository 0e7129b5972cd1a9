//! The command line that both examples take: `[ROWS] [--bulk]`.

use std::error::Error;
use std::process::ExitCode;

use soa_gpu::Device;
use soa_gpu::tiles::CopyPath;

pub type Outcome = Result<(), Box<dyn Error>>;

/// Runs `job` on the best device, with the number of rows and the path that were asked for.
pub fn run(job: fn(&Device, usize, CopyPath) -> Outcome) -> ExitCode {
    let start = || {
        let (mut rows, mut path) = (1_000_003, CopyPath::Portable);
        for argument in std::env::args().skip(1) {
            match argument.parse() {
                Ok(number) => rows = number,
                Err(_) if argument == "--bulk" => path = CopyPath::Bulk,
                Err(_) => return Err(format!("expected [ROWS] [--bulk], not {argument:?}").into()),
            }
        }
        let device = Device::best()?;
        let mover = match path {
            _ if path.is_hardware_on(&device) => "the bulk-copy engine",
            CopyPath::Bulk if !device.backend().is_gpu() => "a model of the bulk-copy engine",
            _ => "the block's threads",
        };
        println!("device: {device}\ntiles are moved by {mover}");
        job(&device, rows, path)
    };
    start().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
