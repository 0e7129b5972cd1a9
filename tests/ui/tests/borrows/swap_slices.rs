use soa_core::SoaSlice;

fn exchange(a: &mut SoaSlice<u8>, b: &mut SoaSlice<u8>) {
    let swap: fn(&mut SoaSlice<u8>, &mut SoaSlice<u8>) = std::mem::swap;
    swap(a, b);
}

fn main() {}
