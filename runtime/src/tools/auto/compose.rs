//! Writing a new program, or changing one that was kept.

use super::catalogue::Catalogue;
use super::costs::Costs;
use super::harness::Harness;
use super::messages::{Hold, MAX_PRODUCTS, ObjectUse, Product};
use super::program::{Statement, name_of};
use super::stock::Stock;
use crate::draw::Chooser;
use crate::engine::{Literal, Mutator};
use crate::input::Drawable;
use crate::tools::guided::Sides;
use crate::value::{ListKind, Outline, Value};

/// A program stops growing at this many calls.
const MAX_CALLS: usize = 40;
/// How deep it goes for the objects that a call needs, the objects that those need, and so on.
const MAX_DEPTH: usize = 5;

pub(super) struct Composer<'a> {
    pub(super) harness: Harness,
    pub(super) catalogue: &'a Catalogue<'a>,
    pub(super) stock: &'a Stock,
    pub(super) costs: &'a Costs,
    /// Texts that calls have returned.
    pub(super) texts: &'a [Literal],
    pub(super) chooser: &'a mut Chooser,
    pub(super) program: Vec<Statement>,
    /// No statement has this label, or a higher one.
    pub(super) next_label: usize,
}

impl Composer<'_> {
    fn any<T: Copy>(&mut self, among: &[T]) -> Option<T> {
        among.get(self.chooser.below(among.len().max(1))).copied()
    }

    /// The name and kind of each object that the program may leave. Only a run can tell which it does.
    fn expected(&self) -> Vec<(usize, Product)> {
        let mut live: Vec<(usize, Product)> = Vec::new();
        for Statement { call, label, objects, .. } in &self.program {
            let shape = &self.catalogue.mission.calls[*call];
            for (moved, _) in
                objects.iter().zip(&shape.objects).filter(|(_, usage)| usage.hold == Hold::Owned)
            {
                live.retain(|(name, _)| name != moved);
            }
            live.extend(
                shape.products.iter().enumerate().map(|(at, product)| (name_of(*label, at), *product)),
            );
        }
        live
    }

    /// Appends a copy of these statements under new labels. Returns what is added to the name of each of their objects.
    fn append(&mut self, statements: &[Statement]) -> usize {
        let offset = self.next_label;
        for statement in statements {
            let objects = statement.objects.iter().map(|name| name + name_of(offset, 0)).collect();
            let label = statement.label + offset;
            self.next_label = self.next_label.max(label + 1);
            self.program.push(Statement { label, objects, ..statement.clone() });
        }
        name_of(offset, 0)
    }

    /// Makes an object as another was made, but perhaps for one value. Comparisons go wrong on nearly equal objects.
    fn twin(&mut self, name: usize) -> usize {
        let (mut needed, mut history) = (vec![name / MAX_PRODUCTS], Vec::new());
        for statement in self.program.iter().rev() {
            let uses = statement.objects.iter().zip(&self.catalogue.mission.calls[statement.call].objects);
            let changes = |(name, usage): (&usize, &ObjectUse)| {
                usage.hold == Hold::Unique && needed.contains(&(name / MAX_PRODUCTS))
            };
            if needed.contains(&statement.label) || uses.into_iter().any(changes) {
                needed.extend(statement.objects.iter().map(|name| name / MAX_PRODUCTS));
                history.insert(0, statement.clone());
            }
        }
        let (start, name) = (self.program.len(), name + self.append(&history));
        match self.chooser.below(8) {
            0 => {}
            1 | 2 => self.respell(start),
            // Two ways to fill a set often give equal ones.
            3 if history.len() > 2 => {
                let at = start + 1 + self.chooser.below(history.len() - 2);
                self.program.swap(at, at + 1);
            }
            _ => _ = self.change_values(start, &[]),
        }
        name
    }

    /// Writes the texts from this statement on in another way, which often means the same.
    fn respell(&mut self, start: usize) {
        let way = self.chooser.below(6);
        for value in self.program[start..].iter_mut().flat_map(|statement| &mut statement.values) {
            let Some(text) =
                String::decode(value).filter(|_| matches!(value, Value::List(ListKind::Text, _)))
            else {
                continue;
            };
            *value = Value::text(&match way {
                0 | 1 => text.to_uppercase(),
                2 => text.to_lowercase(),
                3 => format!("0{text}"),
                4 => text + "0",
                _ => text + " ",
            });
        }
    }

    /// The name of an object for an argument. It appends the calls that make one, unless it takes one that is there.
    fn obtain(&mut self, usage: &ObjectUse, depth: usize) -> Option<usize> {
        if self.chooser.one_in(3) || self.program.len() > MAX_CALLS {
            let mut live = self.expected();
            live.retain(|(_, product)| product.kind == usage.kind && product.hold.allows(usage.hold));
            if let Some((name, _)) = self.any(&live) {
                return Some(name);
            }
        }
        let known = self.stock.choose(usage.kind, usage.hold, self.chooser);
        if let Some(known) = known.filter(|_| depth > 1 || !self.chooser.one_in(4)) {
            return Some(known.name + self.append(&known.program));
        }
        let (makers, calls) = (&self.catalogue.makers[usage.kind], &self.catalogue.mission.calls);
        let tries = (0..2 + 4 * depth).filter_map(|_| self.any(makers));
        let fitting = tries.filter(|&(call, at)| calls[call].products[at].hold.allows(usage.hold));
        let (call, at) = fitting.min_by_key(|&(call, _)| calls[call].objects.len())?;
        Some(name_of(self.add_call(call, None, depth + 1)?, at))
    }

    /// Appends a call, after those that its objects need, and returns its label. `given` names one of its objects.
    pub(super) fn add_call(
        &mut self,
        call: usize,
        given: Option<(usize, usize)>,
        depth: usize,
    ) -> Option<usize> {
        if depth > MAX_DEPTH || self.program.len() > 2 * MAX_CALLS || self.costs.is_resting(call) {
            return None;
        }
        let (uses, mut objects) = (&self.catalogue.mission.calls[call].objects, Vec::new());
        for (at, usage) in uses.iter().enumerate() {
            let like = uses[..at].iter().rposition(|earlier| earlier.kind == usage.kind);
            let name = match (given, like) {
                (Some((position, name)), _) if position == at => name,
                (_, Some(like)) if self.chooser.one_in(3) => self.twin(objects[like]),
                _ => self.obtain(usage, depth)?,
            };
            objects.push(name);
        }
        let (label, values) = (self.next_label, self.draw_values(call));
        self.next_label += 1;
        self.program.push(Statement { call, label, objects, values });
        Some(label)
    }

    fn plain_values(&mut self, call: usize) -> Value {
        let types = self.catalogue.mission.calls[call].values.iter();
        Value::Tuple(types.map(|&ty| (self.harness.types[ty].draw)(self.chooser)).collect())
    }

    /// A random text is seldom one that the crate accepts, so most come from its sources or from its own results.
    fn draw_values(&mut self, call: usize) -> Vec<Value> {
        let mut root = self.plain_values(call);
        for _ in 0..root.count(&Value::is_text_or_bytes).min(3) {
            let literals = &self.catalogue.nearby(call).literals;
            let literal = match self.chooser.below(8) {
                0..=3 => literals.any_text(self.chooser),
                4 => self.texts.get(self.chooser.below(self.texts.len().max(1))),
                _ => None,
            };
            literal
                .map(|literal| Mutator { chooser: self.chooser, literals }.put_literal(&mut root, literal));
        }
        root.children_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Mutates the values of one statement from `start` on, and more likely of a late one.
    pub(super) fn change_values(&mut self, start: usize, hints: &[Sides]) -> Option<()> {
        let can_change = |&at: &usize| {
            !self.program[at].values.is_empty() && !self.costs.is_resting(self.program[at].call)
        };
        let changeable: Vec<usize> = (start..self.program.len()).filter(can_change).collect();
        let at = self.any(&changeable)?.max(self.any(&changeable)?);
        let call = self.program[at].call;
        let donor = Value::Tuple(self.draw_values(call));
        let mut root = Value::Tuple(std::mem::take(&mut self.program[at].values));
        let mut mutator = Mutator { chooser: self.chooser, literals: &self.catalogue.nearby(call).literals };
        match mutator.chooser.below(4) {
            0 if !hints.is_empty() => {
                let among = [4, 16, usize::MAX][mutator.chooser.below(3)].min(hints.len());
                let hint = &hints[mutator.chooser.below(among)];
                mutator.follow(&mut root, hint);
            }
            1 => mutator.change_part(&mut root, &donor),
            _ => {
                let outline = Outline::of(root.children());
                mutator.edit(&mut root, &outline, &donor);
            }
        }
        self.program[at].values = std::mem::take(root.children_mut()?);
        Some(())
    }

    /// Appends calls on one of the program's objects: first those that change it, and at the end one that judges it.
    pub(super) fn follow_up(&mut self, count: usize) -> Option<()> {
        let live = self.expected();
        let newest = live.len().saturating_sub(if self.chooser.one_in(2) { 2 } else { usize::MAX });
        let (name, Product { kind, .. }) = self.any(&live[newest..])?;
        let Catalogue { changers, laws, users, .. } = self.catalogue;
        let mut last = None;
        for left in (0..count).rev().take(MAX_CALLS.saturating_sub(self.program.len())) {
            let chosen = match self.chooser.below(4) {
                0 | 1 if left > 0 => self.any(&changers[kind]),
                // Storage grows and wraps around when one call is repeated.
                2 if left > 0 => last,
                0 => self.any(&laws[kind]),
                _ => None,
            };
            last = chosen.or_else(|| self.any(&users[kind]));
            let (call, at) = last?;
            self.add_call(call, Some((at, name)), 1);
        }
        Some(())
    }

    /// Changes which calls are made.
    pub(super) fn change_calls(&mut self) {
        let (at, count) = (self.chooser.below(self.program.len()), 1 + self.chooser.below(3));
        match self.chooser.below(8) {
            0 => _ = self.program.remove(at),
            1 if self.program.len() < MAX_CALLS => {
                let copy = Statement { label: self.next_label, ..self.program[at].clone() };
                self.next_label += 1;
                self.program.insert(at, copy);
            }
            2..=4 => {
                let rest = self.program.split_off(at + 1);
                self.follow_up(count);
                self.program.extend(rest.into_iter().skip(self.chooser.below(2)));
            }
            _ => _ = self.follow_up(count),
        }
    }
}
