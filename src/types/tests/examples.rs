//! Values and their text, by example.

use bumpalo::Bump;

use super::random::user_type;
use crate::types::CqlType::{self, *};
use crate::types::number::{DIGITS_MAX, double_text, float_text};
use crate::types::{Json, KeyBuf, Token};

fn parsed(ty: &CqlType, text: &str) -> Result<Vec<u8>, String> {
    ty.parse(text, &Bump::new()).map(<[u8]>::to_vec).map_err(|error| error.to_string())
}

fn from_json(ty: &CqlType, text: &str) -> Result<Vec<u8>, String> {
    let arena = Bump::new();
    let value = ty.from_json(&Json::parse(text)?, &arena).map_err(|error| error.to_string())?;
    Ok(value.unwrap().to_vec())
}

/// The text of what was read, or the error.
fn respelled(ty: &CqlType, text: &str) -> String {
    parsed(ty, text).map_or_else(|error| error, |value| ty.text(&value))
}

#[test]
fn tokens_are_the_drivers_for_every_tail() {
    let tokens: [(usize, i64); _] = [
        (1, 8767593904841234184),
        (4, -620854974821282453),
        (8, 6825294896896719330),
        (9, 712808515514910092),
        (15, -6264688551098331046),
        (16, 98493579079920379),
        (17, 468209433970893934),
        (31, 7904706896177658798),
        (40, 8388329217224073015),
    ];
    for (length, token) in tokens {
        let key: Vec<u8> = (0..length).map(|at| (200 + 37 * at) as u8).collect();
        assert_eq!(Token::of(&key), Token(token), "{length} bytes");
    }
    assert_eq!(Token::of(&[]), Token(i64::MIN));
}

