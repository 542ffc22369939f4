//! What holds for random values of random types.

use std::cmp::Ordering;

use bumpalo::Bump;
use fastrand::Rng;

use super::random::{random_bytes, random_type, random_value, user_type};
use crate::types::calendar::{civil_from_days, days_from_civil, days_in_month};
use crate::types::{CqlType, Json, KeyBuf, elements, number, pack};

/// Runs `check` on many types, each with several values.
fn for_random_values(depth: usize, check: impl Fn(&CqlType, &[Vec<u8>], &mut Rng)) {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let ty = random_type(&mut rng, depth);
        let values: Vec<_> = (0..10).map(|_| random_value(&mut rng, &ty)).collect();
        values.iter().for_each(|value| ty.validate(value).unwrap());
        check(&ty, &values, &mut rng);
    }
}

fn pairs(values: &[Vec<u8>]) -> impl Iterator<Item = (&[u8], &[u8])> {
    values.iter().flat_map(move |left| values.iter().map(move |right| (&left[..], &right[..])))
}

fn encoded(ty: &CqlType, value: &[u8]) -> KeyBuf {
    let mut key = KeyBuf::new();
    ty.encode_ordered(value, &mut key);
    key
}

#[test]
fn encodings_sort_as_their_values_and_none_is_a_prefix() {
    for_random_values(3, |ty, values, _| {
        for (left, right) in pairs(values) {
            let (left_key, right_key) = (encoded(ty, left), encoded(ty, right));
            assert_eq!(left_key.cmp(&right_key), ty.compare(left, right), "{ty} {left:x?} {right:x?}");
            assert!(left_key == right_key || !left_key.starts_with(&right_key), "{ty} {left:x?} {right:x?}");
            assert!(!matches!(left_key[0], 0x00 | 0xFF));
        }
    });
}

#[test]
fn numbers_sort_as_arithmetic_says() {
    let float = |value: &[u8]| match value.len() {
        4 => f32::from_be_bytes(value.try_into().unwrap()).into(),
        _ => f64::from_be_bytes(value.try_into().unwrap()),
    };
    for_random_values(0, |ty, values, _| {
        for (left, right) in pairs(values).filter(|(left, right)| !left.is_empty() && !right.is_empty()) {
            let expected = match ty {
                CqlType::Decimal => number::decimal(left).unwrap().cmp(&number::decimal(right).unwrap()),
                CqlType::Float | CqlType::Double => match (float(left), float(right)) {
                    (left, right) if left.is_nan() || right.is_nan() => left.is_nan().cmp(&right.is_nan()),
                    (left, right) => left.total_cmp(&right),
                },
                _ if ty.is_number() => number::varint(left).unwrap().cmp(&number::varint(right).unwrap()),
                _ => return,
            };
            assert_eq!(ty.compare(left, right), expected, "{ty} {left:x?} {right:x?}");
        }
    });
}

#[test]
fn decodable_values_come_back_in_both_directions() {
    for_random_values(0, |ty, values, _| {
        for mask in [0x00, 0xFF].into_iter().filter(|_| ty.is_decodable()) {
            let keys: Vec<u8> =
                values.iter().flat_map(|value| encoded(ty, value)).map(|byte| byte ^ mask).collect();
            let (arena, mut rest) = (Bump::new(), &keys[..]);
            for value in values {
                assert_eq!(ty.decode_ordered(&mut rest, mask, &arena), value, "{ty}");
            }
            assert!(rest.is_empty());
        }
    });
}

#[test]
fn every_value_comes_back_as_an_equal_one() {
    for_random_values(0, |ty, values, _| {
        for mask in [0x00, 0xFF] {
            let keys: Vec<u8> =
                values.iter().flat_map(|value| encoded(ty, value)).map(|byte| byte ^ mask).collect();
            let (arena, mut rest) = (Bump::new(), &keys[..]);
            for value in values {
                assert_eq!(encoded(ty, ty.decode_equal(&mut rest, mask, &arena)), encoded(ty, value), "{ty}");
            }
            assert!(rest.is_empty());
        }
    });
}

#[test]
fn a_new_field_leaves_old_keys_as_they_were() {
    for_random_values(1, |ty, values, _| {
        let (before, after) =
            (user_type([("a", ty.clone())]), user_type([("a", ty.clone()), ("b", CqlType::Int)]));
        let arena = Bump::new();
        for value in values {
            let (old, new) =
                (pack(None, [Some(&value[..])], &arena), pack(None, [Some(&value[..]), None], &arena));
            assert_eq!(encoded(&before, old), encoded(&after, new));
        }
    });
}

