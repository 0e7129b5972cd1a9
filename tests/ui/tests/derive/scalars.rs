use soa_core::Soa;

#[derive(Soa)]
#[soa(pod)]
struct Row {
    #[soa(before = id)]
    id: u32,
}

#[derive(Soa)]
#[soa(scalars_of = Row)]
struct NotPod {
    run: u32,
}

#[derive(Soa)]
#[soa(pod, scalars_of = Row)]
struct Misplaced {
    #[soa(before = energy)]
    run: u32,
}

fn main() {}