/// Files hold these bytes, so they may never change.
#[test]
fn the_ordered_encoding_is_fixed() {
    let pair = Tuple([Int, Text, Int].into());
    for (ty, json, expected) in [
        (Int, "0", "80"),
        (Int, "-1", "7f"),
        (Int, r#""""#, "02"),
        (BigInt, "256", "820100"),
        (SmallInt, "-257", "7dfeff"),
        (VarInt, "-129", "7efeff7f"),
        (Decimal, r#""12.30""#, "810181020d1f00"),
        (Decimal, r#""-0.5""#, "7f7fccff"),
        (Boolean, "true", "8101"),
        (Float, "1", "03bf800000"),
        (Double, "-2", "033fffffffffffffff"),
        (Blob, r#""0x000102ff""#, "030101010202ff00"),
        (Date, r#""1970-01-01""#, "0380000000"),
        (Uuid, r#""00112233-4455-4677-8899-aabbccddeeff""#, "0340011223344556778899aabbccddeeff"),
        (TimeUuid, r#""00112233-4455-1677-8899-aabbccddeeff""#, "03167744550011223308192a3b4c5d6e7f"),
        (CqlType::map(Int, Text, true), r#"{"1": "a"}"#, "03810103610000"),
        (pair, r#"[null, "", null]"#, "03010200"),
    ] {
        let mut key = KeyBuf::new();
        ty.encode_ordered(&from_json(&ty, json).unwrap(), &mut key);
        assert_eq!(hex::encode(key), expected, "{ty} {json}");
    }
}

#[test]
fn uuids_and_far_decimals_sort_as_in_cassandra() {
    let early = "ffffffff-0000-1000-8000-000000000000";
    let late = |low: &str| format!("00000000-0001-1000-{low}-000000000000");
    for (ty, ascending) in [
        (Uuid, [early, &late("7f00"), &late("8000"), "00000000-0000-4000-8000-000000000000"]),
        (TimeUuid, [early, &late("8000"), &late("7f80"), &late("7f00")]),
        (Decimal, ["-1e2000000000", "-1e-2000000000", "9e-2000000000", "1e2000000000"]),
    ] {
        let values = ascending.map(|text| parsed(&ty, text).unwrap());
        assert!(values.is_sorted_by(|left, right| ty.compare(left, right).is_lt()), "{ty}");
    }
}

#[test]
fn numbers_print_as_in_java() {
    let doubles = [0.0, -0.0, 0.001, 0.00099, 9_999_999.0, 1e7, 123.456, 5e-324, f64::MAX, 2f64.powi(62)];
    assert_eq!(
        doubles.map(double_text).join(" "),
        "0.0 -0.0 0.001 9.9E-4 9999999.0 1.0E7 123.456 4.9E-324 1.7976931348623157E308 4.6116860184273879E18"
    );
    let floats = [0.1, 100.0, 123_456_792.0, 1e10, 1e-45, f32::NEG_INFINITY, f32::NAN];
    assert_eq!(floats.map(float_text).join(" "), "0.1 100.0 1.23456792E8 1.0E10 1.4E-45 -Infinity NaN");
    let tie_and_powers = [3_550_692.0 + 0.25, 0.5f32.powi(12), 0.5f32.powi(38), 0.5];
    assert_eq!(tie_and_powers.map(float_text).join(" "), "3550692.2 2.4414062E-4 3.6379788E-12 0.5");
    let decimals = ["1.50", "-.5", "1.", "1e3", "12.5e-7", "1e-7", "0.000", "0e5", "1e2147483647"];
    assert_eq!(
        decimals.map(|text| respelled(&Decimal, text)).join(" "),
        "1.50 -0.5 1 1E+3 0.00000125 1E-7 0.000 0E+5 1E+2147483647"
    );
}

#[test]
fn digits_and_nesting_have_limits() {
    let longest = "9".repeat(DIGITS_MAX);
    for ty in [VarInt, Decimal] {
        assert_eq!(respelled(&ty, &format!("-000{longest}")), format!("-{longest}"));
        assert!(respelled(&ty, &format!("1{longest}")).contains("limit of 10000 digits"));
    }
    let huge = vec![0x7F; 1 << 20];
    assert!(VarInt.validate(&huge).is_ok() && VarInt.write_json(Some(&huge), &mut String::new()).is_err());
    assert!(Decimal.validate(&huge).is_err());

    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Json::parse(&nested(64)).is_ok());
    for depth in [65, 20_000] {
        assert_eq!(Json::parse(&nested(depth)), Err("JSON is nested deeper than the limit of 64".into()));
    }
    assert_eq!(CqlType::from_class_name(&("ListType(".repeat(100_000) + "Int32Type")), None);

    let (mut ty, mut value) = (Text, b"\"".to_vec());
    for _ in 0..60 {
        value = crate::types::pack(Some(1), [Some(&value[..]), Some(&[][..])], &Bump::new()).to_vec();
        ty = CqlType::map(ty, Text, true);
    }
    assert!(ty.write_json(Some(&value), &mut String::new()).unwrap_err().to_string().contains("limit"));
}

#[test]
fn invalid_bytes_get_cassandras_words() {
    let vector = Vector { element: Float.into(), dimension: 2 };
    let (list, shape) = (CqlType::list(Int, false), user_type([("x", Int)]));
    for (ty, value, message) in [
        (&Ascii, "61d7", "Invalid byte for ascii: -41"),
        (&Text, "c3", "String didn't validate."),
        (&SmallInt, "", "Expected 2 bytes for a smallint (0)"),
        (
            &Duration,
            "020100",
            "The duration months, days and nanoseconds must be all of the same sign (1, -1, 0)",
        ),
        (&list, "", "Not enough bytes to read a list"),
        (&list, "7fffffff", "Not enough bytes to read a list"),
        (&list, "00000001ffffffff", "Null value read when not allowed"),
        (&list, "0000000000", "Unexpected extraneous bytes after list value"),
        (&shape, "0000000100", "Failure validating the 0th field x; Expected 4 or 0 byte int (1)"),
        (&shape, "ffffffffffffffff", "Invalid remaining data after end of UDT value"),
        (&vector, "00000000", "Not enough bytes to read a vector<float, 2>"),
        (&vector, "000000000000000000", "Unexpected 1 extraneous bytes after vector<float, 2> value"),
    ] {
        assert_eq!(ty.validate(&hex::decode(value).unwrap()).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_literal_shows_every_part() {
    let tuple = Tuple([Blob, Duration, Int].into());
    let ty = user_type([("a b", CqlType::map(Text, CqlType::list(Date, true), true)), ("t", tuple)]);
    let value =
        from_json(&ty, r#"{"a b": {"it's": ["2011-02-03"], "": []}, "T": ["0x0a", "P1W", null]}"#).unwrap();
    assert_eq!(ty.to_string(), r#"frozen<"Shape">"#);
    assert_eq!(
        ty.literal(Some(&value)),
        r#"{"a b": {'': [], 'it''s': ['2011-02-03']}, t: (0x0a, 7d, null)}"#
    );
}
