//! glam's operators and methods.

use glam::{
    DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec3, Mat2, Mat3, Mat4, Quat, UVec2, Vec2,
    Vec3, Vec4,
};
use soa_core::{AsRowMut, Soa, SoaVec};
use soa_gpu::algorithms::{Sum, reduce};
use soa_gpu::{DeviceArray, kernel};

use crate::{assert_same, devices, noise};

/// What every float vector has.
macro_rules! common {
    ($($name:ident $vector:ident $number:ident),*) => {$(
        #[kernel]
        #[allow(clippy::op_ref)]
        fn $name(a: $vector, b: $vector, s: $number) -> [$vector; 26] {
            let mut c = a;
            c += b;
            c *= s;
            c -= 0.5;
            c /= b;
            let mut d = $vector::from_array(b.to_array());
            d.y = a.dot({ d.x = s; d });
            let (mut e, k) = (b, usize::from(a.x < b.x));
            e[k] += a[1 - k] * $vector::Y[1];
            [
                e, $vector::splat((u8::from(a == a.abs()) + 2 * u8::from(&a != &a.max(b))).into()),
                a + b, a - s, s * a, a * b / 3.0, 1.0 / a, -a, c, d,
                a.min(b), a.max(b), a.clamp(b, $vector::ONE), a.abs(), a.floor(), a.recip(), a.lerp(b, s),
                a.normalize(), a.normalize_or_zero(), a.normalize_or($vector::X), b.try_normalize().unwrap_or(a),
                $vector::splat(a.length()), $vector::splat(a.length_squared() + a.length_recip()),
                $vector::splat(a.distance(b)), $vector::splat(a.distance_squared(b)),
                if a.is_finite() { $vector::NEG_Y } else { $vector::ZERO },
            ]
        }
    )*};
}

common!(of_2 Vec2 f32, of_3 Vec3 f32, of_4 Vec4 f32, of_d2 DVec2 f64, of_d3 DVec3 f64, of_d4 DVec4 f64);

/// What only some vectors have, and products with matrices and quaternions.
macro_rules! particular {
    ($($name:ident $two:ident $three:ident $four:ident $m2:ident $m3:ident $m4:ident $quat:ident),*) => {$(
        #[kernel]
        fn $name(a: $four, b: $four) -> [$four; 8] {
            let (a3, b3) = (a.truncate(), $three::new(b.x, b.y, b.z));
            let (a2, b2) = (a3.truncate(), $two::new(b.x, b.y));
            let (m2, m3) = ($m2::from_cols(a2, b2), $m3::from_cols(a3, b3, a3 * b3));
            let m4 = $m4::from_cols(a, b, a * b, $four::new(b.w, a.z, 1.0, a.x));
            let turn = $quat::from_xyzw(b.x, b.y, b.z, b.w);
            [
                a3.cross(b3).extend(a2.perp_dot(b2)),
                (m2 * m2.transpose() * a2.perp()).extend(m2.mul_vec2(b2).x).extend(0.0),
                (m3 * m3.transpose() * b3).extend(m3.mul_vec3(a3).z),
                m4 * m4.transpose() * b,
                ($m4::IDENTITY * m4).mul_vec4(if m2 == m2 * $m2::IDENTITY && turn != $quat::IDENTITY { a } else { b }),
                m4.transform_point3(b3).extend(0.0),
                m4.transform_vector3(b3).extend(0.0),
                (turn * a3).extend(turn.mul_vec3(b3).y),
            ]
        }
    )*};
}

particular!(single Vec2 Vec3 Vec4 Mat2 Mat3 Mat4 Quat, double DVec2 DVec3 DVec4 DMat2 DMat3 DMat4 DQuat);

#[derive(Soa, Clone, Copy, Debug, Default)]
#[soa(pod)]
pub struct Results {
    single: [[f32; 4]; 8],
    double: [[f64; 4]; 8],
    common: [[f32; 9]; 26],
    common_double: [[f64; 9]; 26],
    integers: [i32; 4],
}

