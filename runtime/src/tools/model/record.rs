//! Recording real calls, in the build that `cargo morphcheck learn` makes.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::fmt::Debug;
use std::fs::File;
use std::io::Write;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Bindings, HasState, ModelFile, State};
use crate::draw::debug_value;
use crate::input::Drawable;
use crate::report::protocol::Task;
use crate::support::is_in_case;
use crate::tools::tasks::task;
use crate::value::{StrategyText, Value, WideInt};

/// A test's first calls of a method are all recorded. After that, ever fewer are.
const ALWAYS_RECORDED: u64 = 256;
/// A call whose record is longer than this is left out.
const MAX_LINE_LENGTH: usize = 1 << 16;

/// One call that returned.
#[derive(Clone, Debug)]
pub struct RecordedCall {
    pub package: String,
    /// The path of the model, from the `package` folder.
    pub model: String,
    /// The name of the type.
    pub owner: String,
    pub method: String,
    /// The integer literals of the type's methods.
    pub literals: Vec<u128>,
    /// The fields that can be negative.
    pub signed: Vec<String>,
    /// Whether the method may change its object.
    pub mutates: bool,
    /// Whether `out` is an object.
    pub returns_object: bool,
    /// The object before the call, the arguments, the object after it, and the result.
    pub values: [Option<Value>; 4],
}

type Header = (String, String, String, String, Vec<u128>, Vec<String>, bool, bool);

/// Changes a suffix of all labels. The names of observers end in brackets, which the text of a value does not allow.
fn relabelled(value: &Value, from: &str, to: &str) -> Value {
    let mut value = value.clone();
    if let Value::Record(record) = &mut value {
        let renamed =
            |label: &str| label.strip_suffix(from).map_or(label.to_owned(), |name| format!("{name}{to}"));
        record.labels = record.labels.iter().map(|label| renamed(label).into()).collect();
        record.fields = record.fields.iter().map(|field| relabelled(field, from, to)).collect();
    }
    value
}

impl RecordedCall {
    /// `None` for a line that is cut short.
    pub fn read(line: &str) -> Option<Self> {
        let whole = Value::parse(line)?;
        let [header, values @ ..] = whole.children() else { return None };
        let (package, model, owner, method, literals, signed, mutates, returns_object) =
            Header::decode(header)?;
        let slots = <&[Value; 4]>::try_from(values).ok()?.each_ref();
        let values = slots.map(|slot| Some(relabelled(slot.children().first()?, "·", "()")));
        Some(Self { package, model, owner, method, literals, signed, mutates, returns_object, values })
    }

    fn into_line(self) -> Option<String> {
        let Self { package, model, owner, method, literals, signed, mutates, returns_object, values } = self;
        let header: Header = (package, model, owner, method, literals, signed, mutates, returns_object);
        let slot =
            |value: Option<Value>| Value::Tuple(value.iter().map(|it| relabelled(it, "()", "·")).collect());
        let whole = Value::Tuple([header.encode()].into_iter().chain(values.map(slot)).collect());
        Some(whole.to_text(StrategyText::AsValues)? + "\n")
    }

    /// The call as it began.
    pub fn entry(&self) -> Bindings<'_> {
        Bindings { this: self.values[0].as_ref(), arguments: self.values[1].as_ref(), ..Bindings::default() }
    }

    /// The call as it ended.
    pub fn exit(&self) -> Bindings<'_> {
        let [old, arguments, this, out] = self.values.each_ref().map(Option::as_ref);
        Bindings { this, old, arguments, out }
    }
}

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

/// Lives for one call. Nested calls are not recorded, as the object may be in the middle of a change.
pub struct Recorder {
    /// Whether this call is to be recorded.
    pub is_due: bool,
    call: Option<RecordedCall>,
}

fn file() -> Option<&'static File> {
    static FILE: OnceLock<Option<File>> = OnceLock::new();
    let open = || {
        let Task::RecordCalls(folder) = task() else { return None };
        File::options().append(true).create(true).open(folder.join(std::process::id().to_string())).ok()
    };
    FILE.get_or_init(open).as_ref()
}

