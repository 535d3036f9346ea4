//! Long chains of values, each reading the next. A browser's stack is small and cannot grow, so they are worked out from the far end.

use super::Evaluator;
use crate::model::{Chains, Value};

/// Works out the value in a slot. Where that is deep inside others, all that start shorter chains are worked out first.
#[cold]
pub(super) fn work_out(evaluator: &Evaluator<'_>, chains: &Chains, slot: usize, work: impl FnOnce() -> Value) -> Value {
    let depth = evaluator.cache.depth.get();
    evaluator.cache.depth.set(depth + 1);
    if depth == Chains::SHORT {
        for &(value, member) in &chains.shortest_first {
            if chains.lengths[evaluator.ruleset.slot(value, member)] >= chains.lengths[slot] {
                break;
            }
            evaluator.value(value, member);
        }
    }
    let result = crate::with_stack(work);
    evaluator.cache.depth.set(depth);
    result
}
