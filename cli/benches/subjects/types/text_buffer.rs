/// One line of text with a cursor between its characters.
#[derive(Clone, Debug, Default)]
pub struct TextBuffer {
    chars: Vec<char>,
    cursor: usize,
}

#[morphcheck::sequences]
impl TextBuffer {
    /// Starts with the cursor at the end.
    pub fn new(text: &str) -> Self {
        let chars: Vec<char> = text.chars().collect();
        Self { cursor: chars.len(), chars }
    }

    pub fn insert(&mut self, c: char) {
        self.chars.insert(self.cursor, c);
        self.cursor += 1;
    }

    /// Removes the character before the cursor.
    pub fn backspace(&mut self) -> Option<char> {
        let nothing_to_remove = if crate::fault("text_buffer", self.cursor == 0 && !self.chars.is_empty()) {
            self.chars.is_empty()
        } else {
            self.cursor == 0
        };
        if nothing_to_remove {
            return None;
        }
        self.cursor = self.cursor.saturating_sub(1);
        Some(self.chars.remove(self.cursor))
    }

    pub fn left(&mut self) {
        self.cursor = self.cursor.saturating_sub(1);
    }

    pub fn right(&mut self) {
        self.cursor = (self.cursor + 1).min(self.chars.len());
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn text(&self) -> String {
        self.chars.iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_appends() {
        let mut buffer = TextBuffer::new("");
        for (i, c) in "hello world".chars().enumerate() {
            buffer.insert(c);
            assert_eq!(buffer.text(), "hello world"[..=i]);
            assert_eq!(buffer.cursor(), i + 1);
        }
    }

    #[test]
    fn backspace_empties_the_line() {
        let mut buffer = TextBuffer::new("café au lait");
        for c in "café au lait".chars().rev() {
            assert_eq!(buffer.backspace(), Some(c));
        }
        assert_eq!(buffer.backspace(), None);
    }

    #[test]
    fn edits_in_the_middle() {
        let mut buffer = TextBuffer::new("cart");
        buffer.left();
        buffer.backspace();
        buffer.insert('s');
        assert_eq!(buffer.text(), "cast");
    }

    #[test]
    fn cursor_stays_inside() {
        let mut buffer = TextBuffer::new("example");
        (0..10).for_each(|_| buffer.left());
        assert_eq!(buffer.cursor(), 0);
        (0..10).for_each(|_| buffer.right());
        assert_eq!(buffer.cursor(), 7);
    }
}
