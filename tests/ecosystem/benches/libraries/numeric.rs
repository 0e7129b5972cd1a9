//! Loops over glam and nalgebra members, and members as ndarray views and DLPack tensors.

use std::hint::black_box;
use std::sync::Arc;

use glam::{Quat, Vec3};
use nalgebra::{Matrix3, Vector3};
use ndarray::{ArrayView2, ShapeBuilder};
use soa_core::dlpack::Tensor;
use soa_core::{Collection, Soa, SoaVec};

use crate::Table;

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Body {
    #[soa(flatten)]
    pos: Vec3,
    #[soa(flatten)]
    vel: Vec3,
    #[soa(flatten)]
    turn: Quat,
}

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Fit {
    #[soa(flatten)]
    state: Vector3<f32>,
    #[soa(flatten)]
    step: Matrix3<f32>,
}

pub fn time(table: &mut Table) {
    for len in [41, 500_009] {
        let mut structs = vec![Body { pos: Vec3::ZERO, vel: Vec3::X, turn: Quat::IDENTITY }; len];
        let mut bodies = SoaVec::from(&structs[..]);
        table.compare(
            ("glam: pos += vel * dt", len, "`Vec<T>`"),
            || black_box(&mut bodies).for_each_mut(|mut it| it.pos += it.vel.get() * 0.5),
            || black_box(&mut structs).iter_mut().for_each(|it| it.pos += it.vel * 0.5),
        );
        table.compare(
            ("glam: pos += turn * vel", len, "`Vec<T>`"),
            || black_box(&mut bodies).for_each_mut(|mut it| it.pos += it.turn.get() * it.vel.get()),
            || black_box(&mut structs).iter_mut().for_each(|it| it.pos += it.turn * it.vel),
        );

        let mut structs = vec![Fit { state: Vector3::x(), step: Matrix3::identity() }; len];
        let mut fits = SoaVec::from(&structs[..]);
        table.compare(
            ("nalgebra: state = step * state", len, "`Vec<T>`"),
            || {
                black_box(&mut fits)
                    .for_each_mut(|mut it| it.state.set(it.step.get() * it.state.get()))
            },
            || black_box(&mut structs).iter_mut().for_each(|it| it.state = it.step * it.state),
        );
    }

    let len = 1001;
    let (bodies, pitch) = (Arc::new(Collection::<Body>::zeroed(len)), len.next_multiple_of(32));
    let floats = vec![0.0_f32; 3 * pitch];
    let by_hand = || ArrayView2::from_shape((len, 3).strides((1, pitch)), black_box(&floats[..]));
    table.compare(
        ("ndarray::view", len, "`from_shape` with known strides"),
        || soa_core::ndarray::view::<f32>(black_box(&*bodies), "vel").unwrap(),
        || by_hand().unwrap().into_dyn(),
    );
    table.compare(
        ("Tensor::shared", len, "boxing a header with known strides"),
        || Tensor::shared(black_box(&bodies), "vel").unwrap(),
        || Box::new((black_box(&bodies).clone(), vec![len, 3], vec![1, pitch])),
    );
}
