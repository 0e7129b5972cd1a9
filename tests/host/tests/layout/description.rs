//! The `Layout` value.

use soa_core::layout::MemberKind;
use soa_core::{Collection, Error, Layout, Soa};

use crate::{Event, Hit, Vec3};

#[test]
fn it_prints_as_a_table() {
    let expected = "\
member     kind    type            offset  size  padding
good       column  bool                 0    20      108
pos.x      column  f32                128    80       48
pos.y      column  f32                256    80       48
pos.z      column  f32                384    80       48
cov[0][0]  column  f64                512   160       96
cov[0][1]  column  f64                768   160       96
cov[1][0]  column  f64               1024   160       96
cov[1][1]  column  f64               1280   160       96
fired      column  [bool; 3]         1536    60       68
closed     scalar  bool              1664     1      127
charge     column  Charge            1792    40       88
parent     column  DevicePtr<f64>    1920   160       96
total      scalar  f32               2176     4      124
20 rows in 2304 bytes, aligned to 128";
    assert_eq!(Collection::<Hit, Event>::zeroed(20).layout().to_string(), expected);
}

#[test]
fn a_member_is_found_by_its_path() {
    let layout = Layout::of::<Hit, Event>(20).unwrap();
    let member = layout.member("cov[1][0]").unwrap();
    assert_eq!((member.kind, member.offset, &*member.type_name), (MemberKind::Column, 1024, "f64"));
    assert_eq!(layout.member("total").unwrap().kind, MemberKind::Scalar);
    assert_eq!(layout.member("cov"), None);
}

#[test]
fn each_leaf_of_a_flattened_scalar_has_a_place_of_its_own() {
    #[derive(Soa)]
    #[soa(pod)]
    struct Pair(u8, u8);
    #[derive(Soa)]
    #[soa(pod, scalars_of = Pair)]
    struct Beam(#[soa(flatten, before = 1)] Vec3);

    let layout = Layout::of::<Pair, Beam>(1).unwrap();
    let names: Vec<_> = layout.members().iter().map(|member| &*member.name).collect();
    assert_eq!(names, ["0", "0.x", "0.y", "0.z", "1"]);
}

#[test]
fn a_length_past_the_address_space_is_an_error() {
    for len in [usize::MAX, usize::MAX / 8, usize::MAX / 100] {
        assert!(matches!(Layout::of::<Hit, ()>(len), Err(Error::CapacityOverflow { .. })));
    }
}

#[test]
fn a_picture_has_a_bar_for_each_member_and_keeps_type_names_as_text() {
    #[derive(soa_core::Soa)]
    #[soa(pod)]
    struct Linked {
        next: soa_core::DevicePtr<f64>,
        tag: u8,
    }

    let svg = soa_core::Layout::of::<Linked, ()>(48).unwrap().to_svg();
    assert!(
        svg.contains(">next: DevicePtr&lt;f64&gt;<")
            && svg.contains(">48 bytes and 80 of padding at 384<"),
        "{svg}"
    );
    // The buffer's 512 bytes are 400 wide.
    assert!(svg.contains("width='300.0'") && svg.contains("width='37.5'"), "{svg}");
    assert!(!soa_core::Layout::of::<Linked, ()>(0).unwrap().to_svg().contains("NaN"));
}
