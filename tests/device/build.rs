//! Writes seeded random programs, as row kernels for the differential tests.

use std::fmt::Write;

const PROGRAMS: u64 = 16;
const TYPES: [&str; 10] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"];

struct Generator {
    random: fastrand::Rng,
    /// The name and type of each variable in scope.
    variables: Vec<(String, &'static str)>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    names: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn variable(&mut self, ty: &str) -> String {
        let names: Vec<_> = self
            .variables
            .iter()
            .filter(|(_, own)| *own == ty)
            .map(|(name, _)| name.clone())
            .collect();
        self.pick(&names)
    }

    fn value(&mut self, ty: &'static str, depth: u32) -> String {
        let is_float = ty.starts_with('f');
        if depth == 0 {
            return match self.random.u8(..5) {
                0 if is_float => format!("{:.3}{ty}", self.random.f32() * 9.0),
                0 => format!("{}{ty}", self.random.u8(1..127)),
                _ => self.variable(ty),
            };
        }
        let (a, b) = (self.value(ty, depth - 1), self.value(ty, depth / 2));
        match self.random.u8(..12) {
            0 => {
                let from = self.pick(&TYPES);
                format!("({} as {ty})", self.value(from, depth - 1))
            }
            1 => format!("(if {} {{ {a} }} else {{ {b} }})", self.test(depth - 1)),
            2 => format!(
                "(match {} {{ 0 | 7 => {a}, n @ 1..=99 if n % 2 == 1 => n as {ty}, _ => {b} }})",
                self.value("u8", 1)
            ),
            3 => format!("[{a}, {b}, {a}][{} as usize % 3]", self.variable("u8")),
            // An operand that changes a variable shows the order of evaluation.
            4 => {
                let name = self.variable(ty);
                let op = if is_float { "-" } else { "^" };
                format!("({name} {op} ({{ {name} = {a}; {b} }}) {op} {name})")
            }
            5 => format!("(table[{} as usize % 4] as {ty})", self.variable("u16")),
            6 if is_float => {
                format!("{a}.{}()", self.pick(&["abs", "sqrt", "floor", "round", "fract"]))
            }
            _ if is_float => format!("({a} {} {b})", self.pick(&["+", "-", "*", "/", "*", "+"])),
            6 => format!("({a} {} ({} % 8))", self.pick(&["<<", ">>"]), self.variable("u32")),
            7 => format!("({a} {} ({} >> 1 | 1))", self.pick(&["/", "%"]), self.variable(ty)),
            8 => format!("({a} {} {b})", self.pick(&["&", "|", "^"])),
            _ => format!(
                "{a}.{}({b})",
                self.pick(&[
                    "wrapping_add",
                    "wrapping_sub",
                    "wrapping_mul",
                    "saturating_add",
                    "min"
                ])
            ),
        }
    }

    fn test(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES);
        let test = format!(
            "({}) {} ({})",
            self.value(ty, depth),
            self.pick(&["<", "<=", "==", "!=", ">"]),
            self.value(ty, 0)
        );
        if self.random.u8(..4) == 0 {
            format!("({test} {} {})", self.pick(&["&&", "||"]), self.test(0))
        } else {
            test
        }
    }

    fn block(&mut self, statements: usize, depth: u32) -> String {
        let outer = self.variables.len();
        let text: String = (0..statements).map(|_| self.statement(depth) + "\n").collect();
        self.variables.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES);
        self.names += 1;
        let (name, value) = (format!("v{}", self.names), self.value(ty, 3));
        match self.random.u8(..10) {
            0 if depth > 0 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.test(1),
                self.block(2, depth - 1),
                self.block(2, depth - 1)
            ),
            1 | 2 if depth > 0 => {
                let (end, adapter) = (
                    self.variable("u8"),
                    self.pick(&["", ".rev()", ".step_by(2)", ".skip(1).rev()"]),
                );
                self.loops.push(name.clone());
                let body = self.block(3, depth - 1);
                self.loops.pop();
                format!(
                    "'{name}: for k in (0..{end} % 5){adapter} {{ table[usize::from(k)] ^= 0x55; {body} }}"
                )
            }
            3 if !self.loops.is_empty() => {
                let label = self.pick(&self.loops.clone());
                format!("if {} {{ {} '{label}; }}", self.test(1), self.pick(&["break", "continue"]))
            }
            4 => {
                self.variables.push((name.clone(), ty));
                format!("let mut {name} = {value};")
            }
            5 => format!(
                "{{ let value = {value}; let place = &mut {}; *place = value; }}",
                self.variable(ty)
            ),
            6 => format!("table[{} as usize % 4] ^= {value} as u32;", self.variable("u8")),
            _ => format!("{} = {value};", self.variable(ty)),
        }
    }
}

fn main() {
    // The samples of the manual that launch C++ are ignored where there is no compiler for it.
    println!("cargo::rustc-check-cfg=cfg(cxx)");
    let compiler = std::env::var_os("CXX").unwrap_or("c++".into());
    if std::process::Command::new(compiler).arg("--version").output().is_ok() {
        println!("cargo::rustc-cfg=cxx");
    }

    let mut out = String::new();
    for seed in 0..PROGRAMS {
        let variables = TYPES.iter().map(|&ty| (format!("x_{ty}"), ty)).collect();
        let body = Generator {
            random: fastrand::Rng::with_seed(seed),
            variables,
            loops: Vec::new(),
            names: 0,
        }
        .block(14, 2);
        let (mut start, mut end) = (String::new(), String::new());
        for (k, ty) in TYPES.iter().enumerate() {
            _ = writeln!(
                start,
                "let mut x_{ty} = ({}[0] >> {}) as i64 as {ty};",
                ["a", "b"][k % 2],
                k / 2 * 3
            );
            let bits = if ty.starts_with('f') {
                format!("if x_{ty}.is_nan() {{ 1 }} else {{ x_{ty}.to_bits() }}")
            } else {
                format!("x_{ty}")
            };
            _ = writeln!(end, "out[0] = (out[0] ^ ({bits}) as u64).wrapping_mul(0x100_0000_01b3);");
        }
        _ = writeln!(
            out,
            "#[kernel] fn random_{seed}(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {{\n\
             let mut table = [a[1] as u32, b[1] as u32, i as u32, 7];\n{start}{body}{end}\
             for word in table {{ out[1] = out[1].rotate_left(13) ^ u64::from(word); }}\n}}"
        );
    }
    let cases: String =
        (0..PROGRAMS).map(|seed| format!("case!(random_{seed}, 2, Integers),")).collect();
    _ = writeln!(out, "pub fn cases() -> Vec<Case> {{ vec![{cases}] }}");
    std::fs::write(format!("{}/random.rs", std::env::var("OUT_DIR").unwrap()), out).unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