#[kernel]
pub fn operate(_: usize, out: &mut Results, a: &DVec4, b: &DVec4, s: f64) {
    let (a, b) = (*a, *b);
    let (x, y) = (a.as_vec4(), b.as_vec4());
    let (a3, b3, x3, y3) = (a.truncate(), b.truncate(), x.truncate(), y.truncate());
    let (two, three) = (of_2(x3.truncate(), y3.truncate(), s as f32), of_3(x3, y3, s as f32));
    for (k, four) in of_4(x, y, s as f32).iter().enumerate() {
        let (p, q) = (two[k], three[k]);
        out.common[k] = [p.x, p.y, q.x, q.y, q.z, four.x, four.y, four.z, four.w];
    }
    let (two, three) = (of_d2(a3.truncate(), b3.truncate(), s), of_d3(a3, b3, s));
    for (k, four) in of_d4(a, b, s).iter().enumerate() {
        let (p, q) = (two[k], three[k]);
        out.common_double[k] = [p.x, p.y, q.x, q.y, q.z, four.x, four.y, four.z, four.w];
    }
    let (narrow, wide) = (single(x, y), double(a, b));
    for k in 0..8 {
        (out.single[k], out.double[k]) = (narrow[k].to_array(), wide[k].to_array());
    }
    let cell = -(x3.as_ivec3() / 8) * 3 + IVec3::ONE;
    out.integers = cell.extend((b3.truncate().as_uvec2() / UVec2::new(3, 5)).y as i32).to_array();
}

#[test]
fn each_operation_gives_the_bits_that_glam_does() {
    const EDGES: [f64; 8] = [0.0, -0.0, f64::NAN, f64::INFINITY, 1e-42, 1e25, -1.0, -1e300];
    let number = |i: usize| match noise(i) {
        bits if i < 1200 && bits % 4 == 0 => EDGES[(bits >> 8) as usize % EDGES.len()],
        bits => bits as i64 as f64 / 1e18,
    };
    let vector = |i: usize| DVec4::from_array(std::array::from_fn(|k| number(4 * i + k)));
    let a: Vec<_> = (0..300).map(|i| vector(2 * i)).chain([DVec4::ZERO]).collect();
    let b: Vec<_> = (0..300).map(|i| vector(2 * i + 1)).chain([-DVec4::ZERO]).collect();
    let mut expected = vec![Results::default(); a.len()];
    (0..a.len()).for_each(|i| operate(i, &mut expected[i], &a[i], &b[i], 0.3));

    for device in devices() {
        let mut out = DeviceArray::zeroed(&device, a.len()).unwrap();
        let [a, b] = [&a, &b].map(|it| DeviceArray::upload(&device, it).unwrap());
        operate::run(&mut out, &a, &b, 0.3).unwrap();
        assert_same(&device, &out.download().unwrap(), &expected);
    }
}

#[derive(Soa, Clone, Copy, Debug)]
#[soa(pod)]
pub struct Body {
    #[soa(flatten)]
    pos: Vec3,
    #[soa(flatten)]
    colour: Vec4,
    #[soa(flatten)]
    cell: IVec3,
}

#[kernel]
pub fn step(_: usize, mut body: BodyMut<'_>, turn: Mat3, cells: i32) {
    body.pos += turn * body.pos.get() * 0.5;
    body.colour.set(body.colour.get().lerp(Vec4::W, 0.25));
    body.colour *= 2.0;
    *body.colour.x = body.pos.get().length_squared();
    body.cell /= cells;
    *body.cell.z += body.cell.get()[cells as usize / 2];
}

#[test]
fn flattened_members_are_read_and_written_as_their_own_type() {
    let body = |i: i32| {
        let pos = Vec3::new(i as f32, 0.1, -7.0);
        Body { pos, colour: pos.extend(0.3), cell: IVec3::new(i, -i, 9) }
    };
    let (bodies, turn) = ((0..103).map(body).collect::<SoaVec<_>>(), Mat3::from_rotation_z(0.4));
    let mut expected = bodies.to_vec();
    expected.iter_mut().for_each(|body| step(0, body.as_row_mut(), turn, 4));

    for device in devices() {
        let mut there = device.upload(&bodies).unwrap();
        step::run(&mut there, turn, 4).unwrap();
        assert_same(&device, &there.download().unwrap().to_vec(), &expected);

        let cells = there.view().split().rows(|c| c.cell).unwrap();
        let total = expected.iter().map(|body| body.cell).sum::<IVec3>();
        assert_eq!(reduce(cells, IVec3::ZERO, Sum).unwrap(), total);
        let error = step::run(&mut there, turn, 0).unwrap_err();
        assert_eq!(error.to_string(), "kernel `step` failed at row 0: division by zero");
        let error = step::run(&mut there, turn, 6).unwrap_err().to_string();
        assert!(error.ends_with("index 3 is out of range for length 3"), "{error}");
    }
}
