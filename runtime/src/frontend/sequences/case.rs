//! Converting between a sequence and a value, which can be shrunk and saved.

use super::session::{Attempt, MAX_OBJECTS, ObjectIds, Session};
use crate::engine::Stop;
use crate::input::Skip;
use crate::support::CollectVec;
use crate::value::{ListKind, Record, Value};

const WRONG_TYPE: Stop = Stop::Skip(Skip::WRONG_TYPE);

impl Session<'_> {
    /// The calls as a value: each a record named after its method, with its objects and then its other arguments.
    pub(super) fn encode(&self) -> Value {
        let mut created = 0;
        let calls = self.calls.iter().map(|call| {
            let method = &self.api.methods[call.method];
            let objects = method.taken(&call.objects).iter().map(|&object| Value::position(object, created));
            let fields = objects.chain(call.values.iter().cloned()).collect_vec();
            created += usize::from(call.result.is_some());
            Value::Record(Box::new(Record { name: method.name.into(), labels: Vec::new(), fields, ty: None }))
        });
        Value::List(ListKind::Items, calls.collect_vec())
    }

    /// Makes the calls of a recorded case, leaving out any that are no longer legal.
    pub(super) fn replay(&mut self, calls: &Value) -> Result<(), Stop> {
        self.replay_each(calls.items().ok_or(WRONG_TYPE)?)
    }

    pub(super) fn replay_each(&mut self, calls: &[Value]) -> Result<(), Stop> {
        for call in calls {
            let Value::Record(call) = call else { return Err(WRONG_TYPE) };
            let method =
                self.api.methods.iter().position(|method| method.name == call.name).ok_or(WRONG_TYPE)?;
            let known = &self.api.methods[method];
            if call.fields.len() != known.objects.len() + known.values {
                return Err(WRONG_TYPE);
            }
            let (wanted, values) = call.fields.split_at(known.objects.len());
            let Some(objects) = self.nearest(wanted) else { continue };
            if let Attempt::DocumentedPanic(_) = self.perform(method, objects, Some(values))? {
                return Err(Stop::skip("a method panicked as it documents"));
            }
        }
        Ok(())
    }

    /// Picks distinct live objects: each wanted one, or else the nearest, as deleting a call renumbers the objects.
    fn nearest(&self, wanted: &[Value]) -> Option<ObjectIds> {
        let mut objects = [0; MAX_OBJECTS];
        for (i, wanted) in wanted.iter().enumerate() {
            let Value::Int(wanted) = wanted else { return None };
            let free = self.live.iter().filter(|object| !objects[..i].contains(object));
            objects[i] = *free.min_by_key(|&&object| (object as u128).abs_diff(wanted.value.magnitude))?;
        }
        Some(objects)
    }
}
