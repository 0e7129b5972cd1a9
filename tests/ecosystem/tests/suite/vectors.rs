//! The types of glam and nalgebra as flattened members.

use glam::{DQuat, IVec2, Mat2, Mat3, Mat4, Quat, Vec3, Vec4};
use nalgebra::{Matrix2x3, Vector3};
use soa_core::arrow::{from_record_batch, into_record_batch};
use soa_core::{AsRow, AsRowMut, Collection, Soa, SoaArray, SoaVec};

use crate::One;

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Body {
    #[soa(flatten)]
    pos: Vec3,
    #[soa(flatten)]
    colour: Vec4,
    #[soa(flatten)]
    turn: Quat,
    #[soa(flatten)]
    exact: DQuat,
    #[soa(flatten)]
    cell: IVec2,
    #[soa(flatten)]
    small: Mat2,
    #[soa(flatten)]
    inertia: Mat3,
    #[soa(flatten)]
    world: Mat4,
    #[soa(flatten)]
    state: Vector3<f64>,
    #[soa(flatten)]
    gain: Matrix2x3<f32>,
}

fn body(i: usize) -> Body {
    let n: [f32; 16] = std::array::from_fn(|k| (100 * i + k) as f32);
    Body {
        pos: Vec3::from_slice(&n),
        colour: Vec4::from_slice(&n),
        turn: Quat::from_slice(&n),
        exact: Quat::from_slice(&n).as_dquat(),
        cell: IVec2::new(i as i32, -1),
        small: Mat2::from_cols_slice(&n),
        inertia: Mat3::from_cols_slice(&n),
        world: Mat4::from_cols_slice(&n),
        state: Vector3::new(1.0, 2.0, i as f64),
        gain: Matrix2x3::from_column_slice(&n[..6]),
    }
}

#[test]
fn each_component_has_its_own_column() {
    let bodies: Vec<_> = (0..70).map(body).collect();
    let rows = SoaVec::from(&bodies[..]);
    let all = rows.columns();
    let seconds = [all.pos.z, all.colour.w, all.turn.y, all.small.y_axis.x, all.inertia.z_axis.x];
    assert_eq!(seconds.map(|column| column[1]), [102.0, 103.0, 101.0, 102.0, 106.0]);
    assert_eq!((all.world.w_axis.z[1], all.gain[2][0][1]), (114.0, 104.0));
    assert_eq!(rows.to_vec(), bodies);
    // A struct is borrowed through the offsets of its shape, and a stored row through its fields.
    assert!(rows.iter().zip(&bodies).all(|(row, body)| row == body.as_row()));
    assert_eq!(SoaArray::new([body(1)]).into_array(), [body(1)]);

    let layout = Collection::<Body>::zeroed(1).layout();
    let names = ["world.w_axis.z", "state[2]", "gain[2][1]"];
    assert!(names.iter().all(|name| layout.member(name).is_some()), "{layout}");
}

#[test]
fn members_read_and_write_as_their_own_type() {
    let (mut rows, mut expected) = (SoaVec::from([body(1)]), body(1));
    rows.for_each_mut(|mut row| {
        row.pos += row.inertia.get() * Vec3::ONE;
        row.world.set(row.world.get().transpose());
        row.state *= 2.0;
        row.gain[(1, 0)] = row.gain[4];
        row.colour.with_row(|colour| colour.x = 0.0);
    });
    expected.pos += expected.inertia * Vec3::ONE;
    expected.world = expected.world.transpose();
    expected.state *= 2.0;
    expected.gain[(1, 0)] = expected.gain[4];
    expected.colour.x = 0.0;
    assert_eq!(rows.at(0).to_row(), expected);
    assert_eq!(rows.at(0).gain.get(), expected.gain);
}

#[test]
fn they_pass_through_arrow_as_structs_and_lists() {
    #[derive(Soa)]
    struct Plain {
        pos: Option<Vec3>,
        state: [f64; 3],
        gain: [[f32; 2]; 3],
    }
    let rows: SoaVec<_> = (0..3).map(body).collect();
    let batch = into_record_batch(rows.clone()).unwrap();
    assert_eq!(from_record_batch::<Body>(&batch).unwrap(), rows);
    let plain = from_record_batch::<Plain>(&batch).unwrap().remove(2);
    let Body { pos, state, gain, .. } = body(2);
    assert_eq!((plain.pos, plain.state, plain.gain), (Some(pos), state.into(), gain.into()));
}

#[test]
fn a_matrix_has_one_schema_whether_flattened_or_whole() {
    #[derive(Soa)]
    struct Kept {
        state: Vector3<f64>,
        gain: Matrix2x3<f32>,
    }
    let flattened = into_record_batch((0..3).map(body).collect::<SoaVec<_>>()).unwrap();
    let kept = from_record_batch::<Kept>(&flattened).unwrap();
    assert_eq!((*kept.at(2).state, *kept.at(2).gain), (body(2).state, body(2).gain));
    assert_eq!(into_record_batch(kept).unwrap(), flattened.project(&[8, 9]).unwrap());

    let values = [None, Some(Vector3::new(1, 2, 3))];
    let batch = into_record_batch(SoaVec::from(values.map(|value| One { value }))).unwrap();
    let again = from_record_batch::<One<Option<Vector3<u8>>>>(&batch).unwrap();
    assert_eq!(again.columns().value, values);
}