impl Recorder {
    /// `calls` counts the calls of the method.
    pub fn enter(calls: &AtomicU64) -> Self {
        let is_outermost = DEPTH.replace(DEPTH.get() + 1) == 0 && !is_in_case() && !std::thread::panicking();
        let is_due = is_outermost && file().is_some() && {
            let number = calls.fetch_add(1, Ordering::Relaxed);
            // The step is odd, so that a loop that alternates between calls has all of them recorded.
            number % ((number / ALWAYS_RECORDED).pow(2) * 2 + 1) == 0
        };
        Self { is_due, call: None }
    }

    /// Notes how the call begins, if `Self` is the instance `U`.
    pub fn before<U: HasState, Own: ?Sized>(
        &mut self,
        method: &str,
        mutates: bool,
        this: Option<Value>,
        arguments: Vec<(&'static str, Option<Value>)>,
    ) {
        if typeid::of::<U>() == typeid::of::<Own>() {
            let file @ ModelFile { name, package, literals, .. } = &U::MODEL_FILE;
            let arguments = arguments.into_iter().filter_map(|(name, value)| Some((name, value?)));
            self.call = Some(RecordedCall {
                package: package.unwrap_or_default().to_owned(),
                model: file.path(),
                owner: (*name).to_owned(),
                method: method.to_owned(),
                literals: literals.to_vec(),
                signed: Vec::new(),
                mutates,
                returns_object: false,
                values: [this, Some(Value::record("Arguments", arguments.collect())), None, None],
            });
        }
    }

    /// Notes how the call ends. `made` is the state of the object that it returned, if any. Panics if the record
    /// cannot be written, as a model from only some of the calls would be wrong.
    pub fn after<U: HasState, Own: ?Sized>(
        &mut self,
        this: Option<Value>,
        out: Option<Value>,
        made: Option<Value>,
    ) {
        let call = self.call.take_if(|_| typeid::of::<U>() == typeid::of::<Own>());
        let (Some(mut call), Some(mut file)) = (call, file()) else { return };
        call.signed = this.as_ref().or(made.as_ref()).map_or(Vec::new(), signed);
        (call.returns_object, call.values[2], call.values[3]) = (made.is_some(), this, made.or(out));
        if let Some(line) = call.into_line().filter(|line| line.len() <= MAX_LINE_LENGTH) {
            file.write_all(line.as_bytes()).expect("`cargo morphcheck learn` can write its samples");
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// The value as a `U`, if its type is `U` apart from lifetimes. A generic method cannot otherwise tell its own instance.
///
/// # Safety
/// `U` may have longer lifetimes than `T`. Nothing that is done with the result may rely on them.
unsafe fn cast<U, T: ?Sized>(value: &T) -> Option<&U> {
    // SAFETY: lifetimes do not change a type's layout, and the caller is responsible for them.
    (typeid::of::<T>() == typeid::of::<U>()).then(|| unsafe { &*std::ptr::from_ref(value).cast::<U>() })
}

/// The state of an object, if it is a `U`.
///
/// # Safety
/// `U::show` must not keep anything that it borrows from the object, even if the type says that it is `'static`.
pub unsafe fn state_as<U: HasState, T: ?Sized>(object: &T) -> Option<Value> {
    // SAFETY: the caller is responsible for `show`, and the state that it gives borrows nothing.
    unsafe { cast::<U, T>(object) }.map(State::of)
}

/// A probe for whether `U` is `Debug`, inside a generic method. `U` is a type in the instance that has the model.
pub struct InstanceProbe<U>(pub PhantomData<U>);

impl<U: Debug> InstanceProbe<U> {
    /// # Safety
    /// The `Debug` of `U` must not keep anything that it borrows from the value, even if the type says that it is
    /// `'static`.
    pub unsafe fn value_of<T>(self, value: &T) -> Option<Value> {
        // SAFETY: the caller is responsible for `Debug`, and what is read from its text borrows nothing.
        debug_value(unsafe { cast::<U, T>(value) }?)
    }
}

pub trait InstanceFallback: Sized {
    fn value_of<T>(self, _: &T) -> Option<Value> {
        None
    }
}

impl<U> InstanceFallback for InstanceProbe<U> {}

/// The fields of a state that can be negative, which its text does not show.
fn signed(state: &Value) -> Vec<String> {
    let is_signed = |value: &Value| match value {
        Value::Int(n) => n.min < WideInt::ZERO,
        other => matches!(other, Value::Float(_)),
    };
    state.members().into_iter().filter(|(_, value)| is_signed(value)).map(|(name, _)| name).collect()
}
