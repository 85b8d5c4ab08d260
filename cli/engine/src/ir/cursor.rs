//! A tokeniser for textual LLVM IR.

/// A description of the IR that could not be parsed.
pub type ParseError = String;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t>(&'t str);

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$-+".contains(c)
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self(text.trim_ascii_start())
    }

    pub(super) fn rest(self) -> &'t str {
        self.0
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.0.split_at(length);
        *self = Self::new(rest);
        taken
    }

    pub(super) fn unexpected(self) -> ParseError {
        format!("`{}`", self.0.chars().take_while(|&c| c != '\n').take(40).collect::<String>())
    }

    /// Consumes `token` if it comes next.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.0.starts_with(token);
        if is_next {
            self.take(token.len());
        }
        is_next
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<(), ParseError> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Consumes a keyword or a number. The result is empty if punctuation comes next.
    pub(super) fn word(&mut self) -> &'t str {
        self.take(self.0.find(|c| !is_in_word(c)).unwrap_or(self.0.len()))
    }

    pub(super) fn next_word(mut self) -> &'t str {
        self.word()
    }

    pub(super) fn number(&mut self) -> Result<u64, ParseError> {
        let before = *self;
        self.word().parse().map_err(|_| before.unexpected())
    }

    /// Consumes a word or a quoted string. Escapes are not decoded.
    pub(super) fn name(&mut self) -> &'t str {
        match self.0.strip_prefix('"').and_then(|inside| inside.find('"')) {
            Some(length) => &self.take(length + 2)[1..=length],
            None => self.word(),
        }
    }

    /// Consumes `sigil` (`%` or `@`) and the name after it, if the sigil comes next.
    pub(super) fn named(&mut self, sigil: &str) -> Option<&'t str> {
        self.eat(sigil).then(|| self.name())
    }

    pub(super) fn label(&mut self) -> Result<&'t str, ParseError> {
        self.eat("label");
        self.named("%").ok_or_else(|| self.unexpected())
    }

    /// Skips a group in parentheses, if one comes next.
    pub(super) fn skip_group(&mut self) {
        let mut depth = usize::from(self.eat("("));
        while depth > 0 && !self.0.is_empty() {
            self.take(self.0.find(['(', ')', '"']).unwrap_or(self.0.len()));
            depth = depth + usize::from(self.eat("(")) - usize::from(self.eat(")"));
            if depth > 0 && self.0.starts_with('"') {
                self.name();
            }
        }
    }

    /// Skips flags and attributes up to punctuation or a wanted word. They do not affect what a correct program does.
    pub(super) fn skip_until(&mut self, is_wanted: impl Fn(&str) -> bool) {
        while !self.next_word().is_empty() && !is_wanted(self.next_word()) {
            match self.word() {
                "align" => _ = self.word(),
                _ => self.skip_group(),
            }
        }
    }

    /// Parses comma-separated items up to and including `close`.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Vec<T>, ParseError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }
}

/// Decodes the escapes of a quoted string.
pub(super) fn unescaped(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, after) = match rest {
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            [b'\\', high, low, after @ ..] => (digit(*high) << 4 | digit(*low), after),
            [byte, after @ ..] => (*byte, after),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = after;
    }
}
