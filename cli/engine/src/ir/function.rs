//! Lowers a whole function: its parameters, blocks and edges.

use rustc_hash::FxHashMap;

use super::builder::{Builder, Lanes};
use super::cursor::{Cursor, ParseError};
use super::{Function, Module, Op};

/// The panic functions that compiler-inserted checks call when they fail.
const FAILED_CHECKS: [&str; 4] = ["panic_const", "panic_bounds_check", "panic_misaligned", "panic_null"];

/// A `phi` instruction: its result registers, and its value for each predecessor block.
type Phi<'t> = (Lanes, Vec<(&'t str, Lanes)>);

#[derive(Default)]
struct Block<'t> {
    start: u32,
    phis: Vec<Phi<'t>>,
    is_failed_check: bool,
}

/// Splits a function body into labels and instructions. A `switch` or an `invoke` spans several lines.
fn statements(mut body: &str) -> impl Iterator<Item = &str> {
    let is_continuation = |rest: &str| {
        rest.starts_with("  ]") || (rest.starts_with("   ") && !rest.trim_start().starts_with('#'))
    };
    let all = std::iter::from_fn(move || {
        let end = body
            .match_indices('\n')
            .map(|(index, _)| index + 1)
            .find(|&end| !is_continuation(&body[end..]))?;
        let statement;
        (statement, body) = body.split_at(end);
        Some(statement)
    });
    all.filter(|statement| !statement.trim_start().starts_with([';', '#']) && !statement.trim().is_empty())
}

/// Lowers a function. An unsupported instruction becomes [`Op::Stuck`], so it only stops the paths that reach it.
pub(super) fn lower<'t>(module: &Module<'t>, symbol: usize, text: &'t str) -> Result<Function, ParseError> {
    let (header, body) = text.split_once('\n').unwrap_or((text, ""));
    let mut builder = Builder::new(module, symbol);
    let mut cursor = Cursor::new(&header[header.find('@').unwrap_or(0)..]);
    cursor.named("@");
    cursor.expect("(")?;
    cursor.list(")", |cursor| builder.read_typed(cursor))?;
    builder.function.parameters = builder.function.registers;
    let mut blocks = FxHashMap::<&str, Block<'_>>::default();
    for statement in statements(body) {
        let mut cursor = Cursor::new(statement);
        if !statement.starts_with(' ') {
            builder.block = cursor.name();
            blocks.insert(
                builder.block,
                Block { start: builder.function.ops.len() as u32, ..Block::default() },
            );
            continue;
        }
        let location =
            statement.rsplit_once("!dbg !").and_then(|(_, number)| Cursor::new(number).number().ok());
        builder.location = location.unwrap_or(0) as u32;
        let (name, _) = (cursor.named("%"), cursor.eat("="));
        let block = blocks.entry(builder.block).or_default();
        block.is_failed_check |=
            statement.contains("panicking") && FAILED_CHECKS.iter().any(|name| statement.contains(name));
        let lowered = match name {
            Some(name) if cursor.eat("phi ") => {
                builder.phi(name, &mut cursor).map(|phi| block.phis.push(phi))
            }
            _ => builder.instruction(name, &mut cursor),
        };
        if let Err(what) = lowered {
            builder.push(Op::Stuck(format!("it has code that is not understood: {what}").into()));
        }
    }
    builder.link(&blocks)?;
    Ok(builder.function)
}

impl<'t> Builder<'_, 't> {
    fn phi(&mut self, name: &'t str, cursor: &mut Cursor<'t>) -> Result<Phi<'t>, ParseError> {
        let (ty, mut sources) = (self.module.read_type(cursor)?, Vec::new());
        while cursor.eat("[") {
            let value = self.read_value(cursor, &ty)?;
            sources.push((cursor.label()?, value));
            cursor.expect("]")?;
            cursor.eat(",");
        }
        Ok((self.lookup(name, &ty), sources))
    }

    /// Resolves the target of each edge. An edge into a block with `phi`s first runs moves that set them all
    /// simultaneously.
    fn link(&mut self, blocks: &FxHashMap<&str, Block<'t>>) -> Result<(), ParseError> {
        self.location = 0;
        let edges = std::mem::take(&mut self.edges);
        self.function.edges = vec![0; edges.len()];
        for (edge, [from, to]) in edges.into_iter().enumerate() {
            let block = blocks.get(to).ok_or_else(|| format!("the block `{to}`"))?;
            self.function.failed_checks.extend(block.is_failed_check.then_some(edge as u32));
            if block.phis.is_empty() {
                self.function.edges[edge] = block.start;
                continue;
            }
            self.function.edges[edge] = self.function.ops.len() as u32;
            let mut temporaries = Vec::new();
            for (registers, sources) in &block.phis {
                let is_source = |name: &str| name == from || (from.is_empty() && !blocks.contains_key(name));
                let source = sources.iter().find(|(name, _)| is_source(name)).ok_or("a `phi`")?;
                temporaries.push((
                    registers,
                    source.1.iter().map(|&from| self.compute(|to| Op::Move { to, from })).collect::<Lanes>(),
                ));
            }
            temporaries.into_iter().for_each(|(registers, values)| self.assign(registers, &values));
            self.push(Op::Jump(self.function.edges.len() as u32));
            self.function.edges.push(block.start);
        }
        Ok(())
    }
}
