//! The plans of plain statements, kept by their form: the text, with each literal replaced by its kind.
//!
//! A statement of a known form is lexed, and its literals are bound as values to the plan of the same text with
//! markers in their places. That spares the parse and the planning, which cost more than a point read.
//!
//! # Invariants
//!
//! 1. A form is learned only from a statement that was planned in the ordinary way. So a marker never stands where
//!    a literal of that kind may not.
//! 2. A template gives its statement's answer. Each of its markers has the type that its receiver gives it, and
//!    planning looks at no such term's value.
//! 3. A literal that does not parse, or that stands for no value, sends its statement the ordinary way, which words
//!    the error.
//! 4. A plan runs only under the schema generation that it was made for, and none pins a dropped table.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use bumpalo::collections::Vec as ArenaVec;
use cql_grammar::Literal;
use parking_lot::Mutex;

use super::expr::constant_kind;
use super::statement::{Plan, Planned, kept_bytes, parse, planning_bytes};
use super::{Call, Context};
use crate::base::{Result, Striped};
use crate::types::Value;

/// A statement with a longer form is planned each time.
const FORM_BYTES_MAX: usize = 16 << 10;
/// All templates together may take this fraction of `memory_limit`.
const MEMORY_DIVISOR: usize = 128;
/// What a form without a template takes, beside its key.
const ENTRY_BYTES: usize = 64;

/// These bytes are in no UTF-8. One ends the keyspace at the start of a form, and the others stand for literals.
const KEYSPACE_END: u8 = 0xFF;
const FIRST_KIND: u8 = 0xF5;

#[derive(Default)]
pub struct Templates(Striped<Mutex<Known>>);

/// The forms that one thread has met. It forgets them all when it is full.
#[derive(Default)]
struct Known {
    /// `None` for a form that has no template.
    forms: HashMap<Box<[u8]>, Option<Arc<Planned>>, foldhash::fast::RandomState>,
    bytes: usize,
}

/// A plain statement, ready to run.
pub struct Plain<'a> {
    planned: Arc<Planned>,
    /// The values of its literals, if the plan has markers for them.
    pub literals: Option<&'a [Value<'a>]>,
}

impl Deref for Plain<'_> {
    type Target = Planned;

    fn deref(&self) -> &Planned {
        &self.planned
    }
}

struct Form<'a> {
    key: ArenaVec<'a, u8>,
    literals: ArenaVec<'a, Literal<'a>>,
}

impl Templates {
    /// Finds or makes the plan. A statement that `has_values` from its client keeps its literals in its form.
    pub fn plan<'a>(
        &self,
        context: &Context,
        text: &'a str,
        has_values: bool,
        call: &Call<'a>,
    ) -> Result<Plain<'a>> {
        let mut new_form = None;
        if let Some(form) = Form::new(text, has_values, call) {
            let known = self.0.own().lock().forms.get(&form.key[..]).cloned();
            match known {
                Some(Some(template)) if template.generation == context.engine.schema_generation() => {
                    if let Some(plain) = form.bind(template, call) {
                        call.memory.take(form.bytes())?;
                        return Ok(plain);
                    }
                }
                Some(None) => {}
                Some(Some(_)) | None => new_form = Some(form),
            }
        }
        let tree_bytes = planning_bytes(text);
        call.memory.take(tree_bytes)?;
        let planned = Arc::new(Planned::new(context, &parse(text)?, call.keyspace)?);
        if let Some(form) = new_form.filter(|_| !matches!(planned.plan, Plan::Direct)) {
            self.learn(context, &form, &planned, call.keyspace, tree_bytes);
        }
        Ok(Plain { planned, literals: None })
    }

    fn learn(
        &self,
        context: &Context,
        form: &Form,
        planned: &Arc<Planned>,
        keyspace: Option<&str>,
        tree_bytes: usize,
    ) {
        let text = form.with_markers();
        let template = if form.literals.is_empty() {
            Some(planned.clone())
        } else {
            let template = parse(&text).and_then(|parsed| Planned::template(context, &parsed, keyspace));
            template.ok().filter(|template| stands_for(template, planned, form.literals.len())).map(Arc::new)
        };
        let metadata_bytes = planned.result_metadata().map_or(0, |metadata| metadata.bytes());
        let bytes = form.key.len()
            + template.as_ref().map_or(ENTRY_BYTES, |_| kept_bytes(text.len() + metadata_bytes, tree_bytes));
        let capacity = context.settings.memory_limit / MEMORY_DIVISOR / self.0.iter().count();
        let mut known = self.0.own().lock();
        // Checked under the lock, so that `forget` cannot have passed by already.
        if bytes <= capacity && planned.generation == context.engine.schema_generation() {
            if known.bytes + bytes > capacity {
                *known = Known::default();
            }
            known.bytes += bytes;
            known.forms.insert(form.key[..].into(), template);
        }
    }

    /// To be called after each change of the schema.
    pub fn forget(&self) {
        self.0.iter().for_each(|known| drop(std::mem::take(&mut *known.lock())));
    }
}

