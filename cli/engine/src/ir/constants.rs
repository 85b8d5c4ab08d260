//! Parses constants, both in instructions and in the initialisers of globals.

use super::Module;
use super::cursor::{Cursor, ParseError, unescaped};
use super::types::Type;
use super::wide;
use crate::terms::{Width, mask, signed};

/// A callback that receives the offset, width and bits of each scalar.
type Sink<'a> = dyn FnMut(u64, Width, u128) + 'a;

/// Whether `word` starts a value, as opposed to an attribute.
pub(super) fn is_value(word: &str) -> bool {
    const WORDS: [&str; 16] = [
        "true",
        "false",
        "null",
        "undef",
        "poison",
        "zeroinitializer",
        "c",
        "splat",
        "getelementptr",
        "inttoptr",
        "ptrtoint",
        "bitcast",
        "trunc",
        "add",
        "sub",
        "asm",
    ];
    word.starts_with(|c: char| c.is_ascii_digit() || c == '-') || WORDS.contains(&word)
}

fn float(word: &str, width: Width) -> Option<u128> {
    // LLVM prints a `float` constant as the `double` with the same value.
    let double = match word.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => word.parse().ok()?,
    };
    match width {
        32 => Some((double as f32).to_bits().into()),
        64 => Some(double.to_bits().into()),
        _ => None,
    }
}

impl Module<'_> {
    /// Parses a constant of type `ty` into its scalars.
    pub(super) fn read_scalars(&self, cursor: &mut Cursor<'_>, ty: &Type) -> Result<Vec<u128>, ParseError> {
        let mut scalars = Vec::new();
        self.read_constant(cursor, ty, 0, &mut |_, _, bits| scalars.push(bits)).map(|()| scalars)
    }

    /// Parses a type and a constant into the constant's bytes in memory.
    pub(super) fn read_bytes(&self, cursor: &mut Cursor<'_>) -> Result<Vec<u8>, ParseError> {
        let ty = self.read_type(cursor)?;
        let mut bytes = vec![0; ty.size() as usize];
        if cursor.next_word() != "zeroinitializer" {
            self.read_constant(cursor, &ty, 0, &mut |offset, width, bits| {
                let length = width.div_ceil(8).into();
                bytes[offset as usize..][..length].copy_from_slice(&bits.to_le_bytes()[..length]);
            })?;
        }
        Ok(bytes)
    }

    fn read_constant(
        &self,
        cursor: &mut Cursor<'_>,
        ty: &Type,
        offset: u64,
        sink: &mut Sink<'_>,
    ) -> Result<(), ParseError> {
        let mut fill =
            |bits| ty.scalars().into_iter().for_each(|(index, width)| sink(offset + index, width, bits));
        if let Some(close) =
            [("<{", "}>"), ("{", "}"), ("[", "]"), ("<", ">")].iter().find(|(open, _)| cursor.eat(open))
        {
            for (index, part) in ty.parts() {
                self.read_type(cursor)?;
                self.read_constant(cursor, part, offset + index, sink)?;
                cursor.eat(",");
            }
            return cursor.expect(close.1);
        }
        match cursor.next_word() {
            "zeroinitializer" | "undef" | "poison" => {
                cursor.word();
                fill(0);
            }
            "c" => {
                cursor.word();
                (offset..)
                    .zip(unescaped(cursor.name()))
                    .for_each(|(index, byte)| sink(index, 8, byte.into()));
            }
            digits if *ty == wide::wide() => {
                let limbs = wide::limbs(digits).ok_or_else(|| cursor.unexpected())?;
                (0..).zip(limbs).for_each(|(index, limb)| sink(offset + 8 * index, 64, limb.into()));
                cursor.word();
            }
            _ => fill(self.read_scalar(cursor, ty)? & mask(ty.width())),
        }
        Ok(())
    }

    fn read_scalar(&self, cursor: &mut Cursor<'_>, ty: &Type) -> Result<u128, ParseError> {
        let start = *cursor;
        if let Some(name) = cursor.named("@") {
            return self.address_of(name).map(u128::from).ok_or_else(|| start.unexpected());
        }
        let word = cursor.word();
        let bits = match (word, ty) {
            ("true", _) => Some(1),
            ("false" | "null", _) => Some(0),
            _ if word.starts_with(char::is_alphabetic) => return self.read_expression(word, cursor),
            (_, Type::Float(width)) => float(word, *width),
            _ => word.parse::<i128>().ok().map(|number| number as u128),
        };
        bits.ok_or_else(|| start.unexpected())
    }

    fn read_expression(&self, operator: &str, cursor: &mut Cursor<'_>) -> Result<u128, ParseError> {
        let start = *cursor;
        while !cursor.word().is_empty() {}
        cursor.expect("(")?;
        let indexed = if operator == "getelementptr" { Some(self.read_type(cursor)?) } else { None };
        cursor.eat(",");
        let operands = cursor.list(")", |cursor| {
            let ty = self.read_type(cursor)?;
            let bits = self.read_scalar(cursor, &ty)?;
            if cursor.eat("to") {
                self.read_type(cursor)?;
            }
            Ok((bits, ty.width()))
        })?;
        match (operator, indexed, &operands[..]) {
            ("splat" | "inttoptr" | "ptrtoint" | "bitcast" | "trunc", _, [(bits, _)]) => Ok(*bits),
            ("add", _, [(a, _), (b, _)]) => Ok(a.wrapping_add(*b)),
            ("sub", _, [(a, _), (b, _)]) => Ok(a.wrapping_sub(*b)),
            (_, Some(indexed), [(base, _), (first, width), rest @ ..]) => {
                let mut address =
                    base.wrapping_add((signed(*first, *width) * i128::from(indexed.size())) as u128);
                let mut inner = &indexed;
                for (index, _) in rest {
                    let (offset, part) =
                        inner.parts().nth(*index as usize).ok_or_else(|| start.unexpected())?;
                    (address, inner) = (address.wrapping_add(offset.into()), part);
                }
                Ok(address)
            }
            _ => Err(format!("the constant `{operator}`")),
        }
    }
}
