//! glam's operators and methods. `rows::native::glam` has the CPU side, which lists them.

use super::emitter::{Emitter, Flow, Place, Value};
use super::ty::{Of, Ty};

/// The calls whose first argument need not be one of glam's types.
const CONSTRUCTORS: [&str; 5] = ["new", "from_cols", "from_xyzw", "splat", "from_array"];
const OPERATORS: [&str; 5] = ["Add", "Sub", "Mul", "Div", "Neg"];

/// The device source, for the instructions that glam uses on this host.
pub fn source() -> String {
    // With glam's feature `scalar-math`, a `Vec4` is four plain floats.
    let is_register = align_of::<glam::Vec4>() == 16;
    let [sse2, neon] =
        [cfg!(target_feature = "sse2"), cfg!(target_arch = "aarch64")].map(|it| it && is_register);
    let text = include_str!("glam.cuh");
    format!("#define SOA_GLAM_SSE2 {sse2}\n#define SOA_GLAM_NEON {neon}\n{text}")
}

/// The name of one of glam's types, or of the type behind its proxy.
fn name_of(ty: &Ty) -> Option<&'static str> {
    let (Ty::Struct(Of(shape)) | Ty::Row(Of(shape))) = ty else { return None };
    shape.type_name().strip_prefix("glam::")?.rsplit("::").next()
}

fn is_glam(ty: &Ty) -> bool {
    name_of(ty).is_some()
}

/// Whether a built-in call is for [`Emitter::on_glam`].
pub fn takes(name: &str, receiver: &Ty, output: &Ty) -> bool {
    is_glam(receiver)
        || is_glam(output) && (CONSTRUCTORS.contains(&name) || OPERATORS.contains(&name))
}

/// The same bytes, with an array for each struct.
fn as_arrays(ty: &Ty) -> Ty {
    match (ty, ty.parts()) {
        (Ty::Struct(_), parts) => Ty::Array(as_arrays(&parts[0]).into(), parts.len()),
        _ => ty.clone(),
    }
}

impl Emitter {
    pub fn on_glam(
        &mut self,
        name: &str,
        receiver: &Place,
        arguments: &[Value],
        output: Ty,
    ) -> Flow<Value> {
        let mut all = vec![self.peek(receiver)];
        all.extend(arguments.iter().cloned().map(Self::plain));
        let is_vector = name_of(&receiver.ty).is_none_or(|name| name.contains("Vec"));
        let parts = match name {
            "get" => return self.load_row(receiver),
            "set" => {
                let value = self.hold("", &arguments[0]);
                return self.store_row(receiver, &value).map(|()| Value::unit());
            }
            "new" | "from_cols" | "from_xyzw" => all,
            "splat" => vec![all.remove(0); output.parts().len()],
            "from_array" | "to_array" | "truncate" | "extend" => self.converted(&all, &output)?,
            _ if name.starts_with("as_") => self.converted(&all, &output)?,
            _ if is_vector && OPERATORS.contains(&name) => {
                let each = |(k, ty)| {
                    let own: Vec<_> = all.iter().map(|it| self.component(it, k)).collect();
                    let first = self.hold("", &own[0]);
                    self.builtin(name, first, &own[1..], ty)
                };
                output.parts().into_iter().enumerate().map(each).collect::<Flow<_>>()?
            }
            "Mul" | "mul_vec2" | "mul_vec3" | "mul_vec4" => {
                return Ok(self.call_glam("times", &all, output));
            }
            _ => return Ok(self.call_glam(name, &all, output)),
        };
        self.build(output, &parts)
    }

    /// Component `k` of a vector or an array. A number stands for each.
    fn component(&mut self, value: &Value, k: usize) -> Value {
        if let Ty::Scalar(_) = value.ty {
            return value.clone();
        }
        let part = self.part(&Place::local(value.code.clone(), value.ty.clone()), k);
        self.peek(&part)
    }

    /// The components of all `values` in a row, as many as `output` has, each cast to its type.
    fn converted(&mut self, values: &[Value], output: &Ty) -> Flow<Vec<Value>> {
        let sources =
            values.iter().flat_map(|it| (0..it.ty.parts().len().max(1)).map(move |k| (it, k)));
        let cast = |((value, k), ty)| {
            let component = self.component(value, k);
            self.cast(&component, ty)
        };
        sources.zip(output.parts()).map(cast).collect()
    }

    /// A call into glam.cuh.
    fn call_glam(&mut self, function: &str, arguments: &[Value], output: Ty) -> Value {
        self.types.has_glam = true;
        let passed = |it: &Value| {
            format!("from_bytes<{}>({})", self.types.name(&as_arrays(&it.ty)), it.code)
        };
        let passed = arguments.iter().map(passed).collect::<Vec<_>>().join(", ");
        let result = self.types.name(&output);
        self.now(format!("from_bytes<{result}>(glam::{function}({passed}))"), output)
    }
}
