use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::convert::{Conversion, Converted, Copies};
use super::{Drawable, Draws};
use crate::draw::{Chooser, Hints};
use crate::value::Value;

#[test]
fn recorded_draws_replay_to_the_same_values() {
    type Mixed = (HashMap<u8, String>, Rc<f32>, RangeInclusive<char>, PhantomData<str>);
    let draw = |draws: &mut Draws| {
        let values = (draws.any::<Mixed>().unwrap(), draws.within(&(-5..5)).unwrap());
        (values, draws.position(9), draws.permutation(5).to_vec(), draws.fractions(3))
    };
    for index in 0..200 {
        let [mut first, mut second] = [1, 2].map(|seed| Draws::new(Chooser::new(seed, index, Hints::NONE)));
        first.chooser.recording = true;
        let drawn = draw(&mut first);
        second.play(first.take_recorded());
        assert_eq!(draw(&mut second), drawn);
    }
}

#[test]
fn a_converted_value_is_stored_as_its_seed_until_it_is_changed() {
    struct Length;

    impl Conversion for Length {
        type Target = usize;

        fn draw(chooser: &mut Chooser) -> Option<(Value, usize)> {
            Self::convert(&String::draw(chooser).encode())
        }

        fn convert(seed: &Value) -> Option<(Value, usize)> {
            Some((seed.clone(), seed.items()?.len()))
        }

        fn code(seed: &Value) -> String {
            format!("{seed}.len()")
        }
    }

    let mut stored = Converted::<Length, Copies>::decode(&Value::text("abc")).unwrap();
    assert_eq!((stored.clone().into_value(), stored.encode()), (3, Value::text("abc")));
    assert_eq!(stored.code(), r#""abc".len()"#);
    *stored += 1;
    assert_eq!((stored.clone().into_value(), stored.encode().held()), (4, Some(&4_usize)));
    assert!(Converted::<Length, Copies>::decode(&Value::Bool(true)).is_none());
}
