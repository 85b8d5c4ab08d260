//! Lowers calls of functions, intrinsics and inline assembly.

use super::builder::Builder;
use super::constants::is_value;
use super::cursor::{Cursor, ParseError};
use super::types::Type;
use super::{Call, Kind, Op, Operand};

/// Intrinsics that are only hints to the optimiser, and can be skipped.
const HINTS: [&str; 7] =
    ["lifetime.", "assume", "experimental.noalias", "dbg.", "prefetch", "sideeffect", "x86.sse2.pause"];

impl<'t> Builder<'_, 't> {
    pub(super) fn call(&mut self, name: Option<&'t str>, cursor: &mut Cursor<'t>) -> Result<(), ParseError> {
        let returns = self.module.read_type(cursor)?;
        // A variadic call lists its parameter types here.
        cursor.skip_group();
        cursor.skip_until(is_value);
        let direct = { *cursor }.named("@").unwrap_or("");
        let intrinsic = direct.strip_prefix("llvm.");
        let mut ends = Cursor::new(cursor.rest().rsplit_once("\n          to ").map_or("", |(_, ends)| ends));
        let normal = if ends.rest().is_empty() { None } else { Some(self.edge(&mut ends)?) };
        let lanes = if cursor.eat("asm") {
            // `black_box` and fences are empty assembly. `cpuid` reports no features, so libraries use their portable
            // code.
            cursor.skip_until(|_| false);
            match cursor.name() {
                "" if name.is_none() => Vec::new(),
                code if code.contains("cpuid") => {
                    self.push(Op::Gap("it asks what the CPU can do, and only the plainest one was tried"));
                    vec![self.constant(0); returns.scalars().len()]
                }
                _ => return Err("inline assembly".into()),
            }
        } else if intrinsic.is_some_and(|name| HINTS.iter().any(|hint| name.starts_with(hint))) {
            Vec::new()
        } else {
            let callee = self.read_value(cursor, &Type::Bits(64))?[0];
            if cursor.rest().contains(" byval(") {
                return Err("a C struct that is passed by value".into());
            }
            cursor.expect("(")?;
            let arguments = cursor.list(")", |cursor| self.read_typed(cursor))?;
            let is_declared = self
                .module
                .numbers
                .get(direct)
                .is_some_and(|&index| matches!(self.module.symbols[index].kind, Kind::Declared));
            match (intrinsic, is_declared.then(|| self.math_call(direct, &arguments)).flatten()) {
                (_, Some(lanes)) => lanes,
                (Some(intrinsic), _) => self.intrinsic(intrinsic, &arguments, &returns)?,
                _ => {
                    let unwind = if ends.eat("unwind") { Some(self.edge(&mut ends)?) } else { None };
                    let arguments = arguments.into_iter().flat_map(|(_, lanes)| lanes).collect();
                    let results = self.registers(returns.scalars().len());
                    self.push(Op::Call(Box::new(Call {
                        callee,
                        arguments,
                        results: results.clone(),
                        unwind,
                    })));
                    results.map(Operand::Register).collect()
                }
            }
        };
        if let Some(name) = name {
            self.define(name, lanes);
        }
        normal.into_iter().for_each(|edge| self.push(Op::Jump(edge)));
        Ok(())
    }
}
