//! Looking calls up: by the objects that they take and give, and their literals.

use std::cell::RefCell;
use std::collections::HashMap;

use super::messages::{Hold, Mission};
use crate::draw::Constants;
use crate::engine::{Literal, Literals, Spec};
use crate::frontend::literals;
use crate::support::stable_hash;

/// The functions within this many lines share their literals.
const LINES: u32 = 40;
/// How many of the nearest literals plain draws use.
const MAX_CONSTANTS: usize = 24;

pub(super) struct Nearby {
    pub(super) literals: Literals,
    pub(super) constants: Constants,
}

pub(super) struct Catalogue<'a> {
    pub(super) mission: &'a Mission,
    /// For each kind of object: the calls that give one, take one, change one, and check its laws. Each comes with the
    /// position of that product or argument.
    pub(super) makers: Vec<Vec<(usize, usize)>>,
    pub(super) users: Vec<Vec<(usize, usize)>>,
    pub(super) changers: Vec<Vec<(usize, usize)>>,
    pub(super) laws: Vec<Vec<(usize, usize)>>,
    /// The calls of each family.
    pub(super) families: Vec<Vec<usize>>,
    nearby: RefCell<HashMap<u64, &'static Nearby>>,
}

impl<'a> Catalogue<'a> {
    pub(super) fn new(mission: &'a Mission) -> Self {
        let [mut makers, mut users, mut changers, mut laws] =
            [(); 4].map(|()| vec![Vec::new(); mission.kinds]);
        let mut families: Vec<Vec<usize>> = Vec::new();
        for (call, shape) in mission.calls.iter().enumerate() {
            shape.products.iter().enumerate().for_each(|(at, product)| makers[product.kind].push((call, at)));
            for (at, usage) in shape.objects.iter().enumerate() {
                users[usage.kind].push((call, at));
                if shape.laws > 0 {
                    laws[usage.kind].push((call, at));
                } else if usage.hold == Hold::Unique {
                    changers[usage.kind].push((call, at));
                }
            }
            families.resize(families.len().max(shape.family + 1), Vec::new());
            families[shape.family].push(call);
        }
        Self { mission, makers, users, changers, laws, families, nearby: RefCell::default() }
    }

    /// The literals of the package, those nearest to the call's function first.
    pub(super) fn nearby(&self, call: usize) -> &'static Nearby {
        let shape = &self.mission.calls[call];
        let read = || {
            let spec = Spec { file: &shape.file, line: shape.line, ..Spec::PLAIN };
            let literals = literals::of(&spec, &self.mission.package);
            let (mut texts, mut integers, mut floats) = (Vec::new(), Vec::new(), Vec::new());
            for literal in
                literals.texts.iter().take(MAX_CONSTANTS).chain(literals.numbers.iter().take(MAX_CONSTANTS))
            {
                match *literal {
                    Literal::Text(text) => texts.push(text.as_str()),
                    Literal::Number(whole, value) if value.fract() == 0.0 => integers.push(*whole),
                    Literal::Number(_, value) => floats.push(*value),
                }
            }
            let constants =
                Constants { integers: integers.leak(), floats: floats.leak(), texts: texts.leak() };
            &*Box::leak(Box::new(Nearby { literals, constants }))
        };
        let place = stable_hash((shape.line / LINES).into(), &shape.file);
        self.nearby.borrow_mut().entry(place).or_insert_with(read)
    }
}