#[test]
fn a_canonical_set_has_each_value_once_and_in_order() {
    for_random_values(2, |ty, values, _| {
        let (set, arena) = (CqlType::set(ty.clone(), true), Bump::new());
        let sent =
            pack(Some(2 * values.len()), values.iter().chain(values).map(|value| Some(&value[..])), &arena);
        let canonical = set.canonical(sent, &arena);
        set.validate(canonical).unwrap();
        let kept: Vec<_> = elements(canonical).flatten().collect();
        assert!(kept.is_sorted_by(|left, right| ty.compare(left, right).is_lt()), "{ty}");
        assert!(
            values.iter().all(|value| kept.iter().any(|element| ty.compare(element, value).is_eq())),
            "{ty}"
        );
        assert!(std::ptr::eq(set.canonical(canonical, &arena), canonical));
    });
}

#[test]
fn text_reads_back_as_the_same_value() {
    for_random_values(0, |ty, values, _| {
        let arena = Bump::new();
        let is_before_year_one =
            |value| *ty == CqlType::Timestamp && number::integer(value) < -62_135_596_800_000;
        for value in values.iter().filter(|value| !value.is_empty() && !is_before_year_one(value)) {
            let text = ty.text(value);
            // A timestamp's year of five digits is printed with a sign, and read without.
            let read =
                ty.parse(text.trim_start_matches(|sign| sign == '+' && *ty == CqlType::Timestamp), &arena);
            let read = read.unwrap_or_else(|error| panic!("{ty} {text}: {error}"));
            assert!(ty.compare(read, value) == Ordering::Equal || *ty == CqlType::Inet, "{ty} {text}");
            assert_eq!(ty.text(read), text);
        }
    });
}

#[test]
fn json_reads_back_as_the_same_json() {
    // JSON has no NaN, and these have values that Cassandra prints in a form that it does not read alike.
    let is_lossy = |ty: &CqlType| {
        use CqlType::{Boolean, Decimal, Double, Float, Inet, Timestamp, Tuple, User, VarInt};
        matches!(ty, Float | Double | Timestamp | Decimal | Boolean | Inet | VarInt)
            || matches!(ty, CqlType::Set { element: key, .. } | CqlType::Map { key, .. }
                if key.contains(&|ty| matches!(ty, Tuple(_) | User { .. })))
    };
    for_random_values(2, |ty, values, _| {
        let arena = Bump::new();
        for value in values {
            let (mut written, mut again) = (String::new(), String::new());
            ty.write_json(Some(value), &mut written).unwrap();
            serde_json::from_str::<serde::de::IgnoredAny>(&written).unwrap();
            if !ty.contains(&is_lossy) {
                ty.write_json(ty.from_json(&Json::parse(&written).unwrap(), &arena).unwrap(), &mut again)
                    .unwrap();
                assert_eq!(again, written, "{ty}");
            }
        }
    });
}

#[test]
fn damaged_bytes_are_refused_or_are_a_value() {
    for_random_values(3, |ty, values, rng| {
        let arena = Bump::new();
        for mut value in values.iter().cloned() {
            let at = rng.usize(..=value.len());
            let (cut, added) = (rng.usize(..3), rng.usize(..3));
            value.splice(at..value.len().min(at + cut), random_bytes(rng, added));
            let _ = (ty.literal(Some(&value)), encoded(ty, &value), ty.compare(&value, &values[0]));
            if ty.validate(&value).is_ok() {
                ty.validate(ty.canonical(&value, &arena)).unwrap();
                ty.write_json(Some(&value), &mut String::new()).unwrap();
            }
        }
    });
}

#[test]
fn damaged_text_is_refused_or_is_a_value() {
    for_random_values(1, |ty, values, rng| {
        let arena = Bump::new();
        for value in values {
            let mut text: Vec<char> = ty.text(value).chars().collect();
            text.insert(
                rng.usize(..=text.len()),
                rng.choice("-+.:eE9 TPµ_".chars().collect::<Vec<_>>()).unwrap(),
            );
            if let Ok(read) = ty.parse(&String::from_iter(text), &arena) {
                ty.validate(read).unwrap();
            }
        }
    });
}

#[test]
fn class_names_read_back() {
    for_random_values(3, |ty, _, _| {
        let has_user_type = ty.contains(&|ty| matches!(ty, CqlType::User { .. }));
        assert_eq!(CqlType::from_class_name(&ty.class_name()).as_ref(), (!has_user_type).then_some(ty));
    });
}

#[test]
fn the_calendar_counts_every_day_once() {
    let mut rng = Rng::with_seed(1);
    assert_eq!(civil_from_days(0), (1970, 1, 1));
    for days in (0..5000).map(|_| rng.i64(-(1 << 37)..1 << 37) >> rng.u32(..30)) {
        let (year, month, day) = civil_from_days(days);
        assert_eq!(days_from_civil(year, month, day), days);
        let next = match (month, day == days_in_month(year, month)) {
            (12, true) => (year + 1, 1, 1),
            (_, true) => (year, month + 1, 1),
            _ => (year, month, day + 1),
        };
        assert_eq!(civil_from_days(days + 1), next);
    }
}
