//! The lowered form of a function: operations on scalars. A vector or struct takes one register for each scalar in it.

use super::Float;
use crate::terms::{Operator, Width};

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(u32),
    /// An index into [`Function::constants`].
    Constant(u32),
    /// The address at this offset in the frame.
    Local(u32),
}

/// An index into [`Function::edges`].
pub type Edge = u32;

#[derive(Clone, Copy, Debug)]
pub enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

#[derive(Debug)]
pub enum Op {
    Move {
        to: u32,
        from: Operand,
    },
    Binary {
        to: u32,
        operator: Operator,
        width: Width,
        a: Operand,
        b: Operand,
    },
    Resize {
        to: u32,
        from: Operand,
        widths: [Width; 2],
        is_signed: bool,
    },
    Concat {
        to: u32,
        high: Operand,
        low: Operand,
        widths: [Width; 2],
    },
    Select {
        to: u32,
        condition: Operand,
        a: Operand,
        b: Operand,
        width: Width,
    },
    Count {
        to: u32,
        what: Count,
        operand: Operand,
        width: Width,
    },
    Float {
        to: u32,
        float: Box<Float>,
        operands: [Operand; 3],
    },
    Load {
        to: u32,
        address: Operand,
        width: Width,
    },
    Store {
        value: Operand,
        address: Operand,
        width: Width,
    },
    Copy {
        to: Operand,
        from: Operand,
        length: Operand,
    },
    Fill {
        to: Operand,
        byte: Operand,
        length: Operand,
    },
    Jump(Edge),
    /// The edges for false and true.
    Branch {
        condition: Operand,
        edges: [Edge; 2],
    },
    Switch {
        value: Operand,
        width: Width,
        cases: Box<[(u128, Edge)]>,
        otherwise: Edge,
    },
    Call(Box<Call>),
    Return(Box<[Operand]>),
    /// Loads the exception that is being unwound.
    LandingPad {
        to: u32,
    },
    Resume(Operand),
    /// Records a gap with this reason, and continues.
    Gap(&'static str),
    /// Stops the run with this reason.
    Stuck(Box<str>),
}

#[derive(Debug)]
pub struct Call {
    pub callee: Operand,
    pub arguments: Box<[Operand]>,
    /// The registers that receive the return value.
    pub results: std::ops::Range<u32>,
    pub unwind: Option<Edge>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub symbol: usize,
    pub ops: Vec<Op>,
    /// For each operation, the number of its debug location, or 0.
    pub locations: Vec<u32>,
    /// For each edge, the index of its target operation.
    pub edges: Vec<u32>,
    /// The edges that lead to the panic of a compiler-inserted check, such as a bounds check.
    pub failed_checks: Vec<Edge>,
    pub constants: Vec<u128>,
    /// The number of registers. The first ones hold the parameters.
    pub registers: u32,
    pub parameters: u32,
    pub frame_size: u32,
    pub frame_alignment: u32,
}
