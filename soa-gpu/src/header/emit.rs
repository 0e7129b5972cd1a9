//! Writes the C++ for each declared type.

use std::fmt::{self, Write};

use soa_core::shape::{Kind, LeafType, Shape};

use super::names::Scope;
use super::types::{Definition, Spelling, Types};

pub fn definitions(out: &mut impl Write, types: &Types) -> fmt::Result {
    for (name, definition) in &types.list {
        match *definition {
            Definition::Enum(leaf) => enumeration(out, types, name, leaf)?,
            Definition::Struct(shape) => structure(out, types, name, shape)?,
        }
        writeln!(
            out,
            "template <> struct soa::Declared<::soa_types::{name}> {{ static constexpr const char* name = \"{name}\"; }};"
        )?;
    }
    writeln!(out, "\nnamespace soa_types {{}}\nusing namespace soa_types;")
}

fn enumeration(out: &mut impl Write, types: &Types, name: &str, leaf: &LeafType) -> fmt::Result {
    let LeafType::Enum { repr, variants, .. } = *leaf else {
        unreachable!("only enums are listed")
    };
    let repr = types.leaf_type(&LeafType::Number(repr), Spelling::Code);
    writeln!(out, "\nnamespace soa_types {{\nenum class {name} : {repr} {{")?;
    for (name, variant) in
        Scope::claim_all(variants.iter().map(|variant| variant.name)).iter().zip(variants)
    {
        match variant.value {
            value @ 0.. => writeln!(out, "  {name} = {value}u,")?,
            // The least `i64` has no literal.
            value => writeln!(out, "  {name} = {} - 1,", value + 1)?,
        }
    }
    writeln!(out, "}};\n}}")
}

/// The type whose `soa::Shape` describes `shape`.
fn tag(types: &Types, shape: &Shape) -> String {
    match shape.kind() {
        Kind::Leaf(leaf) => {
            let leaf = leaf.expect("each leaf of a `pod` struct has a type");
            format!("::soa::Leaf<{}>", types.leaf_type(leaf, Spelling::Code))
        }
        Kind::Array { element, len } => format!("::soa::Flat<{}, {len}>", tag(types, element)),
        Kind::Struct { .. } => {
            format!("::soa_types::{}", types.struct_name(shape).expect("members come first"))
        }
    }
}

fn structure(out: &mut impl Write, types: &Types, name: &str, shape: &Shape) -> fmt::Result {
    // C++ has no values of size zero, so such fields are left out. They keep their place in the table.
    let mut members = Vec::new();
    let mut column = 0;
    for (name, field) in Scope::claim_all(shape.fields().iter().map(|field| field.name))
        .into_iter()
        .zip(shape.fields())
    {
        if field.shape.size() > 0 {
            members.push((name, tag(types, field.shape), column));
        }
        column += field.shape.column_count();
    }
    let each = |line: &dyn Fn(&str, &str, usize) -> String| -> String {
        members.iter().map(|(name, tag, column)| line(name, tag, *column)).collect()
    };
    let values = each(&|name, tag, _| format!("  ::soa::Shape<{tag}>::Value {name};\n"));
    let borrows = each(&|name, tag, _| format!("  ::soa::Borrow<{tag}, soa_access> {name};\n"));
    let loads = each(&|name, _, _| format!("    soa_row.{name} = this->{name};\n"));
    let stores = each(&|name, _, _| format!("    this->{name} = soa_row.{name};\n"));
    let builds = each(&|_, tag, column| {
        format!("      Shape<{tag}>::borrow<Access>(table + {column}, n),\n")
    });
    let advances =
        each(&|_, tag, column| format!("    Shape<{tag}>::advance(table + {column}, rows);\n"));
    let path = format!("::soa_types::{name}");
    write!(
        out,
        "
namespace soa_types {{
struct {name} {{
{values}}};
}}
template <class soa_access>
struct soa::soa_proxy<{path}, soa_access> {{
{borrows}
  SOA_INLINE operator {path}() const {{
    {path} soa_row;
{loads}    return soa_row;
  }}
  SOA_INLINE void operator=(const {path}& soa_row) const {{
{stores}  }}
  SOA_INLINE void operator=(const soa_proxy& soa_other) const {{ *this = soa_other.operator {path}(); }}
}};
template <>
struct soa::Shape<{path}> {{
  static constexpr u64 count = {column};
  using Value = {path};

  template <class Access>
  SOA_INLINE static soa_proxy<Value, Access> borrow(void* const* table, u64 n) {{
    return {{
{builds}    }};
  }}
  SOA_INLINE static void advance(void** table, u64 rows) {{
{advances}  }}
}};
"
    )
}
