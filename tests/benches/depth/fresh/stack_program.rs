//! A peephole optimiser for a typed stack machine, which must keep the result of a program.
//!
//! Fault: exchanging the operands of `Less` is rewritten as negating its result, which is wrong when they
//! are equal.
//!
//! Least input: four instructions. Two of them put the same number on the stack, then come `Swap` and `Less`.

use Op::{Add, Discard, Duplicate, Greater, Less, Not, Push, Select, Subtract, Swap};
use Value::{Bool, Int};

#[derive(Clone, Copy, Debug, PartialEq, morphcheck::Input)]
enum Value {
    Int(i32),
    Bool(bool),
}

#[derive(Clone, Copy, Debug, morphcheck::Input)]
enum Op {
    Push(Value),
    Discard,
    Duplicate,
    Swap,
    Add,
    Subtract,
    Less,
    Greater,
    Not,
    Select,
}

/// The one value that a program leaves, or `None` if it is ill-typed. Types never depend on values.
fn run(program: &[Op]) -> Option<Value> {
    let mut stack = Vec::new();
    for op in program {
        let (taken, results) = match (*op, stack.as_slice()) {
            (Push(value), _) => (0, vec![value]),
            (Discard, [.., _]) => (1, vec![]),
            (Duplicate, &[.., top]) => (0, vec![top]),
            (Swap, &[.., a, b]) => (2, vec![b, a]),
            (Add, &[.., Int(a), Int(b)]) => (2, vec![Int(a.wrapping_add(b))]),
            (Subtract, &[.., Int(a), Int(b)]) => (2, vec![Int(a.wrapping_sub(b))]),
            (Less, &[.., Int(a), Int(b)]) => (2, vec![Bool(a < b)]),
            (Greater, &[.., Int(a), Int(b)]) => (2, vec![Bool(a > b)]),
            (Not, &[.., Bool(flag)]) => (1, vec![Bool(!flag)]),
            (Select, &[.., Int(a), Int(b), Bool(flag)]) => (3, vec![Int(if flag { a } else { b })]),
            _ => return None,
        };
        stack.truncate(stack.len() - taken);
        stack.extend(results);
    }
    stack.pop().filter(|_| stack.is_empty())
}

/// What two instructions in a row can be replaced with.
fn rewrite(first: Op, second: Op) -> Option<&'static [Op]> {
    match (first, second) {
        (Push(_) | Duplicate, Discard) | (Swap, Swap) | (Not, Not) | (Push(Int(0)), Add | Subtract) => {
            Some(&[])
        }
        (Not, Discard) => Some(&[Discard]),
        (Swap, Add) => Some(&[Add]),
        (Swap, Less) => Some(if crate::is_buggy() { &[Less, Not] } else { &[Greater] }),
        (Swap, Greater) => Some(&[Less]),
        _ => None,
    }
}

#[morphcheck::metamorphic(
    requires(run(program).is_some()),
    ensures(run(&out) == run(program) && out.len() <= program.len()),
    runtime = false,
)]
fn optimise(program: &[Op]) -> Vec<Op> {
    let mut pending: Vec<Op> = program.iter().rev().copied().collect();
    let mut done = Vec::new();
    while let Some(op) = pending.pop() {
        if let Some(replacement) = done.last().and_then(|last| rewrite(*last, op)) {
            done.pop();
            pending.extend(replacement.iter().rev());
        } else {
            done.push(op);
        }
    }
    done
}

#[test]
fn the_fault_is_real() {
    let program = [Push(Int(1)), Push(Int(1)), Swap, Less];
    assert!(run(&program).is_some());
    assert_eq!(run(&optimise(&program)) != run(&program), crate::is_buggy());
}
