//! Changing the shape of a value of derived types.

use super::Mutator;
use super::repair::twins;
use crate::value::{RecordType, Value};

fn has_variants(node: &Value) -> bool {
    matches!(node, Value::Record(record) if matches!(&record.ty, Some(ty) if ty.variants > 1))
}

fn is_of(node: &Value, ty: &RecordType) -> bool {
    matches!(node, Value::Record(record) if matches!(&record.ty, Some(own) if own.type_name == ty.type_name))
}

impl Mutator<'_> {
    /// A record with variants that `wanted` accepts. It is mostly of the outermost type, as a term holds more nodes of
    /// types than of terms, and a red-black tree has as many colours as nodes.
    fn record<'v>(
        &mut self,
        root: &'v mut Value,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<(&'v mut Value, RecordType)> {
        let main = *root.nth(&mut 0, &has_variants)?.record_type()?;
        let is_main = !self.chooser.one_in(4);
        let node = self.pick_mut(root, &|node| {
            (if is_main { is_of(node, &main) } else { has_variants(node) }) && wanted(node)
        })?;
        let ty = *node.record_type()?;
        Some((node, ty))
    }

    /// A record to replace. It is often one with no other inside, so that trees grow more often than they shrink.
    fn target<'v>(&mut self, root: &'v mut Value) -> Option<(&'v mut Value, RecordType)> {
        let is_any = self.chooser.one_in(3);
        self.record(root, &|node| is_any || matches!(node.children(), [] | [Value::Int(_) | Value::Bool(_)]))
    }

    /// A small new value of the type, which is not of the variant with the rank `other_than`.
    fn small(&mut self, ty: RecordType, other_than: Option<usize>) -> Value {
        self.chooser.favour_tiny();
        let variant = match other_than {
            Some(rank) => (rank + 1 + self.chooser.below(ty.variants - 1)) % ty.variants,
            None => self.chooser.below(ty.variants),
        };
        self.chooser.redraw_inside(ty, variant)
    }

    pub(super) fn redraw(&mut self, root: &mut Value) -> Option<()> {
        let (node, ty) =
            if self.chooser.one_in(4) { self.record(root, &|_| true) } else { self.target(root) }?;
        *node = self.small(ty, node.children().is_empty().then_some(ty.rank));
        Some(())
    }

    /// A record of this type from the donor. Half of the time it is the outermost one, which is legal by itself.
    fn donated<'v>(&mut self, donor: &'v Value, ty: &RecordType) -> Option<&'v Value> {
        let wanted = |part: &Value| is_of(part, ty) && !part.children().is_empty();
        if self.chooser.one_in(2) { donor.nth(&mut 0, &wanted) } else { self.pick(donor, &wanted) }
    }

    pub(super) fn splice(&mut self, root: &mut Value, donor: &Value) -> Option<()> {
        let (node, ty) = self.target(root)?;
        node.clone_from(self.donated(donor, &ty)?);
        Some(())
    }

    /// Puts a record inside a new one of its type. The other places in that may get copies, or records from the donor.
    pub(super) fn wrap(&mut self, root: &mut Value, donor: &Value) -> Option<()> {
        let node = if self.chooser.one_in(2) {
            root.nth_mut(&mut 0, &has_variants)?
        } else {
            self.record(root, &|_| true)?.0
        };
        let ty = *node.record_type()?;
        let is_alike = |part: &Value| is_of(part, &ty);
        let mut outer = (0..4).map(|_| self.small(ty, None)).find(|outer| outer.count(&is_alike) > 1)?;
        let places = outer.count(&is_alike) - 1;
        let (own, fills) = (self.chooser.below(places), self.chooser.below(4));
        // The last place is filled first, as filling one renumbers those after it.
        for place in (0..places).rev().filter(|&place| place == own || (fills > 0 && places < 4)) {
            let part = if place == own || fills == 1 { Some(&*node) } else { self.donated(donor, &ty) };
            if let (Some(part), Some(place)) = (part, outer.nth_mut(&mut (place + 1), &is_alike)) {
                place.clone_from(part);
            }
        }
        *node = outer;
        Some(())
    }

    /// Exchanges the two sides of a node, and maybe those of all below it. A balanced tree stays balanced.
    pub(super) fn mirror(&mut self, root: &mut Value) -> Option<()> {
        fn exchange(node: &mut Value, is_deep: bool) {
            if let Some((left, right)) = twins(node.children()) {
                node.parts_mut().swap(left, right);
            }
            if is_deep {
                node.parts_mut().iter_mut().for_each(|part| exchange(part, true));
            }
        }
        let node = self.pick_mut(
            root,
            &|node| matches!(node, Value::Record(record) if twins(&record.fields).is_some()),
        )?;
        exchange(node, self.chooser.one_in(2));
        Some(())
    }

    /// Replaces a record by one of its type within it.
    pub(super) fn lift(&mut self, root: &mut Value) -> Option<()> {
        let node = self.pick_mut(root, &|node| has_variants(node) && !node.children().is_empty())?;
        let ty = *node.record_type()?;
        let is_alike = |part: &Value| is_of(part, &ty);
        let nth = self.one_of(node.count(&is_alike) - 1)?;
        *node = node.nth(&mut (nth + 1), &is_alike)?.clone();
        Some(())
    }
}
