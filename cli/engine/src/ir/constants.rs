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
    word.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
        || word.starts_with("f0x")
        || WORDS.contains(&word)
}

/// The bits of an infinity or a NaN, which LLVM 23 writes as `+inf`, `-qnan`, `+nan(0x1)` or `+snan(0x1)`.
fn special_float(word: &str, cursor: &mut Cursor<'_>, width: Width) -> Option<u128> {
    let fraction_bits = if width == 32 { 23 } else { 52 };
    let (sign, name) = word.split_at_checked(1)?;
    let (quiet, infinity) = (1 << (fraction_bits - 1), mask(width - 1) >> fraction_bits << fraction_bits);
    let mut payload = || {
        let digits = cursor.eat("(").then(|| cursor.word())?.strip_prefix("0x")?;
        u128::from_str_radix(digits, 16).ok().filter(|_| cursor.eat(")"))
    };
    let fraction = match name {
        "inf" => 0,
        "qnan" => quiet,
        "nan" => quiet | payload()?,
        "snan" => payload()?,
        _ => return None,
    };
    Some(u128::from(sign == "-") << (width - 1) | infinity | fraction)
}

/// `word` is the constant, but for the payload of a NaN, which follows it.
fn float(word: &str, cursor: &mut Cursor<'_>, width: Width) -> Option<u128> {
    [32, 64].contains(&width).then_some(())?;
    if let Some(digits) = word.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok();
    }
    // Before version 23, LLVM writes a `float` in hexadecimal as the `double` with the same value.
    if let Some(digits) = word.strip_prefix("0x") {
        let double = f64::from_bits(u64::from_str_radix(digits, 16).ok()?);
        return Some(if width == 32 { (double as f32).to_bits().into() } else { double.to_bits().into() });
    }
    special_float(word, cursor, width).or_else(|| {
        Some(if width == 32 {
            word.parse::<f32>().ok()?.to_bits().into()
        } else {
            word.parse::<f64>().ok()?.to_bits().into()
        })
    })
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
            _ if word.starts_with(char::is_alphabetic) && !word.starts_with("f0x") => {
                return self.read_expression(word, cursor);
            }
            (_, Type::Float(width)) => float(word, cursor, *width),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_read_as_llvm_22_and_23_write_them() {
        let (single, double) =
            (|x: f32| (32, u128::from(x.to_bits())), |x: f64| (64, u128::from(x.to_bits())));
        for (text, (width, bits)) in [
            ("0x3FB99999A0000000", single(0.1)),
            ("1.000000e-01", single(0.1)),
            ("-2.500000e+00", double(-2.5)),
            ("f0x40490FDB", single(std::f32::consts::PI)),
            ("f0x400921FB54442D18", double(std::f64::consts::PI)),
            ("+inf", single(f32::INFINITY)),
            ("-inf", double(f64::NEG_INFINITY)),
            ("+qnan", (64, 0x7FF8_0000_0000_0000)),
            ("-nan(0xAE98)", (32, 0xFFC0_AE98)),
            ("+snan(0x1)", (64, 0x7FF0_0000_0000_0001)),
        ] {
            let line = format!("{text}, next");
            let mut cursor = Cursor::new(&line);
            let word = cursor.word();
            assert!(is_value(word), "{text}");
            assert_eq!(float(word, &mut cursor, width), Some(bits), "{text}");
            assert!(cursor.eat(","), "{text}");
        }
    }
}
