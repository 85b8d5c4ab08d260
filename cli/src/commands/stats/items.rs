//! Groups the tests by the function or type that they check, and finds which of its lines they ran.

use std::ops::RangeInclusive;
use std::path::Path;

use morphcheck::__private::cli::protocol::Report;
use rustc_hash::FxHashSet;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::spectra::Spectra;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LineState {
    /// It has no code of its own, or nothing was recorded.
    Neutral,
    Reached,
    Unreached,
}

pub(super) struct SourceLine {
    pub(super) number: usize,
    pub(super) text: String,
    pub(super) state: LineState,
}

/// An annotated function or type. The instances of a generic one count as one.
pub(super) struct Item {
    pub(super) name: String,
    /// Empty if no test lived to say where it is.
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) reports: Vec<Report>,
    pub(super) source: Vec<SourceLine>,
}

impl Item {
    pub(super) fn title(&self) -> String {
        if self.file.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({}:{})", self.name, self.file, self.line)
        }
    }

    pub(super) fn count(&self, state: LineState) -> usize {
        self.source.iter().filter(|line| line.state == state).count()
    }

    /// How many of its tests failed.
    pub(super) fn failures(&self) -> usize {
        self.reports.iter().filter(|report| !report.failures.is_empty()).count()
    }
}

/// `spectra` has the same tests in the same order.
pub(super) fn gather(reports: Vec<Report>, spectra: Option<&Spectra>, root: &Path) -> Vec<Item> {
    let mut items: Vec<(Item, FxHashSet<u32>)> = Vec::new();
    for (nth, mut report) in reports.into_iter().enumerate() {
        let (name, file, line) = match &report.details.tried {
            Some(tried) => (tried.subject.clone(), tried.file.clone(), tried.line as usize),
            None => (report.test.clone(), String::new(), 0),
        };
        let known = items.iter().position(|(item, _)| line > 0 && (&item.file, item.line) == (&file, line));
        let at = known.unwrap_or(items.len());
        items.extend(known.is_none().then(|| {
            (Item { name, file, line, reports: Vec::new(), source: Vec::new() }, FxHashSet::default())
        }));
        let item = &mut items[at].0;
        // Each test of a function finds the same overflow.
        let known: Vec<_> = item
            .reports
            .iter()
            .flat_map(|earlier| &earlier.warnings)
            .map(|warning| warning.lines().next())
            .collect();
        report.warnings.retain(|warning| !known.contains(&warning.lines().next()));
        if report.details.tried.as_ref().is_some_and(|tried| tried.subject != item.name) {
            item.name.truncate(item.name.find('<').unwrap_or(item.name.len()));
        }
        item.reports.push(report);
        items[at].1.extend(spectra.iter().flat_map(|spectra| &spectra.tests[nth].spectrum.lines));
    }
    for (item, reached) in &mut items {
        let Ok(text) = crate::files::read(&root.join(&item.file)) else { continue };
        let lines: Vec<&str> = text.lines().collect();
        let state = |number| match spectra
            .and_then(|spectra| spectra.entities.lines.find(&format!("{}:{number}", item.file)))
        {
            Some(id) if reached.contains(&id) => LineState::Reached,
            Some(_) => LineState::Unreached,
            None => LineState::Neutral,
        };
        let line = |number: usize| {
            Some(SourceLine { number, text: (*lines.get(number - 1)?).to_owned(), state: state(number) })
        };
        item.source = extent(&text, item.line).into_iter().flatten().filter_map(line).collect();
    }
    let mut items: Vec<Item> = items.into_iter().map(|(item, _)| item).collect();
    items.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    items
}

/// The lines of the function whose name is on `line`, or of the `impl` that begins there with the `part`s of its type.
fn extent(text: &str, line: usize) -> Vec<RangeInclusive<usize>> {
    #[derive(Default)]
    struct Finder<'a> {
        functions: Vec<(&'a syn::Signature, &'a syn::Block)>,
        blocks: Vec<&'a syn::ItemImpl>,
    }

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_item_fn(&mut self, function: &'a syn::ItemFn) {
            self.functions.push((&function.sig, &function.block));
        }

        fn visit_impl_item_fn(&mut self, method: &'a syn::ImplItemFn) {
            self.functions.push((&method.sig, &method.block));
        }

        fn visit_item_impl(&mut self, block: &'a syn::ItemImpl) {
            self.blocks.push(block);
            visit::visit_item_impl(self, block);
        }
    }

    let Ok(file) = syn::parse_file(text) else { return Vec::new() };
    let mut finder = Finder::default();
    finder.visit_file(&file);
    if let Some((signature, body)) =
        finder.functions.iter().find(|(signature, _)| signature.ident.span().start().line == line)
    {
        return vec![signature.fn_token.span.start().line..=body.span().end().line];
    }
    let owner = |block: &syn::ItemImpl| block.self_ty.span().source_text();
    let Some(main) = finder.blocks.iter().find(|block| block.impl_token.span.start().line == line) else {
        return Vec::new();
    };
    let is_annotated = |block: &syn::ItemImpl| {
        block
            .attrs
            .iter()
            .any(|attribute| attribute.span().source_text().is_some_and(|text| text.contains("sequences")))
    };
    let blocks = finder.blocks.iter().filter(|block| owner(block) == owner(main) && is_annotated(block));
    blocks.map(|block| block.impl_token.span.start().line..=block.span().end().line).collect()
}

#[cfg(test)]
mod tests {
    use super::extent;

    #[test]
    fn a_function_and_a_type_with_its_parts_are_found() {
        let code = "#[metamorphic]\nfn f(\n) {\n}\n#[sequences]\nimpl A {\n fn g() {}\n}\nimpl A {}\n#[sequences(part)]\nimpl T for A {}";
        assert_eq!(
            [2, 7, 6, 1].map(|line| extent(code, line)),
            [vec![2..=4], vec![7..=7], vec![6..=8, 11..=11], vec![]]
        );
    }
}
