//! Whether a value passes a comparison. Filters and the conditions of writes share these.

use cql_grammar::Comparison;

use crate::types::CqlType;

/// Whether `value comparison operand` holds in the order of `ty`.
pub fn compare(ty: &CqlType, value: &[u8], comparison: Comparison, operand: &[u8]) -> bool {
    let order = ty.compare(value, operand);
    match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
    }
}
