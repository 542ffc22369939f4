//! Functions of collections and vectors.

use super::Call;
use super::aggregate::{Kind, Tally};
use crate::base::Result;
use crate::require;
use crate::types::{self, Similarity};

fn length(collection: &[u8]) -> &[u8] {
    collection.get(..4).unwrap_or(&[0; 4])
}

pub(super) fn count<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    Ok(length(call.bytes(0)))
}

pub(super) fn map_keys<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    every_other_item(call, 0)
}

pub(super) fn map_values<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    every_other_item(call, 1)
}

fn every_other_item<'a>(call: &Call<'a, '_>, offset: usize) -> Result<&'a [u8]> {
    let map = call.bytes(0);
    let count = types::number::integer(length(map)) as usize;
    Ok(types::pack(Some(count), types::elements(map).skip(offset).step_by(2), call.arena))
}

/// An aggregate over the elements of a set or list.
pub(super) fn tally<'a>(call: &Call<'a, '_>, kind: Kind) -> Result<Option<&'a [u8]>> {
    let Some(collection) = call.present(0) else { return Ok(None) };
    let mut tally = Tally::of(kind, call.function);
    types::elements(collection).try_for_each(|element| tally.add(element))?;
    tally.finish(call.arena)
}

fn score<'a>(call: &Call<'a, '_>, similarity: Similarity) -> Result<&'a [u8]> {
    Ok(call.arena.alloc(similarity.score(call.bytes(0), call.bytes(1)).to_be_bytes()))
}

pub(super) fn cosine<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    require!(
        [0, 1].into_iter().all(|at| types::floats(call.bytes(at)).any(|element| element != 0.0)),
        "Function {} doesn't support all-zero vectors.",
        call.function.full_name()
    );
    score(call, Similarity::Cosine)
}

pub(super) fn euclidean<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    score(call, Similarity::Euclidean)
}

pub(super) fn dot_product<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    score(call, Similarity::DotProduct)
}
