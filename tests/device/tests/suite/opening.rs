//! Choosing and opening devices.

use libtest_mimic::Trial;
use soa_device_tests::assert_fails;
use soa_gpu::{Backend, Device};

pub fn trials(device: &Device) -> Vec<Trial> {
    crate::trials! { device, true;
        best_says_why,
        a_name_that_does_not_open_is_an_error,
        case_and_spaces_in_a_name_do_not_matter,
    }
}

fn best_says_why(_: &Device) {
    let best = Device::best().unwrap();
    let choice = best.choice();
    println!("{choice}");
    if std::env::var("SOA_DEVICE").is_ok_and(|name| !name.is_empty()) {
        assert_eq!(choice.to_string(), "chosen because SOA_DEVICE names it");
    } else if best.backend() == Backend::Cpu {
        for vendor in ["cuda", "hip"] {
            assert!(
                choice
                    .passed_over
                    .iter()
                    .any(|(name, why)| name.starts_with(vendor) && !why.is_empty())
            );
        }
    } else {
        assert_eq!(choice.reason, "it is the first usable GPU");
    }
}

fn a_name_that_does_not_open_is_an_error(_: &Device) {
    assert_fails(Device::open("cuda:4096"), "cannot open `cuda:4096`: ");
    assert_fails(Device::open("hip:4096"), "cannot open `hip:4096`: ");
    for name in ["", "gpu", "cuda:", "cuda:-1", "cpu:0", "hip:one"] {
        assert_fails(Device::open(name), "unknown device");
    }
}

fn case_and_spaces_in_a_name_do_not_matter(device: &Device) {
    assert_eq!(Device::open(&format!(" {}\r\n", device.name().to_uppercase())).unwrap(), *device);
}
