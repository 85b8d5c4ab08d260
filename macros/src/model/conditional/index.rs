//! What a crate's source files define, and under which `cfg` conditions.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lexer::{Token, tokens, words};
use super::locks::Calls;
use crate::collect::CollectVec;

/// What generated code and clauses may need of a type.
const TRAITS: &str = "Input Clone Copy Debug Display Default PartialEq Eq PartialOrd Ord Hash";
const KEYWORDS: &str = "struct enum union type trait fn const static impl mod use macro_rules";
/// These may appear in a macro call that defines a type, and are not what it defines.
const PRELUDE: &str = "String Vec Option Result Box Self";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// What a definition gives its name.
#[derive(Clone, PartialEq)]
pub(super) enum Part {
    /// A function without generics, or a constant.
    Value,
    Import,
    /// Any other item.
    Item,
    /// A method or an associated constant.
    Member(String),
    /// A trait. Definitions with the same key stand in for each other.
    Trait(String),
}

pub(super) struct Definition {
    pub(super) part: Part,
    /// The `cfg` conditions, each followed by a comma.
    pub(super) conditions: String,
    /// The types that it leads to: those of its fields, or what it returns.
    pub(super) types: Vec<String>,
    /// What the body of a function calls.
    pub(super) calls: Calls,
    pub(super) module: usize,
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) definitions: HashMap<String, Vec<Definition>>,
    /// The name and module of each function with `#[metamorphic]`, and of each type with `#[sequences]`.
    pub(super) annotated: Vec<(String, usize)>,
    modules: usize,
    files: HashSet<PathBuf>,
}

/// Where an item stands.
#[derive(Clone, Copy)]
struct Site<'a> {
    module: usize,
    /// Where the files of its modules are, and where a `#[path]` starts.
    folders: [&'a Path; 2],
    /// The conditions of all that encloses it.
    conditions: &'a str,
    /// The type of its `impl`.
    owner: Option<&'a str>,
}

fn type_names(tokens: &[Token<'_>]) -> Vec<String> {
    words(tokens)
        .into_iter()
        .filter(|word| word.starts_with(char::is_uppercase))
        .map(str::to_owned)
        .collect_vec()
}

/// The arguments of each of these attributes that has the name.
fn named<'t, 'a>(attributes: &[&'t [Token<'a>]], name: &str) -> Vec<&'t Token<'a>> {
    attributes
        .iter()
        .filter(|inside| inside.len() > 1 && inside[0].text == name)
        .filter_map(|inside| inside.last())
        .collect_vec()
}

impl Index {
    pub(super) fn of(root: &Path) -> Self {
        let mut index = Self::default();
        index.file(root, root.parent().unwrap_or(root), "");
        index
    }

    #[cfg(test)]
    pub(super) fn of_text(code: &str) -> Self {
        let mut index = Self::default();
        index.module(&tokens(code), [Path::new(""); 2], "");
        index
    }

    fn file(&mut self, path: &Path, folder: &Path, conditions: &str) {
        if !path.canonicalize().is_ok_and(|path| self.files.insert(path)) {
            return;
        }
        let Ok(code) = std::fs::read_to_string(path) else { return };
        self.module(&tokens(&code), [folder, path.parent().unwrap_or(folder)], conditions);
    }