/// Whether a plan with markers answers as the one with literals does. A literal can also name a result's column.
fn stands_for(template: &Planned, planned: &Planned, literals: usize) -> bool {
    template.markers.len() == literals
        && template.markers.iter().all(|marker| marker.has_given_type)
        && template.warnings == planned.warnings
        && template.result_metadata() == planned.result_metadata()
        && match (&template.plan, &planned.plan) {
            (Plan::Select(template), Plan::Select(planned)) => {
                template.selector_names().eq(planned.selector_names())
            }
            _ => true,
        }
}

impl<'a> Form<'a> {
    /// `None` if it is too long.
    fn new(text: &'a str, keeps_literals: bool, call: &Call<'a>) -> Option<Self> {
        let keyspace = call.keyspace.unwrap_or_default().as_bytes();
        let mut key =
            ArenaVec::with_capacity_in(keyspace.len() + text.len().min(FORM_BYTES_MAX) + 1, call.arena);
        key.extend_from_slices_copy(&[keyspace, &[KEYSPACE_END]]);
        let (mut literals, mut copied) = (ArenaVec::new_in(call.arena), 0);
        let mut copy = |key: &mut ArenaVec<u8>, end: usize, next: usize| {
            let between = &text.as_bytes()[std::mem::replace(&mut copied, next)..end];
            (key.len() + between.len() < FORM_BYTES_MAX).then(|| key.extend_from_slice_copy(between))
        };
        if !keeps_literals {
            for (place, literal) in cql_grammar::literals(text) {
                copy(&mut key, place.start, place.end)?;
                key.push(FIRST_KIND + constant_kind(&literal) as u8);
                literals.push(literal);
            }
        }
        copy(&mut key, text.len(), text.len())?;
        Some(Self { key, literals })
    }

    /// What it takes of the arena, where a list that has doubled leaves its smaller copies, and its values.
    fn bytes(&self) -> usize {
        self.key.capacity() + self.literals.capacity() * (2 * size_of::<Literal>() + size_of::<Value>())
    }

    fn with_markers(&self) -> String {
        let text = self.key.iter().skip_while(|byte| **byte != KEYSPACE_END).skip(1);
        String::from_utf8_lossy_owned(
            text.map(|&byte| if byte >= FIRST_KIND { b'?' } else { byte }).collect(),
        )
    }

    fn bind(&self, planned: Arc<Planned>, call: &Call<'a>) -> Option<Plain<'a>> {
        if self.literals.is_empty() {
            return Some(Plain { planned, literals: None });
        }
        let values = planned.markers.iter().zip(&self.literals).map(|(marker, literal)| {
            match marker.ty.parse(literal.text(), call.arena) {
                Ok(value) if !value.is_empty() || !marker.ty.is_empty_meaningless() => {
                    Ok(Value::Bytes(value))
                }
                _ => Err(()),
            }
        });
        let literals = Some(&*call.arena.alloc_slice_try_fill_iter(values).ok()?);
        Some(Plain { planned, literals })
    }
}
