//! LLVM types, and their memory layout on a 64-bit little-endian target.

use super::Module;
use super::cursor::{Cursor, ParseError};
use crate::terms::Width;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    /// An integer or a pointer.
    Bits(Width),
    Float(Width),
    Array(u64, Box<Type>),
    Vector(u64, Box<Type>),
    /// `void` is represented as a struct with no fields.
    Struct {
        fields: Vec<Type>,
        is_packed: bool,
    },
}

fn is_type(word: &str) -> bool {
    let is_integer = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    is_integer
        || ["ptr", "void", "float", "double", "half", "bfloat", "fp128", "x86_fp80", "metadata"]
            .contains(&word)
}

impl Module<'_> {
    /// Parses the next type, skipping any flags before it.
    pub(super) fn read_type(&self, cursor: &mut Cursor<'_>) -> Result<Type, ParseError> {
        cursor.skip_until(is_type);
        let unexpected = *cursor;
        if let Some(name) = cursor.named("%") {
            return self
                .read_type(&mut Cursor::new(self.types.get(name).ok_or_else(|| unexpected.unexpected())?));
        }
        for (open, close, is_packed) in [("{", "}", false), ("<{", "}>", true)] {
            if cursor.eat(open) {
                return Ok(Type::Struct {
                    fields: cursor.list(close, |cursor| self.read_type(cursor))?,
                    is_packed,
                });
            }
        }
        for (open, close) in [("[", "]"), ("<", ">")] {
            if cursor.eat(open) {
                let (count, element) = (cursor.number()?, Box::new(self.read_type(cursor)?));
                cursor.expect(close)?;
                return Ok(if open == "[" {
                    Type::Array(count, element)
                } else {
                    Type::Vector(count, element)
                });
            }
        }
        Ok(match cursor.word() {
            "void" => Type::Struct { fields: Vec::new(), is_packed: false },
            "ptr" => Type::Bits(64),
            "i256" => super::wide::wide(),
            "half" => Type::Float(16),
            "float" => Type::Float(32),
            "double" => Type::Float(64),
            word => match word.strip_prefix('i').and_then(|bits| bits.parse().ok()) {
                Some(width @ 1..=128) => Type::Bits(width),
                _ => return Err(unexpected.unexpected()),
            },
        })
    }
}

impl Type {
    pub(super) fn alignment(&self) -> u64 {
        match self {
            Self::Bits(width) | Self::Float(width) => u64::from(width.div_ceil(8)).next_power_of_two(),
            Self::Array(_, element) => element.alignment(),
            Self::Vector(count, element) => {
                (count * u64::from(element.width())).div_ceil(8).next_power_of_two()
            }
            Self::Struct { fields, is_packed: false } => {
                fields.iter().map(Self::alignment).max().unwrap_or(1)
            }
            Self::Struct { .. } => 1,
        }
    }

    /// The size in bytes, including trailing padding.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Array(count, element) => count * element.size(),
            Self::Struct { .. } => {
                let end = self.parts().last().map_or(0, |(offset, last)| offset + last.size());
                end.next_multiple_of(self.alignment())
            }
            _ => self.alignment(),
        }
    }

    /// The offset and type of each field or element.
    pub(super) fn parts(&self) -> Box<dyn Iterator<Item = (u64, &Self)> + '_> {
        match self {
            Self::Bits(_) | Self::Float(_) => Box::new(std::iter::empty()),
            Self::Array(count, element) | Self::Vector(count, element) => {
                let size = element.size();
                Box::new((0..*count).map(move |index| (index * size, &**element)))
            }
            Self::Struct { fields, is_packed } => Box::new(fields.iter().scan(0_u64, |end, field| {
                let offset = if *is_packed { *end } else { end.next_multiple_of(field.alignment()) };
                *end = offset + field.size();
                Some((offset, field))
            })),
        }
    }

    /// The offset and width of each scalar in this type.
    pub(super) fn scalars(&self) -> Vec<(u64, Width)> {
        if let Self::Bits(width) | Self::Float(width) = self {
            return vec![(0, *width)];
        }
        let of_part = |(start, part): (u64, &Self)| {
            part.scalars().into_iter().map(move |(index, width)| (start + index, width))
        };
        self.parts().flat_map(of_part).collect()
    }

    /// The width of a scalar type, or of the first scalar in an aggregate.
    pub(super) fn width(&self) -> Width {
        match self {
            Self::Bits(width) | Self::Float(width) => *width,
            _ => self.parts().next().map_or(1, |(_, first)| first.width()),
        }
    }
}