    fn module(&mut self, tokens: &[Token<'_>], folders: [&Path; 2], conditions: &str) {
        self.modules += 1;
        self.items(tokens, Site { module: self.modules, folders, conditions, owner: None });
    }

    fn items(&mut self, mut rest: &[Token<'_>], site: Site<'_>) {
        let (mut shared, mut attributes) = (site.conditions.to_owned(), Vec::new());
        let conditions = |attributes: &[_]| -> String {
            named(attributes, "cfg").iter().flat_map(|cfg| ["all", cfg.text, ","]).collect()
        };
        while !rest.is_empty() {
            let length = match rest {
                [Token { text: "#", .. }, Token { text: "!", .. }, inner, ..] => {
                    shared += &conditions(&[&inner.inside]);
                    3
                }
                [Token { text: "#", .. }, outer, ..] => {
                    attributes.push(&outer.inside[..]);
                    2
                }
                _ => {
                    let last = rest.iter().position(|token| token.text == ";" || token.text.starts_with('{'));
                    let item = &rest[..last.map_or(rest.len(), |last| last + 1)];
                    self.item(
                        item,
                        &attributes,
                        Site { conditions: &(shared.clone() + &conditions(&attributes)), ..site },
                    );
                    attributes.clear();
                    item.len()
                }
            };
            rest = &rest[length..];
        }
    }

    fn item(&mut self, item: &[Token<'_>], attributes: &[&[Token<'_>]], site: Site<'_>) {
        let find = |text: &str| item.iter().position(|token| token.text == text);
        let is_keyword = |pair: &[Token<'_>]| {
            is_among(KEYWORDS, pair[0].text) && !matches!(pair[1].text, "fn" | "unsafe" | "extern")
        };
        let Some(at) = item.windows(2).position(is_keyword) else { return self.macro_call(item, site) };
        let (rest, body) = (&item[at + 1..], &item[item.len() - 1]);
        let mut name = rest.iter().filter_map(Token::word).find(|word| *word != "mut").unwrap_or("");
        match item[at].text {
            "use" => self.imports(rest, site),
            "mod" => self.submodule(name, body, attributes, site),
            "impl" => {
                let [implemented, owner] = impl_header(rest);
                // Only a clause that says `default` needs that.
                if is_among(TRAITS, implemented) && implemented != "Default" {
                    self.add(owner, Part::Trait(implemented.to_owned()), Vec::new(), site);
                } else {
                    self.items(&body.inside, Site { owner: Some(owner), ..site });
                }
                if attributes.iter().any(|inside| words(inside).contains(&"sequences")) {
                    self.annotated.push((owner.to_owned(), site.module));
                }
                name = owner;
            }
            keyword @ ("fn" | "const") => {
                if attributes.iter().any(|inside| words(inside).contains(&"metamorphic")) {
                    self.annotated.push((name.to_owned(), site.module));
                }
                let header = &item[at..item.len() - 1];
                let is_generic =
                    header.get(2).is_some_and(|next| next.text == "<") || words(header).contains(&"impl");
                let returned = if keyword == "fn" {
                    find("->").and_then(|at| item.get(at..item.len() - 1))
                } else {
                    Some(header)
                };
                let types = type_names(returned.unwrap_or(&[]));
                let (name, part) = match site.owner {
                    Some(owner) => (owner, Part::Member(name.to_owned())),
                    None => (name, if is_generic { Part::Item } else { Part::Value }),
                };
                self.add_with_calls(name, part, types, Calls::of(&body.inside), site);
                return;
            }
            "type" if site.owner.is_some() => {}
            "macro_rules" => self.traits_in_macro(name, &body.inside, site),
            _ => self.add(name, Part::Item, type_names(rest), site),
        }
        self.derives(name, attributes, site);
    }

    fn add(&mut self, name: &str, part: Part, types: Vec<String>, site: Site<'_>) {
        self.add_with_calls(name, part, types, Calls::default(), site);
    }

    fn add_with_calls(&mut self, name: &str, part: Part, types: Vec<String>, calls: Calls, site: Site<'_>) {
        let definition =
            Definition { part, conditions: site.conditions.to_owned(), types, calls, module: site.module };
        self.definitions.entry(name.to_owned()).or_default().push(definition);
    }

    fn derives(&mut self, name: &str, attributes: &[&[Token<'_>]], site: Site<'_>) {
        // `#[sequences]` makes a type drawable, unless it is so already.
        let drawable = Part::Trait("Input".to_owned());
        if named(attributes, "derive").iter().any(|list| words(&list.inside).contains(&"Input")) {
            self.add(name, drawable.clone(), Vec::new(), site);
        }
        for list in named(attributes, "cfg_attr") {
            let comma = list.inside.iter().position(|token| token.text == ",").unwrap_or(0);
            let (condition, given) = list.inside.split_at(comma);
            let conditions = condition.iter().map(|token| token.text).chain([","]).collect::<String>();
            let (given, site) = (words(given), Site { conditions: &conditions, ..site });
            if conditions.contains('$') {
                continue;
            }
            if given.contains(&"derive") && given.iter().any(|word| is_among(TRAITS, word)) {
                self.add(name, Part::Trait(conditions.clone()), Vec::new(), site);
            } else if given.contains(&"sequences") {
                self.add(name, drawable.clone(), Vec::new(), site);
            }
        }
    }

    /// A macro has the conditional derives of the types that it defines.
    fn traits_in_macro(&mut self, name: &str, tokens: &[Token<'_>], site: Site<'_>) {
        for token in tokens {
            self.derives(name, &[&token.inside], site);
            self.traits_in_macro(name, &token.inside, site);
        }
    }

    /// A macro call is taken to define the types that it names, and any items in it.
    fn macro_call(&mut self, item: &[Token<'_>], site: Site<'_>) {
        let Some([name, _, arguments]) = item.windows(3).find(|three| three[1].text == "!") else { return };
        for ty in
            type_names(&arguments.inside).iter().filter(|ty| !is_among(PRELUDE, ty) && !is_among(TRAITS, ty))
        {
            self.add(
                ty,
                Part::Trait(String::new()),
                vec![name.text.to_owned()],
                Site { conditions: "", ..site },
            );
        }
        // The macro may put the items anywhere, so they get a module of their own.
        self.modules += 1;
        self.items(&arguments.inside, Site { module: self.modules, ..site });
    }

    fn imports(&mut self, tree: &[Token<'_>], site: Site<'_>) {
        for path in tree.split(|token| token.text == "," || token.text == ";") {
            match path.last().map(|last| (last.word(), &last.inside)) {
                Some((Some("self" | "_"), _)) | None => {}
                Some((Some(name), _)) => self.add(name, Part::Import, type_names(path), site),
                Some((None, inside)) => self.imports(inside, site),
            }
        }
    }

    fn submodule(&mut self, name: &str, body: &Token<'_>, attributes: &[&[Token<'_>]], site: Site<'_>) {
        self.add(name, Part::Item, Vec::new(), site);
        let folder = site.folders[0].join(name);
        if body.text != ";" {
            self.module(&body.inside, [&folder; 2], site.conditions);
        } else if let Some(path) = named(attributes, "path").first() {
            let path = site.folders[1].join(path.content());
            self.file(&path, path.parent().unwrap_or(&folder), site.conditions);
        } else {
            self.file(&folder.with_extension("rs"), &folder, site.conditions);
            self.file(&folder.join("mod.rs"), &folder, site.conditions);
        }
    }
}

/// The names of the trait, which may be empty, and of the type, given what follows `impl`.
fn impl_header<'a>(header: &[Token<'a>]) -> [&'a str; 2] {
    let (mut names, mut depth) = (["", ""], 0);
    for token in header.iter().take_while(|token| token.text != "where") {
        match (token.text, token.word()) {
            ("<", _) => depth += 1,
            (">", _) => depth -= 1,
            ("for", _) if depth == 0 => names[0] = names[1],
            (_, Some(word)) if depth == 0 => names[1] = word,
            _ => {}
        }
    }
    names
}
