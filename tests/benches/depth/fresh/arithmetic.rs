//! An evaluator for wrapping integer expressions with precedence and brackets, by the shunting-yard method.
//!
//! Fault: a new operator applies only one of the waiting operators that bind at least as tightly, not all.
//!
//! Least input: three numbers, with the product of the last two subtracted from the first. A further term
//! that is added at the end is then subtracted too.

#[derive(Clone, Copy, Debug, PartialEq)]
enum Error {
    Unexpected(char),
    MissingOperand,
    Unbalanced,
    DivisionByZero,
}

/// An open bracket binds least, so it holds back the operators before it.
fn precedence(operator: char) -> u8 {
    match operator {
        '*' | '/' | '%' => 2,
        '+' | '-' => 1,
        _ => 0,
    }
}

fn apply(operator: char, values: &mut Vec<i64>) -> Result<(), Error> {
    let (right, left) = values.pop().zip(values.pop()).ok_or(Error::MissingOperand)?;
    values.push(match operator {
        '+' => left.wrapping_add(right),
        '-' => left.wrapping_sub(right),
        '*' => left.wrapping_mul(right),
        _ if right == 0 => return Err(Error::DivisionByZero),
        '/' => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    });
    Ok(())
}

/// Applies the operators since the last open bracket, and tells whether there was such a bracket.
fn close_group(operators: &mut Vec<char>, values: &mut Vec<i64>) -> Result<bool, Error> {
    while let Some(operator) = operators.pop_if(|operator| *operator != '(') {
        apply(operator, values)?;
    }
    Ok(operators.pop().is_some())
}

#[morphcheck::metamorphic(
    transform(text = format!("{text} + 1")) if out.is_ok() => out.map(|value| value.wrapping_add(1)),
    runtime = false,
)]
fn evaluate(text: &str) -> Result<i64, Error> {
    let (mut operators, mut values, mut wants_operand) = (Vec::new(), Vec::new(), true);
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        match (next, wants_operand) {
            (' ' | '\t', _) => {}
            ('(', true) => operators.push(next),
            ('0'..='9', true) => {
                let digits = std::iter::successors(Some(next), |_| chars.next_if(char::is_ascii_digit));
                let digits = digits.filter_map(|digit| digit.to_digit(10)).map(i64::from);
                values.push(digits.fold(0, |value: i64, digit| value.wrapping_mul(10).wrapping_add(digit)));
                wants_operand = false;
            }
            (')', false) => {
                close_group(&mut operators, &mut values)?.then_some(()).ok_or(Error::Unbalanced)?;
            }
            ('+' | '-' | '*' | '/' | '%', false) => {
                while let Some(operator) = operators.pop_if(|top| precedence(*top) >= precedence(next)) {
                    apply(operator, &mut values)?;
                    if crate::is_buggy() {
                        break;
                    }
                }
                operators.push(next);
                wants_operand = true;
            }
            _ => return Err(Error::Unexpected(next)),
        }
    }
    if wants_operand {
        return Err(Error::MissingOperand);
    }
    if close_group(&mut operators, &mut values)? { Err(Error::Unbalanced) } else { Ok(values[0]) }
}

#[test]
fn evaluates_expressions() {
    assert_eq!(evaluate("2 + 3 * 4"), Ok(14));
    assert_eq!(evaluate("(10 - 4) / 2"), Ok(3));
}

#[test]
fn the_fault_is_real() {
    let text: String = "7*5-9".chars().rev().collect();
    let (before, after) = (evaluate(&text).unwrap(), evaluate(&format!("{text} + 1")).unwrap());
    assert_eq!(after != before + 1, crate::is_buggy());
}
